// What a search has shown about how cheap a program can be.
#pragma once

#include <vector>

#include "core/problem.hpp"
#include "search/context.hpp"
#include "search/program_class.hpp"

namespace byconst {

// Nothing in the class costs less, in the unit of the goal.
struct LowerBound {
  int cost = 0;
  const ProgramClass* program_class = &all_programs;
};

// The narrowest class first, and all programs last. `enumerated` is the bound on operations that
// enumerate() gave, or 0.
std::vector<LowerBound> lower_bounds(const Problem& problem, SearchContext& context,
                                     int shared_steps, int enumerated);

}  // namespace byconst
