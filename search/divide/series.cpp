// Each value of a series is coefficient * t + error. A right shift by k divides both by 2^k and
// loses up to 1 - 2^-k more. The search tracks coefficients in fixed point and errors as doubles,
// which hold them exactly or nearly so; what it keeps is worked out again in exact integers.
#include "search/divide/series.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

namespace byconst {
namespace {

constexpr int longest = 10;
constexpr int most_instructions = 2 * longest + 3;
constexpr int most_left_shift =
    124 - series_precision;  // so that sums of coefficients fit 128 bits
constexpr double unbounded = 1e300;
constexpr double far_behind = 128;

// Series that end within two of the quotient are kept apart by how far and to which side they err.
constexpr int sides = 13;
constexpr int far_off = sides - 1;

struct Partial {
  Int128 coefficient = 0;
  double lo = 0;
  double hi = 0;
  double size = 1;  // the coefficient, roughly
};

struct Found {
  double width = unbounded;
  std::array<ShiftAdd, longest> recipe{};
  int length = 0;
  int final_shift = 0;
  std::int64_t bias = 0;
};

using Table = std::array<std::array<Found, sides>, most_instructions + 1>;  // by instructions

double two_to(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(1023 + exponent) << 52);
}

// Keeps the order of doubles that are not negative, with room below for the index of a value.
constexpr std::uint64_t key_indexes = 16;
std::uint64_t key_of(double value) { return std::bit_cast<std::uint64_t>(value) & -key_indexes; }

int magnitude_bits(Int128 value) {
  return bit_length(static_cast<Uint128>(value < 0 ? -value : value));
}

double approximate(Int128 value) {
  const int spare = std::max(0, magnitude_bits(value) - 62);
  return static_cast<double>(static_cast<std::int64_t>(value >> spare)) *
         two_to(spare - series_precision);
}

// The greatest coefficient with which every value of the range stays within a word.
Int128 widest_coefficient(const SeriesGoal& goal) {
  const BigInt reach = std::max<BigInt>(
      {-goal.range.lo, goal.range.hi + 1, power_of_two(std::max(0, goal.word - most_left_shift))});
  return static_cast<Int128>(
      power_of_two(series_precision + goal.word - (goal.range.lo < 0 ? 1 : 0)) / reach);
}

class Walk {
 public:
  explicit Walk(const SeriesGoal& goal)
      : goal_(&goal),
        ratio_(static_cast<Int128>(goal.ratio)),
        lo_(static_cast<double>(goal.range.lo)),
        hi_(static_cast<double>(goal.range.hi)),
        offset_(static_cast<double>(goal.offset) / static_cast<double>(goal.divisor)),
        gap_(1 / static_cast<double>(goal.divisor)),
        bits_(bits_for(goal.range)),
        headroom_(std::min(goal.word - bits_, most_left_shift)),
        widest_(widest_coefficient(goal)) {
    values_[0].coefficient = Int128{1} << series_precision;
  }

  const Table& table() const { return table_; }

  // Every step worth trying next, when it is not chosen by the error.
  std::vector<ShiftAdd> free_steps() const {
    std::vector<ShiftAdd> steps;
    const int last = length_;
    const int deepest = std::min(bits_, last == 0 ? 26 : 18);
    for (int base = 0; base <= last; ++base) {
      for (int other = 0; other <= last; ++other) {
        for (int shift = base == last || other == last ? -headroom_ : 1; shift <= deepest;
             ++shift) {
          if (shift == 0 && base == other) continue;
          steps.push_back(series_step(base, other, shift, 1));
          steps.push_back(series_step(base, other, shift, -1));
        }
      }
    }
    return steps;
  }

  // A start scaled down to leave room for sums or to need no last shift, or up to leave room for
  // errors.
  std::vector<ShiftAdd> scalings() const {
    std::vector<ShiftAdd> steps;
    if (headroom_ <= 1) steps.push_back(series_step(no_base, 0, 1));
    for (const int final : {series_precision - magnitude_bits(ratio_),
                            series_precision + 1 - magnitude_bits(ratio_)}) {
      if (final == 2 || final == 3) steps.push_back(series_step(no_base, 0, final));
    }
    if (headroom_ >= 2) steps.push_back(series_step(no_base, 0, 1 - headroom_));
    return steps;
  }

  void explore_from(std::span<const ShiftAdd> start, int free_left, int steps_left) {
    if (start.empty()) return explore(free_left, steps_left);
    if (!push(start[0])) return;
    explore_from(start.subspan(1), free_left, steps_left);
    --length_;
  }

