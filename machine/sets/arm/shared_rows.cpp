#include <bit>

#include "machine/sets/arm/arm.hpp"

namespace byconst::arm {
namespace {

using namespace slots;

// The last bit shifted out. A shift by zero leaves the carry as it is.
Value carry_out(Machine& m, Value value, Shift shift, Value amount) {
  if (shift == Shift::rrx) return value.bit(0);
  const Value one_less = shifted(value, shift, amount - amount.like(1));
  const Value last = one_less.bit(shift == Shift::lsl ? 31 : 0);
  return select(amount.is_zero(), m.flag(Flag::carry), last);
}

// An immediate that is encoded by rotation puts its top bit in the carry.
Value operand_carry(Machine& m, const Operand& operand) {
  if (operand.kind == Operand::Kind::immediate) {
    const auto value = static_cast<std::uint32_t>(operand.value);
    const bool is_plain = is_a32(m.isa()) ? value < 256 : is_repeated_byte(value);
    return is_plain ? m.flag(Flag::carry) : m.constant(value >> 31, 1);
  }
  if (!is_shifted(operand)) return m.flag(Flag::carry);
  const Value amount = operand.index.exists() ? m.reg(operand.index).low(8).zext(32)
                                              : m.constant(operand.amount, 32);
  return carry_out(m, m.reg(operand.reg), operand.shift, amount);
}

}  // namespace

void add_branches(Definition& set) {
  const int bytes = is_a32(set.isa) ? 4 : 2;
  const Slot target = source(32, general);
  set.add("b", {label()}, Timing::branch, semantics::nothing).going(Flow::jump).taking(bytes);
  set.add("bx", {target}, Timing::branch, semantics::jump_to_register)
      .going(Flow::leave)
      .taking(bytes);
  set.add("bl", {label()}, Timing::call, semantics::nothing).going(Flow::call).taking(4);
  set.add("blx", {label()}, Timing::call, semantics::nothing).going(Flow::call).taking(4);
  set.add("nop", {}, Timing::alu, semantics::nothing).taking(bytes);
  set.add("adr", {destination(32, general), memory(32, 0)}, Timing::alu, semantics::take_address)
      .taking(bytes);
}

bool is_repeated_byte(std::uint32_t value) {
  const std::uint32_t byte = value & 0xFF;
  return value == byte || value == byte * 0x00010001 || value == byte * 0x01010101 ||
         value == (value & 0xFF00) * 0x00010001;
}

void finish_logic(Machine& m, Value result) {
  if (m.row().writes_flags) m.set_flag(Flag::carry, operand_carry(m, m.operand(m.count() - 1)));
  semantics::set_sign_and_zero(m, result);
  if (m.row().slots[0].written) m.set(0, result);
}

void shift_with_carry(Machine& m, Value value, Shift shift, Value amount) {
  const Value result = shift == Shift::rrx ? join(m.flag(Flag::carry), value.field(1, 31))
                                           : shifted(value, shift, amount);
  if (m.row().writes_flags) m.set_flag(Flag::carry, carry_out(m, value, shift, amount));
  semantics::set_sign_and_zero(m, result);
  m.set(0, result);
}

void move(Machine& m) { finish_logic(m, m.right()); }
void move_not(Machine& m) { finish_logic(m, ~m.right()); }

void reverse_subtract(Machine& m) {
  const Value borrow = m.row().reads_flags ? m.borrow() : m.constant(0, 1);
  m.set(0, semantics::difference(m, m.right(), m.left(), borrow));
}

void transfer_list(Machine& m, Span span) {
  const bool names_base = m.count() == 2;
  const Register base = names_base ? m.operand(0).reg : m.isa().stack_pointer;
  RegisterSet members = pattern(m.operand(m.count() - 1), 64);
  const Value start = m.reg(base);
  const Value size = start.like(Int128{4} * std::popcount(members));
  int offset = span == Span::below ? -4 * std::popcount(members) : span == Span::above ? 4 : 0;
  for (; members != 0; members &= members - 1, offset += 4) {
    const Value address = start + start.like(offset);
    const Register reg{static_cast<std::uint16_t>(std::countr_zero(members)), 32};
    if (m.row().slots.back().written) {
      m.set_reg(reg, m.load(address, 32));
    } else {
      m.store(address, reg.number == pc ? m.initial(pc) : m.reg(reg));
    }
  }
  if (!names_base || m.operand(0).writeback != Writeback::none) {
    m.set_reg(base, span == Span::below ? start - size : start + size);
  }
}

}  // namespace byconst::arm
