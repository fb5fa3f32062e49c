// Shift-and-add chains. A linear program is its coefficients modulo 2^bits, so no solver is needed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/settings.hpp"
#include "search/multiply/forms.hpp"
#include "search/shift_add.hpp"

namespace byconst {

// Each step is one instruction of the set that it was found for, moves aside. It is one of
// left + (right << s), left - (right << s), (right << s) - left, left << s and -(left << s).
struct Chain {
  std::vector<ShiftAdd> steps;
  std::vector<int> outputs;  // the value that is each constant times x

  bool operator==(const Chain&) const = default;
};

struct Chains {
  // Shortest first, never empty. Several of one length differ in depth, in live values or in what
  // they shift, so that a CPU's costs have something to choose from.
  std::vector<Chain> chains;
  int lower_bound = 0;  // the search has shown that no chain has fewer steps
};

struct ChainLimits {
  std::int64_t effort = default_effort;
  // Longer chains are of no use to the caller (a multiply beats them), so no exact search is spent
  // on them; a heuristic one is still returned.
  int useful_steps = 1000;

  auto operator<=>(const ChainLimits&) const = default;
};

// Chains for nonzero constants of these forms, sharing their steps.
Chains find_chains(const StepForms& forms, std::span<const std::uint64_t> constants,
                   const ChainLimits& limits = {});

// The steps of a good chain, in about a microsecond, for ranking thousands of multipliers.
// find_chains() at any effort is never longer.
int estimate_steps(const StepForms& forms, std::uint64_t constant);

}  // namespace byconst
