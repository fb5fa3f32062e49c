// Steps that are identities of floor division. Each states its own above it.
#include <algorithm>

#include "search/divide/estimate.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

Parts unchanged(Arithmetic& math, const Number& v, const Build& rest) { return rest(math, v); }

// a * v + b  =  a * (v + shift) + (b - a * shift)
void shift_input(Stage& stage, const BigInt& shift) {
  Division next = stage.division;
  next.range = next.range + shift;
  next.b -= next.a * shift;
  stage.reduce("", next, [shift](Arithmetic& math, const Number& v, const Build& rest) {
    return rest(math, math.total(v * 1 + shift));
  });
}

// With v = h * 2^split + l and h = d * q + r:  v / d  =  q * 2^split + (r * 2^split + l) / d
void divide_high_part_first(Stage& stage, int split) {
  const Division& division = stage.division;
  const Division high{.d = division.d,
                      .range = division.range >> split,
                      .wants_quotient = division.wants_quotient,
                      .wants_remainder = true};
  if (high.quotients().width() == 0) return;
  Division next = division;
  next.range = {0, (division.d << split) - 1};
  next.accumulated = false;
  const Build first = stage.planner.best_plan(high).build;
  stage.reduce("long division", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
    const Parts upper = first(math, math.shift_right(v, split));
    const Number carried = math.total(upper.remainder, {0, high.d - 1});
    Parts parts =
        rest(math, math.total(math.low_bits(v, split) * 1 + carried * power_of_two(split)));
    if (next.wants_quotient) {
      const Number high_digits = math.total(upper.quotient, high.quotients());
      parts.quotient =
          high_digits * power_of_two(split) + math.total(parts.quotient, next.quotients()) * 1;
    }
    return parts;
  });
}

}  // namespace

bool simplify(Stage& stage) {
  const Division& division = stage.division;
  if (stage.quotients.width() == 0) {
    stage.finish("", [division, q = stage.quotients.lo](Arithmetic&, const Number& v) {
      return Parts{Sum{} + q, v * division.a + (division.b - division.d * q)};
    });
    return true;
  }
  if (division.d == 1) {
    stage.finish("", [division](Arithmetic& math, const Number& v) {
      const Sum bias = math.sign(v) * -division.bias;
      return Parts{v * division.a + bias + division.b, bias * -1};
    });
    return true;
  }
  Division next = division;
  const BigInt common = gcd(division.a, division.d);
  if (common > 1 && !division.wants_remainder) {
    next.a /= common;
    next.d /= common;
    next.b = floor_div(division.b, common);
    next.bias = floor_div(division.b + division.bias, common) - next.b;
  } else if (abs(division.a) >= division.d && !division.wants_quotient &&
             division.a % division.d != 0) {
    next.a %= division.d;
  } else {
    return false;
  }
  stage.reduce("", next, unchanged);
  return true;
}

// (n + k * d) / d  =  n / d + k
void peel_offset(Stage& stage) {
  Division next = stage.division;
  const BigInt whole = floor_div(next.b, next.d);
  if (whole == 0) return;
  next.b -= whole * next.d;
  stage.reduce("", next, [whole](Arithmetic& math, const Number& v, const Build& rest) {
    Parts parts = rest(math, v);
    parts.quotient.constant += whole;
    return parts;
  });
}

// floor(n / d)  =  -floor((d - 1 - n) / d), or -(-n / d) if nothing is left over
void negate(Stage& stage) {
  Division next = stage.division;
  if (next.a > 0) return;
  next.a = -next.a;
  const BigInt most = next.exact ? 0 : next.d - 1;
  next.b = most - next.b;
  next.bias = -next.bias;
  next.negated = !next.accumulated && !next.wants_remainder;
  stage.reduce("", next, [most](Arithmetic& math, const Number& v, const Build& rest) {
    const Parts parts = rest(math, v);
    return Parts{parts.quotient * -1, parts.remainder * -1 + most};
  });
}

