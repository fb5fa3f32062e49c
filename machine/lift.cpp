#include "machine/lift.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "machine/definition.hpp"
#include "machine/machine.hpp"

namespace byconst {
namespace {

using Kind = Obligation::Kind;

constexpr int most_steps = 200'000;
constexpr int most_nested_calls = 200;

// Which Terms depend on x.
class Secrets {
 public:
  bool holds(Value value) {
    for (auto term = static_cast<Term>(marks_.size()); term <= value.term; ++term) {
      const TermNode& node = (*value.graph)[term];
      marks_.push_back(node.op == Op::input ||
                       std::any_of(node.args.begin(), node.args.begin() + arity(node.op),
                                   [&](Term operand) { return marks_[operand]; }));
    }
    return marks_[value.term];
  }

 private:
  std::vector<bool> marks_;
};

// Runs every path at once: a branch forks the Machine, and forks merge where their paths meet.
class Run {
 public:
  Run(const Program& program, const Surroundings& surroundings)
      : writes(program.size()),
        program_(program),
        surroundings_(surroundings),
        unrolling_(surroundings.inputs),
        visits_(program.size()) {}

  Machine whole(Machine start) {
    const Circuit& circuit = start.circuit();
    const int link = start.isa().definition->convention.link;
    const Value back = link >= 0 ? start.initial(link) : start.load(stack(start), word(start));
    std::optional<Machine> end = function(std::move(start), surroundings_.entry, back);
    if (!end) throw_first_unread(circuit);
    return std::move(*end);
  }

  std::vector<std::vector<Write>> writes;
  bool repeats = false;

 private:
  struct Frame {
    Agenda<Machine> agenda;
    Value back;   // the return address
    Value stack;  // as it began
    std::vector<Machine> ends;
  };

  static std::uint8_t word(const Machine& machine) { return machine.isa().stack_pointer.bits; }
  static Value stack(const Machine& machine) { return machine.reg(machine.isa().stack_pointer); }

  // The program's size stands for its end.
  Successors successors(std::size_t index) const {
    if (index == program_.size() || surroundings_.unread.contains(index)) return {};
    const Instruction& instruction = program_[index];
    const Flow way = flow(instruction);
    Successors next;
    if (way == Flow::next || way == Flow::call || is_conditional(instruction)) {
      next.push_back(index + 1);
    }
    if (way == Flow::jump) next.push_back(instruction.operands.back().value);
    return next;
  }

  std::optional<Machine> function(Machine start, std::size_t entry, Value back) {
    const RunningOrder& order = orders_
                                    .try_emplace(entry, program_.size() + 1, entry,
                                                 [&](std::size_t at) { return successors(at); })
                                    .first->second;
    const Value first_stack = stack(start);
    Frame frame{{order, unrolling_, entry, std::move(start)}, back, first_stack};
    while (auto next = frame.agenda.next()) {
      auto& [index, machine] = *next;
      if (index == program_.size()) {
        if (surroundings_.must_return || depth_ > 0) {
          machine.path().forbid("the function runs off its end without returning",
                                program_.back().origin, Kind::unread);
        }
        frame.ends.push_back(std::move(machine));
        continue;
      }
      const Origin& origin = program_[index].origin;
      if (++steps_ > most_steps) {
        throw LineError(
            origin, fmt::format("a loop or calls of more than {} instructions in all", most_steps));
      }
      repeats |= ++visits_[index] > 1;
      if (const auto why = surroundings_.unread.find(index); why != surroundings_.unread.end()) {
        machine.path().forbid(why->second, origin, Kind::unread);
      } else {
        step(std::move(machine), index, frame);
      }
    }
    if (frame.ends.empty()) return std::nullopt;
    return joined(std::move(frame.ends));
  }

