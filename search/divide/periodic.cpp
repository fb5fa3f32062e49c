// Series that need no correction. A reciprocal that repeats every k bits is head / (1 - 2^-k), and
//   y = head;  then, n times,  y = head + (y >> k)
// loses less than 1 in all, because nested floors are one floor. Whether the errors of the head
// fall on the harmless side depends on the low bits of v and on v mod d, which bounds cannot see.
// So each candidate is run on both ends of the range, where those residues take all their values
// and the drift is least and greatest. That picks candidates; it proves nothing.
#include <algorithm>

#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

constexpr int deepest_head_shift = 8;
constexpr int most_rounds = 6;
constexpr int tested_at_each_end = 4096;

// Value 1 is the input nudged upwards, and only the first step uses it.
struct Guess {
  std::vector<ShiftAdd> recipe;
  bool nudge_by_or = false;
  std::uint64_t nudge = 0;
  int final_shift = 0;
};

Parts build_trial(Arithmetic& math, const Number& v, const Guess& trial,
                  const Interval& quotients) {
  Sketch& sketch = math.sketch;
  const Word by = sketch.constant(trial.nudge);
  const Word nudged = trial.nudge_by_or ? sketch.apply(Operation::bit_or, v.words[0], by)
                                        : sketch.add(v.words[0], by);
  const Word last = build_steps(sketch, {v.words[0], nudged}, trial.recipe, false);
  return {math.number(sketch.shift(Operation::lsr, last, trial.final_shift), quotients) * 1};
}

class PeriodicSearch {
 public:
  explicit PeriodicSearch(Stage& stage)
      : stage_(stage),
        d_(static_cast<std::uint64_t>(stage.division.d)),
        lo_(static_cast<std::uint64_t>(stage.division.range.lo)),
        hi_(static_cast<std::uint64_t>(stage.division.range.hi)),
        mask_(static_cast<std::uint64_t>(low_mask(stage.machine.word))) {}

  // The head so far is numerator / 2^bits.
  void extend(std::vector<ShiftAdd>& head, std::int64_t numerator, int bits) {
    if (!head.empty()) try_tails(head, numerator, bits);
    if (head.size() == 2) return;
    const int last = head.empty() ? 0 : static_cast<int>(head.size()) + 1;
    for (int shift = 1; shift <= deepest_head_shift; ++shift) {
      for (const int sign : {1, -1}) {
        head.push_back(series_step(head.empty() ? 1 : last, last, shift, sign));
        extend(head, (numerator << shift) + sign * numerator, bits + shift);
        head.pop_back();
      }
    }
  }

 private:
  // head * d = (2^k - 1) * 2^(final shift + bits - k), or the same with 2^k + 1 and subtraction.
  void try_tails(const std::vector<ShiftAdd>& head, std::int64_t numerator, int bits) {
    const std::uint64_t product = static_cast<std::uint64_t>(numerator) * d_;
    const int zeros = std::countr_zero(product);
    for (const int sign : {1, -1}) {
      const std::uint64_t period = (product >> zeros) + sign;
      const int k = std::countr_zero(period);
      const int final_shift = zeros + k - bits;
      if (!std::has_single_bit(period) || k < 3 || k >= stage_.machine.word || final_shift < 0)
        continue;
      Guess trial{head, false, 0, final_shift};
      const int top = static_cast<int>(head.size()) + 1;
      for (int rounds = 0; rounds * k <= bit_length(Uint128{hi_}) && rounds < most_rounds;
           ++rounds) {
        trial.recipe.push_back(series_step(top, top + rounds, k, sign));
        if (try_nudges(trial)) break;
      }
    }
  }

  bool try_nudges(Guess trial) {
    for (const auto& [by_or, nudge] : {std::pair{false, 0},
                                       {true, 1},
                                       {false, 1},
                                       {true, 2},
                                       {true, 3},
                                       {false, 2},
                                       {false, 3}}) {
      trial.nudge_by_or = by_or;
      trial.nudge = nudge;
      if (!passes(trial)) continue;
      const auto build = [trial, quotients = stage_.quotients](Arithmetic& math, const Number& v) {
        return build_trial(math, v, trial, quotients);
      };
      stage_.finish("a periodic series", build, false);
      return true;
    }
    return false;
  }

  bool passes(const Guess& trial) const {
    const auto right_at = [&](std::uint64_t v) {
      boost::container::small_vector<std::uint64_t, 12> values{
          v, (trial.nudge_by_or ? v | trial.nudge : v + trial.nudge) & mask_};
      for (const ShiftAdd& step : trial.recipe)
        values.push_back((values[step.left.source] +
                          step.right.sign * (values[step.right.source] >> down_of(step))) &
                         mask_);
      return values.back() >> trial.final_shift == v / d_;
    };
    for (std::uint64_t i = 0; i < tested_at_each_end && i <= hi_ - lo_; ++i) {
      if (!right_at(hi_ - i) || !right_at(lo_ + i)) return false;
    }
    return true;
  }

  Stage& stage_;
  std::uint64_t d_;
  std::uint64_t lo_;
  std::uint64_t hi_;
  std::uint64_t mask_;
};

}  // namespace

void periodic_series(Stage& stage) {
  const Division& division = stage.division;
  if (!division.is_plain() || division.b != 0 || !division.first_stage || division.wants_remainder)
    return;
  if (division.range.lo < 0 || stage.words(division.range) > 1 || bit_length(division.d) > 12 ||
      stage.rough.multiplies_cheaply())
    return;
  std::vector<ShiftAdd> head;
  PeriodicSearch(stage).extend(head, 1, 0);
}

}  // namespace byconst::steps
