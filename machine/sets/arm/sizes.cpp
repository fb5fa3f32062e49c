// Which Thumb-2 instructions GNU as encodes in 16 bits.
#include <algorithm>
#include <bit>

#include "machine/sets/arm/arm.hpp"

namespace byconst::arm::thumb_size {
namespace {

using Kind = Operand::Kind;

int bytes(bool narrow) { return narrow ? 2 : 4; }
bool is_low(Register reg) { return reg.number < 8 || reg.is_virtual(); }
bool is_plain(const Operand& operand) { return operand.kind == Kind::reg && !is_shifted(operand); }
bool is_low(const Operand& operand) { return is_plain(operand) && is_low(operand.reg); }

bool all_low(const Instruction& instruction) {
  return std::ranges::all_of(instruction.operands, [](const Operand& o) { return is_low(o); });
}

bool is_small(const Operand& operand, int most, int step = 1) {
  return operand.value >= 0 && operand.value <= most && operand.value % step == 0;
}

bool is_small_immediate(const Operand& operand, int most, int step = 1) {
  return operand.kind == Kind::immediate && is_small(operand, most, step);
}

// Most 16-bit encodings set the flags outside an IT block, and leave them alone inside one.
bool flags_agree(const Instruction& instruction) {
  return instruction.row->writes_flags == (instruction.condition == Condition::always);
}

}  // namespace

int subtract(const Instruction& instruction) {
  const Operand& rd = instruction.operands[0];
  const Operand& rn = instruction.operands[1];
  const Operand& last = instruction.operands[2];
  if (rd.reg.number == sp) return bytes(rn.reg == rd.reg && is_small_immediate(last, 508, 4));
  return bytes(flags_agree(instruction) && is_low(rd) && is_low(rn) &&
               (is_low(last) || is_small_immediate(last, rd.reg == rn.reg ? 255 : 7)));
}

int add(const Instruction& instruction) {
  const Operand& rd = instruction.operands[0];
  const Operand& rn = instruction.operands[1];
  const Operand& last = instruction.operands[2];
  if (!instruction.row->writes_flags) {
    if (is_plain(last) && (rd.reg == rn.reg || rd.reg == last.reg)) return 2;
    if (is_low(rd) && rn.reg.number == sp && is_small_immediate(last, 1020, 4)) return 2;
  }
  return subtract(instruction);
}

int reverse_subtract(const Instruction& instruction) {
  const auto& operands = instruction.operands;
  return bytes(flags_agree(instruction) && is_low(operands[0]) && is_low(operands[1]) &&
               is_small_immediate(operands[2], 0));
}

int two_address(const Instruction& instruction) {
  return bytes(flags_agree(instruction) && all_low(instruction) &&
               instruction.operands[0].reg == instruction.operands[1].reg);
}

int commutative(const Instruction& instruction) {
  const auto& operands = instruction.operands;
  return bytes(flags_agree(instruction) && all_low(instruction) &&
               (operands[0].reg == operands[1].reg || operands[0].reg == operands[2].reg));
}

int shift(const Instruction& instruction) {
  return bytes(flags_agree(instruction) && is_low(instruction.operands[0]) &&
               is_low(instruction.operands[1]));
}

int move(const Instruction& instruction) {
  const Operand& from = instruction.operands[1];
  if (is_plain(from) && !instruction.row->writes_flags) return 2;
  const bool from_fits =
      from.kind == Kind::reg ? is_low(from.reg) && from.shift <= Shift::asr : is_small(from, 255);
  return bytes(flags_agree(instruction) && is_low(instruction.operands[0]) && from_fits);
}

int move_not(const Instruction& instruction) {
  return bytes(flags_agree(instruction) && all_low(instruction));
}

int compare(const Instruction& instruction) {
  const Operand& last = instruction.operands[1];
  return bytes(is_plain(last) ||
               (is_low(instruction.operands[0]) && is_small_immediate(last, 255)));
}

int low_registers(const Instruction& instruction) { return bytes(all_low(instruction)); }

int transfer(const Instruction& instruction) {
  const Operand& at = instruction.operands[1];
  const int size = instruction.row->slots[1].bits / 8;
  if (!is_low(instruction.operands[0]) || at.writeback != Writeback::none) return 4;
  if (!at.reg.exists()) return bytes(size == 4);
  if (at.index.exists()) return bytes(is_low(at.reg) && is_low(at.index) && at.amount == 0);
  if (at.reg.number == sp) return bytes(size == 4 && is_small(at, 1020, 4));
  const bool is_signed = mnemonic(instruction).starts_with("ldrs");
  return bytes(!is_signed && is_low(at.reg) && is_small(at, 31 * size, size));
}

int stack_list(const Instruction& instruction) {
  const RegisterSet extra = only(instruction.row->slots[0].written ? pc : lr);
  return bytes((pattern(instruction.operands[0], 16) & ~(low | extra)) == 0);
}

int ascending_list(const Instruction& instruction) {
  const Operand& base = instruction.operands[0];
  const RegisterSet members = pattern(instruction.operands[1], 16);
  const bool loads = instruction.row->slots[1].written;
  const bool moves = base.writeback != Writeback::none;
  if (base.reg.number == sp && moves) return bytes((members & ~(low | only(pc))) == 0);
  if ((members & ~low) != 0) return 4;
  if (std::has_single_bit(members) && !moves) {
    return bytes(is_low(base.reg) || base.reg.number == sp);
  }
  return bytes(base.reg.number < 8 && (moves || (loads && (members & only(base.reg.number)) != 0)));
}

}  // namespace byconst::arm::thumb_size
