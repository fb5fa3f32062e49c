// Where estimates come from: a product of the leading bits, or a series of shifts.
#include <algorithm>
#include <set>

#include "search/divide/estimate.hpp"
#include "search/divide/planner.hpp"

namespace byconst {
namespace {

// From an estimate in terms of t = v >> window. As 2^window * t = v - (0 .. 2^window - 1), the bits
// that were dropped join the error.
Estimate through_window(Estimate estimate, int window, int scale, const Estimator& rough) {
  const BigInt weight = power_of_two(window);
  estimate.error =
      (estimate.error * weight + Interval{1 - weight, 0} * estimate.slope) * power_of_two(scale);
  estimate.slope <<= scale;
  estimate.precision += window;
  estimate.scale = scale;
  estimate.price += rough.shift(window) + rough.shift(scale);
  estimate.value = [window, inner = std::move(estimate.value)](Arithmetic& math, const Number& v) {
    return inner(math, math.shift_right(v, window));
  };
  return estimate;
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
  const Score gathering = (stage.words(stage.division.range >> (window / word * word)) - 1) *
                          (stage.rough.shift(1, true) - stage.rough.shift(1));
  std::set<int> scales{std::max(0, window - exponent)};
  if (*scales.begin() <= whole_word_scale(stage)) scales.insert(whole_word_scale(stage));
  for (BigInt m = std::max<BigInt>(ideal - reach, 1); m <= ideal + reach + 1; ++m) {
    if ((words == 1 && !bit_test(m, 0)) || stage.words(t * m) > words) continue;
    const Score product = m == stage.division.loaded ? stage.rough.plain()
                          : words == 1 ? stage.rough.product(m)
                                       : stage.rough.long_product() + stage.rough.constant(m);
    const bool reusable = stage.planner.is_worth_keeping(m);
    for (const int scale : scales) {
      const int shift = exponent - window + scale;
      if (stage.words(t * m >> shift) > 1) continue;
      const Score price = gathering + product + stage.rough.shift(shift, shift < word && words > 1);
      const auto value = [=](Arithmetic& math, const Number& top) {
        return math.shift_right(math.total(top * m), shift) * 1;
      };
      all.push_back(through_window({m,
                                    {1 - power_of_two(shift), 0},
                                    shift,
                                    0,
                                    price,
                                    "estimate by a product",
                                    value,
                                    reusable ? m : 0},
                                   window, scale, stage.rough));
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
          3 * stage.rough.long_product() + stage.rough.carry() + stage.rough.constant(m),
          "estimate by a product",
          [=](Arithmetic& math, const Number& v) {
            const Number upper = math.shift_right(math.total(math.shift_right(v, word) * m), word);
            const Number lower =
                math.shift_right(math.total(math.low_bits(v, word) * (m / weight)), word);
            return upper * 1 + lower * 1;
          }};
}

Estimate by_high_word(const Stage& stage, const BigInt& m) {
  const int word = stage.machine.word;
  const auto value = [=](Arithmetic& math, const Number& t) {
    return math.shift_right(math.total(t * m), word) * 1;
  };
  return {m,
          {1 - power_of_two(word), 0},
          word,
          0,
          stage.rough.long_product() + stage.rough.constant(m),
          "estimate by a product",
          value};
}

// Nearly the same for a signed m, from three low products.
Estimate by_halves(const Stage& stage, const BigInt& m) {
  const int word = stage.machine.word;
  const int half = word / 2;
  const BigInt unit = power_of_two(half);
  const BigInt upper = floor_div(m + unit / 2, unit);
  const BigInt lower = m - upper * unit;
  const Interval digits{0, unit - 1};
  return {m,
          digits * -unit + digits * -lower,
          word,
          0,
          2 * stage.rough.product(upper) + stage.rough.product(lower) + stage.rough.mask(half) +
              stage.rough.plain(2),
          "estimate by a product",
          [=](Arithmetic& math, const Number& t) {
            const Number h = math.shift_right(t, half);
            const Number crossed = math.total(math.low_bits(t, half) * upper + h * lower);
            return h * upper + math.shift_right(crossed, half) * 1;
          }};
}

// A quotient that is a little longer than a word loses its lowest bits to a scaled guess. Instead
// the high word of v is multiplied by the whole part of its weight exactly, `fraction` estimates
// the rest, and the top of the low word may be added.
void add_with_whole_part(const Stage& stage, std::vector<Estimate>& all, const BigInt& whole,
                         Estimate fraction) {
  const int word = stage.machine.word;
  fraction.slope += whole << fraction.precision;
  fraction.price += stage.rough.plain() + stage.rough.product(whole);
  fraction.value = [whole, inner = std::move(fraction.value)](Arithmetic& math, const Number& t) {
    return inner(math, t) + t * whole;
  };
  Estimate estimate = through_window(std::move(fraction), word, 0, stage.rough);
  all.push_back(estimate);
  if (whole <= 1) return;
  const int window = word - bit_length(whole) + 1;
  const BigInt weight = power_of_two(estimate.precision - window);
  // through_window() has counted the low word as missing.
  const BigInt most = power_of_two(word) - 1;
  estimate.error = Interval{estimate.error.lo + most * estimate.slope, estimate.error.hi} +
                   Interval{0, most} * (weight - estimate.slope) +
                   Interval{1 - power_of_two(window), 0} * weight;
  estimate.price += stage.rough.shift(window) + stage.rough.plain();
  estimate.value = [=, inner = std::move(estimate.value)](Arithmetic& math, const Number& v) {
    return inner(math, v) + math.shift_right(math.low_bits(v, word), window) * 1;
  };
  all.push_back(std::move(estimate));
}

// The whole part must be a short factor, unless only the low word of the guess is needed.
bool suits_whole_part(const Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  return division.first_stage && stage.words(division.range) == 2 && division.a < division.d &&
         bit_length(division.d) < word &&
         (!division.wants_quotient || bit_length(scaled_ratio(division, word)) <= word / 2);
}

// Of ratio * (v >> window), which has about `bits` bits.
std::vector<Estimate> by_series(Stage& stage, const BigInt& ratio, int window, int bits) {
  const Division& division = stage.division;
  const bool cheap = stage.rough.multiplies_cheaply();
  const int free_steps = cheap ? 0
                         : division.first_stage && bits >= 10
                             ? std::min(1 + stage.context.level(), 3)
                             : 1;
  const SeriesGoal goal{ratio,
                        division.range >> window,
                        window == 0 ? division.b : 0,
                        division.d,
                        stage.machine.word,
                        stage.machine.shifts_operands,
                        free_steps,
                        cheap ? 2 : 8,
                        stage.words(division.range) == 1};
  std::vector<Estimate> all;
  for (const Series& series : stage.planner.series.find(goal)) {
    const auto value = [series](Arithmetic& math, const Number& top) {
      return build_series(math, top, series) * 1;
    };
    all.push_back({series.slope, series.error, series.precision, 0, stage.rough.plain(series.steps),
                   "estimate by a series", value});
  }
  return all;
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
  const bool long_products = stage.machine.multiplies_long && stage.rough.multiplies_cheaply();
  const int reach = stage.rough.multiplies_cheaply() ? 0 : 1;
  const int useful_bits = std::min(bit_length(stage.quotients.width()) + 3, word / 2 + 2);
  std::vector<Estimate> all;
  for (int m_bits = 1; m_bits <= useful_bits; ++m_bits) {
    const int window = std::max(0, bits + m_bits - word);
    for (const int shifted :
         std::set<int>{window, std::max(window - 1, 0), std::max(window, top_word)}) {
      add_products(stage, all, shifted, exponent_for(division, m_bits), reach, 1);
    }
  }
  if (!long_products && stage.rough.multiplies_cheaply() && suits_whole_part(stage)) {
    const BigInt m = (scaled_ratio(division, 2 * word + 1) + 1) / 2;
    const BigInt whole = (m + power_of_two(word - 1)) >> word;
    add_with_whole_part(stage, all, whole, by_halves(stage, m - (whole << word)));
  }
  if (!long_products) return all;
  if (suits_whole_part(stage)) {
    const BigInt m = low_bits(scaled_ratio(division, 2 * word), word);
    add_with_whole_part(stage, all, scaled_ratio(division, word), by_high_word(stage, m));
  }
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
  const int word = stage.machine.word;
  const int whole = exponent_for(division, 0);
  std::vector<Estimate> all;
  for (const int window : windows(stage)) {
    for (const int scale : std::set<int>{std::max(0, window - whole),
                                         std::max(whole_word_scale(stage), window - whole)}) {
      const int exponent = window - scale;
      const int quotient_bits = bits_for(division.range >> window) - (whole - exponent);
      if (quotient_bits <= 0 || (window == 0 && whole < 0)) continue;
      const BigInt ratio = scaled_ratio(division, exponent + series_precision);
      for (Estimate& estimate : by_series(stage, ratio, window, quotient_bits))
        all.push_back(through_window(std::move(estimate), window, scale, stage.rough));
    }
  }
  if (!stage.rough.multiplies_cheaply() && suits_whole_part(stage) && whole < word) {
    const BigInt ratio =
        low_bits(scaled_ratio(division, word + series_precision), series_precision);
    for (Estimate& estimate : by_series(stage, ratio, word, word))
      add_with_whole_part(stage, all, scaled_ratio(division, word), std::move(estimate));
  }
  return all;
}

}  // namespace byconst
