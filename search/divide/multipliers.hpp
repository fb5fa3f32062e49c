// Every (m, c) for which (m * v + c) >> k gives the quotients of a Division.
//
// The line (m * v + c) / 2^k must pass on or above each point (v, quotient) and below each point
// (v, quotient + 1). Only the corners of the two convex hulls can touch it, and a staircase of any
// length has just a few dozen, so the feasible (m, c) are a polygon that is cheap to ask about.
#pragma once

#include <vector>

#include "search/divide/division.hpp"

namespace byconst {

// The number with the most trailing zeros.
BigInt roundest(const Interval& range);

class Multipliers {
 public:
  // The line has to give the quotient plus `negative_step` where v is negative.
  Multipliers(const Division& division, int negative_step);

  // The c that work with this m and k; lo > hi if there are none.
  Interval offsets(const BigInt& m, int k) const;

  // The m that work with this k and c = m * lead; lo > hi if there are none.
  Interval multipliers(int k, int lead) const;

 private:
  struct Point {
    BigInt v;
    BigInt q;
  };
  void add_staircase(const Division& division, const Interval& range, const BigInt& b, int step);

  std::vector<Point> floors_;
  std::vector<Point> ceilings_;
};

}  // namespace byconst
