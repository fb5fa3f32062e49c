#include "bench/compare.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>

#include "core/error.hpp"
#include "emit/report.hpp"
#include "solve/solve.hpp"

namespace byconst {
namespace {

Solution solve_task(const Task& task, const Cpu& cpu, const Settings& settings) {
  try {
    return solve(task.problem, cpu, settings);
  } catch (const Undecided& error) {
    throw Undecided(problem_text(task.problem) + ": " + error.what());
  }
}

// Code that is faster on average but slower at worst, or the reverse, ties.
Outcome outcome_against(const Figures& ours, const Figures& theirs, Goal goal) {
  const double saved = goal_figure(theirs, goal) - goal_figure(ours, goal);
  const int saved_at_worst = goal == Goal::speed ? theirs.cycles_max - ours.cycles_max : 0;
  if (saved > 0 && saved_at_worst >= 0) return Outcome::win;
  return saved < 0 && saved_at_worst <= 0 ? Outcome::loss : Outcome::tie;
}

void judge(Comparison& row, const Settings& settings) {
  const auto figure = [&](const Figures& figures) { return goal_figure(figures, settings.goal); };
  for (std::size_t i = 0; i < row.theirs.size(); ++i) {
    if (!objection(row.theirs[i], settings).empty()) continue;
    if (!row.best || figure(row.theirs[i]) < figure(row.theirs[*row.best])) row.best = i;
  }
  if (!row.best) return;
  const Figures& best = row.theirs[*row.best];
  row.outcome = outcome_against(row.ours, best, settings.goal);
  row.ratio = std::max(figure(best), 1.0) / std::max(figure(row.ours), 1.0);
}

}  // namespace

std::vector<const Cpu*> real_cpus() {
  std::vector<const Cpu*> cpus = known_cpus();
  std::erase_if(cpus, [](const Cpu* cpu) { return cpu->isa->is_model; });
  return cpus;
}

Sweep compare(std::span<const Task> tasks, const Cpu& cpu, const Settings& settings,
              Compilers compilers, int samples) {
  for (const Task& task : tasks) require_results_fit(task.problem);
  const std::vector<CFunction> functions = c_functions(tasks, *cpu.isa);
  std::string all_source;
  for (const CFunction& function : functions) all_source += function.source;
  Sweep sweep = {&cpu, settings, able_to_compile(std::move(compilers), all_source),
                 std::vector<Comparison>(tasks.size())};

  // The compilers go first: they are the likelier to fail.
  Progress progress("comparing on " + cpu.name, tasks.size() * (sweep.compilers.found.size() + 1));
  std::vector<std::vector<Figures>> measured(sweep.compilers.found.size());
  tbb::parallel_for(std::size_t{0}, measured.size(), [&](std::size_t i) {
    measured[i] =
        measure(cpu, sweep.compilers.found[i], functions, {samples, settings.hoist}, &progress);
  });
  tbb::parallel_for(std::size_t{0}, tasks.size(), [&](std::size_t i) {
    Comparison& row = sweep.rows[i];
    row.solution = solve_task(tasks[i], cpu, settings);
    row.source = c_source(tasks[i], *cpu.isa, "f");
    row.ours = figures_of(row.solution);
    for (std::vector<Figures>& figures : measured) row.theirs.push_back(std::move(figures[i]));
    judge(row, settings);
    progress.advance();
  });
  return sweep;
}

double goal_figure(const Figures& figures, Goal goal) {
  if (goal == Goal::speed) return figures.cycles_mean;
  return goal == Goal::size ? figures.bytes : figures.instructions;
}

std::string_view goal_unit(Goal goal) {
  if (goal == Goal::speed) return "cycles";
  return goal == Goal::size ? "bytes" : "instructions";
}

std::string objection(const Figures& figures, const Settings& settings) {
  if (figures.check == Check::wrong) return "gives wrong results";
  if (settings.constant_time && !figures.timing_hazards.empty()) {
    return fmt::format("is not constant time: it has {}",
                       fmt::join(figures.timing_hazards, " and "));
  }
  return settings.no_mul && figures.multiplies ? "has a multiply or divide instruction" : "";
}

std::string conclusion(const Sweep& sweep, const Comparison& row) {
  if (!row.best) {
    return fmt::format("Use byconst's code: that of {} {}.", sweep.compilers.found.front().name,
                       objection(row.theirs.front(), sweep.settings));
  }
  const Goal goal = sweep.settings.goal;
  const Figures& best = row.theirs[*row.best];
  const std::string figures =
      fmt::format("{} are {} for byconst and {} for {}", goal_unit(goal),
                  number_text(goal_figure(row.ours, goal)), number_text(goal_figure(best, goal)),
                  sweep.compilers.found[*row.best].name);
  if (row.outcome == Outcome::win) {
    return fmt::format("Use byconst's code: {} ({:.2f}x).", figures, row.ratio);
  }
  if (goal == Goal::speed && row.ours.cycles_max < best.cycles_max) {
    return fmt::format(
        "Keep the compiler's code unless the worst case matters: {}; at worst, {} and {}.", figures,
        row.ours.cycles_max, best.cycles_max);
  }
  return fmt::format("Keep the compiler's code: {}.", figures);
}

Summary summarize(std::span<const Comparison> rows) {
  const auto count = [&](Outcome outcome) {
    return static_cast<int>(std::ranges::count(rows, outcome, &Comparison::outcome));
  };
  double logs = 0;
  for (const Comparison& row : rows) logs += std::log(row.ratio);
  const auto rated =
      std::ranges::count_if(rows, [](const auto& row) { return row.best.has_value(); });
  return {count(Outcome::win), count(Outcome::tie), count(Outcome::loss),
          rated == 0 ? 1 : std::exp(logs / static_cast<double>(rated))};
}

std::string_view outcome_name(Outcome outcome) {
  constexpr std::array names = {"win", "tie", "loss"};
  return names[static_cast<std::size_t>(outcome)];
}

std::string number_text(double value) {
  return fmt::format("{:.{}f}", value, value == std::floor(value) ? 0 : 1);
}

}  // namespace byconst