  void step(Machine machine, std::size_t index, Frame& frame) {
    const Instruction& instruction = program_[index];
    const Origin& origin = instruction.origin;
    const Value acts = machine.guard(instruction);
    if (acts.known() == 0) return frame.agenda.send(std::move(machine), index + 1, origin);
    if (surroundings_.timed_on != nullptr) check_guard(machine, instruction, acts);
    std::optional<Machine> skipping;
    if (!acts.known()) {
      skipping.emplace(machine).path().assume(~acts);
      machine.path().assume(acts);
    }
    if (execute(machine, instruction)) {
      const Flow way = flow(instruction);
      if (way == Flow::jump) {
        frame.agenda.send(std::move(machine), instruction.operands.back().value, origin);
      } else if (way == Flow::leave) {
        leave(std::move(machine), origin, frame);
      } else if (way == Flow::call) {
        call(std::move(machine), index, frame);
      } else {
        if (skipping) machine.merge(*std::exchange(skipping, std::nullopt));
        writes[index].clear();
        for (const Use& use : effects(instruction).uses) {
          if (use.written) writes[index].push_back({use.reg, machine.reg(use.reg).term});
        }
        frame.agenda.send(std::move(machine), index + 1, origin);
      }
    }
    if (skipping) frame.agenda.send(std::move(*skipping), index + 1, origin);
  }

  // Whether the path goes on.
  bool execute(Machine& machine, const Instruction& instruction) {
    try {
      if (surroundings_.timed_on != nullptr) check_operands(machine, instruction);
      machine.execute(instruction);
      return true;
    } catch (const LineError&) {
      throw;
    } catch (const Error& error) {
      machine.path().forbid(error.what(), instruction.origin, Kind::unread);
      return false;
    }
  }

  void call(Machine machine, std::size_t index, Frame& frame) {
    const Instruction& instruction = program_[index];
    if (depth_ == most_nested_calls) {
      throw LineError(instruction.origin, "recursion cannot be verified");
    }
    repeats = true;
    const Register pointer = machine.isa().stack_pointer;
    const Value before = stack(machine);
    const Value back = machine.path().fresh("a return address", word(machine));
    if (const int link = machine.isa().definition->convention.link; link >= 0) {
      machine.set_reg({static_cast<std::uint16_t>(link), word(machine)}, back);
    } else {
      machine.set_reg(pointer, before - before.like(pointer.bits / 8));
      machine.store(stack(machine), back);
    }
    ++depth_;
    auto after = function(std::move(machine), instruction.operands.back().value, back);
    --depth_;
    if (!after) return;
    after->set_reg(pointer, before);
    frame.agenda.send(std::move(*after), index + 1, instruction.origin);
  }

  void leave(Machine machine, const Origin& origin, Frame& frame) const {
    if (machine.jump_target() != frame.back) {
      return machine.path().forbid("this jumps somewhere other than back to the caller", origin,
                                   Kind::unread);
    }
    machine.require(apply(Op::eq, stack(machine), frame.stack),
                    "a return with the stack pointer not as it was found");
    if (const int link = machine.isa().definition->convention.link; link >= 0 && depth_ == 0) {
      machine.set_reg({static_cast<std::uint16_t>(link), word(machine)}, frame.back);
    }
    frame.ends.push_back(std::move(machine));
  }

  // An instruction that is skipped takes one cycle.
  void check_guard(Machine& machine, const Instruction& instruction, Value acts) {
    if (!secrets_.holds(acts)) return;
    const ClassTiming& timing = surroundings_.timed_on->timing(effects(instruction).timing);
    const bool is_plain = flow(instruction) == Flow::next && timing.latency <= 1 &&
                          effects(instruction).transfers == 0;
    machine.require(acts.like(is_plain ? 1 : 0), flow(instruction) == Flow::next
                                                     ? "a slow instruction that only some x run"
                                                     : "a branch on x");
  }

  void check_operands(Machine& machine, const Instruction& instruction) {
    const Cpu& cpu = *surroundings_.timed_on;
    const Effects all = effects(instruction);
    // A routine of the runtime library is one row, and how it is written is not known.
    const bool is_routine = flow(instruction) == Flow::leave && all.timing == Timing::call;
    bool reads_secret = false;
    for (const Use& use : all.uses) {
      if (!use.read || use.reg.number == instruction.row->program_counter ||
          !secrets_.holds(machine.reg(use.reg))) {
        continue;
      }
      reads_secret = true;
      const bool is_address = use.operand >= 0 && all.transfers > 0 &&
                              instruction.operands[use.operand].kind == Operand::Kind::memory;
      if (is_address) machine.require(machine.constant(0, 1), "an address that depends on x");
    }
    if (!is_routine && !cpu.timing(all.timing).data_dependent) return;
    for (int i = 0; i < machine.count(); ++i) {
      const bool is_memory = machine.operand(i).kind == Operand::Kind::memory;
      reads_secret |= is_memory && secrets_.holds(Machine(machine).get(i));
    }
    machine.require(
        machine.constant(reads_secret ? 0 : 1, 1),
        is_routine
            ? fmt::format("{}, which makes no promise of constant time,", mnemonic(instruction))
            : fmt::format("{}, whose time on {} depends on x,", mnemonic(instruction), cpu.name));
  }

