// Instructions of 32-bit Arm and AArch64 as GNU as reads them.
#include "machine/print.hpp"

#include <fmt/format.h>

#include "machine/sets/arm/notation.hpp"

namespace byconst::arm {
namespace {

using namespace printing;
using Kind = Operand::Kind;

std::string arm_shift(Shift shift, int amount) {
  if (amount == 0) return shift <= Shift::lsl ? "" : fmt::format(", {}", shift_name(shift));
  return fmt::format(", {} #{}", shift_name(std::max(shift, Shift::lsl)), amount);
}

std::string arm_register(const Names& names, const Operand& operand) {
  const std::string name = names.of(operand.reg);
  if (operand.writeback != Writeback::none) return name + "!";
  if (!operand.index.exists()) return name + arm_shift(operand.shift, operand.amount);
  return fmt::format("{}, {} {}", name, shift_name(operand.shift), names.of(operand.index));
}

std::string arm_memory(const Names& names, const Operand& operand) {
  if (!operand.reg.exists()) return fmt::format("{:#x}", operand.value);
  const std::string base = names.of(operand.reg);
  if (operand.index.exists()) {
    return fmt::format("[{}, {}{}]", base, names.of(operand.index),
                       arm_shift(operand.shift, operand.amount));
  }
  if (operand.writeback == Writeback::after) return fmt::format("[{}], #{}", base, operand.value);
  if (operand.writeback == Writeback::before) return fmt::format("[{}, #{}]!", base, operand.value);
  if (operand.value == 0) return fmt::format("[{}]", base);
  return fmt::format("[{}, #{}]", base, operand.value);
}

std::string arm_list(const Names& names, RegisterSet members) {
  std::string text;
  for (std::uint16_t reg = 0; reg < 16; ++reg) {
    if ((members & only(reg)) == 0) continue;
    text += text.empty() ? "{" : ", ";
    text += names.of({reg, 32});
  }
  return text + "}";
}

std::string arm_operand(const Names& names, const Slot& slot, const Operand& operand) {
  switch (operand.kind) {
    case Kind::reg: return arm_register(names, operand);
    case Kind::immediate:
      return fmt::format("#{}{}", number(slot, operand), arm_shift(Shift::lsl, operand.amount));
    case Kind::literal: return fmt::format("={}", number(slot, operand));
    case Kind::memory: return arm_memory(names, operand);
    case Kind::list: return arm_list(names, pattern(operand, 64));
    case Kind::condition: return std::string(condition_name(static_cast<Condition>(operand.value)));
    case Kind::label: break;
  }
  return label(names, operand);
}

}  // namespace

std::string print_with(std::string_view joint, const Isa& isa, const Instruction& instruction,
                       const Spelling& spelling) {
  std::string name = instruction.row->name;
  if (instruction.condition != Condition::always)
    name.append(joint).append(condition_name(instruction.condition));
  return line({isa, spelling}, instruction, name, arm_operand);
}

}  // namespace byconst::arm
