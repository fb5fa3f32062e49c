// What the printers of the sets share.
#pragma once

#include <string>

#include "machine/row.hpp"

namespace byconst::printing {

struct Names {
  std::string of(Register reg) const {
    return spelling.name ? spelling.name(reg) : prefix + isa.register_name(reg);
  }

  const Isa& isa;
  const Spelling& spelling;
  const char* prefix = "";
};

using OperandPrinter = std::string (*)(const Names&, const Slot&, const Operand&);

std::string number(const Slot& slot, const Operand& operand);
std::string label(const Names& names, const Operand& operand);
std::string line(const Names& names, const Instruction& instruction, std::string name,
                 OperandPrinter print, bool reversed = false);

}  // namespace byconst::printing
