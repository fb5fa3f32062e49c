#include "solve/adders.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "machine/sets/adders/adders.hpp"
#include "verify/linear_forms.hpp"

namespace byconst {
namespace {

using adders::Side;

Side scaled(Side side, int shift, int sign) {
  return {side.reg, side.shift + shift, side.sign * sign};
}

struct Addition {
  Register destination;
  std::array<Side, 2> sides;
  int reads = 0;
};

}  // namespace

std::vector<Int128> adder_constants(const Spec& spec) {
  if (spec.results.size() > adders::most_results) {
    throw Error(fmt::format("adders takes up to {} constants at once", adders::most_results));
  }
  std::vector<Int128> constants;
  for (const SpecResult& result : spec.results) {
    const Linear& value = result.value;
    if (value.constant != 0 || (!value.is_constant() && value.terms.back().first != 0)) {
      throw Error(fmt::format(
          "the adders model only multiplies x by constants; for {}, name a CPU with --target",
          spec.text));
    }
    const BigInt constant = value.is_constant() ? 0 : value.terms.front().second;
    if (bit_length(constant) > 64) {
      throw Error(fmt::format("adders takes constants of up to 64 bits, and {} has {}",
                              constant.str(), bit_length(constant)));
    }
    constants.push_back(static_cast<Int128>(constant));
  }
  return constants;
}

Program adder_program(const Chain& chain, std::span<const int> signs) {
  boost::container::small_vector<Side, 16> values{{adders::input, 0, 1}};
  boost::container::small_vector<Addition, 16> additions;
  const auto addition_of = [&](const Side& side) {
    const bool is_sum = side.sign != 0 && side.reg.is_virtual();
    return is_sum ? &additions[side.reg.number - adders::temporary(1).number] : nullptr;
  };
  const auto count_read = [&](const Side& side) {
    if (Addition* addition = addition_of(side)) ++addition->reads;
    return side;
  };
  for (const ShiftAdd& step : chain.steps) {
    const Side left = scaled(values[step.left.source], step.left.shift, step.left.sign);
    if (step.right.sign == 0) {
      values.push_back(left);
      continue;
    }
    const Side right = scaled(values[step.right.source], step.right.shift, step.right.sign);
    values.push_back({adders::temporary(additions.size() + 1), 0, 1});
    additions.push_back({values.back().reg, {count_read(left), count_read(right)}});
  }
  boost::container::small_vector<Side, 2> outputs;
  for (std::size_t i = 0; i < signs.size(); ++i) {
    outputs.push_back(count_read(scaled(values[chain.outputs[i]], 0, signs[i])));
  }

  // A sum goes straight to its result if nothing else reads it, or if it needs no shift or sign.
  boost::container::small_vector<std::size_t, 2> copied;
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    const Side& output = outputs[i];
    Addition* addition = addition_of(output);
    if (addition == nullptr || !addition->destination.is_virtual() ||
        (addition->reads > 1 && (output.shift != 0 || output.sign < 0))) {
      copied.push_back(i);
      continue;
    }
    addition->destination = adders::result(i);
    for (Side& side : addition->sides) side = scaled(side, output.shift, output.sign);
  }
  const auto renamed = [&](Side side) {
    if (const Addition* addition = addition_of(side)) side.reg = addition->destination;
    return side;
  };
  Program program;
  program.reserve(additions.size() + copied.size());
  for (const Addition& addition : additions) {
    program.push_back(adders::assign(addition.destination, renamed(addition.sides[0]),
                                     renamed(addition.sides[1])));
  }
  for (const std::size_t i : copied) {
    program.push_back(adders::assign(adders::result(i), renamed(outputs[i])));
  }
  return program;
}

Program proved_adder_program(const Chain& magnitudes, std::span<const Int128> constants) {
  boost::container::small_vector<int, 2> signs;
  for (const Int128 constant : constants) signs.push_back(constant < 0 ? -1 : int{constant > 0});
  Program program = adder_program(magnitudes, {signs.data(), signs.size()});
  for (std::size_t i = 0; i < constants.size(); ++i) {
    if (!multiplies_by(program, i, constants[i])) {
      throw Undecided(fmt::format("the chain for {} could not be proved", decimal(constants[i])));
    }
  }
  return program;
}

Cost adder_cost(const Program& program) {
  const int steps = adders::steps(program);
  return {steps, steps, 0};
}

Solution solve_adders(const Problem& problem, const Cpu& cpu, const Settings& settings) {
  const std::vector<Int128> constants = adder_constants(problem.spec);
  std::vector<std::uint64_t> magnitudes;
  for (const Int128 constant : constants) {
    magnitudes.push_back(std::max<Int128>(1, constant < 0 ? -constant : constant));
  }
  const Chains found = find_chains(unbounded_forms, magnitudes, {settings.effort});
  Solution solution{problem, &cpu, settings, proved_adder_program(found.chains.front(), constants)};
  solution.settings.goal = Goal::length;
  solution.cost = adder_cost(solution.program);
  solution.method = "shifts and adds";
  solution.proof = linear_forms_method;
  solution.optimality = {solution.cost.length == found.lower_bound, found.lower_bound,
                         "chains of adders with left shifts, on integers of any size"};
  return solution;
}

}  // namespace byconst
