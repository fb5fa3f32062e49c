// Instructions as GNU as reads them.
#include "machine/print.hpp"

#include <fmt/format.h>

#include "machine/sets/riscv/riscv.hpp"

namespace byconst::riscv {
namespace {

using namespace printing;
using Kind = Operand::Kind;

std::string riscv_operand(const Names& names, const Slot& slot, const Operand& operand) {
  if (operand.kind == Kind::reg) return names.of(operand.reg);
  if (operand.kind == Kind::label) return label(names, operand);
  if (!operand.reg.exists()) return number(slot, operand);
  return fmt::format("{}({})", operand.value, names.of(operand.reg));
}

}  // namespace

std::string print(const Isa& isa, const Instruction& instruction, const Spelling& spelling) {
  return line({isa, spelling}, instruction, instruction.row->name, riscv_operand);
}

}  // namespace byconst::riscv
