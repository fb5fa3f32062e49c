// Steps that find the remainder, or work from it.
#include <algorithm>

#include "search/divide/estimate.hpp"
#include "search/divide/fence.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

// The fraction f = (m * v + c) mod 2^bits stands for remainder / d, so with `drop` bits cut off to
// make room, the remainder is ((f >> drop) * d) >> (bits - drop). In units of 1 / (d * 2^bits) the
// fraction is too large by  e(v) = d * (m * v + c) - 2^bits * (a * v + b),  which has to cover what
// the cut loses, d * (2^drop - 1), and stay below one step, 2^bits. It is linear, so the ends
// decide. Where v, b and c are all 0, the cut loses nothing.
//
// If d is 2^k - 1, the fraction's digits are those of the remainder over and over, so its top k
// bits need no product. Then e(v) has to stay below 2^(bits - k).
void offer_fraction(Stage& stage, int bits, int drop, bool repeats = false) {
  const Division& division = stage.division;
  const BigInt scale = power_of_two(bits);
  const Interval allowed{division.d * (power_of_two(drop) - 1),
                         (scale >> (repeats ? bit_length(division.d) : 0)) - 1};
  const bool through_zero = division.b == 0 && division.range.lo >= 0;
  const Interval range = through_zero
                             ? Interval{std::max<BigInt>(division.range.lo, 1), division.range.hi}
                             : division.range;
  const BigInt least = ceil_div(division.a * scale + (through_zero ? allowed.lo : 0), division.d);
  const int tries = stage.planner.multiplies_cheaply() ? 1 : 256;
  BigInt best_m;
  BigInt best_c;
  std::optional<int> best_steps;
  for (int i = 0; i < tries; ++i) {
    const BigInt m = least + i;
    const Interval drift = range * (division.d * m - scale * division.a) + -scale * division.b;
    const BigInt c = through_zero ? 0 : ceil_div(allowed.lo - drift.lo, division.d);
    if (!allowed.holds(drift + division.d * c)) break;
    const int steps = stage.planner.product_steps(m);
    if (!best_steps || steps < *best_steps)
      std::tie(best_m, best_c, best_steps) = std::tie(m, c, steps);
  }
  if (!best_steps) return;
  stage.finish("remainder from the fraction", [=, d = division.d](Arithmetic& math,
                                                                  const Number& v) {
    const Word product = math.modular(v * best_m + best_c, bits)[0];
    const Number fraction = math.number(math.sketch.extend(product, bits, false), {0, scale - 1});
    if (repeats) return Parts{{}, math.shift_right(fraction, bits - bit_length(d)) * 1};
    return Parts{
        {}, math.shift_right(math.total(math.shift_right(fraction, drop) * d), bits - drop) * 1};
  });
}

// For a whole word of v the multiplier needs a fraction of its own: f = v * m - ((v * n) >> word)
// rounds up, and n need only be precise enough to keep f below the next step.
void offer_long_fraction(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const BigInt scale = power_of_two(word);
  const BigInt m = ceil_div(scale, division.d);
  const BigInt most = (m * division.d - scale) * scale / division.d;
  const BigInt room = (scale - division.d) * scale / (division.d * division.range.hi);
  if (room < 1 || room > most) return;
  const BigInt n = roundest({most - room + 1, most});
  stage.finish("remainder from the fraction",
               [=, d = division.d](Arithmetic& math, const Number& v) {
                 const Number high = math.shift_right(math.total(v * n), word);
                 const Number fraction{math.modular(v * m + high * -1, word), {0, scale - 1}};
                 return Parts{{}, math.shift_right(math.total(fraction * d), word) * 1};
               });
}

// With v = h * 2^split + l and a * 2^split = whole * d + left:
//   a * v  =  h * whole * d  +  (h * left + a * l),  where the last part is much smaller than v.
struct Fold {
  int split = 0;
  BigInt whole;
  BigInt left;
  Interval residuals;
  int steps = 0;  // a rough count, for sorting
};

std::vector<Fold> useful_folds(Stage& stage) {
  const Division& division = stage.division;
  const BigInt enough = (division.range * division.a).width() / 8;
  std::vector<Fold> folds;
  for (int split = 1; split < bits_for(division.range) && (division.a << split) < enough; ++split) {
    const BigInt weight = division.a << split;
    const Interval high = division.range >> split;
    for (const BigInt& whole : {BigInt(weight / division.d), BigInt(weight / division.d + 1)}) {
      const BigInt left = weight - whole * division.d;
      const Interval residuals = high * left + Interval{0, weight - division.a};
      if (residuals.width() > enough) continue;
      const int masking = split % stage.machine.word == 0 ? 0 : split == 8 || split == 16 ? 2 : 3;
      const auto product = [&](const BigInt& factor) {
        return stage.planner.product_steps(factor) * stage.words(high * factor);
      };
      const int steps = masking + 4 * (stage.words(high) - 1) + product(left) +
                        (division.wants_quotient ? product(whole) : 0);
      folds.push_back({split, whole, left, residuals, steps});
    }
  }
  std::ranges::stable_sort(folds, {}, [](const Fold& fold) {
    return std::pair(fold.steps, bit_length(fold.residuals.width()));
  });
  std::vector<Fold> front;
  for (const Fold& fold : folds) {
    if (front.empty() || 2 * fold.residuals.width() <= front.back().residuals.width())
      front.push_back(fold);
  }
  return front;
}

}  // namespace

