// From a Spec to whole Sketches: each division in it gets plans, and a Recipe picks one of each.
#pragma once

#include <string>
#include <vector>

#include "core/problem.hpp"
#include "search/divide/planner.hpp"

namespace byconst {

struct Recipe {
  std::string method;
  // Builds the function's outputs from its inputs. It holds on to the Problem.
  std::function<void(Arithmetic&)> build;
  bool certain = true;  // false if only samples speak for it
};

struct Recipes {
  std::vector<Recipe> all;
  int least_shared_steps = 0;  // of a chain for all the results, if they are several products
};

Recipes compose(const Problem& problem, Planner& planner);

// The argument as the calling convention delivers it.
Number read_argument(Arithmetic& math, const Problem& problem);

// Adds the outputs of one result, given words whose low bits are right. Unless they are `extended`
// already, a narrow result is made so.
void write_result(Arithmetic& math, const Problem& problem, Words words, bool extended);

}  // namespace byconst
