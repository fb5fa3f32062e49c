// The meanings that instruction sets share. Each writes its first operand from its last ones, and
// sets the flags if its row says that it does.
#pragma once

#include "machine/definition.hpp"
#include "machine/machine.hpp"

namespace byconst::semantics {

// a + b + carry and a - b - borrow, with their four flags.
Value sum(Machine& m, Value a, Value b, Value carry);
Value difference(Machine& m, Value a, Value b, Value borrow);
void set_sign_and_zero(Machine& m, Value result);
// As AArch64 and x86 do after logic: the carry and the overflow are cleared.
Value tested(Machine& m, Value result);
// Twice as wide as the factors.
Value wide_product(Value a, Value b, bool is_signed);

void nothing(Machine& m);
void copy(Machine& m);
void invert(Machine& m);
void add(Machine& m);
void add_with_carry(Machine& m);
void subtract(Machine& m);
void subtract_with_borrow(Machine& m);
void negate(Machine& m);
void compare(Machine& m);
void compare_negative(Machine& m);
void test(Machine& m);
void multiply(Machine& m);
void count_leading_zeros(Machine& m);
void take_address(Machine& m);
void store(Machine& m);
void load_pair(Machine& m);
void store_pair(Machine& m);
void jump_to_register(Machine& m);
// rd, rn, lowest bit, width: Arm's bit fields.
void insert_field(Machine& m);
// Whether the last two operands, a lowest bit and a width, lie within the first.
bool field_fits(std::span<const Operand> operands);

Value is_zero(Machine& m);
Value is_not_zero(Machine& m);

template <Op op>
void logic(Machine& m) {
  m.set(0, tested(m, apply(op, m.left(), m.right())));
}

// The amount counts modulo the width.
template <Shift shift>
void shift_modulo(Machine& m) {
  const Value amount = m.right();
  m.set(0, shifted(m.left(), shift, amount & amount.like(m.bits() - 1)));
}

// Widens the last operand, or its low `bits` bits. Loads are this too.
template <bool is_signed, int bits = 0>
void extend(Machine& m) {
  const Value value = m.right();
  m.set(0, value.low(bits != 0 ? bits : value.bits()).extend(m.bits(), is_signed));
}

// Of bits or bytes, within each group of `group` bits or within the whole register.
template <int part, int group = 0>
void reverse(Machine& m) {
  m.set(0, reversed(m.right(), part, group != 0 ? group : m.bits()));
}

template <bool is_signed>
void extract_field(Machine& m) {
  m.set(0, m.get(1).field(m.number(2), m.number(3)).extend(m.bits(), is_signed));
}

template <bool is_signed>
void multiply_high(Machine& m) {
  m.set(0, wide_product(m.left(), m.right(), is_signed).top_half());
}

// rd = ra op rn * rm
template <Op op>
void multiply_accumulate(Machine& m) {
  const Value result = apply(op, m.get(3), m.get(1) * m.get(2));
  set_sign_and_zero(m, result);
  m.set(0, result);
}

// Arm's: a division by zero gives zero.
template <Op op>
void divide(Machine& m) {
  const Value divisor = m.right();
  m.set(0, select(divisor.is_zero(), divisor.like(0), apply(op, m.left(), divisor)));
}

}  // namespace byconst::semantics
