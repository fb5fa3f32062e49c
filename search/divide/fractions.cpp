// Remainders with no quotient. The fraction f = (m * v + c) mod 2^bits stands for remainder / d. In
// units of 1 / (d * 2^bits) it is too large by  e(v) = d * (m * v + c) - 2^bits * (a * v + b),
// which is linear, so the ends of the range decide whether it is small enough.
#include <algorithm>

#include "search/divide/fence.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

// How the remainder is read from the fraction: ((f >> drop) * d) >> (bits - drop), where `drop`
// makes room for the product. If d is 2^k - 1, the digits of f are those of the remainder over and
// over, so the top k can be taken as they are.
struct Reading {
  int bits = 0;
  int drop = 0;
  bool takes_digits = false;

  // e(v) has to cover what the cut loses, and stay below the next remainder.
  Interval allowed_errors(const BigInt& d) const {
    return {d * (power_of_two(drop) - 1),
            power_of_two(takes_digits ? bits - bit_length(d) : bits) - 1};
  }

  Sum remainder(Arithmetic& math, const Sum& product, const BigInt& d) const {
    const Word low = math.sketch.extend(math.modular(product, bits)[0], bits, false);
    const Number fraction = math.number(low, {0, power_of_two(bits) - 1});
    if (takes_digits) return math.shift_right(fraction, bits - bit_length(d)) * 1;
    return math.shift_right(math.total(math.shift_right(fraction, drop) * d), bits - drop) * 1;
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
  const int tries = stage.planner.multiplies_cheaply() ? 1 : 256;
  BigInt best_m;
  BigInt best_c;
  std::optional<int> best_steps;
  for (int i = 0; i < tries; ++i) {
    const BigInt m = least + i;
    const BigInt slope = division.d * m - scale * division.a;
    const Interval drift = range * slope + -scale * division.b;
    const BigInt c = through_zero ? 0 : ceil_div(allowed.lo - drift.lo, division.d);
    if (!allowed.holds(drift + division.d * c)) break;
    if (truncates && !allowed.holds(Interval{division.range.lo, -1} * slope + scale)) break;
    const int steps = stage.planner.product_steps(m);
    if (!best_steps || steps < *best_steps)
      std::tie(best_m, best_c, best_steps) = std::tie(m, c, steps);
  }
  if (!best_steps) return;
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

}  // namespace

void remainder_from_fraction(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  const int length = bit_length(division.d);
  const bool truncates = division.a == 1 && division.b == 0 && division.truncates();
  if (division.wants_quotient || (division.bias != 0 && !truncates) ||
      stage.words(division.range) > 1 || length >= word)
    return;
  const bool repeats = is_power_of_two(division.d + 1);
  if (repeats) offer_fraction(stage, {word, 0, true});
  if (repeats && word > 32 && length < 32) offer_fraction(stage, {32, 0, true});
  if (stage.machine.multiplies_long) offer_fraction(stage, {word});
  if (length <= word - 32) offer_fraction(stage, {32});
  offer_fraction(stage, {word, length});
  if (stage.machine.multiplies_long) offer_long_fraction(stage, {word, 0, repeats});
}

}  // namespace byconst::steps
