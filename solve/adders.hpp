// solve() for the `adders` model. It has one cost, the number of steps, whatever the goal.
#pragma once

#include <span>

#include "machine/solution.hpp"
#include "search/multiply/chain.hpp"

namespace byconst {

// Throws Error unless each result is a constant times x.
std::vector<Int128> adder_constants(const Spec& spec);

Solution solve_adders(const Problem& problem, const Cpu& cpu, const Settings& settings);

// The chain as a program, not yet proved, with its lone shifts and negations folded into the steps
// around them. Each output is multiplied by its sign, which is 1, -1 or 0.
Program adder_program(const Chain& chain, std::span<const int> signs);

// The same for a chain of the constants' magnitudes, proved for every integer x.
Program proved_adder_program(const Chain& magnitudes, std::span<const Int128> constants);

Cost adder_cost(const Program& program);

}  // namespace byconst
