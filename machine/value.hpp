// A Term together with its graph, so that the meaning of an instruction reads as arithmetic.
#pragma once

#include <optional>

#include "core/term.hpp"

namespace byconst {

struct Value {
  TermGraph* graph = nullptr;
  Term term = 0;

  int bits() const { return graph->bits(term); }
  const TermNode& node() const { return (*graph)[term]; }
  Value operand(int index) const { return {graph, node().args[index]}; }
  std::optional<Uint128> known() const;  // of a constant
  Value like(Int128 constant) const;     // a constant of the same width

  Value low(int count) const;
  Value field(int lowest, int count) const;
  Value bit(int index) const { return field(index, 1); }
  Value top_half() const { return field(bits() / 2, bits() / 2); }
  Value zext(int width) const;
  Value sext(int width) const;
  Value extend(int width, bool is_signed) const { return is_signed ? sext(width) : zext(width); }
  Value is_zero() const;
  Value is_negative() const;

  bool operator==(const Value&) const = default;
};

// Addresses in one object are kept as base + offset, so that they subtract and compare to
// constants. None is null, and none equals one in another object.
Value apply(Op op, Value a, Value b);
inline Value operator+(Value a, Value b) { return apply(Op::add, a, b); }
inline Value operator-(Value a, Value b) { return apply(Op::sub, a, b); }
inline Value operator*(Value a, Value b) { return apply(Op::mul, a, b); }
inline Value operator&(Value a, Value b) { return apply(Op::bit_and, a, b); }
inline Value operator|(Value a, Value b) { return apply(Op::bit_or, a, b); }
inline Value operator^(Value a, Value b) { return apply(Op::bit_xor, a, b); }
inline Value operator-(Value a) { return a.like(0) - a; }
Value operator~(Value a);
inline Value operator<<(Value a, int count) { return apply(Op::shl, a, a.like(count)); }
inline Value operator>>(Value a, int count) { return apply(Op::lshr, a, a.like(count)); }
inline Value shift_signed(Value a, int count) { return apply(Op::ashr, a, a.like(count)); }

// The low word of high:low shifted right by `count`, which is at most the width.
Value funnel_right(Value high, Value low, Value count);
Value select(Value condition, Value if_set, Value if_clear);
// high:low, as wide as both.
Value join(Value high, Value low);
// `whole` with the bits from `lowest` up replaced by `part`.
Value insert(Value whole, Value part, int lowest);

// Each is the width for zero.
Value leading_zeros(Value value);
Value trailing_zeros(Value value);
Value population(Value value);
// Within each group of `group` bits, the parts of `part` bits in the opposite order.
Value reversed(Value value, int part, int group);

}  // namespace byconst
