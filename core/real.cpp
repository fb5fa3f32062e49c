#include "core/real.hpp"

#include <algorithm>
#include <boost/multiprecision/cpp_bin_float.hpp>

namespace byconst {
namespace {

namespace mp = boost::multiprecision;

// Its error, a few units in the last place, is far below one unit of a Real of up to 2^256.
using Float =
    mp::number<mp::cpp_bin_float<Real::precision + max_number_bits + 64, mp::digit_base_2>,
               mp::et_off>;

const BigInt one = power_of_two(Real::precision);

Float to_float(const BigInt& scaled) {
  return ldexp(Float(mp::cpp_int(scaled.str())), -Real::precision);
}

Real around(const Float& lo, const Float& hi) {
  const auto scaled = [](const Float& value) {
    return BigInt(static_cast<mp::cpp_int>(ldexp(value, Real::precision)).str());
  };
  return {{scaled(lo) - 2, scaled(hi) + 2}};
}

// The sum of floor((a * v + b) / d) for v in 0..count - 1, as Euclid would take it.
BigInt floor_sum(BigInt count, Slope line) {
  BigInt sum;
  while (count > 0) {
    sum += count * (count - 1) / 2 * floor_div(line.a, line.d) + count * floor_div(line.b, line.d);
    const BigInt a = floor_mod(line.a, line.d);
    const BigInt top = a * count + floor_mod(line.b, line.d);
    count = top / line.d;
    line = {line.d, top % line.d, a};
  }
  return sum;
}

// The parts of the range in which a * v + b is negative, and in which it is not.
std::array<Interval, 2> by_sign(const BigInt& a, const BigInt& b, const Interval& range) {
  if (a == 0) return b < 0 ? std::array{range, Interval{1, 0}} : std::array{Interval{1, 0}, range};
  const BigInt edge = a > 0 ? ceil_div(-b, a) : floor_div(-b, a) + 1;
  const Interval lower = meet(range, {range.lo, edge - 1});
  const Interval upper = meet(range, {edge, range.hi});
  return a > 0 ? std::array{lower, upper} : std::array{upper, lower};
}

BigInt rounded_sum(const Slope& line, const Interval& range, Rounding rounding) {
  BigInt sum;
  bool is_negative = true;
  for (const Interval& part : by_sign(line.a, line.b, range)) {
    const BigInt start = line.b + line.a * part.lo +
                         rounding_offset(line.d, rounding, std::exchange(is_negative, false));
    sum += floor_sum(part.width() + 1, {line.a, start, line.d});
  }
  return sum;
}

// On each side of their crossing, one line is never below the other. So equal sums are equal terms.
bool agree(const Slope& p, const Slope& q, const Interval& range, Rounding rounding) {
  return std::ranges::all_of(
      by_sign(p.a * q.d - q.a * p.d, p.b * q.d - q.b * p.d, range), [&](const Interval& part) {
        return rounded_sum(p, part, rounding) == rounded_sum(q, part, rounding);
      });
}

}  // namespace

Real Real::of(const BigInt& numerator, const BigInt& denominator) {
  const BigInt top = numerator << precision;
  return {{floor_div(top, denominator), ceil_div(top, denominator)}};
}

Real Real::pi() {
  const Float& value = boost::math::constants::pi<Float>();
  return around(value, value);
}

Real operator+(const Real& a, const Real& b) { return {a.scaled + b.scaled}; }

Real operator*(const Real& a, const Real& b) {
  const Interval product = hull(a.scaled * b.scaled.lo, a.scaled * b.scaled.hi);
  return {{floor_div(product.lo, one), ceil_div(product.hi, one)}};
}

Real reciprocal(const Real& a) {
  return {{floor_div(one * one, a.scaled.hi), ceil_div(one * one, a.scaled.lo)}};
}

Real apply_function(std::string_view function, const Real& a) {
  const auto at = [&](const BigInt& end) -> Float {
    if (function == "sqrt") return sqrt(to_float(end));
    return log(to_float(end)) /
           (function == "ln" ? Float(1) : log(Float(function == "log2" ? 2 : 10)));
  };
  return around(at(a.scaled.lo), at(a.scaled.hi));
}

std::optional<Slope> rounds_alike(const Real& slope, const Real& offset, const Interval& range,
                                  Rounding rounding) {
  const auto fits = [&](const Slope& guess) {
    const auto [negative, others] = by_sign(1, 0, range);
    const auto between = [&](const BigInt& low_a, const BigInt& high_a, const Interval& part) {
      return agree(guess, {low_a, offset.scaled.lo, one}, part, rounding) &&
             agree(guess, {high_a, offset.scaled.hi, one}, part, rounding);
    };
    return between(slope.scaled.lo, slope.scaled.hi, others) &&
           between(slope.scaled.hi, slope.scaled.lo, negative);
  };
  // The convergents of the slope. Two of the ends are tried first, since that is quick.
  Slope last{1, 0, 0};
  Slope before{0, 0, 1};
  for (BigInt top = slope.scaled.lo, bottom = one;
       bottom != 0 && bit_length(last.d) < max_number_bits;) {
    const BigInt whole = floor_div(top, bottom);
    top = std::exchange(bottom, top - whole * bottom);
    before = std::exchange(last, {whole * last.a + before.a, 0, whole * last.d + before.d});
    for (const BigInt& b :
         {floor_div(offset.scaled.hi * last.d, one), ceil_div(offset.scaled.lo * last.d, one)}) {
      const auto suits = [&](const BigInt& v) {
        return divide(last.a * v + b, last.d, rounding) ==
               divide(slope.scaled.lo * v + offset.scaled.lo, one, rounding);
      };
      if (suits(range.lo) && suits(range.hi) && fits({last.a, b, last.d}))
        return Slope{last.a, b, last.d};
    }
  }
  // A slope that is a fraction itself has too few convergents to carry the offset.
  for (int bits = 8; bits + bit_length(last.d) < max_number_bits; bits += 8) {
    const Slope finer{last.a << bits, floor_div(offset.scaled.lo * (last.d << bits), one),
                      last.d << bits};
    if (fits(finer)) return finer;
  }
  return std::nullopt;
}

}  // namespace byconst
