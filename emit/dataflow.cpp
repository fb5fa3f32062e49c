#include "emit/dataflow.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "emit/lifted.hpp"
#include "machine/machine.hpp"

namespace byconst {
namespace {

constexpr std::array all_flags = {Flag::negative, Flag::zero, Flag::carry, Flag::overflow};

struct FlagUse {
  std::array<bool, all_flags.size()> reads{};
  std::array<bool, all_flags.size()> writes{};
};

// Many instructions set only some flags, so ask the semantics.
FlagUse flag_use(const Isa& isa, const Instruction& instruction) {
  const Effects touched = effects(instruction);
  if (!touched.reads_flags && !touched.writes_flags) return {};
  Circuit circuit;
  const Constants no_constants;
  const Machine before(isa, circuit, no_constants);
  Machine after = before;
  std::vector<Term> outputs{after.guard(instruction).term};
  after.execute(instruction);
  for (const Use& use : touched.uses) {
    if (use.written) outputs.push_back(after.reg(use.reg).term);
  }
  FlagUse use;
  for (std::size_t i = 0; i < all_flags.size(); ++i) {
    use.writes[i] = after.flag(all_flags[i]).term != before.flag(all_flags[i]).term;
    if (use.writes[i]) outputs.push_back(after.flag(all_flags[i]).term);
  }
  const std::vector<bool> needed = circuit.graph.reachable(outputs);
  for (std::size_t i = 0; i < all_flags.size(); ++i) {
    use.reads[i] =
        needed[before.flag(all_flags[i]).term] || (use.writes[i] && is_conditional(instruction));
  }
  return use;
}

struct FlagFlow {
  bool is_read = false;  // a later instruction reads flags that this one sets
  bool crosses = false;
};

std::vector<FlagFlow> flag_flow(const Isa& isa, const Program& program) {
  std::vector<FlagFlow> flow(program.size());
  std::array<std::optional<std::size_t>, all_flags.size()> setter;
  for (std::size_t at = 0; at < program.size(); ++at) {
    const FlagUse use = flag_use(isa, program[at]);
    for (std::size_t i = 0; i < all_flags.size(); ++i) {
      if (use.reads[i] && setter[i]) {
        flow[*setter[i]].is_read = true;
        for (std::size_t between = *setter[i] + 1; between <= at; ++between) {
          flow[between].crosses = true;
        }
      }
      if (use.writes[i]) setter[i] = at;
    }
  }
  return flow;
}

// Walks a program backwards, keeping what its results need.
class Pruner {
 public:
  Pruner(const Isa& isa, const Signature& signature, const TermGraph& graph, TakeOut take_out)
      : isa_(isa), graph_(graph), take_out_(take_out) {
    for (const auto& registers : signature.results) {
      for (const Register reg : registers) live_ |= only(reg.number);
    }
  }

  bool visit(const Instruction& instruction, const Instruction* skip,
             const std::vector<Write>& writes, FlagFlow flags) {
    if (flow(instruction) == Flow::leave) return !is_conditional(instruction);
    if (flow(instruction) != Flow::next) return false;
    const FlowStep step{.instruction = &instruction, .flags_cross = flags.crosses, .skip = skip};
    const Effects touched = effects(step);
    if (skip != nullptr) return touched.transfers == 0 && compute(step, touched);
    if (touched.timing == Timing::store || touched.timing == Timing::store_multiple) {
      return transfer(step, FlowStep::Kind::store);
    }
    const auto is_live = [&](const Write& write) { return (live_ & only(write.reg.number)) != 0; };
    const bool must_run =
        flags.is_read || is_conditional(instruction) || touched.timing == Timing::if_then;
    if (!must_run && std::ranges::none_of(writes, is_live)) return true;
    const bool may_go =
        take_out_ == TakeOut::constants || touched.transfers != 0 || instruction.hoisted;
    if (may_go && !must_run && writes.size() == 1 && writes[0].reg.bits >= 32 &&
        graph_.is_constant(writes[0].value)) {
      constant(step, writes[0]);
      return true;
    }
    return touched.transfers != 0 ? transfer(step, FlowStep::Kind::load) : compute(step, touched);
  }

  std::vector<FlowStep> steps() const { return {reversed_.rbegin(), reversed_.rend()}; }

 private:
  void constant(FlowStep step, const Write& write) {
    step.kind = FlowStep::Kind::constant;
    step.reg = write.reg;
    step.value = static_cast<std::uint64_t>(graph_[write.value].value);
    live_ &= ~only(write.reg.number);
    reversed_.push_back(step);
  }

  bool compute(const FlowStep& step, const Effects& touched) {
    for (const Use& use : touched.uses) {
      if (use.reg.number == isa_.stack_pointer.number || use.reg.offset != 0) return false;
      if (use.written) live_ &= ~only(use.reg.number);
    }
    for (const Use& use : touched.uses) {
      if (needs_old_value(use)) live_ |= only(use.reg.number);
    }
    reversed_.push_back(step);
    return true;
  }

  // The registers of a load or store come first, and its address last. A push has no address, and
  // only ever saves the caller's registers: a pop that anything needs is refused.
  bool transfer(FlowStep step, FlowStep::Kind kind) {
    const auto& operands = step.instruction->operands;
    const Operand& address = operands.back();
    if (address.kind != Operand::Kind::memory || address.writeback != Writeback::none) {
      return kind == FlowStep::Kind::store;
    }
    if (address.index.exists() || is_conditional(*step.instruction)) return false;
    step.kind = kind;
    for (std::size_t i = operands.size() - 1; i-- > 0;) {
      if (operands[i].kind != Operand::Kind::reg) return false;
      step.reg = operands[i].reg;
      step.cell = {address.reg.number == isa_.stack_pointer.number,
                   address.value + static_cast<std::int64_t>(i) * step.reg.bits / 8};
      if (kind == FlowStep::Kind::load) {
        if (!step.cell.on_stack) return false;
        live_ &= ~only(step.reg.number);
        live_cells_.insert(step.cell);
      } else {
        if (step.cell.on_stack && live_cells_.erase(step.cell) == 0) continue;
        live_ |= only(step.reg.number);
      }
      reversed_.push_back(step);
    }
    return true;
  }

  const Isa& isa_;
  const TermGraph& graph_;
  TakeOut take_out_;
  RegisterSet live_ = 0;
  std::set<Cell> live_cells_;
  std::vector<FlowStep> reversed_;
};

}  // namespace

Effects effects(const FlowStep& step) {
  const Effects own = effects(*step.instruction);
  return step.skip != nullptr ? predicated(effects(*step.skip), own) : own;
}

bool needs_old_value(const Use& use) { return use.read || (use.written && use.reg.bits < 32); }

std::optional<std::vector<FlowStep>> essential_steps(const Solution& solution, const Lifted& lifted,
                                                     TakeOut take_out) {
  const Isa& isa = *solution.cpu->isa;
  const Program& program = solution.program;
  const std::vector<FlagFlow> flags = flag_flow(isa, program);
  Pruner pruner(isa, signature_of(solution), lifted.circuit.graph, take_out);
  for (std::size_t at = program.size(); at-- > 0;) {
    const Instruction* skip = at > 0 && skips_next(program, at - 1) ? &program[at - 1] : nullptr;
    if (!pruner.visit(program[at], skip, lifted.writes[at], flags[at])) return std::nullopt;
    if (skip != nullptr) --at;
  }
  return pruner.steps();
}

}  // namespace byconst
