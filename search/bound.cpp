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

// Whether the results are just multiples of x, in one register each. One odd input decides what a
// chain multiplies by, so a range changes nothing, unless the product was sought in a wider word.
bool are_plain_products(const Problem& problem, const Hardware& machine) {
  const bool pins_the_factor = problem.type.bits == machine.word
                                   ? problem.range.lo < problem.range.hi
                                   : problem.range == problem.type.range();
  const auto is_product = [](const SpecResult& result) {
    return result.value.terms.size() == 1 && result.value.constant == 0;
  };
  return problem.spec.nodes.size() == 1 && std::ranges::all_of(problem.spec.results, is_product) &&
         problem.type == problem.result && pins_the_factor && problem.type.bits >= 32 &&
         problem.type.bits <= machine.word;
}

// A result that is not x takes an instruction, unless a hoisted constant can be moved for nothing.
bool takes_an_instruction(const Problem& problem, const Hardware& machine) {
  const auto changes = [&](Int128 x) {
    return low_bits(expected(problem, x)->front() - x,
                    std::min(problem.type.bits, problem.result.bits)) != 0;
  };
  const bool free_moves = machine.settings.goal == Goal::speed && machine.settings.hoist &&
                          machine.cpu->timing(Timing::move).latency == 0;
  return !free_moves && std::ranges::any_of(telling_inputs(problem, 0), changes);
}

}  // namespace

LowerBound lower_bound(const Problem& problem, const Workshop& workshop, int enumerated) {
  const Hardware& machine = workshop.machine;
  const bool single = problem.spec.results.size() == 1;
  if (workshop.chain_bound > 0 && are_plain_products(problem, machine) &&
      (single || !machine.multiplies)) {
    const auto factor = static_cast<std::uint64_t>(problem.spec.results[0].value.terms[0].second);
    const int chain =
        least_cost(machine, workshop.chain_bound, least_depth(factor, problem.result.bits));
    if (!machine.multiplies) return {chain, "sequences of adds, subtracts and left shifts"};
    return {std::min(chain, least_multiply(machine)),
            "sequences of adds, subtracts, left shifts and multiplies by constants"};
  }
  // The enumerated class is worth naming only where the set has little else to offer.
  if (enumerated > 1 && !machine.multiplies && !machine.shifts_operands &&
      !machine.isa->has(feature_zba)) {
    return {least_cost(machine, enumerated, 1), std::string(enumerated_class)};
  }
  return {takes_an_instruction(problem, machine) ? least_cost(machine, 1, 1) : 0, "all programs"};
}

}  // namespace byconst
