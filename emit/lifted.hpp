// The calling convention and the Terms of a Solution.
#pragma once

#include "machine/lift.hpp"
#include "machine/solution.hpp"

namespace byconst {

inline int result_count(const Problem& problem) {
  return static_cast<int>(problem.spec.results.size());
}

inline Signature signature_of(const Solution& solution) {
  const Problem& problem = solution.problem;
  return solution.cpu->isa->signature(problem.type, problem.result, result_count(problem));
}

inline Lifted lift(const Solution& solution) {
  const Problem& problem = solution.problem;
  return lift(*solution.cpu->isa, solution.program, signature_of(solution), problem.type,
              problem.result, result_count(problem));
}

}  // namespace byconst
