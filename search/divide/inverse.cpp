// Steps that multiply by an inverse. An odd d has one modulo any power of two, and a multiple of d
// times it is the quotient.
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

Number exact_quotient(Arithmetic& math, const Sum& multiple, const BigInt& d,
                      const Interval& quotients) {
  const int zeros = lsb(d);
  const int whole_words = math.machine.word * math.words_for(quotients);
  const int bits = bits_for(quotients) <= math.machine.narrow ? math.machine.narrow : whole_words;
  const BigInt inverse = modular_inverse(d >> zeros, power_of_two(bits));
  Words words = math.modular(
      zeros == 0 ? multiple * inverse : math.shift_right(math.total(multiple), zeros) * inverse,
      bits);
  if (bits < whole_words) words[0] = math.sketch.extend(words[0], bits, quotients.lo < 0);
  return math.number(words, quotients);
}

// The low word of multiple / d, for an odd d. Minus the inverse may be the cheaper constant.
Word divided_word(Arithmetic& math, const Sum& multiple, const BigInt& d) {
  const int word = math.machine.word;
  const int sign = math.choose(2) == 0 ? 1 : -1;
  const Number low{math.modular(multiple * sign, word), {0, power_of_two(word) - 1}};
  return math.modular(low * (modular_inverse(d, power_of_two(word)) * sign), word)[0];
}

// Whether quotient_by_words() applies, and has no long multiply to compete with.
bool suits_words(const Stage& stage, const Interval& dividends, const BigInt& odd) {
  return !stage.machine.multiplies_long && stage.words(dividends) == 2 &&
         stage.words(stage.quotients) == 2 && bit_length(odd) < stage.machine.word / 2;
}

// For n = q * d + r and an odd d, the low word of q is that of (n - r) times the inverse. The high
// word is the same for n's high word, less what q's low word times d carries into it. With d below
// half a word, the upper halves of the low words tell that carry.
Number quotient_by_words(Arithmetic& math, const Number& n, const Sum& r, const BigInt& d,
                         const Interval& quotients) {
  const int word = math.machine.word;
  const int half = word / 2;
  const Number n_low = math.low_bits(n, word);
  const Number q_low{{divided_word(math, n_low * 1 + r * -1, d)}, {0, power_of_two(word) - 1}};
  const Number product_top = math.shift_right(q_low, half);
  const Number shortfall = math.total(math.shift_right(n_low, half) * 1 + product_top * -d);
  const Number carry = math.shift_right(shortfall, half);
  const Word q_high = divided_word(math, math.shift_right(n, word) * 1 + carry * 1, d);
  return math.number({q_low.words[0], q_high}, quotients);
}

}  // namespace

void multiply_by_inverse(Stage& stage) {
  const Division& division = stage.division;
  if (!division.exact) return;
  constexpr std::string_view method = "multiply by the inverse";
  stage.finish(method, [division, quotients = stage.quotients](Arithmetic& math, const Number& v) {
    return Parts{exact_quotient(math, v * division.a + division.b, division.d, quotients) * 1};
  });
  const int zeros = lsb(division.d);
  const BigInt odd = division.d >> zeros;
  if (!suits_words(stage, (division.range * division.a + division.b) >> zeros, odd)) return;
  stage.finish(method, [=, quotients = stage.quotients](Arithmetic& math, const Number& v) {
    const Number n = math.shift_right(math.total(v * division.a + division.b), zeros);
    return Parts{quotient_by_words(math, n, {}, odd, quotients) * 1};
  });
}

// Once the remainder is taken off, the division is exact.
void quotient_from_remainder(Stage& stage) {
  Division next = stage.division;
  const bool may_pay = stage.words(next.range) > 1 ||
                       (!stage.machine.multiplies_long && is_power_of_two(next.d + 1));
  if (!next.wants_quotient || next.bias != 0 || !next.first_stage || !may_pay ||
      !stage.rough.multiplies_cheaply())
    return;
  next.wants_quotient = false;
  next.wants_remainder = true;
  next.accumulated = false;
  const bool by_words = suits_words(stage, next.range * next.a + next.b, next.d);
  stage.reduce("remainder first", next, [=](Arithmetic& math, const Number& v, const Build& rest) {
    const Sum r = math.total(rest(math, v).remainder, {0, next.d - 1}) * 1;
    const Sum n = v * next.a + next.b;
    const Interval quotients = next.quotients();
    const bool is_odd = bit_test(next.d, 0);
    if (is_odd && by_words)
      return Parts{quotient_by_words(math, math.total(n), r, next.d, quotients) * 1, r};
    if (is_odd && math.words_for(n.range()) == 1)
      return Parts{math.number(divided_word(math, n + r * -1, next.d), quotients) * 1, r};
    const Number multiple = math.total(n + r * -1, quotients * next.d);
    return Parts{exact_quotient(math, multiple * 1, next.d, quotients) * 1, r};
  });
}

}  // namespace byconst::steps
