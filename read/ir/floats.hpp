// Floating point on constants, which a compiler folds. A Value holds the bits of a float or double.
// Each function throws Error for an operand that depends on x.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "machine/value.hpp"

namespace byconst::ir {

// The bits of `1.5e+00` or `0x3FF8000000000000`.
Uint128 float_literal(std::string_view token, int bits);

// An instruction, a predicate of fcmp or a function of <math.h>, with a result of `bits` bits.
// Nothing if it is none of those.
std::optional<Value> float_operation(std::string_view name, const std::vector<Value>& operands,
                                     int bits);

}  // namespace byconst::ir
