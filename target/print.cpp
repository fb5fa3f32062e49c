// Instructions as GNU as reads them, in each of its notations.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "target/isa.hpp"
#include "target/row.hpp"

namespace byconst {
namespace {

using Kind = Operand::Kind;

struct Names {
  std::string of(Register reg) const {
    return spelling.name ? spelling.name(reg) : prefix + isa.register_name(reg);
  }

  const Isa& isa;
  const Spelling& spelling;
  const char* prefix = "";
};

using OperandPrinter = std::string (*)(const Names&, const Slot&, const Operand&);

// Small numbers are counts and read best in decimal; large ones are bit patterns.
std::string number(const Slot& slot, const Operand& operand) {
  if (slot.lo < 0) return decimal(sign_extend(operand.value, slot.bits));
  const std::uint64_t value = pattern(operand, slot.bits);
  return value < 4096 ? std::to_string(value) : fmt::format("{:#x}", value);
}

std::string label(const Names& names, const Operand& operand) {
  const std::string_view given = names.spelling.label;
  return given.empty() ? fmt::format(".L{}", operand.value) : std::string(given);
}

std::string line(const Names& names, const Instruction& instruction, std::string name,
                 OperandPrinter print, bool reversed = false) {
  const std::size_t count = instruction.operands.size();
  for (std::size_t n = 0; n < count; ++n) {
    const std::size_t i = reversed ? count - 1 - n : n;
    name += n == 0 ? " " : ", ";
    name += print(names, instruction.row->slots[i], instruction.operands[i]);
  }
  return name;
}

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

std::string riscv_operand(const Names& names, const Slot& slot, const Operand& operand) {
  if (operand.kind == Kind::reg) return names.of(operand.reg);
  if (operand.kind == Kind::label) return label(names, operand);
  if (!operand.reg.exists()) return number(slot, operand);
  return fmt::format("{}({})", operand.value, names.of(operand.reg));
}

std::string att_operand(const Names& names, const Slot& slot, const Operand& operand) {
  const auto name = [&](Register reg) { return reg.exists() ? names.of(reg) : ""; };
  if (operand.kind == Kind::reg) return name(operand.reg);
  if (operand.kind == Kind::label) return label(names, operand);
  if (operand.kind == Kind::immediate) return fmt::format("${}", number(slot, operand));
  if (!operand.reg.exists() && !operand.index.exists()) return std::to_string(operand.value);
  std::string text = operand.value != 0 ? std::to_string(operand.value) : "";
  text += fmt::format("({}", name(operand.reg));
  if (operand.index.exists()) text += fmt::format(",{}", name(operand.index));
  if (operand.amount != 0) text += fmt::format(",{}", 1 << operand.amount);
  return text + ")";
}

std::string intel_operand(const Names& names, const Slot& slot, const Operand& operand) {
  if (operand.kind == Kind::reg) return names.of(operand.reg);
  if (operand.kind == Kind::label) return label(names, operand);
  if (operand.kind == Kind::immediate) return number(slot, operand);
  constexpr std::array sizes = {"byte", "word", "dword", "qword"};
  std::string sum = operand.reg.exists() ? names.of(operand.reg) : "";
  if (operand.index.exists()) {
    sum += fmt::format("{}{}*{}", sum.empty() ? "" : "+", names.of(operand.index),
                       1 << operand.amount);
  }
  if (operand.value != 0 || sum.empty()) sum += fmt::format("{:+}", operand.value);
  if (!slot.read && !slot.written) return fmt::format("[{}]", sum);
  return fmt::format("{} ptr [{}]", sizes.at(std::countr_zero(slot.bits / 8U)), sum);
}

}  // namespace

std::string_view condition_name(Condition condition) {
  constexpr std::array names = {"eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc",
                                "hi", "ls", "ge", "lt", "gt", "le", "al"};
  return names.at(static_cast<std::size_t>(condition));
}

std::string_view shift_name(Shift shift) {
  constexpr std::array names = {"",     "lsl",  "lsr",  "asr",  "ror",  "rrx",
                                "uxtb", "uxth", "uxtw", "sxtb", "sxth", "sxtw"};
  return names.at(static_cast<std::size_t>(shift));
}

std::string print_arm(const Isa& isa, const Instruction& instruction, const Spelling& spelling) {
  std::string name = instruction.row->name;
  if (instruction.condition != Condition::always) {
    if (isa.family == Family::aarch64) name += '.';
    name += condition_name(instruction.condition);
  }
  return line({isa, spelling}, instruction, name, arm_operand);
}

std::string print_riscv(const Isa& isa, const Instruction& instruction, const Spelling& spelling) {
  return line({isa, spelling}, instruction, instruction.row->name, riscv_operand);
}

std::string print_x86(const Isa& isa, const Instruction& instruction, const Spelling& spelling) {
  if (spelling.intel) {
    return line({isa, spelling}, instruction, instruction.row->name, intel_operand);
  }
  return line({isa, spelling, "%"}, instruction, instruction.row->att_name, att_operand, true);
}

std::string Isa::register_name(Register reg) const {
  if (reg.is_virtual()) return fmt::format("v{}", reg.number - Register::first_virtual);
  // A view that has no name of its own, such as the low byte of r0, goes by the next wider one.
  for (int bits = std::max<int>(reg.bits, 8); bits <= word_bits; bits *= 2) {
    reg.bits = static_cast<std::uint8_t>(bits);
    const auto named = std::ranges::find(definition->registers, reg, &NamedRegister::reg);
    if (named != definition->registers.end()) return named->name;
  }
  return fmt::format("r{}", reg.number);
}

std::string Isa::print(const Instruction& instruction, const Spelling& spelling) const {
  return definition->print(*this, instruction, spelling);
}

}  // namespace byconst
