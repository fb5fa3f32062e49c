#include "machine/print.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "machine/definition.hpp"

namespace byconst {
namespace printing {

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
                 OperandPrinter print, bool reversed) {
  const std::size_t count = instruction.operands.size();
  for (std::size_t n = 0; n < count; ++n) {
    const std::size_t i = reversed ? count - 1 - n : n;
    name += n == 0 ? " " : ", ";
    name += print(names, instruction.row->slots[i], instruction.operands[i]);
  }
  return name;
}

}  // namespace printing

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
  return definition->notation.print(*this, instruction, spelling);
}

}  // namespace byconst