  void deepen() { deep_ = true; }

  void merge(const Table& other) {
    for (std::size_t count = 0; count < other.size(); ++count) {
      for (int side = 0; side < sides; ++side) {
        if (other[count][side].width < table_[count][side].width)
          table_[count][side] = other[count][side];
      }
    }
  }

  // No series is worth more instructions than an exact one, nor many more than one that is off
  // by 1.
  void tighten_limit() {
    for (int count = 0; count <= most_instructions; ++count) {
      for (int side = 0; side < 8; ++side) {
        if (table_[count][side].width < unbounded)
          limit_ = std::min(limit_, count + (side < 4 ? 0 : headroom_ > 2 ? 4 : 1));
      }
    }
  }

 private:
  int shifted_step() const { return goal_->shifts_operands ? 1 : 2; }  // in instructions

  bool has_room_for(int instructions) const {
    return length_ < longest && instructions_[length_] + instructions < limit_;
  }

  bool push(const ShiftAdd& step) {
    const int own = !has_base(step) || down_of(step) == 0 ? 1 : shifted_step();
    if (!has_room_for(own)) return false;
    const Partial& other = values_[step.right.source];
    const double scale = two_to(step.right.shift);
    if (down_of(step) < 0 &&
        magnitude_bits(other.coefficient) - down_of(step) > series_precision + most_left_shift + 1)
      return false;
    const Int128 part = down_of(step) < 0 ? other.coefficient << step.right.shift
                                          : other.coefficient >> down_of(step);
    const double lo = other.lo * scale - (down_of(step) > 0 ? 1 - scale : 0);
    const double hi = other.hi * scale;
    Partial next = !has_base(step) ? Partial{} : values_[step.left.source];
    next = step.right.sign > 0 ? Partial{next.coefficient + part, next.lo + lo, next.hi + hi}
                               : Partial{next.coefficient - part, next.lo - hi, next.hi - lo};
    next.size = (!has_base(step) ? 0 : values_[step.left.source].size) +
                step.right.sign * other.size * scale;
    if (!stays_in_word(next)) return false;
    recipe_[length_] = step;
    values_[length_ + 1] = next;
    instructions_[length_ + 1] = instructions_[length_] + own;
    ++length_;
    return true;
  }

  void explore(int free_left, int steps_left) {
    const Int128 coefficient = values_[length_].coefficient;
    const int nearest = magnitude_bits(coefficient) - magnitude_bits(ratio_);
    const int other = coefficient >> std::max(nearest, 0) > ratio_ ? nearest + 1 : nearest - 1;
    for (const int shift : {nearest, other}) {
      if (shift >= 0 && shift < goal_->word && magnitude_bits(ratio_) + shift < 126)
        refine(shift, steps_left, length_ <= 3 ? 2 : 1, false);
    }
    // With bits to spare, a series can be exact. Those start with a few short shifts, which are
    // cheap to try a step further.
    const auto is_short = [](const ShiftAdd& step) {
      return !has_base(step) || (down_of(step) >= -2 && down_of(step) <= 5);
    };
    const bool further = free_left == 0 && deep_ && goal_->may_be_exact && headroom_ > 0 &&
                         std::all_of(recipe_.begin(), recipe_.begin() + length_, is_short);
    if ((free_left <= 0 && !further) || steps_left == 0) return;
    for (const ShiftAdd& step : free_steps()) {
      if (!further || is_short(step)) explore_from({&step, 1}, free_left - 1, steps_left - 1);
    }
  }

  double room_above(const Partial& value) const {
    return approximate(widest_ - value.coefficient) * std::max(hi_, -lo_);
  }

  // Near t = 0 an unsigned value must not dip below 0 either; the proof has the last word on that.
  bool stays_in_word(const Partial& value) const {
    if (value.coefficient <= 0 || value.coefficient > widest_) return false;
    return (bits_ > 16 && value.coefficient < widest_ - (widest_ >> 8)) ||
           room_above(value) >= std::max(value.hi, -value.lo);
  }

  void note(int count, double lo, double hi, int shift, std::int64_t bias) {
    int side = far_off;
    if (hi - lo < 4) {
      // The quotient less the estimate lies in least..most.
      const double least = std::ceil(offset_ - hi - 1 + gap_ - 1e-12);
      const double most = std::floor(offset_ - lo + 1e-12);
      if (most - least <= 2 && least >= -2 && least <= 1)
        side = static_cast<int>(std::max(most - least, 0.0) * 4 + least + 2);
    }
    Found& place = table_[count][side];
    if (hi - lo < place.width) place = {hi - lo, recipe_, length_, shift, bias};
  }

