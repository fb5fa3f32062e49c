#include "tables/rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <climits>

#include "core/error.hpp"
#include "machine/definition.hpp"
#include "solve/adders.hpp"
#include "solve/solve.hpp"
#include "system/progress.hpp"

namespace byconst {
namespace {

constexpr std::uint64_t most_values_checked_first = 100'000;
constexpr Int128 atlas_rows_in_piece = 1024;

Int128 magnitude(Int128 value) { return value < 0 ? -value : value; }

// Runs `task`, and makes its failure say which row it was for.
template <typename Task>
auto for_row(Int128 c, const Task& task) {
  try {
    return task();
  } catch (const Error& error) {
    throw Error(fmt::format("for c = {}: {}", decimal(c), error.what()));
  } catch (const Undecided& error) {
    throw Undecided(fmt::format("for c = {}: {}", decimal(c), error.what()));
  }
}

void check_value(const TableHeading& heading, const Cpu& cpu, Int128 c) {
  for_row(c, [&] {
    const Problem problem = heading.problem(c);
    if (cpu.isa->is_model) adder_constants(problem.spec);
    require_results_fit(problem);
  });
}

TableRow best_row(const TableHeading& heading, const Cpu& cpu, const AdderAtlas* atlas, Int128 c) {
  if (atlas != nullptr && c != 0) {
    if (const auto chain = atlas->chain(static_cast<std::uint64_t>(magnitude(c)))) {
      Program program = proved_adder_program(*chain, {&c, 1});
      const Cost cost = adder_cost(program);
      return {c, std::move(program), cost, true, cost.length, "the adder graphs of the atlas"};
    }
  }
  Solution solution = for_row(c, [&] { return solve(heading.problem(c), cpu, heading.settings); });
  return {c,
          std::move(solution.program),
          solution.cost,
          solution.optimality.optimal,
          solution.optimality.lower_bound,
          solution.optimality.program_class};
}

// Where a row can only be a chain, showing that no short one exists is far quicker than finding the
// best long one.
bool is_surely_too_dear(const TableRequest& request, const Cpu& cpu, Int128 c) {
  const TableHeading& heading = request.heading;
  const Isa& isa = *cpu.isa;
  const bool is_model = isa.is_model;
  const bool only_chains =
      is_model || heading.settings.no_mul || !isa.definition->abilities.multiplies;
  const bool whole_words = heading.type == heading.result && heading.type.bits >= 32 &&
                           heading.type.bits <= isa.word_bits &&
                           heading.range == heading.type.range();
  const bool counts_steps =
      heading.settings.goal == Goal::length || (cpu.issue_width == 1 && !cpu.out_of_order);
  if (!request.max_cost || !only_chains || !whole_words || !counts_steps ||
      heading.settings.hoist || plain_spec(heading.spec) != PlainSpec::product) {
    return false;
  }
  const auto constant = static_cast<std::uint64_t>(is_model ? magnitude(c) : c);
  const ChainLimits limits{heading.settings.effort, *request.max_cost};
  return c != 0 &&
         find_chains(step_forms(cpu, heading.type.bits), {&constant, 1}, limits).lower_bound >
             *request.max_cost;
}

}  // namespace

Problem TableHeading::problem(const BigInt& c) const {
  return make_problem(parse_spec(spec, c), type, result, range);
}

int goal_cost(const TableHeading& heading, const Cost& cost) {
  return ranking(cost, heading.settings.goal).front();
}

PlainSpec plain_spec(std::string spec) {
  std::erase_if(spec, [](char letter) { return letter == ' ' || letter == '\t'; });
  if (spec == "x*c" || spec == "c*x") return PlainSpec::product;
  if (spec == "x/c") return PlainSpec::quotient;
  return spec == "x%c" ? PlainSpec::remainder : PlainSpec::other;
}

void check_request(const TableRequest& request) {
  const TableHeading& heading = request.heading;
  if (!mentions_c(heading.spec)) {
    throw Error(fmt::format("a table's spec needs the letter c, as in 'x * c'; '{}' has none",
                            heading.spec));
  }
  const Cpu& cpu = find_cpu(heading.target);
  const bool is_short = count_values(request.values) <= most_values_checked_first &&
                        plain_spec(heading.spec) != PlainSpec::product;
  for (const Range& range : request.values) {
    for (Int128 c = range.lo; is_short && c <= range.hi; ++c) check_value(heading, cpu, c);
    for (const Int128 c : {range.lo, Int128{-1}, Int128{0}, Int128{1}, range.hi}) {
      if (range.contains(c)) check_value(heading, cpu, c);
    }
  }
}

Pieces::Pieces(const TableRequest& request)
    : request_(&request),
      cursor_(request.values),
      uses_atlas_(find_cpu(request.heading.target).isa->is_model &&
                  plain_spec(request.heading.spec) == PlainSpec::product) {}

Pieces::Piece Pieces::next() {
  const Int128 first = cursor_.peek();
  const auto bits_of = [](Int128 c) {
    return AdderAtlas::bits_for(static_cast<std::uint64_t>(magnitude(c)));
  };
  const int bits = bits_of(first);
  if (!uses_atlas_ || bits > AdderAtlas::most_bits) return {cursor_.take(1)};
  Int128 count = 1;
  while (count < atlas_rows_in_piece && bits_of(first + count) == bits) ++count;
  return {cursor_.take(count), &atlases_.try_emplace(bits, bits).first->second};
}

void Pieces::for_each(const std::function<Delivery(const Piece&)>& work) {
  Progress progress("rows", count_values(request_->values));
  run_in_order([&]() -> Work {
    if (cursor_.at_end()) return {};
    return [&, piece = next()] {
      Delivery delivery = work(piece);
      progress.advance(static_cast<std::uint64_t>(piece.values.hi - piece.values.lo + 1));
      return delivery;
    };
  });
}

std::optional<TableRow> make_row(const TableRequest& request, const Cpu& cpu,
                                 const AdderAtlas* atlas, Int128 c) {
  if (atlas == nullptr && is_surely_too_dear(request, cpu, c)) return std::nullopt;
  TableRow row = best_row(request.heading, cpu, atlas, c);
  if (goal_cost(request.heading, row.cost) > request.max_cost.value_or(INT_MAX))
    return std::nullopt;
  return row;
}

}  // namespace byconst
