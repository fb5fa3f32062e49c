// Instructions as GNU as reads them, in AT&T's notation and in Intel's.
#include "machine/print.hpp"

#include <fmt/format.h>

#include <bit>

#include "machine/sets/x86/set.hpp"

namespace byconst::x86 {
namespace {

using namespace printing;
using Kind = Operand::Kind;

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

std::string print(const Isa& isa, const Instruction& instruction, const Spelling& spelling) {
  if (spelling.intel)
    return line({isa, spelling}, instruction, instruction.row->name, intel_operand);
  return line({isa, spelling, "%"}, instruction, instruction.row->att_name, att_operand, true);
}

}  // namespace byconst::x86
