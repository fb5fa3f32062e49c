// The steps of the division search. Each looks at one Division and offers what it can: a finished
// plan, or a simpler Division. None knows a word size or an instruction set. planner.cpp lists
// them.
#pragma once

#include "search/divide/division.hpp"

namespace byconst::steps {

// rewrites.cpp. simplify() returns true if it has left nothing for other steps to do.
bool simplify(Stage& stage);
void peel_offset(Stage& stage);
void negate(Stage& stage);
void peel_whole_part(Stage& stage);
void multiply_first(Stage& stage);
void move_range(Stage& stage);
void shift_out_zeros(Stage& stage);
void round_after_shift(Stage& stage);
void long_division(Stage& stage);

// signs.cpp
void add_bias(Stage& stage);
void by_magnitude(Stage& stage);
void by_complement(Stage& stage);
void mask_both_signs(Stage& stage);

// exact_forms.cpp
void multiply_and_shift(Stage& stage);
void multiply_wide_and_shift(Stage& stage);
void hardware_divide(Stage& stage);

// split_products.cpp
void multiply_by_words(Stage& stage);
void multiply_in_two_parts(Stage& stage);

// horner.cpp
void shift_between_digits(Stage& stage);

// inverse.cpp
void multiply_by_inverse(Stage& stage);
void quotient_from_remainder(Stage& stage);

// comparisons.cpp
void count_thresholds(Stage& stage);
void subtract_if_above(Stage& stage);

// remainders.cpp
void mask_low_bits(Stage& stage);
void remainder_from_quotient(Stage& stage);
void add_digits(Stage& stage);
void fold(Stage& stage);
void fold_around(Stage& stage);

// fractions.cpp
void remainder_from_fraction(Stage& stage);

// corrections.cpp
void estimate_and_correct(Stage& stage);

// periodic.cpp
void periodic_series(Stage& stage);

}  // namespace byconst::steps
