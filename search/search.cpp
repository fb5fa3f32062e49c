#include "search/search.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "search/bound.hpp"
#include "search/compose.hpp"
#include "search/enumerate.hpp"

namespace byconst {
namespace {

// A recipe with its choices made.
struct Draft {
  const Recipe* recipe = nullptr;
  Choices choices;
  std::optional<Sketch> sketch;
  std::optional<Lowered> code;
};

bool better(const Draft& a, const Draft& b) {
  return a.code && (!b.code || a.code->rank < b.code->rank);
}

// Building shares the context, so it takes turns; lowering does not.
void run(std::vector<Draft>& drafts, SearchContext& context, bool thorough) {
  int size = 0;
  for (Draft& draft : drafts) {
    if (!draft.sketch) {
      Arithmetic math(context, &draft.choices);
      draft.recipe->build(math);
      draft.sketch = std::move(math.sketch);
    }
    size += draft.sketch->size();
  }
  const auto lower = [&](std::size_t i) {
    drafts[i].code = context.lowering.lower(*drafts[i].sketch, thorough);
  };
  constexpr int worth_waking_threads = 2000;
  if (size * (thorough ? 10 : 1) < worth_waking_threads) {
    for (std::size_t i = 0; i < drafts.size(); ++i) lower(i);
  } else {
    tbb::parallel_for(std::size_t{0}, drafts.size(), lower);
  }
  std::ranges::stable_sort(drafts, better);
}

// Tries the other ways at each choice in turn, keeping what helps. All that is tried joins `all`.
void improve(Draft best, SearchContext& context, std::vector<Draft>& all) {
  const int budget = context.products_only ? 64 : 5;
  const std::size_t points =
      std::min<std::size_t>(best.choices.counts.size(), 12 << std::min(context.level(), 4));
  for (std::size_t point = 0; point < points && point < best.choices.counts.size(); ++point) {
    std::vector<Draft> others;
    for (int way = 1; way < std::min(best.choices.counts[point], budget); ++way) {
      others.push_back({best.recipe, {best.choices.taken}});
      others.back().choices.taken.resize(point + 1);
      others.back().choices.taken[point] = way;
    }
    run(others, context, false);
    if (better(others[0], best)) best = others[0];
    std::ranges::move(others, std::back_inserter(all));
  }
}

bool same_program(const Program& a, const Program& b) {
  return std::ranges::equal(a, b, [](const Instruction& x, const Instruction& y) {
    return x.row == y.row && x.operands == y.operands;
  });
}

void drop_repeats(std::vector<Draft>& drafts) {
  std::erase_if(drafts, [](const Draft& draft) { return !draft.code; });
  std::ranges::stable_sort(drafts, better);
  std::vector<Draft> distinct;
  for (Draft& draft : drafts) {
    const auto same = [&](const Draft& other) {
      return other.code->rank == draft.code->rank &&
             same_program(other.code->program, draft.code->program);
    };
    if (std::ranges::none_of(distinct, same)) distinct.push_back(std::move(draft));
  }
  drafts = std::move(distinct);
}

std::vector<Draft> first_drafts(const std::vector<Recipe>& recipes, SearchContext& context) {
  std::vector<Draft> drafts;
  drafts.reserve(recipes.size());
  for (const Recipe& recipe : recipes) drafts.push_back({&recipe});
  run(drafts, context, false);
  drop_repeats(drafts);
  return drafts;
}

// Only programs shorter than the best so far are tried, and only if that is nearly within reach.
Enumeration enumerate_if_it_can_win(const Problem& problem, const SearchContext& context,
                                    const std::vector<Draft>& drafts) {
  if (drafts.empty() || context.level() == 0 || !suits_enumeration(problem, context.machine))
    return {};
  const Cost& best = drafts[0].code->cost;
  const int to_beat = context.machine.settings.goal == Goal::speed ? best.cycles : best.length;
  const int reach = context.level() < 3 ? most_enumerated - 1 : most_enumerated;
  return to_beat > reach + 3 ? Enumeration{} : enumerate(problem, std::min(to_beat - 1, reach));
}

std::string describe(const Draft& draft) {
  if (!draft.recipe->method.empty()) return draft.recipe->method;
  if (draft.code->program.empty()) return "nothing to do";
  const auto multiplies = [](const Instruction& instruction) {
    return is_multiply_or_divide(effects(instruction).timing);
  };
  return std::ranges::any_of(draft.code->program, multiplies) ? "the multiply instruction"
                                                              : "shifts and adds";
}

}  // namespace

// Every recipe is lowered quickly; the best few have their choices varied; the best of all that are
// lowered thoroughly.
SearchResult search(const Problem& problem, const Cpu& cpu, const Settings& settings) {
  const Hardware machine(cpu, settings);
  const Lowering lowering(machine, problem.type, problem.result,
                          static_cast<int>(problem.spec.results.size()));
  SearchContext context{machine, lowering, settings.effort, problem.spec.nodes.size() == 1};
  Planner planner(context);
  const Recipes recipes = compose(problem, planner);

  std::vector<Draft> drafts = first_drafts(recipes.all, context);
  const Enumeration enumeration = enumerate_if_it_can_win(problem, context, drafts);
  std::vector<Draft> enumerated = first_drafts(enumeration.recipes, context);
  std::ranges::move(enumerated, std::back_inserter(drafts));
  const std::size_t breadth = 1 + 4 * context.level();
  for (std::size_t i = 0, count = std::min(drafts.size(), breadth); i < count; ++i)
    improve(drafts[i], context, drafts);
  drop_repeats(drafts);

  std::vector<Draft> finalists(
      drafts.begin(),
      drafts.begin() + static_cast<std::ptrdiff_t>(std::min(drafts.size(), 2 * breadth)));
  run(finalists, context, true);
  std::ranges::move(finalists, std::back_inserter(drafts));
  drop_repeats(drafts);

  SearchResult findings{
      {}, lower_bounds(problem, context, recipes.least_shared_steps, enumeration.lower_bound)};
  for (Draft& draft : drafts)
    findings.candidates.push_back({*draft.code, describe(draft), draft.recipe->certain});
  return findings;
}

}  // namespace byconst
