// A cheap guess at a quotient, with bounds on how far off it is.
#pragma once

#include <vector>

#include "search/divide/division.hpp"

namespace byconst {

// The guess is value * 2^scale, and lies in (slope * v + error) / 2^precision.
struct Estimate {
  BigInt slope;
  Interval error;
  int precision = 0;
  int scale = 0;
  Score price = 0;  // a rough one, for sorting
  std::string_view method;
  std::function<Sum(Arithmetic&, const Number& v)> value;
  BigInt loaded;  // a multiplier that is dear to load, and so worth using again
};

// Estimates of a * v / d, for a > 0.
std::vector<Estimate> product_estimates(Stage& stage);
std::vector<Estimate> series_estimates(Stage& stage);

// What is left to do once a step has a residual r in `residuals`, such that the stage's remainder
// is that of sign * r + b. The range is rounded outwards, so that near ones are solved once.
Division residual_division(const Stage& stage, const Interval& residuals, int sign);

// The quotient of a residual division, ready to be added to the step's own.
Sum quotient_of(Arithmetic& math, const Parts& parts, const Division& residual);

}  // namespace byconst