  // Notes the series as it stands, and returns the width of its error.
  double record(int shift, double missing) {
    const Partial& value = values_[length_];
    const double scale = two_to(-shift);
    const double lo = value.lo - std::max(missing * lo_, missing * hi_);
    const double hi = value.hi - std::min(missing * lo_, missing * hi_);
    const int count = instructions_[length_] + (shift > 0 ? 1 : 0);
    note(count, lo * scale - 1 + scale, hi * scale, shift, 0);
    if ((hi - lo) * scale < 2 && shift > 0) {
      // The least bias with which the estimate is never too small.
      const double bias = std::floor(offset_ / scale - 1 - lo + 1e-9) + 1;
      if (bias > 0 && room_above(value) > bias + value.hi) {
        note(count + (bias < 256 ? 1 : 2), (lo + bias) * scale - 1 + scale, (hi + bias) * scale,
             shift, static_cast<std::int64_t>(bias));
      }
    }
    return (hi - lo) * scale;
  }

  // Follows the `breadth` steps that leave the least of the coefficient missing. In a deep search,
  // a series that has fallen far behind the best of its length is let go.
  void refine(int shift, int steps_left, int breadth, bool may_drop) {
    const double missing = approximate((ratio_ << shift) - values_[length_].coefficient);
    const double size = std::abs(missing);
    const double width = record(shift, missing);
    if (size * (hi_ - lo_) < 0.25 || steps_left == 0 || !has_room_for(shifted_step())) return;
    if (may_drop && width > far_behind * std::min(table_[instructions_[length_] + 1][far_off].width,
                                                  unbounded / far_behind))
      return;
    const std::array<std::uint64_t, 2> best = nearest_parts(size);
    for (int i = 0; i < breadth && best[i] < key_of(size); ++i) {
      const auto other = static_cast<int>(best[i] % key_indexes);
      if (!push(series_step(length_, other, shift_towards(size, other), missing < 0 ? -1 : 1)))
        continue;
      refine(shift, steps_left - 1, length_ <= 4 ? breadth : 1, deep_);
      --length_;
    }
  }

  // The right shift that brings a value nearest to `size`. Subtracting the bits of two doubles
  // gives the exponent of their quotient.
  int shift_towards(double size, int value) const {
    const std::int64_t quotient = std::bit_cast<std::int64_t>(size * (4.0 / 3)) -
                                  std::bit_cast<std::int64_t>(values_[value].size);
    return -static_cast<int>(quotient >> 52);
  }

  // The two values that, shifted right, come nearest to `size`: for each, the key of what is left
  // plus its index. This is the hottest loop of the search, so it has no branch.
  std::array<std::uint64_t, 2> nearest_parts(double size) const {
    std::uint64_t first = ~std::uint64_t{0};
    std::uint64_t second = first;
    for (int other = 0; other <= length_; ++other) {
      const int shift = shift_towards(size, other);
      const bool is_useless = static_cast<unsigned>(shift - 1) >= goal_->word - 1U;
      const double left = std::abs(size - values_[other].size * two_to(-shift));
      const std::uint64_t key = (key_of(left) + other) | -static_cast<std::uint64_t>(is_useless);
      second = std::min(second, std::max(first, key));
      first = std::min(first, key);
    }
    return {first, second};
  }

