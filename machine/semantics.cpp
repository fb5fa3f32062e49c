#include "machine/semantics.hpp"
#include "machine/definition.hpp"

namespace byconst::semantics {
namespace {

// A result overflows when its sign is not that of the exact value.
void set_signed_flags(Machine& m, Value result, Value exact_is_negative) {
  set_sign_and_zero(m, result);
  m.set_flag(Flag::overflow, m.flag(Flag::negative) ^ exact_is_negative);
  m.set_flag(Flag::less, exact_is_negative);
}

}  // namespace

void set_sign_and_zero(Machine& m, Value result) {
  if (!m.row().writes_flags) return;
  m.set_flag(Flag::negative, result.is_negative());
  m.set_flag(Flag::zero, result.is_zero());
}

Value sum(Machine& m, Value a, Value b, Value carry) {
  const Value result = a + b + carry.zext(a.bits());
  if (!m.row().writes_flags) return result;
  const int wide = 2 * a.bits();
  m.set_flag(Flag::carry, (a.zext(wide) + b.zext(wide) + carry.zext(wide)).bit(a.bits()));
  set_signed_flags(m, result, (a.sext(wide) + b.sext(wide) + carry.zext(wide)).is_negative());
  return result;
}

Value difference(Machine& m, Value a, Value b, Value borrow) {
  const Value result = a - b - borrow.zext(a.bits());
  if (!m.row().writes_flags) return result;
  const int wide = borrow.known() == 0 ? a.bits() : 2 * a.bits();
  m.set_borrow(apply(Op::ult, a.zext(wide), b.zext(wide) + borrow.zext(wide)));
  set_signed_flags(m, result, apply(Op::slt, a.sext(wide), b.sext(wide) + borrow.zext(wide)));
  return result;
}

Value tested(Machine& m, Value result) {
  if (!m.row().writes_flags) return result;
  set_sign_and_zero(m, result);
  m.set_flag(Flag::carry, m.constant(0, 1));
  m.set_flag(Flag::overflow, m.constant(0, 1));
  return result;
}

Value wide_product(Value a, Value b, bool is_signed) {
  const int wide = 2 * a.bits();
  return a.extend(wide, is_signed) * b.extend(wide, is_signed);
}

void nothing(Machine& /*m*/) {}
void copy(Machine& m) { m.set(0, m.right()); }
void invert(Machine& m) { m.set(0, ~m.right()); }
void add(Machine& m) { m.set(0, sum(m, m.left(), m.right(), m.constant(0, 1))); }
void add_with_carry(Machine& m) { m.set(0, sum(m, m.left(), m.right(), m.flag(Flag::carry))); }
void subtract(Machine& m) { m.set(0, difference(m, m.left(), m.right(), m.constant(0, 1))); }
void subtract_with_borrow(Machine& m) { m.set(0, difference(m, m.left(), m.right(), m.borrow())); }

void negate(Machine& m) {
  m.set(0, difference(m, m.constant(0, m.bits()), m.right(), m.constant(0, 1)));
}

void compare(Machine& m) { difference(m, m.left(), m.right(), m.constant(0, 1)); }
void compare_negative(Machine& m) { sum(m, m.left(), m.right(), m.constant(0, 1)); }
void test(Machine& m) { tested(m, m.left() & m.right()); }

void multiply(Machine& m) {
  const Value product = m.left() * m.right();
  set_sign_and_zero(m, product);
  m.set(0, product);
}

void count_leading_zeros(Machine& m) { m.set(0, leading_zeros(m.right())); }

void take_address(Machine& m) { m.set(0, m.address(1, m.bits())); }
void store(Machine& m) { m.set(1, m.get(0).low(m.row().slots[1].bits)); }

void load_pair(Machine& m) {
  const Value first = m.address(2, m.isa().word_bits);
  m.set(0, m.load(first, m.bits()));
  m.set(1, m.load(first + first.like(m.bits() / 8), m.bits()));
}

void store_pair(Machine& m) {
  const Value first = m.address(2, m.isa().word_bits);
  m.store(first, m.get(0));
  m.store(first + first.like(m.bits() / 8), m.get(1));
}

void jump_to_register(Machine& m) {
  if (m.count() != 0) return m.jump(m.get(0));
  const auto link = static_cast<std::uint16_t>(m.isa().definition->convention.link);
  m.jump(m.reg({link, m.isa().stack_pointer.bits}));
}

void insert_field(Machine& m) {
  m.set(0, insert(m.get(0), m.get(1).low(m.number(3)), m.number(2)));
}

bool field_fits(std::span<const Operand> operands) {
  return operands[operands.size() - 2].value + operands.back().value <= operands[0].reg.bits;
}

Value is_zero(Machine& m) { return m.get(0).is_zero(); }
Value is_not_zero(Machine& m) { return ~is_zero(m); }

}  // namespace byconst::semantics
