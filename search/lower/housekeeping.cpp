#include "search/lower/housekeeping.hpp"

#include <algorithm>

#include "machine/definition.hpp"
#include "machine/operands.hpp"

namespace byconst {
namespace {

Operand whole(const Isa& isa, std::uint16_t reg) {
  return direct({reg, static_cast<std::uint8_t>(isa.word_bits)});
}

Operand slot_address(const Isa& isa, int slot) {
  return address(isa.stack_pointer, slot * isa.word_bits / 8);
}

Operand register_list(RegisterSet set) {
  return {.kind = Operand::Kind::list, .value = static_cast<std::int64_t>(set)};
}

std::optional<Instruction> move_stack(const Isa& isa, int bytes) {
  const Transfers& transfers = isa.definition->transfers;
  const bool subtracts = bytes < 0 && !transfers.subtract.empty();
  const std::string_view name = subtracts ? transfers.subtract : transfers.add;
  const Operand sp = direct(isa.stack_pointer);
  const Operand distance = immediate(subtracts ? -bytes : bytes);
  return match(isa, name, {sp, sp, distance}).or_else([&] {
    return match(isa, name, {sp, distance});
  });
}

}  // namespace

Instruction copy_register(const Isa& isa, std::uint16_t to, std::uint16_t from, int bits) {
  const Definition& set = *isa.definition;
  const int width =
      set.abilities.has_views && bits <= isa.narrow_bits ? isa.narrow_bits : isa.word_bits;
  return *match(isa, set.transfers.move, {direct(view({to}, width)), direct(view({from}, width))});
}

std::optional<Instruction> store_slot(const Isa& isa, std::uint16_t reg, int slot) {
  return store_to(isa, {reg}, isa.word_bits, slot_address(isa, slot));
}

std::optional<Instruction> load_slot(const Isa& isa, std::uint16_t reg, int slot) {
  return match(isa, isa.definition->transfers.load, {whole(isa, reg), slot_address(isa, slot)});
}

std::vector<std::uint16_t> savable_registers(const Isa& isa) {
  std::vector<std::uint16_t> registers = isa.saved;
  std::erase_if(registers, [&](std::uint16_t reg) {
    return !match(isa, "pop", {register_list(RegisterSet{1} << reg)});
  });
  return registers;
}

bool add_frame(const Isa& isa, Program& program, RegisterSet saved, int slots) {
  const auto wrap = [&](const std::optional<Instruction>& before,
                        const std::optional<Instruction>& after) {
    if (!before || !after) return false;
    program.insert(program.begin(), *before);
    program.push_back(*after);
    return true;
  };
  const int alignment = isa.definition->convention.frame_alignment;
  const int bytes = (slots * isa.word_bits / 8 + alignment - 1) / alignment * alignment;
  if (slots > 0 && !wrap(move_stack(isa, -bytes), move_stack(isa, bytes))) return false;
  return saved == 0 || wrap(match(isa, "push", {register_list(saved)}),
                            match(isa, "pop", {register_list(saved)}));
}

void polish(const Isa& isa, Program& program) {
  const Transfers& transfers = isa.definition->transfers;
  for (std::int64_t i = 0; isa.definition->abilities.selects_by_branch && i < std::ssize(program);
       ++i) {
    if (flow(program[i]) == Flow::jump) program[i].operands.back().value = i + 2;
  }
  if (transfers.respell == nullptr) return;
  bool flags_live = false;
  for (std::size_t i = program.size(); i-- > 0;) {
    Instruction& instruction = program[i];
    if (auto other = flags_live ? std::nullopt : transfers.respell(isa, instruction)) {
      other->hoisted = instruction.hoisted;
      instruction = *other;
    }
    const Effects all = effects(instruction);
    flags_live = all.reads_flags || (flags_live && !all.writes_flags);
    if (!transfers.announce_condition.empty() && instruction.condition != Condition::always) {
      program.insert(program.begin() + static_cast<std::ptrdiff_t>(i),
                     *match(isa, transfers.announce_condition, {when(instruction.condition)}));
    }
  }
}

}  // namespace byconst
