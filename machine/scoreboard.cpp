#include "machine/scoreboard.hpp"

#include <algorithm>

#include "machine/definition.hpp"

namespace byconst {
namespace {

constexpr int long_ago = -1'000'000;

// How many cycles before its instruction starts an operand must be ready.
int lead_time(const ClassTiming& timing, Timing timing_class, Port port) {
  if (port == Port::addend) return -timing.late;
  const bool early = port == Port::shifted || port == Port::factor || is_plain_shift(timing_class);
  return early ? timing.early : 0;
}

// mulx may name one register for both halves, and then leaves the high one there.
bool gets_high_word(const Effects& effects, Register reg) {
  return is_multiply_or_divide(effects.timing) &&
         std::ranges::any_of(effects.uses, [&](const Use& use) {
           return use.port == Port::high && use.reg.number == reg.number;
         });
}

// Restoring a saved register gives the caller nothing that it waits for.
bool is_restore(const Effects& effects, Register stack_pointer) {
  if (effects.timing == Timing::load_multiple) return true;
  return effects.timing == Timing::load && std::ranges::any_of(effects.uses, [&](const Use& use) {
           return use.reg.number == stack_pointer.number;
         });
}

}  // namespace

Scoreboard::Scoreboard(const Cpu& cpu, DataCase data_case)
    : cpu_(cpu),
      data_case_(data_case),
      ticks_(cpu.out_of_order && cpu.binds_ports ? cpu.issue_width : 1),
      ready_(Register::first_virtual) {
  if (const int zero = cpu.isa->definition->zero_register; zero >= 0) ready_[zero] = long_ago;
}

int& Scoreboard::ready(Register reg) {
  if (reg.number >= ready_.size()) ready_.resize(reg.number + 1U);
  return ready_[reg.number];
}

int Scoreboard::operands_ready(const Effects& effects, const ClassTiming& timing) {
  int cycle = effects.reads_flags ? flags_ready_ : long_ago;
  for (const Use& use : effects.uses) {
    if (!use.read || use.reg.number == cpu_.isa->stack_pointer.number) continue;
    cycle = std::max(cycle, ready(use.reg) + ticks_ * lead_time(timing, effects.timing, use.port));
  }
  return cycle;
}

// What the data and the length of a register list add to the figures of the class.
int Scoreboard::added_cycles(const Effects& effects, const ClassTiming& timing) const {
  if (timing.registers_per_cycle != 0) {
    return (effects.transfers + timing.registers_per_cycle - 1) / timing.registers_per_cycle;
  }
  if (data_case_ == DataCase::worst) return 0;
  return data_case_ == DataCase::best ? -timing.spread : -timing.spread / 2;
}

// Out of order, the first cycle in which an ALU and a port of the unit are free. Older instructions
// go first. Work that does not wait for the argument was done long ago. Where ports are bound
// early, each older one of that cycle has its ALU one time in `issue_width`, which adds a tick.
int Scoreboard::take_port(int earliest, const ClassTiming& timing) {
  if (earliest < 0 || timing.latency == 0) return earliest;
  const int busy = timing.unit != 0 ? timing.busy : 0;
  for (int start = earliest / ticks_;; ++start) {
    if (std::ssize(taken_) <= start + busy) taken_.resize(start + busy + 1);
    const auto turn = std::span(&taken_[start], busy);
    const auto is_full = [&](const PortsTaken& ports) {
      return ports[timing.unit] >= timing.ports;
    };
    if (taken_[start][0] >= cpu_.issue_width || std::ranges::any_of(turn, is_full)) continue;
    const int older = taken_[start][0]++;
    for (PortsTaken& ports : turn) ++ports[timing.unit];
    return std::max(earliest, start * ticks_) + (ticks_ > 1 ? older : 0);
  }
}

// Returns the time at which the instruction starts.
int Scoreboard::take_slot(int earliest, const ClassTiming& timing, int issue) {
  int& turns = unit_turns_[timing.unit];
  const int busy = timing.unit != 0 ? timing.busy : 0;
  int start = earliest;
  if (cpu_.out_of_order) {
    start = take_port(earliest, timing);
    turns += busy;
    finish_ = std::max(finish_, (turns + timing.ports - 1) / timing.ports * ticks_);
    issue = 1;
  } else {
    start = std::max({earliest, cycle_, turns / timing.ports});
    turns = std::max(turns, start * timing.ports) + busy;
    if (start > cycle_) slots_used_ = 0;
    cycle_ = start;
  }
  if (issue > 1 || ++slots_used_ == cpu_.issue_width) next_cycle(std::max(issue, 1));
  return start;
}

void Scoreboard::next_cycle(int cycles_later) {
  cycle_ += cycles_later;
  slots_used_ = 0;
}

void Scoreboard::run(const Effects& effects, bool jumps) {
  const ClassTiming& timing = cpu_.timing(effects.timing);
  const int added = added_cycles(effects, timing);
  const int refill = jumps ? cpu_.timing(Timing::branch).taken : 0;
  const int issue = timing.issue + added + refill;
  const int start = take_slot(operands_ready(effects, timing), timing, issue) + added * ticks_;
  if (jumps && slots_used_ > 0) next_cycle(1);

  const bool awaited = !is_restore(effects, cpu_.isa->stack_pointer);
  for (const Use& use : effects.uses) {
    if (!use.written) continue;
    const int done =
        start + ticks_ * (gets_high_word(effects, use.reg) ? timing.high_latency : timing.latency);
    ready(use.reg) = done;
    if (awaited && use.reg.number != cpu_.isa->stack_pointer.number) {
      finish_ = std::max(finish_, done);
    }
  }
  if (effects.writes_flags) flags_ready_ = start + ticks_ * timing.latency;
}

bool Scoreboard::predicates(const Effects& skipped) const {
  return cpu_.short_forward_branches && is_plain_operation(skipped.timing);
}

void Scoreboard::run_predicated(const Effects& branch, const Effects& skipped) {
  if (slots_used_ > 0) next_cycle(1);
  run(predicated(branch, skipped));
  if (slots_used_ > 0) next_cycle(1);
}

void Scoreboard::hoist(const Effects& effects) {
  for (const Use& use : effects.uses) {
    if (use.written) ready(use.reg) = long_ago;
  }
}

int Scoreboard::cycles() const {
  return std::max(finish_ / ticks_, cycle_ + (slots_used_ > 0 ? 1 : 0));
}

}  // namespace byconst
