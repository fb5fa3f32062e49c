// Steps that find the remainder, or work from it.
#include <algorithm>

#include "search/divide/estimate.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

// Truncation is the floor of a negative dividend less 1, plus 1. That step down can join a
// residual, where it takes one word.
Interval step_down(const Division& division) { return {division.bias != 0 ? -1 : 0, 0}; }

Sum step_down(Arithmetic& math, const Number& v, const Division& division) {
  return division.bias != 0 ? math.sign(v) * 1 : Sum{};
}

// With v = h * 2^split + l and a * 2^split = whole * d + left:
//   a * v  =  h * whole * d  +  (h * left + a * l),  where the last part is much smaller than v.
struct Fold {
  int split = 0;
  BigInt whole;
  BigInt left;
  Interval residuals;
  Score price = 0;  // a rough one, for sorting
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
      const Score splitting = stage.rough.shift(split) + stage.rough.mask(split);
      const auto product = [&](const BigInt& factor) {
        return stage.rough.product(factor) * stage.words(high * factor);
      };
      const Score price =
          splitting + (stage.rough.carry() + stage.rough.shift(1, true)) * (stage.words(high) - 1) +
          product(left) + (division.wants_quotient ? product(whole) : 0);
      folds.push_back({split, whole, left, residuals, price});
    }
  }
  std::ranges::stable_sort(folds, {}, [](const Fold& fold) {
    return std::pair(fold.price, bit_length(fold.residuals.width()));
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
  const int zeros = lsb(division.d);
  if (division.a != 1 || division.b != 0 || division.wants_quotient ||
      (division.bias != 0 && (zeros > 0 || !division.truncates())) ||
      stage.words(division.range) != 2)
    return;
  const BigInt odd = division.d >> zeros;
  for (int split = stage.machine.word - 1; odd > 1 && split > stage.machine.word / 2; --split) {
    const Interval digits{0, power_of_two(split) - 1};
    const int sign = digits.hi % odd == 0 ? 1 : -1;
    const Interval sums =
        digits + digits * sign + (division.range >> (zeros + 2 * split)) + step_down(division);
    if ((digits.hi + 1 - sign) % odd != 0 || stage.words(sums) > 1) continue;
    Division next = residual_division(stage, sums, 1);
    next.d = odd;
    next.first_stage = division.first_stage;
    stage.reduce("fold", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
      const auto digit = [&](int from) {
        if (from + split <= math.machine.word)
          return math.shift_right(math.low_bits(v, from + split), from);
        return math.low_bits(math.shift_right(v, from), split);
      };
      const Number low = digit(zeros);
      const Number middle = digit(zeros + split);
      const Number high = math.shift_right(v, zeros + 2 * split);
      const Sum step = step_down(math, v, division);
      const Parts parts = rest(math, math.total(low * 1 + middle * sign + high * 1 + step));
      if (zeros == 0) return Parts{{}, parts.remainder + step * division.bias};
      const Number upper = math.total(parts.remainder, {0, odd - 1});
      return Parts{{}, upper * power_of_two(zeros) + math.low_bits(v, zeros) * 1};
    });
  }
}

void fold(Stage& stage) {
  const Division& division = stage.division;
  if (!division.is_reduced() || (division.bias != 0 && !division.truncates())) return;
  for (const Fold& fold : useful_folds(stage)) {
    Division next = residual_division(stage, fold.residuals + step_down(division), 1);
    if (division.wants_quotient && stage.planner.is_worth_keeping(fold.whole))
      next.loaded = fold.whole;
    stage.reduce("fold", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
      const Number high = math.shift_right(v, fold.split);
      const Sum low = math.low_bits(v, fold.split) * division.a;
      const Sum step = step_down(math, v, division);
      const Parts parts = rest(math, math.total(low + high * fold.left + step));
      return Parts{high * fold.whole + step * -1 + quotient_of(math, parts, next),
                   parts.remainder + step * division.bias};
    });
  }
}

}  // namespace byconst::steps
