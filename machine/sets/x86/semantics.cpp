// What x86-64's own instructions mean. Flags that the manual leaves undefined become unknowns.
#include "machine/sets/x86/x86.hpp"

namespace byconst::x86 {
namespace {

Register view(int number, int bits) {
  return {static_cast<std::uint16_t>(number), static_cast<std::uint8_t>(bits)};
}

// Where a wide product or a dividend has its upper half: ah, dx, edx or rdx.
Register upper(int bits) { return bits == 8 ? Register{rax, 8, 8} : view(rdx, bits); }

void step(Machine& m, Value (*operation)(Machine&, Value, Value, Value)) {
  const Value carry = m.flag(Flag::carry);
  m.set(0, operation(m, m.get(0), m.constant(1, m.bits()), m.constant(0, 1)));
  m.set_flag(Flag::carry, carry);
}

Value lowest_bits(Value value, Value count) {
  return value & ~apply(Op::shl, value.like(-1), count.zext(value.bits()));
}

Value shift_count(Machine& m) {
  const Value count = m.right().low(8).zext(m.bits());
  return count & count.like(m.bits() == 64 ? 63 : 31);
}

// A count of zero changes no flag, and the overflow flag is defined for a count of one alone.
void finish_shift(Machine& m, Value count, Value result, Value carry, bool rotates = false) {
  const Value moved = ~count.is_zero();
  const auto update = [&](Flag flag, Value value) {
    m.set_flag(flag, select(moved, value, m.flag(flag)));
  };
  const Value old_overflow = m.flag(Flag::overflow);
  m.leave_undefined({Flag::overflow});
  const Value overflow =
      select(apply(Op::eq, count, count.like(1)), result.is_negative() ^ m.get(0).is_negative(),
             m.flag(Flag::overflow));
  m.set_flag(Flag::overflow, select(moved, overflow, old_overflow));
  update(Flag::carry, carry);
  if (!rotates) {
    update(Flag::negative, result.is_negative());
    update(Flag::zero, result.is_zero());
  }
  m.set(0, result);
}

Value last_out(Value value, Shift direction, Value count) {
  return shifted(value, direction, count - count.like(1))
      .bit(direction == Shift::lsl ? value.bits() - 1 : 0);
}

void set_product_flags(Machine& m, Value product, bool is_signed) {
  const Value lost =
      ~apply(Op::eq, product, product.low(m.bits()).extend(product.bits(), is_signed));
  m.leave_undefined({Flag::negative, Flag::zero});
  m.set_flag(Flag::carry, lost);
  m.set_flag(Flag::overflow, lost);
}

// Copies the bit that the last operand picks to the carry flag, and gives its mask.
Value tested_bit(Machine& m) {
  const Value index = m.get(1) & m.constant(m.bits() - 1, m.bits());
  m.leave_undefined({Flag::negative, Flag::overflow});
  m.set_flag(Flag::carry, apply(Op::lshr, m.get(0), index).bit(0));
  return apply(Op::shl, index.like(1), index);
}

void finish_scan(Machine& m, Value index) {
  const Value is_empty = m.right().is_zero();
  m.leave_undefined({Flag::negative, Flag::carry, Flag::overflow});
  m.set_flag(Flag::zero, is_empty);
  m.set(0, select(is_empty, m.undefined("the register", m.bits()), index));
}

void finish_count(Machine& m, Value count) {
  m.leave_undefined({Flag::negative, Flag::overflow});
  m.set_flag(Flag::carry, m.right().is_zero());
  m.set_flag(Flag::zero, count.is_zero());
  m.set(0, count);
}

void finish_lowest(Machine& m, Value result, Value carry) {
  m.set(0, semantics::tested(m, result));
  m.set_flag(Flag::carry, carry);
}

}  // namespace

void increment(Machine& m) { step(m, semantics::sum); }
void decrement(Machine& m) { step(m, semantics::difference); }

void exchange(Machine& m) {
  const Value first = m.get(0);
  m.set(0, m.get(1));
  m.set(1, first);
}

void and_not(Machine& m) { m.set(0, semantics::tested(m, ~m.left() & m.right())); }

void extract_bits(Machine& m) {
  const Value control = m.get(2);
  const Value rest = apply(Op::lshr, m.get(1), control.low(8).zext(m.bits()));
  m.set(0, semantics::tested(m, lowest_bits(rest, control.field(8, 8))));
  m.leave_undefined({Flag::negative});
}

void zero_high_bits(Machine& m) {
  const Value count = m.get(2).low(8);
  m.set(0, semantics::tested(m, lowest_bits(m.get(1), count)));
  m.set_flag(Flag::carry, apply(Op::ult, count.like(m.bits() - 1), count));
}

void bit_test(Machine& m) { tested_bit(m); }
void set_bit(Machine& m) { m.set(0, m.get(0) | tested_bit(m)); }
void reset_bit(Machine& m) { m.set(0, m.get(0) & ~tested_bit(m)); }
void complement_bit(Machine& m) { m.set(0, m.get(0) ^ tested_bit(m)); }

void scan_forward(Machine& m) { finish_scan(m, trailing_zeros(m.right())); }

void scan_backward(Machine& m) {
  finish_scan(m, m.constant(m.bits() - 1, m.bits()) - leading_zeros(m.right()));
}

void count_trailing(Machine& m) { finish_count(m, trailing_zeros(m.right())); }
void count_leading(Machine& m) { finish_count(m, leading_zeros(m.right())); }
void count_ones(Machine& m) { m.set(0, semantics::tested(m, population(m.right()))); }

void reset_lowest(Machine& m) {
  const Value value = m.right();
  finish_lowest(m, value & (value - value.like(1)), value.is_zero());
}

void isolate_lowest(Machine& m) { finish_lowest(m, m.right() & -m.right(), ~m.right().is_zero()); }

void mask_to_lowest(Machine& m) {
  const Value value = m.right();
  finish_lowest(m, value ^ (value - value.like(1)), value.is_zero());
}

void shift(Machine& m, Shift direction) {
  const Value value = m.get(0);
  const Value count = shift_count(m);
  Value carry = last_out(value, direction, count);
  if (m.bits() < 32 && direction != Shift::asr) {
    carry = select(apply(Op::ult, count, count.like(m.bits())), carry,
                   m.undefined("the carry flag", 1));
  }
  finish_shift(m, count, shifted(value, direction, count), carry);
}

void rotate(Machine& m, bool left) {
  const Value count = shift_count(m);
  const Value result = shifted(m.get(0), Shift::ror, left ? -count : count);
  finish_shift(m, count, result, result.bit(left ? 0 : m.bits() - 1), true);
}

void rotate_through_carry(Machine& m) {
  const Value value = m.get(0);
  const Value result = join(m.flag(Flag::carry), value.field(1, m.bits() - 1));
  finish_shift(m, value.like(1), result, value.bit(0), true);
}

void shift_double(Machine& m, bool left) {
  const Value value = m.get(0);
  const Value count = shift_count(m);
  const Value result = left ? funnel_right(value, m.get(1), count.like(m.bits()) - count)
                            : funnel_right(m.get(1), value, count);
  finish_shift(m, count, result, last_out(value, left ? Shift::lsl : Shift::lsr, count));
}

void multiply_low(Machine& m) {
  const Value a = m.left();
  const Value b = m.right();
  set_product_flags(m, semantics::wide_product(a, b, true), true);
  m.set(0, a * b);
}

void multiply_wide(Machine& m, bool is_signed) {
  const Value product = semantics::wide_product(m.reg(view(rax, m.bits())), m.get(0), is_signed);
  set_product_flags(m, product, is_signed);
  if (m.bits() == 8) return m.set_reg(view(rax, 16), product);
  m.set_reg(view(rax, m.bits()), product.low(m.bits()));
  m.set_reg(upper(m.bits()), product.top_half());
}

void multiply_flagless(Machine& m) {
  const Value product = semantics::wide_product(m.reg(view(rdx, m.bits())), m.right(), false);
  m.set(1, product.low(m.bits()));
  m.set(0, product.top_half());
}

void divide(Machine& m, bool is_signed) {
  const int bits = m.bits();
  const Value low = m.reg(view(rax, bits));
  const Value high = m.reg(upper(bits));
  // Nearly always the upper half only extends the lower, and one word is enough.
  const bool is_extension = high == (is_signed ? shift_signed(low, bits - 1) : low.like(0));
  const bool may_overflow =
      !is_extension || (is_signed && m.get(0).known().value_or(low_mask(bits)) == low_mask(bits));
  const Value dividend = may_overflow ? join(high, low) : low;
  const Value divisor = m.get(0).extend(dividend.bits(), is_signed);
  const Value quotient = apply(is_signed ? Op::sdiv : Op::udiv, dividend, divisor);
  const Value kept = quotient.low(bits).extend(quotient.bits(), is_signed);
  m.require(~divisor.is_zero() & apply(Op::eq, quotient, kept),
            "a division that traps: its divisor is zero or its quotient does not fit");
  m.set_reg(view(rax, bits), quotient.low(bits));
  m.set_reg(upper(bits), apply(is_signed ? Op::srem : Op::urem, dividend, divisor).low(bits));
  m.leave_undefined({Flag::negative, Flag::zero, Flag::carry, Flag::overflow});
}

void widen_accumulator(Machine& m) {
  const int bits = m.row().implied[0].bits;
  m.set_reg(view(rax, bits), m.reg(view(rax, bits / 2)).sext(bits));
}

void spread_sign(Machine& m) {
  const int bits = m.row().implied[0].bits;
  m.set_reg(view(rdx, bits), shift_signed(m.reg(view(rax, bits)), bits - 1));
}

Value tested_condition(Machine& m) { return m.holds(m.row().tests); }
void set_if(Machine& m) { m.set(0, tested_condition(m).zext(8)); }
void move_if(Machine& m) { m.set(0, select(tested_condition(m), m.get(1), m.get(0))); }

void push(Machine& m) {
  const Value top = m.reg(view(rsp, 64)) - m.constant(8, 64);
  m.store(top, m.get(0));
  m.set_reg(view(rsp, 64), top);
}

void pop(Machine& m) {
  const Value top = m.reg(view(rsp, 64));
  m.set_reg(view(rsp, 64), top + top.like(8));
  m.set(0, m.load(top, 64));
}

void leave(Machine& m) {
  const Value frame = m.reg(view(rbp, 64));
  m.set_reg(view(rsp, 64), frame + frame.like(8));
  m.set_reg(view(rbp, 64), m.load(frame, 64));
}

// The return address stays on the stack, so that rsp can be compared with its first value.
void return_to_caller(Machine& m) { m.jump(m.load(m.reg(view(rsp, 64)), 64)); }

}  // namespace byconst::x86
