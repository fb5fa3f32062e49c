// Assemblers' integer expressions, in 64 bits that wrap. Intel's addresses are expressions too,
// in which registers may be added and scaled.
#pragma once

#include <vector>

#include "machine/parse.hpp"
#include "machine/parse/scanner.hpp"

namespace byconst {

struct ScaledRegister {
  Register reg;
  std::int64_t scale = 1;
};

struct Expression {
  std::int64_t constant = 0;
  std::vector<ScaledRegister> registers;
  bool has_brackets = false;
  bool has_label = false;
  bool has_rip = false;
};

// Reads as far as the expression goes. Registers and brackets are part of it only given `intel`.
Expression read_expression(Scanner& in, const LineContext& context, const Isa* intel = nullptr);

}  // namespace byconst
