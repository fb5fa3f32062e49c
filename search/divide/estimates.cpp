// Where estimates come from: a product of the leading bits, or a series of shifts.
#include <algorithm>
#include <set>

#include "search/divide/estimate.hpp"
#include "search/divide/planner.hpp"

namespace byconst {
namespace {

// From an estimate in terms of t = v >> window. As 2^window * t = v - (0 .. 2^window - 1), the bits
// that were dropped join the error.
Estimate through_window(Estimate estimate, int window, int scale, int word) {
  const BigInt weight = power_of_two(window);
  estimate.error =
      (estimate.error * weight + Interval{1 - weight, 0} * estimate.slope) * power_of_two(scale);
  estimate.slope <<= scale;
  estimate.precision += window;
  estimate.scale = scale;
  estimate.steps += (window % word == 0 ? 0 : 1) + (scale % word == 0 ? 0 : 1);
  estimate.value = [window, inner = std::move(estimate.value)](Arithmetic& math, const Number& v) {
    return inner(math, math.shift_right(v, window));
  };
  return estimate;
}

// floor(a * 2^exponent / d)
BigInt scaled_ratio(const Division& division, int exponent) {
  return exponent >= 0 ? (division.a << exponent) / division.d
                       : division.a / (division.d << -exponent);
}

// The greatest exponent for which that has at most `bits` bits.
int exponent_for(const Division& division, int bits) {
  const int exponent = bits + bit_length(division.d) - bit_length(division.a);
  return bit_length(scaled_ratio(division, exponent)) > bits ? exponent - 1 : exponent;
}

// A quotient of several words is guessed a word at a time.
int whole_word_scale(const Stage& stage) {
  return (stage.words(stage.quotients) - 1) * stage.machine.word;
}

// ((v >> window) * m) >> shift, with m near a * 2^exponent / d and a product of up to `words`.
void add_products(Stage& stage, std::vector<Estimate>& all, int window, int exponent, int reach,
                  int words) {
  const int word = stage.machine.word;
  const Interval t = stage.division.range >> window;
  const BigInt ideal = scaled_ratio(stage.division, exponent);
  const int gathering = (stage.words(stage.division.range >> (window / word * word)) - 1) * 2;
  std::set<int> scales{std::max(0, window - exponent)};
  if (*scales.begin() <= whole_word_scale(stage)) scales.insert(whole_word_scale(stage));
  for (BigInt m = std::max<BigInt>(ideal - reach, 1); m <= ideal + reach + 1; ++m) {
    if ((words == 1 && !bit_test(m, 0)) || stage.words(t * m) > words) continue;
    const int product = m == stage.division.loaded ? 1
                        : words == 1               ? stage.planner.product_steps(m)
                                                   : 3;
    const bool reusable = stage.planner.is_worth_keeping(m);
    for (const int scale : scales) {
      const int shift = exponent - window + scale;
      if (stage.words(t * m >> shift) > 1) continue;
      const int steps = gathering + product +
                        (shift % word == 0           ? 0
                         : shift < word && words > 1 ? 3
                                                     : 1);
      const auto value = [=](Arithmetic& math, const Number& top) {
        return math.shift_right(math.total(top * m), shift);
      };
      all.push_back(through_window({m,
                                    {1 - power_of_two(shift), 0},
                                    shift,
                                    0,
                                    steps,
                                    "estimate by a product",
                                    value,
                                    reusable ? m : 0},
                                   window, scale, word));
    }
  }
}

// For v = h * 2^word + l and m = floor(a * 2^(2 word) / d), all of v * m but the product of the two
// low words.
Estimate by_words(const Stage& stage) {
  const int word = stage.machine.word;
  const BigInt weight = power_of_two(word);
  const BigInt m = scaled_ratio(stage.division, 2 * word);
  const BigInt dropped = (weight - 1) * (m % weight) + 2 * (weight - 1) * weight;
  return {m,
          {-dropped, 0},
          2 * word,
          0,
          8,
          "estimate by a product",
          [=](Arithmetic& math, const Number& v) {
            const Number upper = math.shift_right(math.total(math.shift_right(v, word) * m), word);
            const Number lower =
                math.shift_right(math.total(math.low_bits(v, word) * (m / weight)), word);
            return math.total(upper * 1 + lower * 1);
          }};
}

// The windows that hold the leading bits of v in one word: all that fit, or just its top word.
std::set<int> windows(const Stage& stage) {
  const int word = stage.machine.word;
  return {std::max(0, bits_for(stage.division.range) - word),
          (stage.words(stage.division.range) - 1) * word};
}

}  // namespace

std::vector<Estimate> product_estimates(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const int bits = bits_for(division.range);
  const int top_word = (stage.words(division.range) - 1) * word;
  const bool long_products = stage.machine.multiplies_long && stage.planner.multiplies_cheaply();
  const int reach = stage.planner.multiplies_cheaply() ? 0 : 1;
  const int useful_bits = std::min(bit_length(stage.quotients.width()) + 3, word / 2 + 2);
  std::vector<Estimate> all;
  for (int m_bits = 1; m_bits <= useful_bits; ++m_bits) {
    const int window = std::max(0, bits + m_bits - word);
    for (const int shifted :
         std::set<int>{window, std::max(window - 1, 0), std::max(window, top_word)}) {
      add_products(stage, all, shifted, exponent_for(division, m_bits), reach, 1);
    }
  }
  if (!long_products) return all;
  for (const int window : windows(stage)) {
    const int widest = exponent_for(division, division.range.lo < 0 ? word - 1 : word);
    add_products(stage, all, window, widest, 0, 2);
    // The high word as it is, to be scaled by whole words or not at all.
    for (const int scale : std::set<int>{0, whole_word_scale(stage)}) {
      if (window + word - scale < widest)
        add_products(stage, all, window, window + word - scale, 0, 2);
    }
  }
  if (stage.words(division.range) == 2) all.push_back(by_words(stage));
  return all;
}

std::vector<Estimate> series_estimates(Stage& stage) {
  const Division& division = stage.division;
  const bool cheap = stage.planner.multiplies_cheaply();
  const int whole = exponent_for(division, 0);
  std::vector<Estimate> all;
  for (const int window : windows(stage)) {
    for (const int scale : std::set<int>{std::max(0, window - whole),
                                         std::max(whole_word_scale(stage), window - whole)}) {
      const Interval t = division.range >> window;
      const int exponent = window - scale;
      const int quotient_bits = bits_for(t) - (whole - exponent);
      if (quotient_bits <= 0 || (window == 0 && whole < 0)) continue;
      const int free_steps = cheap ? 0
                             : division.first_stage && quotient_bits >= 10
                                 ? std::min(1 + stage.workshop.level(), 3)
                                 : 1;
      const SeriesGoal goal{scaled_ratio(division, exponent + series_precision),
                            t,
                            window == 0 ? division.b : 0,
                            division.d,
                            stage.machine.word,
                            stage.machine.shifts_operands,
                            free_steps,
                            cheap ? 2 : 8,
                            stage.words(division.range) == 1};
      for (const Series& series : stage.planner.series.find(goal)) {
        const auto value = [series](Arithmetic& math, const Number& top) {
          return build_series(math, top, series);
        };
        all.push_back(through_window({series.slope, series.error, series.precision, 0, series.steps,
                                      "estimate by a series", value},
                                     window, scale, stage.machine.word));
      }
    }
  }
  return all;
}

}  // namespace byconst
