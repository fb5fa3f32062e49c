// Real constants, held between bounds, and the fractions that can stand in for them.
#pragma once

#include <optional>
#include <string_view>

#include "core/bounds.hpp"

namespace byconst {

// Some number in scaled / 2^precision.
struct Real {
  static constexpr int precision = 640;

  static Real of(const BigInt& numerator, const BigInt& denominator = 1);
  static Real pi();
  bool may_be_zero() const { return scaled.holds({0, 0}); }

  Interval scaled;
};

Real operator+(const Real& a, const Real& b);
Real operator*(const Real& a, const Real& b);
Real reciprocal(const Real& a);  // of one that cannot be zero

// `function` is sqrt, ln, log2 or log10, and `a` is positive.
Real apply_function(std::string_view function, const Real& a);

// (a * v + b) / d, for d > 0.
struct Slope {
  BigInt a;
  BigInt b;
  BigInt d = 1;
};

// A short fraction that rounds as slope * v + offset does at every v of the range. That is shown,
// not sampled. Nothing if the bounds leave one of those roundings open.
std::optional<Slope> rounds_alike(const Real& slope, const Real& offset, const Interval& range,
                                  Rounding rounding);

}  // namespace byconst
