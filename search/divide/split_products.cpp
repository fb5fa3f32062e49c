// Exact quotients from a product that is made in parts, each no more precise than it has to be.
#include <algorithm>

#include "search/divide/multipliers.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

constexpr int most_masked_bits = 8;  // an immediate on every set

// For v = h * W + l, with a multiplier of two words for h and one for l:
//   (h * upper + l * lower + c) >> k.
// That is three long multiplies where the whole product takes four. Low bits of l that the quotient
// does not depend on may be cleared or set first, and each doubles the room for error.
struct Rows {
  int k = 0;
  BigInt upper;
  BigInt lower;
  int masked = 0;
  BigInt fill;               // what the masked bits become
  bool drops_carry = false;  // of the two lowest words, which then need not be made
  BigInt c;
};

// The c that work. Scaled by d * 2^k, the sum may exceed the true quotient by less than one step of
// the input, and may not fall short of it.
Interval offsets(const Division& division, int word, const Rows& rows) {
  const BigInt weight = power_of_two(word);
  const BigInt scale = power_of_two(rows.k);
  const BigInt& d = division.d;
  const Interval excess =
      (division.range >> word) * (d * rows.upper - scale * division.a * weight) +
      Interval{0, weight - 1} * (d * rows.lower - scale * division.a) +
      Interval{rows.drops_carry ? -d * weight : 0, 0} +
      (d * rows.fill * rows.lower - scale * division.b);
  return {ceil_div(-excess.lo, d), floor_div((scale << rows.masked) - 1 - excess.hi, d)};
}

Word masked_word(Arithmetic& math, Word word, const Rows& rows) {
  const BigInt ones = power_of_two(rows.masked) - 1;
  if (rows.fill == 0) return math.sketch.apply(Operation::bit_and, word, math.word(-1 - ones));
  const Word filled = math.sketch.apply(Operation::bit_or, word, math.word(ones));
  return math.sketch.add(filled, math.word(rows.fill - ones));
}

Parts build_rows(Arithmetic& math, const Number& v, const Rows& rows) {
  const int word = math.machine.word;
  const BigInt weight = power_of_two(word);
  const Number h = math.shift_right(v, word);
  const Number l = math.number(masked_word(math, v.words[0], rows), {0, weight - 1});
  const bool has_signed_digits =
      h.is_signed() && (rows.drops_carry || !math.machine.multiplies_mixed);
  const BigInt half = has_signed_digits ? weight / 2 : 0;
  const BigInt top_digit = (rows.upper + half) / weight;
  const Sum first = h * (rows.upper - top_digit * weight) + rows.c;
  const Sum second = l * rows.lower;
  const auto high_word = [&](const Sum& sum) { return math.shift_right(math.total(sum), word); };
  const Interval range = (h * rows.upper + second + rows.c).range() >> word;

  Number product;
  if (rows.drops_carry) {
    const Number carried = high_word(first);
    product =
        math.total(h * top_digit + math.total(carried * 1 + high_word(second) * 1) * 1, range);
  } else if (math.machine.accumulates_twice && !h.is_signed() && rows.c >= 0 && rows.c < weight) {
    const Words begun = math.resized(math.total(first), 2);
    const Word carried = math.multiply_add_twice(l.words[0], rows.lower, begun[0], math.word(0))[1];
    product = math.number(math.multiply_add_twice(h.words[0], top_digit, carried, begun[1]), range);
  } else {
    product = math.total(h * top_digit + high_word(first + second) * 1, range);
  }
  return {math.shift_right(product, rows.k - word) * 1};
}

// Each way to round the two multipliers, with the cheapest treatment of l that makes it exact.
void offer_rows(Stage& stage, int k, int spare_bits) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const BigInt lower = scaled_ratio(division, k);
  const BigInt upper = scaled_ratio(division, k + word);
  const auto offer = [&](Rows rows, bool takes_offset) {
    const Interval cs = offsets(division, word, rows);
    if (cs.width() < 0 || (!takes_offset && !cs.holds({0, 0}))) return false;
    rows.c = roundest(cs);
    stage.finish("multiply by words and shift",
                 [rows](Arithmetic& math, const Number& v) { return build_rows(math, v, rows); });
    return true;
  };
  for (const int roundings : {0, 1, 2, 3}) {
    const Rows plain{k, upper + roundings / 2, lower + roundings % 2};
    if (bit_length(plain.lower) > word || bit_length(plain.upper) > 2 * word) continue;
    const auto offer_filled = [&](const BigInt& fill, bool drops_carry) {
      return offer({k, plain.upper, plain.lower, spare_bits, fill, drops_carry}, false);
    };
    // A signed h errs to both sides.
    const BigInt ones = power_of_two(spare_bits) - 1;
    const BigInt middle = division.range.lo < 0 ? (ones + 1) / 2 : ones;
    if (!stage.machine.accumulates_twice && !offer_filled(ones, true)) offer_filled(middle, true);
    if (offer(plain, false) || offer_filled(0, false) || offer_filled(ones, false) ||
        offer_filled(middle, false))
      continue;
    offer(plain, true);
  }
}

