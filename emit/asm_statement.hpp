// The text of one GNU asm statement, with the variables that are its operands.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "emit/arithmetic.hpp"
#include "machine/isa.hpp"

namespace byconst {

struct AsmOperand {
  std::string name;  // in the instructions, and of the C variable that has its value afterwards
  std::optional<TypedText> initial;
  std::string pin;  // the real register that it must be, if any
  char letter = 'r';
  Type type;
  int written_bits = 0;  // of the last write; 0 if it is only read
  bool is_stored = false;
};

struct AsmStatement {
  std::vector<std::string> instructions;
  std::vector<AsmOperand> operands;
  bool sets_flags = false;
};

// The constraint for a register that is used this way.
char constraint_letter(const Isa& isa, const Use& use);

// How an instruction names a view of an operand: "%w[t1]".
std::string operand_reference(const Isa& isa, const AsmOperand& operand, int bits);

std::vector<std::string> c_lines(const Isa& isa, const AsmStatement& statement);

// Lets the code that follows a statement have the values of its pinned registers, which are 32
// bits.
void use_outputs(const AsmStatement& statement, Body& later);

// As a whole word.
bool mentions(std::string_view code, std::string_view name);

}  // namespace byconst
