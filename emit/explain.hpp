// What each instruction of a Solution computes, in a few characters: "r3 = 5x", "r1 = x >> 2".
// Each `=` holds for the whole register, modulo its width. An estimate from samples reads "r1 ~
// 0.8x".
#pragma once

#include <string>
#include <vector>

#include "machine/solution.hpp"

namespace byconst {

// One note for each instruction, empty if there is nothing short to say.
std::vector<std::string> explain(const Solution& solution);

}  // namespace byconst
