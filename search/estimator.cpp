#include "search/estimator.hpp"

#include <algorithm>

#include "search/multiply/chain.hpp"

namespace byconst {
namespace {

using enum Operation;

constexpr std::uint64_t mixed_bits = 0xC9B5'A3D7'96E1'8F4B;

// The chain of a word has about one step for every three bits.
constexpr int bits_for_a_step = 3;

// The plain instructions that go with the products of a stage: shifts, a subtraction, a sum.
constexpr int plain_in_a_stage = 3;

}  // namespace

// `build` makes a word from two others.
Score Estimator::priced(const auto& build) const {
  Sketch sketch(machine_);
  const Word first = sketch.input(0);
  const Word output = build(sketch, first, sketch.input(1));
  sketch.outputs.push_back(output);
  return lowering_.score(sketch, machine_.word);
}

// Alone, an instruction takes a whole cycle even where others could run beside it.
Score Estimator::beside_an_add(const auto& build) const {
  return plain((priced(build) + add_ / 2) / add_);
}

Estimator::Estimator(const Hardware& machine, const Lowering& lowering)
    : machine_(machine),
      lowering_(lowering),
      forms_(step_forms(*machine.cpu, machine.word)),
      unit_(lowering.unit()) {
  add_ = priced([](Sketch& s, Word x, Word y) { return s.add(x, y); });
  shift_ = beside_an_add([](Sketch& s, Word x, Word) { return s.shift(lsr, x, 5); });
  if (machine.shifts_operands) shift_ = unit_;  // or none, where an add takes it in
  funnel_ = beside_an_add([](Sketch& s, Word x, Word y) { return s.funnel(x, y, 5); });
  carry_ = beside_an_add(
      [](Sketch& s, Word x, Word y) { return s.wide_sum(wide_add, {x, x}, {y, y})[1]; });
  const Score chain = plain(machine.narrow / bits_for_a_step);
  multiply_ = !machine.multiplies ? plain(machine.word) : priced([&](Sketch& s, Word x, Word) {
    return s.extend(s.apply(mul, x, s.constant(mixed_bits >> 56)), machine.word, false);
  });
  multiply_ -= multiply_ % unit_;
  multiplies_cheaply_ = multiply_ < chain + unit_;
  // Without the instruction, from the four products of half words.
  long_product_ = !machine.multiplies_long ? 4 * std::min(multiply_, chain / 2)
                                           : beside_an_add([](Sketch& s, Word x, Word y) {
                                               return s.long_product(umull, {x, y})[1];
                                             });
}

Score Estimator::constant(const BigInt& value) {
  const int bits = std::min(bit_length(value), machine_.word);
  if (bits == 0) return 0;
  const auto [place, is_new] = constants_.try_emplace(bits);
  if (is_new) {
    const auto sum = [&](Sketch& s, Word x, Word) {
      return s.add(x, s.constant(mixed_bits >> (64 - bits) | 1));
    };
    place->second = std::max(0, beside_an_add(sum) - unit_);
  }
  return place->second;
}

Score Estimator::shift(int amount, bool spans) const {
  return amount % machine_.word == 0 ? 0 : spans ? funnel_ : shift_;
}

Score Estimator::mask(int bits) {
  const auto [place, is_new] = masks_.try_emplace(bits % machine_.word);
  if (is_new && place->first != 0)
    place->second =
        beside_an_add([&](Sketch& s, Word x, Word) { return s.extend(x, place->first, false); });
  return place->second;
}

Score Estimator::product(const BigInt& factor) {
  const auto low = static_cast<std::uint64_t>(low_bits(abs(factor), machine_.word));
  if (low <= 1) return 0;
  const auto [place, is_new] = products_.try_emplace(low);
  if (is_new)
    place->second =
        std::min(multiply_ + std::min(constant(low), unit_), plain(estimate_steps(forms_, low)));
  return place->second;
}

// A stage gains a word with a long product, half of one with two short ones, or a bit with a step.
Score Estimator::division(int quotient_bits, int words, bool has_bias) const {
  Score a_word = plain(machine_.word);
  if (multiplies_cheaply_) {
    a_word = std::min(a_word, machine_.multiplies_long
                                  ? long_product_ + plain(plain_in_a_stage)
                                  : 2 * (2 * multiply_ + shift_ + plain(plain_in_a_stage)));
  }
  return quotient_bits * a_word / machine_.word +
         (words - 1) * (carry_ + funnel_ + plain(plain_in_a_stage)) +
         (has_bias ? plain(plain_in_a_stage) : 0);
}

}  // namespace byconst