void mask_low_bits(Stage& stage) {
  const Division& division = stage.division;
  const int bits = lsb(division.d);
  if (division.wants_quotient || division.bias != 0 || !is_power_of_two(division.d)) return;
  stage.finish("mask", [=](Arithmetic& math, const Number& v) {
    const int whole_words = math.machine.word * math.machine.words_for(bits);
    const Words words = math.modular(v * division.a + division.b, bits);
    return Parts{{}, math.low_bits({words, {0, power_of_two(whole_words) - 1}}, bits) * 1};
  });
}

void remainder_from_quotient(Stage& stage) {
  Division next = stage.division;
  if (!next.wants_remainder) return;
  next.wants_quotient = true;
  next.wants_remainder = false;
  next.accumulated = false;
  stage.reduce("", next, [next](Arithmetic& math, const Number& v, const Build& rest) {
    Sum quotient = rest(math, v).quotient;
    const BigInt constant = std::exchange(quotient.constant, 0);
    const bool simple = quotient.addends.size() == 1;
    quotient =
        (simple ? quotient : math.total(quotient, next.quotients() + -constant) * 1) + constant;
    return Parts{quotient, v * next.a + quotient * -next.d + next.b};
  });
}

void remainder_from_fraction(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  if (division.wants_quotient || division.bias != 0 || stage.words(division.range) > 1 ||
      bit_length(division.d) >= word)
    return;
  if (is_power_of_two(division.d + 1)) {
    offer_fraction(stage, word, 0, true);
    if (word > 32 && bit_length(division.d) < 32) offer_fraction(stage, 32, 0, true);
  }
  if (stage.machine.multiplies_long) offer_fraction(stage, word, 0);
  if (word > 32 && bit_length(division.d) <= word - 32) offer_fraction(stage, 32, 0);
  offer_fraction(stage, word, bit_length(division.d));
  if (stage.machine.multiplies_long && division.is_plain() && division.b == 0 &&
      division.range.lo >= 0)
    offer_long_fraction(stage);
}

// If d divides W - 1, the two words may be added, and their carry added back, which cannot carry.
void fold_around(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const Interval any{0, power_of_two(word) - 1};
  if (!division.is_plain() || division.range.lo < 0 || stage.words(division.range) != 2 ||
      any.hi % division.d != 0)
    return;
  const Division next = residual_division(stage, any, 1);
  stage.reduce("fold", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
    const Number high = math.shift_right(v, word);
    const Number sum = math.total(math.low_bits(v, word) * 1 + high * 1);
    const Number carry = math.shift_right(sum, word);
    Parts parts = rest(math, math.total(math.low_bits(sum, word) * 1 + carry * 1, any));
    const Sum folded = math.total(high * 1 + carry * 1) * (any.hi / next.d);
    parts.quotient = folded + quotient_of(math, parts, next);
    return parts;
  });
}

// If an odd d divides 2^split - 1, three digits of that many bits have the remainder of their sum.
// If it divides 2^split + 1, the middle one is subtracted instead. For 2^z * d they start at bit z.
void add_digits(Stage& stage) {
  const Division& division = stage.division;
  if (!division.is_plain() || division.b != 0 || division.wants_quotient || division.range.lo < 0 ||
      stage.words(division.range) != 2)
    return;
  const int zeros = lsb(division.d);
  const BigInt odd = division.d >> zeros;
  for (int split = stage.machine.word - 1; odd > 1 && split > stage.machine.word / 2; --split) {
    const Interval digits{0, power_of_two(split) - 1};
    const int sign = digits.hi % odd == 0 ? 1 : -1;
    const Interval sums = digits + digits * sign + (division.range >> (zeros + 2 * split));
    if ((digits.hi + 1 - sign) % odd != 0 || stage.words(sums) > 1) continue;
    Division next = residual_division(stage, sums, 1);
    next.d = odd;
    next.first_stage = division.first_stage;
    stage.reduce("fold", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
      const Number low = math.low_bits(math.shift_right(v, zeros), split);
      const Number middle = math.low_bits(math.shift_right(v, zeros + split), split);
      const Number high = math.shift_right(v, zeros + 2 * split);
      const Parts parts = rest(math, math.total(low * 1 + middle * sign + high * 1));
      if (zeros == 0) return parts;
      const Number upper = math.total(parts.remainder, {0, odd - 1});
      return Parts{{}, upper * power_of_two(zeros) + math.low_bits(v, zeros) * 1};
    });
  }
}

// The bias of truncation joins the residual as -1, and the quotient as 1.
void fold(Stage& stage) {
  const Division& division = stage.division;
  const int truncates = division.bias == division.d - 1 && !division.wants_remainder ? 1 : 0;
  if (!division.is_reduced() || (division.bias != 0 && truncates == 0)) return;
  for (const Fold& fold : useful_folds(stage)) {
    Division next = residual_division(stage, fold.residuals + Interval{-truncates, 0}, 1);
    if (division.wants_quotient && stage.planner.is_worth_keeping(fold.whole))
      next.loaded = fold.whole;
    stage.reduce("fold", next,
                 [=, a = division.a](Arithmetic& math, const Number& v, const Build& rest) {
                   const Number high = math.shift_right(v, fold.split);
                   const Sum low = math.low_bits(v, fold.split) * a;
                   const Sum sign = truncates != 0 ? math.sign(v) * 1 : Sum{};
                   Parts parts = rest(math, math.total(low + high * fold.left + sign));
                   parts.quotient = high * fold.whole + sign * -1 + quotient_of(math, parts, next);
                   return parts;
                 });
  }
}

}  // namespace byconst::steps
