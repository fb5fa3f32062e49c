// Series: products by a fraction made of steps v ± (u >> k) over all earlier values, for machines
// on which multiplying is dear.
#pragma once

#include <map>
#include <vector>

#include "search/arithmetic.hpp"

namespace byconst {

inline constexpr int series_precision = 96;  // the bits of a ratio after the point

inline constexpr int no_base = -1;

// value[base] + sign * (value[other] >> down)
constexpr ShiftAdd series_step(int base, int other, int down, int sign = 1) {
  return {base == no_base ? no_addend : Addend{base}, {other, -down, sign}};
}
constexpr int down_of(const ShiftAdd& step) { return -step.right.shift; }
constexpr bool has_base(const ShiftAdd& step) { return step.left.sign != 0; }

// (last value + bias) >> final_shift, which lies in (slope * t + error) / 2^precision.
struct Series {
  std::vector<ShiftAdd> recipe;
  std::int64_t bias = 0;
  int final_shift = 0;
  int steps = 0;
  BigInt slope;
  Interval error;
  int precision = 0;
};

// To come close to floor(ratio * t + offset / divisor), for a ratio below 1.
struct SeriesGoal {
  BigInt ratio;  // times 2^series_precision
  Interval range;
  BigInt offset;
  BigInt divisor;
  int word = 32;
  bool shifts_operands = false;
  int free_steps = 0;  // tried in every way; each later one is chosen by the error that remains
  int most_steps = 0;
  bool may_be_exact = false;  // t is the whole dividend

  bool operator<(const SeriesGoal& other) const;
};

class SeriesFinder {
 public:
  // For each length, the most accurate series that stay within a word.
  const std::vector<Series>& find(SeriesGoal goal);

  // After so many new goals with more than one free step, the rest get one.
  void allow_deep_searches(int count) { deep_searches_left_ = count; }

 private:
  std::map<SeriesGoal, std::vector<Series>> known_;
  int deep_searches_left_ = 0;
};

// The word of the last value, given those of the first.
Word build_steps(Sketch& sketch, Words values, const std::vector<ShiftAdd>& recipe, bool is_signed);
Number build_series(Arithmetic& math, const Number& t, const Series& series);

}  // namespace byconst
