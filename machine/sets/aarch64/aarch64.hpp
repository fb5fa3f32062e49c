// The parts that the descriptor of AArch64 is made from.
#pragma once

#include "machine/definition.hpp"

namespace byconst::aarch64 {

inline constexpr int link = 30;
inline constexpr int zr = 31;
inline constexpr int sp = 32;

void add_rows(Definition& set);  // and the registers' names
void add_rules(Rules& rules);
const Syntax& syntax();

// What it can encode as an immediate, a shifted register or an address. Each is a Slot::Rule.
bool is_arithmetic_immediate(const Operand& operand, int bits);
bool is_bitmask(const Operand& operand, int bits);
bool is_move_immediate(const Operand& operand, int bits);
bool is_halfword(const Operand& operand, int bits);
bool is_extended(const Operand& operand, int bits);
bool is_stack_offset(const Operand& operand, int bits);
bool is_address(const Operand& at, int bits);
bool is_pair_address(const Operand& at, int bits);

template <Shift last>
bool is_shifted_up_to(const Operand& operand, int bits) {
  return operand.shift <= last && operand.amount < bits && operand.writeback == Writeback::none;
}

}  // namespace byconst::aarch64