// (k * d + a) * v / d  =  k * v + a * v / d
void peel_whole_part(Stage& stage) {
  const Division& division = stage.division;
  if (division.a <= 1 || 2 * division.a <= division.d) return;
  for (const BigInt& whole :
       {BigInt(division.a / division.d), BigInt(division.a / division.d + 1)}) {
    Division next = division;
    next.a -= whole * next.d;
    next.accumulated = true;
    if (whole == 0 || abs(next.a) >= division.a || abs(next.a) == next.d) continue;
    stage.reduce("", next, [whole](Arithmetic& math, const Number& v, const Build& rest) {
      Parts parts = rest(math, v);
      parts.quotient = v * whole + parts.quotient;
      return parts;
    });
  }
}

void multiply_first(Stage& stage) {
  Division next = stage.division;
  const BigInt a = std::exchange(next.a, 1);
  if (a <= 1) return;
  next.range = next.range * a;
  if (stage.words(next.range) > stage.words(stage.division.range)) return;
  stage.reduce("", next, [a](Arithmetic& math, const Number& v, const Build& rest) {
    return rest(math, math.total(v * a));
  });
}

// Adds to v so that the offset vanishes, or the range starts near zero.
void move_range(Stage& stage) {
  const Division& division = stage.division;
  if (division.bias != 0 || !division.is_reduced()) return;
  const Interval& range = division.range;
  const auto fits = [&](const BigInt& shift) {
    return stage.words(range + shift) <= stage.words(range);
  };
  const BigInt offset = division.a == 1 ? division.b : 0;
  if (offset != 0 && fits(offset)) shift_input(stage, offset);
  if (offset != 0 && !fits(offset) && fits(offset - division.d))
    shift_input(stage, offset - division.d);
  if (!division.first_stage || (range.lo >= 0 && bit_length(range.width()) + 2 > bits_for(range)))
    return;
  const BigInt whole = offset + division.d * ceil_div(-range.lo - offset, division.d);
  const BigInt shift =
      fits(whole) && bits_for(range + whole) <= bit_length(range.width()) + 1 ? whole : -range.lo;
  if (shift != 0) shift_input(stage, shift);
}

// v / (d * 2^z)  =  (v >> z) / d
void shift_out_zeros(Stage& stage) {
  const Division& division = stage.division;
  if (!division.is_plain() || (division.wants_remainder && stage.words(division.range) == 1))
    return;
  const int most = lsb(division.d | division.b);
  if (most == 0) return;
  Division next = division;
  next.d >>= most;
  next.b >>= most;
  next.range = next.range >> most;
  stage.reduce("", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
    Parts parts = rest(math, math.shift_right(v, most));
    if (next.wants_remainder) {
      const Number upper = math.total(parts.remainder, {0, next.d - 1});
      parts.remainder = upper * power_of_two(most) + math.low_bits(v, most) * 1;
    }
    return parts;
  });
}

// (v + b) / 2^z  =  (v >> z) + (the low z bits of v + b) / 2^z, where the sum cannot overflow.
void round_after_shift(Stage& stage) {
  const Division& division = stage.division;
  if (!division.is_plain() || division.b == 0 || division.wants_remainder ||
      !is_power_of_two(division.d) ||
      stage.words(division.range + division.b) == stage.words(division.range))
    return;
  Division next = division;
  next.range = {0, division.d - 1};
  next.accumulated = stage.words(stage.quotients) == 1;
  stage.reduce("shift", next, [next](Arithmetic& math, const Number& v, const Build& rest) {
    const Parts parts = rest(math, math.low_bits(v, lsb(next.d)));
    return Parts{math.shift_right(v, lsb(next.d)) * 1 + quotient_of(math, parts, next)};
  });
}

void long_division(Stage& stage) {
  const Division& division = stage.division;
  const int word = stage.machine.word;
  if (!division.is_plain() || stage.words(division.range) != 2 || bit_length(division.d) > word)
    return;
  divide_high_part_first(stage, word);
  const int overhang = bits_for(division.range) - word;
  if (overhang + bit_length(division.d) <= word && stage.machine.multiplies)
    divide_high_part_first(stage, overhang);
}

}  // namespace byconst::steps
