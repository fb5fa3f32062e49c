// Remainders with no quotient. The fraction f = (m * v + c) mod 2^bits stands for remainder / d. In
// units of 1 / (d * 2^bits) it is too large by  e(v) = d * (m * v + c) - 2^bits * (a * v + b),
// which is linear, so the ends of the range decide whether it is small enough.
#include <algorithm>

#include "search/divide/multipliers.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

// How the remainder is read from the fraction.
struct Reading {
  enum class Kind {
    plain,       // ((f >> drop) * d) >> (bits - drop), where `drop` makes room for the product
    rounded_up,  // with 1 added after the cut
    stretched,   // by d + 1/2, which makes up for the cut at any remainder but 0
    digits,      // for d = 2^k - 1, f is the remainder's k bits over and over
  };
  int bits = 0;
  int drop = 0;
  Kind kind = Kind::plain;

  // e(v) has to cover what the cut loses, and stay below the next remainder.
  Interval allowed_errors(const BigInt& d) const {
    const BigInt scale = power_of_two(bits);
    const BigInt lost = d * (power_of_two(drop) - 1);
    if (kind == Kind::plain) return {lost, scale - 1};
    if (kind == Kind::rounded_up) return {0, scale - 1 - lost - d};
    if (kind == Kind::stretched) return {0, lost * (2 * d + 1) <= scale ? scale / 2 : -1};
    return {0, (scale >> bit_length(d)) - 1};
  }

  Sum remainder(Arithmetic& math, const Sum& product, const BigInt& d) const {
    const Word low = math.sketch.extend(math.modular(product, bits)[0], bits, false);
    const Number fraction = math.number(low, {0, power_of_two(bits) - 1});
    if (kind == Kind::digits) return math.shift_right(fraction, bits - bit_length(d)) * 1;
    const Number cut =
        math.total(math.shift_right(fraction, drop) * 1 + (kind == Kind::rounded_up ? 1 : 0));
    const int half = kind == Kind::stretched ? 1 : 0;
    return math.shift_right(math.total(cut * ((d << half) + half)), bits - drop + half) * 1;
  }
};

constexpr std::string_view method = "remainder from the fraction";

// Where v, b and c are all 0, the cut loses nothing. For C's remainder of a negative v, the
// fraction falls just short, so it reads as that of v - 1, which is d - 1 too great.
void offer_fraction(Stage& stage, const Reading& reading) {
  const Division& division = stage.division;
  const BigInt scale = power_of_two(reading.bits);
  const Interval allowed = reading.allowed_errors(division.d);
  const bool truncates = division.bias != 0;
  const bool through_zero = division.b == 0 && (division.range.lo >= 0 || truncates);
  const Interval range = through_zero ? Interval{std::max<BigInt>(division.range.lo, 1),
                                                 std::max<BigInt>(division.range.hi, 1)}
                                      : division.range;
  const BigInt least = ceil_div(division.a * scale + (through_zero ? allowed.lo : 0), division.d);
  const int tries = stage.rough.multiplies_cheaply() ? 1 : 256;
  BigInt best_m;
  BigInt best_c;
  std::optional<Score> best_price;
  for (int i = 0; i < tries; ++i) {
    const BigInt m = least + i;
    const BigInt slope = division.d * m - scale * division.a;
    const Interval drift = range * slope + -scale * division.b;
    const BigInt c = through_zero ? 0 : ceil_div(allowed.lo - drift.lo, division.d);
    if (!allowed.holds(drift + division.d * c)) break;
    if (truncates && !allowed.holds(Interval{division.range.lo, -1} * slope + scale)) break;
    const Score price = stage.rough.product(m);
    if (!best_price || price < *best_price)
      std::tie(best_m, best_c, best_price) = std::tie(m, c, price);
  }
  if (!best_price) return;
  stage.finish(method, [=](Arithmetic& math, const Number& v) {
    const Sum read = reading.remainder(math, v * best_m + best_c, division.d);
    return Parts{{}, truncates ? read + math.sign(v) * division.bias : read};
  });
}

