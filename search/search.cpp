#include "search/search.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "search/bound.hpp"
#include "search/compose.hpp"
#include "search/enumerate.hpp"

namespace byconst {
namespace {

// A recipe with its choices made.
struct Trial {
  const Recipe* recipe = nullptr;
  Choices choices;
  std::optional<Sketch> sketch;
  std::optional<Lowered> code;
};

bool better(const Trial& a, const Trial& b) {
  return a.code && (!b.code || a.code->rank < b.code->rank);
}

// Building shares the workshop, so it takes turns; lowering does not.
void run(std::vector<Trial>& trials, Workshop& workshop, bool thorough) {
  int size = 0;
  for (Trial& trial : trials) {
    if (!trial.sketch) {
      Arithmetic math(workshop, &trial.choices);
      trial.recipe->build(math);
      trial.sketch = std::move(math.sketch);
    }
    size += trial.sketch->size();
  }
  const auto lower = [&](std::size_t i) {
    trials[i].code = workshop.lowering.lower(*trials[i].sketch, thorough);
  };
  constexpr int worth_waking_threads = 2000;
  if (size * (thorough ? 10 : 1) < worth_waking_threads) {
    for (std::size_t i = 0; i < trials.size(); ++i) lower(i);
  } else {
    tbb::parallel_for(std::size_t{0}, trials.size(), lower);
  }
  std::ranges::stable_sort(trials, better);
}

// Tries the other ways at each choice in turn, keeping what helps. All that is tried joins `all`.
void improve(Trial best, Workshop& workshop, std::vector<Trial>& all) {
  const int budget = workshop.products_only ? 64 : 5;
  const std::size_t points =
      std::min<std::size_t>(best.choices.counts.size(), 12 << std::min(workshop.level(), 4));
  for (std::size_t point = 0; point < points && point < best.choices.counts.size(); ++point) {
    std::vector<Trial> others;
    for (int way = 1; way < std::min(best.choices.counts[point], budget); ++way) {
      others.push_back({best.recipe, {best.choices.taken}});
      others.back().choices.taken.resize(point + 1);
      others.back().choices.taken[point] = way;
    }
    run(others, workshop, false);
    if (better(others[0], best)) best = others[0];
    std::ranges::move(others, std::back_inserter(all));
  }
}

bool same_program(const Program& a, const Program& b) {
  return std::ranges::equal(a, b, [](const Instruction& x, const Instruction& y) {
    return x.row == y.row && x.operands == y.operands;
  });
}

void drop_repeats(std::vector<Trial>& trials) {
  std::erase_if(trials, [](const Trial& trial) { return !trial.code; });
  std::ranges::stable_sort(trials, better);
  std::vector<Trial> distinct;
  for (Trial& trial : trials) {
    const auto same = [&](const Trial& other) {
      return other.code->rank == trial.code->rank &&
             same_program(other.code->program, trial.code->program);
    };
    if (std::ranges::none_of(distinct, same)) distinct.push_back(std::move(trial));
  }
  trials = std::move(distinct);
}

std::vector<Trial> first_trials(const std::vector<Recipe>& recipes, Workshop& workshop) {
  std::vector<Trial> trials;
  trials.reserve(recipes.size());
  for (const Recipe& recipe : recipes) trials.push_back({&recipe});
  run(trials, workshop, false);
  drop_repeats(trials);
  return trials;
}

// Only programs shorter than the best so far are tried, and only if that is nearly within reach.
Enumeration enumerate_if_it_can_win(const Problem& problem, const Workshop& workshop,
                                    const std::vector<Trial>& trials) {
  if (trials.empty() || workshop.level() == 0 || !suits_enumeration(problem, workshop.machine))
    return {};
  const Cost& best = trials[0].code->cost;
  const int to_beat = workshop.machine.settings.goal == Goal::speed ? best.cycles : best.length;
  const int reach = workshop.level() < 3 ? most_enumerated - 1 : most_enumerated;
  return to_beat > reach + 3 ? Enumeration{} : enumerate(problem, std::min(to_beat - 1, reach));
}

std::string describe(const Trial& trial) {
  if (!trial.recipe->method.empty()) return trial.recipe->method;
  if (trial.code->program.empty()) return "nothing to do";
  const auto multiplies = [](const Instruction& instruction) {
    return is_multiply_or_divide(effects(instruction).timing);
  };
  return std::ranges::any_of(trial.code->program, multiplies) ? "the multiply instruction"
                                                              : "shifts and adds";
}

}  // namespace

// Every recipe is lowered quickly; the best few have their choices varied; the best of all that are
// lowered in every style.
SearchResult search(const Problem& problem, const Cpu& cpu, const Settings& settings) {
  const Hardware machine(cpu, settings);
  const Lowering lowering(machine, problem.type, problem.result,
                          static_cast<int>(problem.spec.results.size()));
  Workshop workshop{machine, lowering, settings.effort, problem.spec.nodes.size() == 1};
  Planner planner(workshop);
  const std::vector<Recipe> recipes = compose(problem, planner);

  std::vector<Trial> trials = first_trials(recipes, workshop);
  const Enumeration enumeration = enumerate_if_it_can_win(problem, workshop, trials);
  std::vector<Trial> enumerated = first_trials(enumeration.recipes, workshop);
  std::ranges::move(enumerated, std::back_inserter(trials));
  const std::size_t breadth = 1 + 4 * workshop.level();
  for (std::size_t i = 0, count = std::min(trials.size(), breadth); i < count; ++i)
    improve(trials[i], workshop, trials);
  drop_repeats(trials);

  std::vector<Trial> finalists(
      trials.begin(),
      trials.begin() + static_cast<std::ptrdiff_t>(std::min(trials.size(), 2 * breadth)));
  run(finalists, workshop, true);
  std::ranges::move(finalists, std::back_inserter(trials));
  drop_repeats(trials);

  SearchResult findings{{}, lower_bounds(problem, workshop, enumeration.lower_bound)};
  for (Trial& trial : trials)
    findings.candidates.push_back({*trial.code, describe(trial), trial.recipe->certain});
  return findings;
}

}  // namespace byconst
