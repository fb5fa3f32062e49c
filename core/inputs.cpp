#include <algorithm>
#include <random>

#include "core/problem.hpp"

namespace byconst {
namespace {

// The inputs offset + step * t.
struct Progression {
  BigInt offset = 0;
  BigInt step = 1;
};

bool is_affine_in_x(const Linear& linear) {
  return linear.terms.size() == 1 && linear.terms[0].first == 0;
}

// Narrows `inputs` to those on which `operand`, affine in x, is congruent to the nearest thing to 0
// that it can reach modulo `divisor`.
Progression multiples(const Progression& inputs, const Linear& operand, const BigInt& divisor) {
  const BigInt slope = operand.terms[0].second * inputs.step;
  const BigInt start = operand.terms[0].second * inputs.offset + operand.constant;
  const BigInt common = gcd(slope, divisor);
  const BigInt period = divisor / common;
  const BigInt t =
      floor_mod(-floor_div(start, common) * modular_inverse(slope / common, period), period);
  return {inputs.offset + inputs.step * t, inputs.step * period};
}

BigInt at_or_below(const Progression& inputs, const BigInt& x) {
  return x - floor_mod(x - inputs.offset, inputs.step);
}

// Holds every input that keeps the promises of exact(), and no others if their operands are affine.
Progression promised_inputs(const Spec& spec) {
  Progression promised;
  for (const SpecNode& node : spec.nodes) {
    if (node.rounding == Rounding::exact && is_affine_in_x(node.operand))
      promised = multiples(promised, node.operand, node.divisor);
  }
  return promised;
}

}  // namespace

Range promised_part(const Spec& spec, const Range& range) {
  const Progression promised = promised_inputs(spec);
  const BigInt first = at_or_below(promised, range.lo + promised.step - 1);
  const auto never_exact = [&](const SpecNode& node) {
    return node.rounding == Rounding::exact && is_affine_in_x(node.operand) &&
           value_of(node.operand, {first}) % node.divisor != 0;
  };
  if (first > range.hi || std::ranges::any_of(spec.nodes, never_exact)) return {1, 0};
  return {static_cast<Int128>(first), static_cast<Int128>(at_or_below(promised, range.hi))};
}

std::vector<Int128> probing_inputs(const Problem& problem, int random_count) {
  const Range& range = problem.range;
  const Progression promised = promised_inputs(problem.spec);
  std::vector<Progression> steps;  // where a quotient steps or a remainder starts again
  for (const SpecNode& node : problem.spec.nodes) {
    if (!is_affine_in_x(node.operand)) continue;
    if (!node.divides()) {
      steps.push_back({-node.operand.constant / node.operand.terms[0].second, power_of_two(65)});
    } else if (node.rounding != Rounding::exact) {
      const Linear half{node.rounding == Rounding::nearest ? node.divisor / 2 : 0};
      steps.push_back(multiples({}, node.operand + half, node.divisor));
    }
  }

  std::vector<Int128> inputs;
  const auto add = [&](const BigInt& near) {
    const BigInt x = at_or_below(promised, near);
    if (range.lo <= x && x <= range.hi) inputs.push_back(static_cast<Int128>(x));
  };
  const auto add_around = [&](const BigInt& x) {
    for (int nudge = -1; nudge <= 1; ++nudge) add(x + nudge * promised.step);
  };
  for (const Int128 end : {Int128{0}, range.lo, range.hi}) {
    add_around(end);
    for (const Progression& step : steps) {
      for (int k = -1; k <= 1; ++k) add_around(at_or_below(step, end) + k * step.step);
    }
  }
  for (int bit = 7; bit < problem.type.bits; bit += bit % 8 == 7 ? 1 : 7) {
    add_around(power_of_two(bit));
    add_around(-power_of_two(bit));
  }

  // A third each: uniform, of a uniform bit length, and beside a step of the spec.
  std::mt19937_64 random(problem.spec.nodes.size());
  const auto count = static_cast<Uint128>(range.hi - range.lo) + 1;
  for (int i = 0; i < random_count; ++i) {
    Int128 x = range.lo + static_cast<Int128>(random() % count);
    if (i % 3 == 1) x = std::clamp<Int128>(x >> random() % problem.type.bits, range.lo, range.hi);
    const bool beside_step = i % 3 == 2 && !steps.empty();
    add(beside_step ? at_or_below(steps[i / 3 % steps.size()], x) - i % 2 : BigInt(x));
  }
  if (std::ranges::contains(problem.spec.nodes, Rounding::exact, &SpecNode::rounding)) {
    std::erase_if(inputs, [&](Int128 x) { return !evaluate(problem.spec, x); });
  }
  return inputs;
}

}  // namespace byconst
