#include "search/divide/division.hpp"

#include <algorithm>
#include <tuple>

#include "search/divide/planner.hpp"

namespace byconst {

BigInt Division::quotient_at(const BigInt& v) const {
  return floor_div(a * v + b + (v < 0 ? bias : 0), d);
}

Interval Division::quotients() const {
  std::vector<BigInt> ends{quotient_at(range.lo), quotient_at(range.hi)};
  if (bias != 0) ends.insert(ends.end(), {quotient_at(-1), quotient_at(0)});
  const auto [least, most] = std::ranges::minmax_element(ends);
  return {*least, *most};
}

Interval Division::remainders() const {
  const Interval possible = Interval{0, d - 1} + Interval{0, 1} * -bias;
  return meet(possible, range * a + b + quotients() * -d);
}

bool Division::operator<(const Division& other) const {
  const auto fields = [](const Division& x) {
    return std::tie(x.range.hi, x.range.lo, x.d, x.a, x.b, x.bias, x.wants_quotient,
                    x.wants_remainder, x.exact, x.accumulated, x.negated, x.first_stage, x.loaded);
  };
  return fields(*this) < fields(other);
}

BigInt scaled_ratio(const Division& division, int exponent) {
  return exponent >= 0 ? (division.a << exponent) / division.d
                       : division.a / (division.d << -exponent);
}

int exponent_for(const Division& division, int bits) {
  const int exponent = bits + bit_length(division.d) - bit_length(division.a);
  return bit_length(scaled_ratio(division, exponent)) > bits ? exponent - 1 : exponent;
}

Stage::Stage(Planner& owner, const Division& problem)
    : planner(owner),
      rough(owner.estimator),
      context(owner.context),
      machine(context.machine),
      division(problem),
      quotients(problem.quotients()) {}

Score Stage::score(const Build& build) const {
  Arithmetic math(context);
  std::vector<Word>& outputs = math.sketch.outputs;
  const Number v = math.next_input(division.range);
  if (division.loaded != 0) math.preload(division.loaded);
  const Parts parts = build(math, v);
  const auto deliver = [&](const Words& words) {
    outputs.insert(outputs.end(), words.begin(), words.end());
  };
  if (division.wants_quotient && division.accumulated) {
    const Sum sum = math.next_input({0, power_of_two(machine.narrow - 2)}) * 1 + parts.quotient;
    deliver(math.modular(sum, std::max(machine.narrow, bits_for(quotients))));
  } else if (division.wants_quotient) {
    const int sign = division.negated ? -1 : 1;
    deliver(math.total(parts.quotient * sign, quotients * sign).words);
  }
  if (division.wants_remainder) deliver(math.total(parts.remainder, division.remainders()).words);
  const bool narrow = std::ranges::all_of(
      outputs, [&](Word word) { return math.sketch[word].signed_bits <= machine.narrow + 1; });
  return context.lowering.score(math.sketch, narrow ? machine.narrow : machine.word);
}

void Stage::finish(std::string_view method, Build build, bool certain) {
  Plan plan{score(build), {}, nullptr, certain};
  plan.build = std::move(build);
  if (!method.empty()) plan.methods.push_back(method);
  plans_.push_back(std::move(plan));
}

// To price the step alone, a stand-in for the rest keeps its input alive and hands it back.
void Stage::reduce(std::string_view method, Division next, Reduce build) {
  if (next.range.lo >= 0) next.bias = 0;
  if (division.negated) next.negated = false;
  const Build stand_in = [&](Arithmetic& math, const Number& v) {
    math.sketch.outputs.insert(math.sketch.outputs.end(), v.words.begin(), v.words.end());
    const auto as = [&](const Interval& range) {
      // The step's own input could cancel against itself.
      if (math.sketch[v.words[0]].op == Operation::input) return math.next_input(range) * 1;
      Words words = v.words;
      words.resize(math.words_for(range), v.words.back());
      return Number{words, range} * 1;
    };
    const bool quotient = next.wants_quotient && !next.accumulated && !next.negated;
    return Parts{quotient ? as(next.quotients()) : Sum{},
                 next.wants_remainder ? as(next.remainders()) : Sum{}};
  };
  const Score own =
      score([&](Arithmetic& math, const Number& v) { return build(math, v, stand_in); });
  const Score outlook = own + planner.guess(next);
  reductions_.push_back({method, std::move(next), std::move(build), own, outlook});
}

}  // namespace byconst