  const Program& program_;
  const Surroundings& surroundings_;
  Unrolling unrolling_;
  Secrets secrets_;
  std::map<std::size_t, RunningOrder> orders_;  // by entry
  std::vector<int> visits_;
  int steps_ = 0;
  int depth_ = 0;
};

bool is_signed_word(const Isa& isa, Type type) {
  return isa.definition->convention.signs_words && type.bits == 32;
}

void place_argument(Machine& machine, Value x, Type type, std::span<const Register> registers) {
  const Isa& isa = machine.isa();
  const int width = registers[0].bits;
  const Value all = x.extend(width * static_cast<int>(registers.size()),
                             type.is_signed || is_signed_word(isa, type));
  int lowest = 0;
  for (const Register view : registers) {
    machine.set_reg({view.number, isa.stack_pointer.bits},
                    insert(machine.initial(view.number), all.field(lowest, width), view.offset));
    lowest += width;
  }
}

Value read_result(Machine& machine, Type type, std::span<const Register> registers) {
  Value value = machine.reg(registers[0]);
  for (const Register view : registers.subspan(1)) value = join(machine.reg(view), value);
  if (value.bits() < type.bits) return value.zext(type.bits);
  if (!is_signed_word(machine.isa(), type) || value.bits() == 32) return value;
  machine.require(apply(Op::eq, value, value.low(32).sext(64)),
                  "a 32-bit result that is not sign-extended, as the calling convention requires");
  return value.low(32);
}

std::vector<Register> clobbered_registers(const Machine& machine) {
  const Isa& isa = machine.isa();
  std::vector<Register> clobbered;
  for (const std::uint16_t number : isa.saved) {
    if (machine.has_changed(number)) clobbered.push_back({number, isa.stack_pointer.bits});
  }
  if (machine.has_changed(isa.stack_pointer.number)) clobbered.push_back(isa.stack_pointer);
  return clobbered;
}

}  // namespace

Machine run_program(const Program& program, Machine start, const Surroundings& surroundings) {
  return Run(program, surroundings).whole(std::move(start));
}

Lifted lift(const Isa& isa, const Program& program, const Signature& signature, Type argument,
            Type result, int result_count, const Surroundings& surroundings) {
  Lifted lifted;
  TermGraph& graph = lifted.circuit.graph;
  Machine start(isa, lifted.circuit, surroundings.constants);
  start.admit_memory(isa.stack_pointer, surroundings.own_stack, 2 * isa.word_bits / 8);
  if (surroundings.red_zone) start.set_red_zone(*surroundings.red_zone);
  if (signature.result_array.exists()) {
    start.admit_memory(signature.result_array, {0, result_count * result.bits / 8},
                       result.bits / 8);
  }
  place_argument(start, {&graph, graph.input(argument.bits)}, argument, signature.argument);

  Run run(program, surroundings);
  Machine end = run.whole(std::move(start));
  for (int i = 0; i < result_count; ++i) {
    if (signature.result_array.exists()) {
      const Value array = end.initial(signature.result_array.number);
      lifted.circuit.results.push_back(
          end.load(array + array.like(i * result.bits / 8), result.bits).term);
    } else {
      lifted.circuit.results.push_back(read_result(end, result, signature.results[i]).term);
    }
  }
  lifted.clobbered = clobbered_registers(end);
  lifted.writes = std::move(run.writes);
  lifted.repeats = run.repeats;
  // Most flags are never read, and they would be most of the graph.
  std::vector<Term*> written;
  for (auto& writes : lifted.writes) {
    for (Write& write : writes) written.push_back(&write.value);
  }
  lifted.circuit.shrink(written);
  return lifted;
}

}  // namespace byconst
