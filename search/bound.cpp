#include "search/bound.hpp"

#include <algorithm>

#include "search/enumerate.hpp"

namespace byconst {
namespace {

int shortest_encoding(const Isa& isa) {
  const bool fixed = isa.family == Family::a32 || isa.family == Family::aarch64 ||
                     (isa.is_riscv() && !isa.has(feature_c));
  return fixed ? 4 : 2;
}

// The least that so many instructions can cost, if `depth` of them follow from one another.
int least_cost(const Hardware& machine, int instructions, int depth) {
  const int width = machine.cpu->issue_width;
  switch (machine.settings.goal) {
    case Goal::speed: return std::max(depth, (instructions + width - 1) / width);
    case Goal::size: return instructions * shortest_encoding(*machine.isa);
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

// x86 multiplies by an immediate; the others load it first, unless that is hoisted.
int least_multiply(const Hardware& machine) {
  const bool loads = machine.isa->family != Family::x86_64 && !machine.settings.hoist;
  if (machine.settings.goal != Goal::speed) return least_cost(machine, loads ? 2 : 1, 1);
  const Cpu& cpu = *machine.cpu;
  const bool has_halfwords = cpu.isa->family == Family::a32 || cpu.isa->has(feature_dsp);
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
         problem.type == problem.result && pins_the_factor && problem.type.bits >= 32 &&
         problem.type.bits <= machine.word;
}

// A result that is not x takes an instruction, unless it is a hoisted constant or moves are free.
bool takes_an_instruction(const Problem& problem, const Hardware& machine) {
  const std::vector<Int128> inputs = telling_inputs(problem, 0);
  const auto result = [&](Int128 x) { return expected(problem, x)->front(); };
  const auto changes = [&](Int128 x) {
    return low_bits(result(x) - x, std::min(problem.type.bits, problem.result.bits)) != 0;
  };
  const auto varies = [&](Int128 x) { return result(x) != result(inputs.front()); };
  const bool free_moves =
      machine.settings.goal == Goal::speed && machine.cpu->timing(Timing::move).latency == 0;
  if (machine.settings.hoist && (free_moves || std::ranges::none_of(inputs, varies))) return false;
  return std::ranges::any_of(inputs, changes);
}

}  // namespace

std::vector<LowerBound> lower_bounds(const Problem& problem, const Workshop& workshop,
                                     int enumerated) {
  const Hardware& machine = workshop.machine;
  std::vector<LowerBound> bounds;
  const bool single = problem.spec.results.size() == 1;
  if (workshop.chain_bound > 0 && are_plain_products(problem, machine) &&
      (single || !machine.multiplies)) {
    const auto factor = static_cast<std::uint64_t>(problem.spec.results[0].value.terms[0].second);
    const int chain =
        least_cost(machine, workshop.chain_bound, least_depth(factor, problem.result.bits));
    bounds.push_back(machine.multiplies ? LowerBound{std::min(chain, least_multiply(machine)),
                                                     &chains_and_multiplies}
                                        : LowerBound{chain, &chains});
  }
  // The enumerated class is worth naming only where the set has little else to offer.
  if (enumerated > 1 && !machine.multiplies && !machine.shifts_operands &&
      !machine.isa->has(feature_zba)) {
    bounds.push_back({least_cost(machine, enumerated, 1), &enumerated_programs});
  }
  bounds.push_back({takes_an_instruction(problem, machine) ? least_cost(machine, 1, 1) : 0});
  return bounds;
}

}  // namespace byconst
