// The bytes that an x86-64 instruction's operands add to it. Virtual registers count as cheap ones.
#include <algorithm>

#include "machine/sets/x86/x86.hpp"

namespace byconst::x86 {
namespace {

bool needs_rex(Register reg) {
  if (reg.number >= Register::first_virtual) return false;
  return reg.number >= 8 || (reg.bits == 8 && reg.number >= 4);
}

bool operands_need_rex(const Instruction& instruction) {
  return std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return needs_rex(operand.reg) || needs_rex(operand.index);
  });
}

int address_bytes(const Instruction& instruction) {
  const auto at = std::ranges::find(instruction.operands, Operand::Kind::memory, &Operand::kind);
  if (at == instruction.operands.end()) return 0;
  const int prefix = at->reg.bits == 32 || at->index.bits == 32 ? 1 : 0;
  if (!at->reg.exists()) return prefix + (at->index.exists() ? 5 : 4);
  const int base = at->reg.is_virtual() ? rax : at->reg.number % 8;
  const int sib = at->index.exists() || base == rsp ? 1 : 0;
  if (at->value == 0 && base != rbp) return prefix + sib;
  return prefix + sib + (at->value >= -128 && at->value < 128 ? 1 : 4);
}

}  // namespace

int size(const Instruction& instruction) {
  const int bits = instruction.row->slots[0].bits;
  return size_with_vex(instruction) + (bits == 16 ? 1 : 0) +
         (bits == 64 || operands_need_rex(instruction) ? 1 : 0);
}

int size_or_accumulator(const Instruction& instruction) {
  const bool is_short = std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.kind == Operand::Kind::reg && operand.reg.number == rax &&
           operand.reg.offset == 0;
  });
  return size(instruction) - (is_short ? 1 : 0);
}

int size_with_vex(const Instruction& instruction) {
  return instruction.row->bytes + address_bytes(instruction);
}

int size_on_stack(const Instruction& instruction) {
  return size_with_vex(instruction) + (operands_need_rex(instruction) ? 1 : 0);
}

}  // namespace byconst::x86
