// What an instruction touches, how large it is and where it goes, all read from its row.
#include <algorithm>
#include <bit>
#include <utility>

#include "machine/isa.hpp"
#include "machine/row.hpp"

namespace byconst {
namespace {

using Kind = Operand::Kind;

Register lowest(RegisterSet set, int bits) {
  return {static_cast<std::uint16_t>(std::countr_zero(set)), static_cast<std::uint8_t>(bits)};
}

Timing with_shifter(Timing plain, const Operand& operand) {
  if (plain != Timing::move && plain != Timing::alu && plain != Timing::logic) return plain;
  if (operand.index.exists()) return Timing::shift_by_register;
  if (plain == Timing::move) return Timing::shift;
  const bool little = operand.shift == Shift::lsl && operand.amount <= 4;
  if (little) return Timing::alu_shifted_little;
  return plain == Timing::logic ? Timing::logic_shifted : Timing::alu_shifted;
}

Timing with_memory(Timing plain, const Slot& slot, const Operand& operand) {
  if (plain == Timing::address) {
    if (operand.reg.exists() && operand.index.exists() && operand.value != 0) return plain;
    return operand.amount != 0 ? Timing::alu_shifted_little : Timing::alu;
  }
  const bool only_computes = plain <= Timing::select && (slot.read || slot.written);
  if (!only_computes) return plain;
  return slot.read ? Timing::load : Timing::store;
}

void add_list(Effects& all, const Slot& slot, RegisterSet members) {
  all.transfers = std::popcount(members);
  for (; members != 0; members &= members - 1) {
    const Register reg = lowest(members, slot.bits);
    all.uses.push_back({reg, slot.read, slot.written, -1, false, only(reg.number)});
  }
}

void add_operand(Effects& all, const Slot& slot, const Operand& operand, int position) {
  const bool moves = operand.writeback != Writeback::none;
  Port index_port = Port::plain;
  if (slot.kind == Kind::reg) {
    const bool shifted = is_shifted(operand);
    if (shifted) all.timing = with_shifter(all.timing, operand);
    all.reads_flags |= operand.shift == Shift::rrx;
    all.uses.push_back({operand.reg, slot.read, slot.written || moves, position, false,
                        slot.allowed, shifted ? Port::shifted : slot.port});
    index_port = Port::shifted;
  } else if (slot.kind == Kind::memory) {
    all.timing = with_memory(all.timing, slot, operand);
    if (slot.read || slot.written) all.transfers = std::max(1, position);
    if (operand.reg.exists()) {
      all.uses.push_back({operand.reg, true, moves, position, false, slot.allowed});
    }
  } else if (slot.kind == Kind::list) {
    add_list(all, slot, pattern(operand, 64));
  } else if (slot.kind == Kind::literal) {
    all.transfers = 1;
  }
  if (operand.index.exists()) {
    all.uses.push_back({operand.index, true, false, position, true, slot.indexes, index_port});
  }
}

}  // namespace

Effects effects(const Instruction& instruction) {
  const Row& row = *instruction.row;
  Effects all{{}, row.reads_flags, row.writes_flags, row.timing};
  for (std::size_t i = 0; i < row.slots.size(); ++i) {
    add_operand(all, row.slots[i], instruction.operands[i], static_cast<int>(i));
  }
  for (const Slot& slot : row.implied) {
    all.uses.push_back({lowest(slot.allowed, slot.bits), slot.read, slot.written, -1, false,
                        slot.allowed, slot.port});
  }
  if (row.clears_itself && instruction.operands[0] == instruction.operands[1]) {
    for (Use& use : all.uses) use.read = false;
  }
  if (instruction.condition != Condition::always) {
    all.reads_flags = true;
    for (Use& use : all.uses) use.read = true;  // a destination may keep its value
  }
  return all;
}

Effects predicated(const Effects& branch, Effects skipped) {
  for (Use& use : skipped.uses) use.read = true;  // a destination may keep its value
  skipped.uses.insert(skipped.uses.end(), branch.uses.begin(), branch.uses.end());
  return skipped;
}

int encoded_bytes(const Instruction& instruction) {
  if (instruction.bytes != 0) return instruction.bytes;
  const Row& row = *instruction.row;
  return row.size != nullptr ? row.size(instruction) : row.bytes;
}

std::string_view mnemonic(const Instruction& instruction) { return instruction.row->name; }

Flow flow(const Instruction& instruction) {
  const Row& row = *instruction.row;
  if (row.flow != Flow::next || row.program_counter < 0) return row.flow;
  const auto is_jump = [&](const Use& use) {
    return use.written && use.reg.number == row.program_counter;
  };
  return std::ranges::any_of(effects(instruction).uses, is_jump) ? Flow::leave : Flow::next;
}

bool is_conditional(const Instruction& instruction) {
  return instruction.condition != Condition::always || instruction.row->guard != nullptr;
}

bool skips_next(const Program& program, std::size_t index) {
  const Instruction& branch = program[index];
  return branch.row->flow == Flow::jump && is_conditional(branch) && index + 1 < program.size() &&
         std::cmp_equal(branch.operands.back().value, index + 2);
}

}  // namespace byconst