// For a whole word of v the multiplier needs a fraction of its own: f = v * m - ((v * n) >> word)
// rounds up, and n need only be precise enough to keep f below the next remainder.
void offer_long_fraction(Stage& stage, const Reading& reading) {
  const Division& division = stage.division;
  if (!division.is_plain() || division.b != 0 || division.range.lo < 0) return;
  const BigInt& d = division.d;
  const BigInt scale = power_of_two(reading.bits);
  const BigInt m = ceil_div(scale, d);
  const BigInt most = (m * d - scale) * scale / d;
  const BigInt room = (reading.allowed_errors(d).hi - d) * scale / (d * division.range.hi);
  if (room < 1 || room > most) return;
  const BigInt n = roundest({most - room + 1, most});
  stage.finish(method, [=](Arithmetic& math, const Number& v) {
    const Number high = math.shift_right(math.total(v * n), reading.bits);
    return Parts{{}, reading.remainder(math, v * m + high * -1, d)};
  });
}

// Without a long multiply, each word w of v has one multiplier for its low `split` bits and another
// for the rest:  w * m + (w >> split) * n.
struct WordFactors {
  BigInt m;
  BigInt n;
};

bool offer_split_fraction(Stage& stage, const Reading& reading, int split) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const int count = stage.words(division.range);
  const BigInt& d = division.d;
  const BigInt scale = power_of_two(word);
  std::vector<WordFactors> factors;
  Interval errors{-scale * division.b, -scale * division.b};
  for (int i = 0; i < count; ++i) {
    const Interval values = i + 1 < count ? Interval{0, scale - 1} : division.range >> (i * word);
    const BigInt weight = division.a * power_of_two((i + 1) * word);
    const BigInt m = ceil_div(weight, d);
    const BigInt upper = ceil_div(weight * power_of_two(split), d);
    errors = errors + Interval{0, power_of_two(split) - 1} * (d * m - weight) +
             (values >> split) * (d * upper - weight * power_of_two(split));
    factors.push_back({m, upper - m * power_of_two(split)});
  }
  const Interval allowed = reading.allowed_errors(d);
  const BigInt c = ceil_div(allowed.lo - errors.lo, d);
  if (!allowed.holds(errors + d * c)) return false;
  stage.finish(method, [=](Arithmetic& math, const Number& v) {
    Sum product{{}, c};
    for (int i = 0; i < count; ++i) {
      const Number part = math.shift_right(v, i * word);
      const Number w = i + 1 < count ? math.low_bits(part, word) : part;
      product = product + w * factors[i].m + math.shift_right(w, split) * factors[i].n;
    }
    return Parts{{}, reading.remainder(math, product, d)};
  });
  return true;
}

}  // namespace

void remainder_from_fraction(Stage& stage) {
  using enum Reading::Kind;
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const int length = bit_length(division.d);
  const bool truncates = division.a == 1 && division.b == 0 && division.truncates();
  if (division.wants_quotient || (division.bias != 0 && !truncates) || length >= word) return;
  const bool repeats = is_power_of_two(division.d + 1);
  if (!stage.machine.multiplies_long && stage.rough.multiplies_cheaply() && division.bias == 0 &&
      2 * length < word && 2 * bits_for(division.range) > word) {
    for (const Reading& reading : {Reading{word, length + 1, repeats ? digits : stretched},
                                   Reading{word, length, rounded_up}}) {
      if (offer_split_fraction(stage, reading, word / 4) ||
          offer_split_fraction(stage, reading, word / 2))
        break;
    }
  }
  if (stage.words(division.range) > 1) return;
  if (repeats) offer_fraction(stage, {word, 0, digits});
  const int narrow = stage.machine.narrow;
  if (repeats && word > narrow && length < narrow) offer_fraction(stage, {narrow, 0, digits});
  if (length <= word - narrow) offer_fraction(stage, {narrow});
  offer_fraction(stage, {word, length});
  if (stage.machine.multiplies_long) {
    offer_fraction(stage, {word});
    offer_long_fraction(stage, {word, 0, repeats ? digits : plain});
  } else if (stage.rough.multiplies_cheaply()) {
    offer_fraction(stage, {word, length + 1, stretched});
    offer_fraction(stage, {word, length, rounded_up});
  }
}

}  // namespace byconst::steps
