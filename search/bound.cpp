#include "search/bound.hpp"

#include <algorithm>

#include "machine/definition.hpp"
#include "search/compose.hpp"
#include "search/enumerate.hpp"

namespace byconst {
namespace {

// The least that so many instructions can cost, if `depth` of them follow from one another.
int least_cost(const Hardware& machine, int instructions, int depth) {
  const int width = machine.cpu->issue_width;
  switch (machine.settings.goal) {
    case Goal::speed: return std::max(depth, (instructions + width - 1) / width);
    case Goal::size: return instructions * machine.isa->definition->shortest_bytes;
    default: return instructions;
  }
}

// A step at most doubles the number of signed binary digits, which sets a least depth.
int least_depth(std::uint64_t factor, int bits) {
  const Uint128 mask = low_mask(bits);
  const Uint128 digits = ((Uint128{factor} * 3 ^ factor) >> 1) & mask;
  const int count = std::popcount(static_cast<std::uint64_t>(digits));
  return std::max(1, static_cast<int>(std::bit_width(static_cast<unsigned>(count - 1))));
}

// The factor is loaded first, unless it is an immediate or is hoisted.
int least_multiply(const Hardware& machine) {
  const bool loads = !machine.multiplies_by_immediate && !machine.settings.hoist;
  if (machine.settings.goal != Goal::speed) return least_cost(machine, loads ? 2 : 1, 1);
  const Cpu& cpu = *machine.cpu;
  const bool has_halfwords = machine.multiplies_halfwords;
  const int latency =
      std::min(cpu.timing(Timing::multiply).latency,
               cpu.timing(has_halfwords ? Timing::multiply_halfword : Timing::multiply).latency);
  return latency + (loads && !cpu.out_of_order ? 1 : 0);
}

// Whether the results are just multiples of x, in one register each. Two neighbouring inputs decide
// what a chain multiplies by, unless the product was sought in a wider word. On a handful of inputs
// the least chain says little, since a mask may do.
bool are_plain_products(const Problem& problem, const Hardware& machine) {
  constexpr int handful = 255;
  const bool pins_the_factor = problem.type.bits == machine.word
                                   ? problem.range.hi - problem.range.lo >= handful
                                   : problem.range == problem.type.range();
  const auto is_product = [](const SpecResult& result) {
    return result.value.terms.size() == 1 && result.value.constant == 0;
  };
  return problem.spec.nodes.size() == 1 && std::ranges::all_of(problem.spec.results, is_product) &&
         problem.type == problem.result && pins_the_factor && problem.type.bits >= machine.narrow &&
         problem.type.bits <= machine.word;
}

// A word of the result that is not that word of x takes an instruction, unless it is a hoisted
// constant or moves are free.
bool takes_an_instruction(const Problem& problem, const Hardware& machine) {
  const bool free_moves =
      machine.settings.goal == Goal::speed && machine.cpu->timing(Timing::move).latency == 0;
  if (machine.settings.hoist && free_moves) return false;
  const std::vector<Int128> inputs = probing_inputs(problem, 0);
  const int bits = std::min(problem.type.bits, problem.result.bits);
  for (int low = 0; low < bits; low += machine.word) {
    const auto word = [&](const BigInt& value) {
      return low_bits(value >> low, std::min(bits - low, machine.word));
    };
    const auto result = [&](Int128 x) { return word(expected(problem, x)->front()); };
    const auto changes = [&](Int128 x) { return result(x) != word(x); };
    const auto varies = [&](Int128 x) { return result(x) != result(inputs.front()); };
    if (std::ranges::any_of(inputs, changes) &&
        (!machine.settings.hoist || std::ranges::any_of(inputs, varies)))
      return true;
  }
  return false;
}

}  // namespace

std::vector<LowerBound> lower_bounds(const Problem& problem, SearchContext& context,
                                     int shared_steps, int enumerated) {
  const Hardware& machine = context.machine;
  std::vector<LowerBound> bounds;
  const bool single = problem.spec.results.size() == 1;
  const bool are_products = are_plain_products(problem, machine) && (single || !machine.multiplies);
  const BigInt factor = are_products ? problem.spec.results[0].value.terms[0].second : 0;
  Arithmetic math(context);
  const int steps =
      !are_products ? 0
      : single      ? math.least_steps(read_argument(math, problem), factor, problem.result.bits)
                    : shared_steps;
  if (steps > 0) {
    const int chain = least_cost(
        machine, steps, least_depth(static_cast<std::uint64_t>(factor), problem.result.bits));
    bounds.push_back(machine.multiplies ? LowerBound{std::min(chain, least_multiply(machine)),
                                                     &chains_and_multiplies}
                                        : LowerBound{chain, &chains});
  }
  // The enumerated class is worth naming only where the set has little else to offer.
  if (enumerated > 1 && !machine.multiplies && step_forms(*machine.cpu, machine.word).add == 1) {
    bounds.push_back({least_cost(machine, enumerated, 1), &enumerated_programs});
  }
  bounds.push_back({takes_an_instruction(problem, machine) ? least_cost(machine, 1, 1) : 0});
  return bounds;
}

}  // namespace byconst
