// Outright enumeration of the shortest programs. It finds what no recipe has, and since a program
// that fails on a sample is wrong, finding nothing is a true lower bound.
#pragma once

#include <vector>

#include "search/compose.hpp"

namespace byconst {

inline constexpr int most_enumerated = 4;

struct Enumeration {
  std::vector<Recipe> recipes;  // the shortest that pass the samples
  int lower_bound = 0;          // none of `enumerated_programs` has fewer operations
};

// Whether so few operations can do the job at all: one result in one word, from a small range.
bool suits_enumeration(const Problem& problem, const Hardware& machine);

Enumeration enumerate(const Problem& problem, int most_operations);

}  // namespace byconst