  const SeriesGoal* goal_;
  Int128 ratio_;
  double lo_;
  double hi_;
  double offset_;
  double gap_;
  int bits_;
  int headroom_;
  Int128 widest_;
  int limit_ = most_instructions - 3;
  bool deep_ = false;
  int length_ = 0;
  std::array<Partial, longest + 1> values_{};
  std::array<int, longest + 1> instructions_{};
  std::array<ShiftAdd, longest> recipe_{};
  Table table_{};
};

// The exact bounds of a series, at a precision that no shift can exhaust.
Series exact_series(const Found& found, int instructions) {
  Series series{{found.recipe.begin(), found.recipe.begin() + found.length},
                found.bias,
                found.final_shift,
                instructions};
  series.precision = found.final_shift;
  for (const ShiftAdd& step : series.recipe) series.precision += std::max(down_of(step), 0);
  const BigInt one = power_of_two(series.precision);
  using Bounds = std::pair<BigInt, Interval>;
  const auto shifted = [&](const Bounds& value, int shift) -> Bounds {
    if (shift <= 0) return {value.first << -shift, value.second * power_of_two(-shift)};
    return {value.first >> shift, (value.second + Interval{one - (one << shift), 0}) >> shift};
  };
  std::vector<Bounds> values{{one, {}}};
  for (const ShiftAdd& step : series.recipe) {
    const Bounds base = !has_base(step) ? Bounds{} : values[step.left.source];
    const Bounds part = shifted(values[step.right.source], down_of(step));
    values.emplace_back(base.first + part.first * step.right.sign,
                        base.second + part.second * step.right.sign);
  }
  std::tie(series.slope, series.error) =
      shifted({values.back().first, values.back().second + one * found.bias}, found.final_shift);
  return series;
}

// Shallow passes set the limit; then the first steps are shared out among tasks. Tables are merged
// in the order of the tasks, so threads change nothing.
Table search(const SeriesGoal& goal) {
  Walk walk(goal);
  std::vector<std::vector<ShiftAdd>> starts{{}};
  for (const ShiftAdd& scaling : walk.scalings()) starts.push_back({scaling});
  for (const auto& start : starts) walk.explore_from(start, 0, goal.most_steps);
  if (goal.free_steps == 0) return walk.table();

  std::vector<std::vector<ShiftAdd>> openings;
  for (const auto& start : starts) {
    for (ShiftAdd step : walk.free_steps()) {
      if (!start.empty() && down_of(step) < 0) continue;
      step.left.source = step.right.source = static_cast<std::int16_t>(start.size());
      openings.emplace_back(start).push_back(step);
    }
  }
  walk.tighten_limit();
  for (const auto& opening : openings) walk.explore_from(opening, 0, goal.most_steps - 1);
  if (goal.free_steps == 1) return walk.table();

  walk.tighten_limit();
  walk.deepen();
  constexpr std::size_t shares = 8;
  std::vector<Walk> walks(shares, walk);
  tbb::parallel_for(std::size_t{0}, shares, [&](std::size_t share) {
    for (std::size_t i = share; i < openings.size(); i += shares)
      walks[share].explore_from(openings[i], goal.free_steps - 1, goal.most_steps - 1);
  });
  for (const Walk& done : walks) walk.merge(done.table());
  return walk.table();
}

}  // namespace

bool SeriesGoal::operator<(const SeriesGoal& other) const {
  const auto fields = [](const SeriesGoal& g) {
    return std::tie(g.free_steps, g.may_be_exact, g.most_steps, g.range.lo, g.range.hi, g.ratio,
                    g.offset, g.divisor);
  };
  return fields(*this) < fields(other);
}

const std::vector<Series>& SeriesFinder::find(SeriesGoal goal) {
  if (goal.free_steps > 1 && !known_.contains(goal) && deep_searches_left_-- <= 0)
    goal.free_steps = 1;
  const auto [place, is_new] = known_.try_emplace(goal);
  if (!is_new) return place->second;
  const Table table = search(goal);
  std::array<double, sides> narrowest{};
  narrowest.fill(unbounded);
  for (int count = 0; count <= most_instructions; ++count) {
    for (int side = 0; side < sides; ++side) {
      const Found& found = table[count][side];
      if (found.width >= narrowest[side] || (side != far_off && narrowest[side] < unbounded))
        continue;
      narrowest[side] = found.width;
      place->second.push_back(exact_series(found, count));
    }
  }
  return place->second;
}

Word build_steps(Sketch& sketch, Words values, const std::vector<ShiftAdd>& recipe,
                 bool is_signed) {
  for (const ShiftAdd& step : recipe) {
    const Operation op = down_of(step) < 0 ? Operation::shl
                         : is_signed       ? Operation::asr
                                           : Operation::lsr;
    const Word part = sketch.shift(op, values[step.right.source], std::abs(down_of(step)));
    const Word base = !has_base(step) ? sketch.constant(0) : values[step.left.source];
    values.push_back(step.right.sign > 0 ? sketch.add(base, part) : sketch.sub(base, part));
  }
  return values.back();
}

Number build_series(Arithmetic& math, const Number& t, const Series& series) {
  Sketch& sketch = math.sketch;
  const Word sum = build_steps(sketch, t.words, series.recipe, t.is_signed());
  const Word biased = sketch.add(sum, math.word(series.bias));
  Interval range = (t.range * series.slope + series.error) >> series.precision;
  if (!t.is_signed()) range.lo = std::max<BigInt>(range.lo, 0);
  return math.number(
      sketch.shift(t.is_signed() ? Operation::asr : Operation::lsr, biased, series.final_shift),
      range);
}

}  // namespace byconst
