#include "bench/figures.hpp"

#include <algorithm>
#include <bit>

#include "emit/lifted.hpp"
#include "machine/assembly.hpp"
#include "machine/scoreboard.hpp"

namespace byconst {
namespace {

RegisterSet bit(Register reg) {
  return reg.number < Register::first_virtual ? RegisterSet{1} << reg.number : 0;
}

// A return that also restores registers counts as the restores alone.
int cycles_of(const Cpu& cpu, std::span<const TraceStep> steps, DataCase data_case) {
  Scoreboard scoreboard(cpu, data_case);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const TraceStep& step = steps[i];
    if (step.hoisted) {
      scoreboard.hoist(step.line->effects);
    } else if (step.line->skips_next && scoreboard.predicates(step.line[1].effects)) {
      scoreboard.run_predicated(step.line->effects, step.line[1].effects);
      if (!step.jumps) ++i;
    } else if (&step == &steps.back() && step.line->flow == Flow::leave) {
      Effects restores = step.line->effects;
      if (--restores.transfers > 0) scoreboard.run(restores);
    } else {
      scoreboard.run(step.line->effects, step.jumps);
    }
  }
  return scoreboard.cycles();
}

}  // namespace

void Tally::note(const CodeLine& line) {
  const Timing timing = line.effects.timing;
  sums_.multiplies |= is_multiply_or_divide(timing);
  if (line.flow == Flow::call) sums_.timing_hazards.emplace("a call");
  if (line.flow == Flow::jump) sums_.timing_hazards.emplace("a branch");
  if (timing == Timing::divide || timing == Timing::divide64) {
    sums_.timing_hazards.emplace("a divide instruction");
  } else if (cpu_.timing(timing).data_dependent) {
    sums_.timing_hazards.emplace("a multiply that can end early");
  }
  for (const Use& use : line.effects.uses) {
    if (use.written && line.flow == Flow::next) written_ |= bit(use.reg);
  }
}

void Tally::add(std::span<const TraceStep> steps, bool counts_in_mean) {
  const int least = cycles_of(cpu_, steps, DataCase::best);
  sums_.cycles_min = runs_++ == 0 ? least : std::min(sums_.cycles_min, least);
  sums_.cycles_max = std::max(sums_.cycles_max, cycles_of(cpu_, steps, DataCase::worst));

  int instructions = 0;
  int stack = 0;
  for (const TraceStep& step : steps) {
    const CodeLine& line = *step.line;
    if (step.hoisted || (&step == &steps.back() && line.is_plain_return())) continue;
    ++instructions;
    stack += line.stack_growth;
    sums_.stack_bytes = std::max(sums_.stack_bytes, stack);
    if (noted_.insert(&line).second) note(line);
  }
  if (!counts_in_mean) return;
  ++runs_in_mean_;
  sums_.cycles_mean += cycles_of(cpu_, steps, DataCase::middle);
  sums_.instructions += instructions;
}

Figures Tally::figures() const {
  Figures figures = sums_;
  figures.cycles_mean /= std::max(runs_in_mean_, 1);
  figures.instructions /= std::max(runs_in_mean_, 1);
  figures.registers = std::popcount(written_ & ~bit(cpu_.isa->stack_pointer));
  return figures;
}

void hoist_constants(const Isa& isa, const Problem& problem, std::span<TraceStep> steps) {
  const Signature signature = isa.signature(problem.type, problem.result, result_count(problem));
  RegisterSet varying = bit(isa.stack_pointer) | bit(signature.result_array);
  for (const Register reg : signature.argument) varying |= bit(reg);
  bool flags_vary = false;
  for (TraceStep& step : steps) {
    const Effects& effects = step.line->effects;
    if (step.line->flow != Flow::next) return;
    const bool varies = effects.uses.empty() || (effects.reads_flags && flags_vary) ||
                        std::ranges::any_of(effects.uses, [&](const Use& use) {
                          return use.read && (varying & bit(use.reg)) != 0;
                        });
    step.hoisted = !varies;
    if (effects.writes_flags) flags_vary = varies;
    for (const Use& use : effects.uses) {
      if (use.written) varying = varies ? varying | bit(use.reg) : varying & ~bit(use.reg);
    }
  }
}

Figures figures_of(const Solution& solution) {
  const Isa& isa = *solution.cpu->isa;
  std::vector<CodeLine> lines;
  std::vector<TraceStep> steps;
  lines.reserve(solution.program.size());
  for (const Instruction& instruction : solution.program) {
    CodeLine& line = lines.emplace_back(describe(isa, instruction));
    line.skips_next = skips_next(solution.program, steps.size());
    steps.push_back({&line, false, instruction.hoisted});
  }
  Tally tally(*solution.cpu);
  tally.add(steps);
  Figures figures = tally.figures();
  figures.listing = assembly_lines(isa, solution.program);
  figures.bytes = solution.cost.bytes;
  figures.check = Check::proved;
  return figures;
}

std::string_view check_name(Check check) {
  constexpr std::array names = {"proved", "tested", "unknown", "wrong"};
  return names[static_cast<std::size_t>(check)];
}

}  // namespace byconst
