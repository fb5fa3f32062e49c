// Proves programs of the `adders` model by the million. Z3 proves once for each form (a row with
// its shifts) that it is a fixed linear function of its operands, over all integers. A program of
// such forms is linear too, so its value at x = 1 decides it for every x.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/bits.hpp"
#include "machine/instruction.hpp"

namespace byconst {

inline constexpr std::string_view linear_forms_method =
    "Z3, each form linear over the integers, then x = 1";

// Whether the program's result `index` is constant * x for every integer x. If `bits` is given, it
// need only be so modulo 2^bits. Safe to call from several threads at once.
bool multiplies_by(const Program& program, std::size_t index, Int128 constant,
                   std::optional<int> bits = std::nullopt);

}  // namespace byconst
