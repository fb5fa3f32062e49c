// A Solution as GNU inline assembly, which no compiler can fold back into a multiply or a call.
// Unless registers are scarce, the compiler picks them and supplies the constants, so it can hoist
// those out of loops.
#pragma once

#include <optional>

#include "emit/arithmetic.hpp"
#include "machine/lift.hpp"
#include "machine/solution.hpp"

namespace byconst {

// Nothing if the instructions between a flag's setting and its use need more registers than a
// compiler is sure to have.
std::optional<Body> inline_assembly_body(const Solution& solution, const Lifted& lifted,
                                         Language language);

}  // namespace byconst
