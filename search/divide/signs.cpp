// Steps that take the sign out of a division. Below, s is -1 for a negative v and 0 otherwise.
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

// A select is the likelier way on the 64-bit sets, where a shifted operand is not free.
bool chooses_select(Arithmetic& math, const Number& v, const Interval& range) {
  if (!math.machine.selects || v.words.size() != 1 || math.words_for(range) != 1) return false;
  return (math.choose(2) == 0) == (math.machine.word == 64);
}

Number if_negative(Arithmetic& math, const Number& v, Word then, Word otherwise,
                   const Interval& range) {
  const Word negative = math.sketch.apply(Operation::less, v.words[0], math.word(0));
  return math.number(math.sketch.select(negative, then, otherwise), range);
}

// `value`, negated where v is negative: (value ^ s) - s.
Sum with_sign_of(Arithmetic& math, const Number& v, const Number& value, const Interval& range) {
  if (chooses_select(math, v, range))
    return if_negative(math, v, math.sketch.negate(value.words[0]), value.words[0], range) * 1;
  const Number s = math.sign(v);
  return math.flipped(value, s, {range.lo < 0 ? range.lo - 1 : range.lo, range.hi}) * 1 + s * -1;
}

}  // namespace

// v + (s & bias), after which nothing is left of the bias.
void add_bias(Stage& stage) {
  Division next = stage.division;
  if (next.bias == 0 || next.a != 1) return;
  const BigInt bias = std::exchange(next.bias, 0);
  next.range = {std::min<BigInt>(next.range.lo + bias, 0),
                std::max<BigInt>(next.range.hi, bias - 1)};
  const bool may_select = stage.machine.selects && stage.words(stage.division.range) == 1 &&
                          stage.words(next.range) == 1;
  for (const bool selects : {false, true}) {
    if (selects && !may_select) break;
    stage.reduce("", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
      const Sum step = math.sign(v) * -bias;
      const Number biased = selects
                                ? if_negative(math, v, math.sketch.add(v.words[0], math.word(bias)),
                                              v.words[0], next.range)
                                : math.total(v * 1 + step, next.range);
      Parts parts = rest(math, biased);
      parts.remainder = parts.remainder + step * -1;
      return parts;
    });
  }
}

// If 2 * b + bias = d - 1, as in truncation and in rounding to nearest, the quotient is odd in v.
void by_magnitude(Stage& stage) {
  const Division& division = stage.division;
  if (division.range.lo >= 0 || !division.is_reduced() ||
      2 * division.b + division.bias != division.d - 1)
    return;
  Division next = division;
  next.range = {0, std::max<BigInt>(-division.range.lo, division.range.hi)};
  next.bias = 0;
  next.accumulated = false;
  stage.reduce("on the magnitude", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
    const Parts parts = rest(math, math.total(with_sign_of(math, v, v, next.range), next.range));
    const auto signed_part = [&](const Sum& part, const Interval& range,
                                 const Interval& signed_range) {
      return with_sign_of(math, v, math.total(part, range), signed_range);
    };
    Parts result;
    if (next.wants_quotient)
      result.quotient = signed_part(parts.quotient, next.quotients(), division.quotients());
    if (next.wants_remainder) {
      result.remainder = signed_part(parts.remainder + -next.b, next.remainders() + -next.b,
                                     division.remainders() + -next.b) +
                         next.b;
    }
    return result;
  });
}

// C's remainder by a power of two is v & mask or -(-v & mask), and the two can be made side by
// side.
void mask_both_signs(Stage& stage) {
  const Division& division = stage.division;
  const int bits = lsb(division.d);
  if (division.wants_quotient || division.a != 1 || division.b != 0 || !division.truncates())
    return;
  if (!stage.machine.selects || !is_power_of_two(division.d) || stage.words(division.range) > 1)
    return;
  stage.finish("mask", [=](Arithmetic& math, const Number& v) {
    Sketch& sketch = math.sketch;
    const Word low = sketch.extend(v.words[0], bits, false);
    const Number minus_v{{sketch.negate(v.words[0])}};
    const Word other =
        sketch.negate(bits == 1 ? low : sketch.extend(minus_v.words[0], bits, false));
    // On the small sets, a negation sets the flags itself. Where v and -v have one sign, both sides
    // are 0.
    const bool by_negation = bits > 1 && math.machine.word == math.machine.narrow;
    const Interval range = division.remainders();
    return Parts{{},
                 (by_negation ? if_negative(math, minus_v, low, other, range)
                              : if_negative(math, v, other, low, range)) *
                     1};
  });
}

// floor(v / d)  =  s ^ floor((v ^ s) / d)
void by_complement(Stage& stage) {
  const Division& division = stage.division;
  if (!division.is_plain() || division.b != 0 || division.range.lo >= 0 ||
      division.wants_remainder || !division.first_stage)
    return;
  Division next = division;
  next.range = {0, std::max<BigInt>(-1 - division.range.lo, division.range.hi)};
  next.exact = false;
  next.accumulated = false;
  stage.reduce(
      "on the complement", next,
      [next, quotients = stage.quotients](Arithmetic& math, const Number& v, const Build& rest) {
        const Number s = math.sign(v);
        const Number quotient =
            math.total(rest(math, math.flipped(v, s, next.range)).quotient, next.quotients());
        return Parts{math.flipped(quotient, s, quotients) * 1};
      });
}

}  // namespace byconst::steps