// (v * whole + sign * ((v * part) >> j) + c) >> k, where each product fits a word.
struct TwoParts {
  int k = 0;
  BigInt whole;
  int sign = 1;
  BigInt part;
  int j = 0;
};

// The two shifts round as one does, so this is a point of the polygon.
bool offer_two_parts(Stage& stage, const Multipliers& polygon, const TwoParts& form) {
  const Interval& range = stage.division.range;
  const BigInt unit = power_of_two(form.j);
  const Interval cs = polygon.offsets(form.whole * unit + form.part * form.sign, form.k + form.j) +
                      (form.sign < 0 ? 1 - unit : 0);
  const Interval whole_cs{ceil_div(cs.lo, unit), floor_div(cs.hi, unit)};
  if (whole_cs.width() < 0 || stage.words(range * form.part) > 1) return false;
  const BigInt c = std::clamp<BigInt>(0, whole_cs.lo, whole_cs.hi);
  const Interval sums =
      stage.quotients * power_of_two(form.k) + Interval{0, power_of_two(form.k) - 1};
  stage.finish("multiply in two parts and shift", [=](Arithmetic& math, const Number& v) {
    const Number fraction = math.shift_right(math.total(v * form.part), form.j);
    const Number sum = math.total(v * form.whole + fraction * form.sign + c, sums);
    return Parts{math.shift_right(sum, form.k) * 1};
  });
  return c == 0;
}

}  // namespace

void multiply_by_words(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  if (division.wants_remainder || division.bias != 0 || !division.is_reduced() ||
      division.a >= division.d || is_power_of_two(division.d) || !stage.machine.multiplies_long ||
      stage.words(division.range) != 2)
    return;
  const int spare_bits =
      division.a == 1 ? std::min<int>(lsb(division.d | division.b), most_masked_bits) : 0;
  const int widest = exponent_for(division, word);
  // Shorter multipliers spare carries and signs.
  for (int k = widest; k >= std::max(word, widest - std::min(spare_bits, 3)); --k)
    offer_rows(stage, k, spare_bits);
}

// A product that fits a word can divide half a word. With a second one for the multiplier's
// fraction it can divide two thirds, and that one is often v itself or the first again.
void multiply_in_two_parts(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const int bits = bits_for(division.range);
  if (division.wants_remainder || division.bias != 0 || division.a <= 0 ||
      !stage.rough.multiplies_cheaply() || 2 * bits < word || 3 * bits > 2 * word + 3 ||
      stage.quotients.width() <= 3)
    return;
  const Multipliers polygon(division, 0);
  const int widest = word - bits_for(stage.quotients);
  for (int k = widest; k > std::max(0, widest - 4); --k) {
    const BigInt whole = scaled_ratio(division, k);
    const BigInt left = (division.a << k) % division.d;
    if (left == 0 || whole == 0) continue;
    bool is_done = false;
    for (const int sign : {1, -1}) {
      const BigInt rounded = sign > 0 ? whole : whole + 1;
      const BigInt missing = sign > 0 ? left : division.d - left;
      for (const BigInt& part : {BigInt(1), rounded}) {
        const int nearest = bit_length(part * division.d / missing);
        for (int j = std::max(nearest - 1, 1); j <= std::min(nearest, word - 1); ++j)
          is_done = offer_two_parts(stage, polygon, {k, rounded, sign, part, j}) || is_done;
      }
    }
    if (k != widest && whole != division.loaded) continue;
    for (const int j : {std::min(word - bits, 8), word - bits}) {
      const BigInt part = ceil_div(left << j, division.d);
      is_done = is_done || offer_two_parts(stage, polygon, {k, whole, 1, part, j});
    }
  }
}

}  // namespace byconst::steps
