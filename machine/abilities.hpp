// What an instruction set can do. The search makes no operation that the set does not claim here.
#pragma once

#include "machine/timing.hpp"

namespace byconst {

struct Abilities {
  bool multiplies = false;  // the low word of a product
  bool multiplies_by_immediate = false;
  bool multiplies_halfwords = false;
  bool multiplies_long = false;  // both words
  Timing long_multiply = Timing::multiply_long;
  bool multiplies_mixed = false;   // signed by unsigned
  bool accumulates_long = false;   // a * b + a double word
  bool accumulates_twice = false;  // a * b + c + d
  bool rounds_high = false;        // the high word of a signed product, to the nearest
  bool divides = false;
  bool takes_remainders = false;
  bool has_carry = false;
  bool selects = false;            // picks one of two values, with nothing to mispredict
  bool selects_by_branch = false;  // on a core that predicates short forward branches
  bool compares_signed = false;
  bool rotates = false;
  bool has_few_registers = false;
  bool has_views = false;        // an operand names its width: w0 or x0, eax or rax
  bool shifts_operands = false;  // an add can shift one operand right
};

}  // namespace byconst
