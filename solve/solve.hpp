// The one way from a problem to a program. Nothing comes out of it unproved.
#pragma once

#include "machine/solution.hpp"

namespace byconst {

// The same answer for any number of threads; safe to call from several at once.
// Throws Error for a problem that has no answer, and Undecided if no candidate could be proved.
Solution solve(const Problem& problem, const Cpu& cpu, const Settings& settings = {});

}  // namespace byconst
