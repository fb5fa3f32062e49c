#include "search/divide/divisibility.hpp"

#include <algorithm>
#include <set>

namespace byconst {
namespace {

// [value <= most], where the words are read as unsigned.
Parts at_most(Arithmetic& math, const Words& words, const BigInt& most) {
  if (words.size() == 1) return {math.compare(Operation::below, words[0], math.word(most + 1)) * 1};
  const int word = math.machine.word;
  const BigInt high_end = (most >> word) + 1;
  if (words.size() == 2 && !math.machine.has_carry && bit_length(high_end) <= word) {
    // The high word must be below high_end, or one less if the low word is too great.
    const Number over = math.compare(Operation::below, math.word(most), words[0]);
    return {math.compare(Operation::below, words[1], math.total(over * -1 + high_end).words[0]) *
            1};
  }
  const Number value{words, {0, power_of_two(word * static_cast<int>(words.size())) - 1}};
  return {math.sign(math.total(value * 1 + (-1 - most))) * -1};
}

Words rotated(Arithmetic& math, Words words, int amount, int bits) {
  if (words.size() == 1) return {math.sketch.rotate(words[0], amount, bits)};
  const int word = math.machine.word;
  std::rotate(words.begin(), words.begin() + amount / word, words.end());
  Words turned;
  for (std::size_t i = 0; i < words.size(); ++i) {
    turned.push_back(math.sketch.funnel(words[i], words[(i + 1) % words.size()], amount % word));
  }
  return turned;
}

bool counts_every_multiple(const Interval& range, const BigInt& first, const BigInt& last,
                           const BigInt& d) {
  return first - d < range.lo && last + d > range.hi;
}

// For d = odd * 2^z, the map from y to (y / odd mod 2^bits) rotated right by z is one to one, and
// takes d * t to t. So y = v - first is among the multiples just if its image is at most their
// count.
Plan by_inverse(int bits, const BigInt& first, const BigInt& last, const BigInt& d,
                bool add_first) {
  const int zeros = lsb(d);
  const BigInt inverse = modular_inverse(d >> zeros, power_of_two(bits));
  return {
      0, {"multiply by the inverse and compare"}, [=](Arithmetic& math, const Number& v) {
        const Number moved{math.modular(v * 1 + -first, bits), {0, power_of_two(bits) - 1}};
        const Words image =
            math.modular(add_first ? moved * inverse : (v * 1 + -first) * inverse, bits);
        const Words turned = rotated(math, image, zeros, bits);
        const BigInt count = (last - first) / d;
        // If every multiple below 2^bits counts, then d times the image must not overflow.
        const bool by_overflow = math.machine.accumulates_long && bits == math.machine.word &&
                                 count == (power_of_two(bits) - 1) / d;
        if (!by_overflow || math.choose(2) == 0) return at_most(math, turned, count);
        return Parts{
            math.is_zero(math.shift_right(math.total(Number{turned, moved.range} * d), bits)) * 1};
      }};
}

// With m = ceil(2^bits / d) and e = m * d - 2^bits, y = d * t + r gives y * m = t * e + r * m
// modulo 2^bits. If e * y < 2^bits this does not wrap, and is below m just if r is 0. No rotation
// is needed.
std::optional<Plan> by_fraction(int bits, const Interval& range, const BigInt& first,
                                const BigInt& last, const BigInt& d) {
  const BigInt m = ceil_div(power_of_two(bits), d);
  const BigInt excess = m * d - power_of_two(bits);
  const BigInt start = range.lo >= 0 && first % d == 0 ? 0 : first > range.lo ? first - d : first;
  if (!counts_every_multiple(range, first, last, d) ||
      excess * (range.hi - start) >= power_of_two(bits))
    return std::nullopt;
  return Plan{0, {"compare the fraction"}, [=](Arithmetic& math, const Number& v) {
                const Word fraction =
                    math.sketch.extend(math.modular((v * 1 + -start) * m, bits)[0], bits, false);
                return at_most(math, {fraction},
                               math.choose(2) == 0 ? m - 1 : excess * ((last - start) / d));
              }};
}

// For a power of two, if the values that count are all those of one sign: the low bits and the
// sign.
std::optional<Plan> by_mask(int bits, const Interval& range, const BigInt& first,
                            const BigInt& last, const BigInt& d) {
  const Interval half = first >= 0 ? Interval{0, range.hi} : Interval{range.lo, -1};
  if (!is_power_of_two(d) || range.lo >= 0 || bits_for(range) > bits || bit_length(d) >= bits ||
      !half.holds({first, last}) || !counts_every_multiple(half, first, last, d))
    return std::nullopt;
  const BigInt mask = power_of_two(bits - 1) + d - 1;
  const BigInt wanted = floor_mod(first, d) + (first < 0 ? power_of_two(bits - 1) : 0);
  return Plan{
      0, {"mask and compare"}, [=](Arithmetic& math, const Number& v) {
        const Number kept = math.number(
            math.sketch.apply(Operation::bit_and, v.words[0], math.word(mask)), {0, mask});
        return Parts{
            math.is_zero({math.modular(kept * 1 + -wanted, math.machine.word), {0, mask}}) * 1};
      }};
}

// Montgomery's reduction. For v = h * W + l and an odd d, let q = l / d mod W and t be the high
// word of q * d. Then v - q * d = (h - t) * W, so d divides v just if it divides h - t. That is
// above -d, and if it is negative it can only wrap to the last multiple, which the borrow rules
// out.
Plan by_reduction(const BigInt& d) {
  return {0,
          {"reduce to one word, multiply by the inverse and compare"},
          [d](Arithmetic& math, const Number& v) {
            const int word = math.machine.word;
            const BigInt odd = d >> lsb(d);
            const BigInt inverse = modular_inverse(odd, power_of_two(word));
            const Interval any{0, power_of_two(word) - 1};
            const Number q{math.modular(math.low_bits(v, word) * inverse, word), any};
            const Word t = math.shift_right(math.total(q * odd), word).words[0];
            const Number borrow = math.compare(Operation::below, v.words[1], t);
            const Number rest{{math.sketch.sub(v.words[1], t)}, any};
            const Words image = math.modular(rest * inverse + borrow * 1, word);
            if (odd == d) return at_most(math, image, any.hi / odd);
            const Word by_odd = math.total(at_most(math, image, any.hi / odd).quotient).words[0];
            const Word low = math.sketch.shift(Operation::shl, v.words[0], word - lsb(d));
            const Word by_two = math.is_zero({{low}, any}).words[0];
            return Parts{
                math.number(math.sketch.apply(Operation::bit_and, by_odd, by_two), {0, 1}) * 1};
          }};
}

}  // namespace

std::vector<Plan> divisibility_plans(SearchContext& context, const Interval& range,
                                     const BigInt& first, const BigInt& last, const BigInt& d) {
  const Hardware& machine = context.machine;
  std::vector<Plan> plans;
  const int needed = std::max(bit_length(range.width()), bit_length(d));
  for (const int bits : std::set<int>{8, 16, 32, machine.word * machine.words_for(needed)}) {
    if (bits < needed) continue;
    plans.push_back(by_inverse(bits, first, last, d, false));
    if (first != 0) plans.push_back(by_inverse(bits, first, last, d, true));
    if (bits > machine.word) continue;
    for (const auto method : {by_fraction, by_mask}) {
      if (auto plan = method(bits, range, first, last, d)) plans.push_back(std::move(*plan));
    }
  }
  const bool reduces = range.lo >= 0 && machine.words_for(bits_for(range)) == 2 &&
                       bit_length(d) <= machine.word && !is_power_of_two(d);
  if (reduces && first % d == 0 && counts_every_multiple(range, first, last, d))
    plans.push_back(by_reduction(d));
  for (Plan& plan : plans) {
    Arithmetic math(context);
    math.sketch.outputs = {math.total(plan.build(math, math.next_input(range)).quotient).words[0]};
    plan.score = context.lowering.score(math.sketch, machine.narrow);
  }
  return plans;
}

}  // namespace byconst
