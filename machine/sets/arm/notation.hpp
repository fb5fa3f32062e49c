// The notation that 32-bit Arm and AArch64 share.
#pragma once

#include "machine/parse/syntax.hpp"

namespace byconst::arm {

std::optional<Condition> find_condition(std::string_view name);
Operands read_arm_operands(const Source& source, Scanner& in);
// The address that the number in `adr r0, N` stands for: N itself, or pc + N if written #N.
Operand fixed_address(const Source& source, std::int64_t number);

// `joint` goes between a mnemonic and its condition.
std::string print_with(std::string_view joint, const Isa& isa, const Instruction& instruction,
                       const Spelling& spelling);

}  // namespace byconst::arm
