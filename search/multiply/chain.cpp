#include "search/multiply/chain.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "search/multiply/beam.hpp"
#include "search/multiply/graph_search.hpp"
#include "search/multiply/lower.hpp"
#include "search/multiply/sharing.hpp"
#include "search/multiply/step_search.hpp"

namespace byconst {
namespace {

// The work that each search may do. The exact ones need about a hundred times more for each further
// step, so their share grows with the square of the effort.
struct Budget {
  std::int64_t graphs = 0;
  std::int64_t steps = 0;
  std::int64_t beam_width = 0;
};

Budget budget_for(const StepForms& forms, std::int64_t effort) {
  const std::int64_t capped = std::min<std::int64_t>(effort, 1'000'000);
  const std::int64_t squared = capped * capped;
  return {20'000 * capped + (forms.shifts_operands() ? 10'000 : 300) * squared,
          3'000 * capped + 120 * squared, std::min<std::int64_t>(10 * capped, 1 << 18)};
}

constexpr int narrowest_beam = 4;
constexpr int beam_growth = 6;
constexpr int least_steps_for_beams = 6;  // shorter chains are quicker to search for exactly

Chains chains_for_one(const StepForms& forms, std::uint64_t constant, const ChainLimits& limits) {
  if (constant == 0) return {{{{{{0, 0, 1}, {0, 0, -1}}}, {1}}}, 1};
  const Budget budget = budget_for(forms, limits.effort);
  Shortlist shortlist(forms);
  shortlist.offer(factored_graph(forms, constant));
  shortlist.offer(digit_graph(forms, constant));
  if (shortlist.shortest() == 0) return {shortlist.chains(), 0};
  if (shortlist.shortest() > 3) search_beam(forms, constant, narrowest_beam, shortlist);

  int bound = search_graphs(forms, constant, limits.useful_steps, budget.graphs, shortlist);
  for (int width = narrowest_beam * beam_growth; width <= budget.beam_width; width *= beam_growth) {
    if (bound >= shortlist.shortest() ||
        limits.useful_steps < std::max(bound, least_steps_for_beams))
      break;
    search_beam(forms, constant, width, shortlist);
    search_beams_with_reuse(forms, constant, width / narrowest_beam, shortlist);
  }
  if (!forms.shifts_operands()) {
    bound = search_steps(forms, constant, std::min(bound, shortlist.shortest()),
                         limits.useful_steps, budget.steps, shortlist);
  }
  return {shortlist.chains(), std::min(bound, shortlist.shortest())};
}

}  // namespace

Chains find_chains(const StepForms& forms, std::span<const std::uint64_t> constants,
                   const ChainLimits& limits) {
  std::vector<std::uint64_t> reduced(constants.begin(), constants.end());
  for (std::uint64_t& constant : reduced) constant &= static_cast<std::uint64_t>(forms.mask());
  if (reduced.size() == 1) return chains_for_one(forms, reduced.front(), limits);
  std::vector<Chains> alone(reduced.size());
  tbb::parallel_for(std::size_t{0}, alone.size(),
                    [&](std::size_t i) { alone[i] = chains_for_one(forms, reduced[i], limits); });
  Shortlist shortlist(forms);
  share_steps(forms, reduced, alone, shortlist);
  return {shortlist.chains(), shared_lower_bound(forms, reduced, alone)};
}

int estimate_steps(const StepForms& forms, std::uint64_t constant) {
  constant &= static_cast<std::uint64_t>(forms.mask());
  if (constant == 0) return 1;
  ChainBuilder builder(forms);
  lower_into(builder, factored_graph(forms, constant));
  return builder.length();
}

}  // namespace byconst
