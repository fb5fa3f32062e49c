// Finds cheap programs for a problem. They are candidates: none is proved yet, and some may be
// wrong.
#pragma once

#include <string>
#include <vector>

#include "core/problem.hpp"
#include "search/bound.hpp"
#include "search/lower/lower.hpp"

namespace byconst {

struct Candidate {
  Lowered code;
  std::string method;
  bool certain = true;  // its steps believe it to be right
};

struct SearchResult {
  std::vector<Candidate> candidates;  // best first, all different
  std::vector<LowerBound> bounds;
};

// One search, at just the effort of `settings`. The same findings for any number of threads.
SearchResult search(const Problem& problem, const Cpu& cpu, const Settings& settings);

}  // namespace byconst
