#include "machine/value.hpp"

namespace byconst {
namespace {

// The zeros that `value` plainly ends in.
int low_zeros(Value value) {
  if (value.node().op != Op::shl) return 0;
  return static_cast<int>(std::min<Uint128>(value.operand(1).known().value_or(0), 128));
}

// Something equal to `value` in its low `count` bits. It drops the upper part of a join, so that
// the unknown bits above an argument or a partial register never reach the prover.
Value ignoring_above(Value value, int count, int depth = 0) {
  constexpr int deepest = 6;
  const Op op = value.node().op;
  const auto part = [&](int index, int step) {
    return ignoring_above(value.operand(index), count, depth + step).term;
  };
  if (op == Op::trunc) return {value.graph, value.graph->resize(op, part(0, 0), value.bits())};
  for (const int side : {0, 1}) {
    if (op == Op::bit_or && low_zeros(value.operand(side)) >= count)
      return {value.graph, part(1 - side, 0)};
  }
  // Compilers compute on whole registers of which only a byte or two count.
  if (count > 16 || depth == deepest) return value;
  if (op == Op::zext) return {value.graph, value.graph->resize(op, part(0, 1), value.bits())};
  const bool only_carries_up =
      (op >= Op::add && op <= Op::mul) || (op >= Op::bit_and && op <= Op::bit_xor);
  if (!only_carries_up) return value;
  const Term left = part(0, 1);
  return {value.graph, value.graph->apply(op, left, part(1, 1))};
}

struct Pointer {
  Term base = 0;
  Int128 offset = 0;
};

std::optional<Pointer> as_pointer(Value value) {
  if (value.graph->is_address(value.term)) return Pointer{value.term};
  if (value.node().op != Op::add || !value.graph->is_address(value.node().args[0])) return {};
  const auto offset = value.operand(1).known();
  if (!offset) return {};
  return Pointer{value.node().args[0], sign_extend(*offset, value.bits())};
}

std::optional<Term> on_pointers(Op op, Value a, Value b) {
  constexpr Int128 largest_object = 1 << 24;
  if (a.known() && (op == Op::add || op == Op::eq)) std::swap(a, b);
  const auto p = as_pointer(a);
  if (!p) return {};
  TermGraph& graph = *a.graph;
  if (const auto step = b.known(); step && (op == Op::add || op == Op::sub)) {
    return graph.apply(Op::add, p->base, a.like(p->offset + (op == Op::add ? *step : -*step)).term);
  }
  const auto q = as_pointer(b);
  const bool is_same = q && q->base == p->base;
  if (is_same && op == Op::sub) return a.like(p->offset - q->offset).term;
  const auto is_near = [](Int128 at) { return -largest_object < at && at < largest_object; };
  if (!is_near(p->offset) || (q && !is_near(q->offset))) return {};
  if (is_same && op == Op::ult) return graph.constant(p->offset < q->offset ? 1 : 0, 1);
  if (op != Op::eq || (!q && b.known() != 0)) return {};
  return graph.constant(is_same && p->offset == q->offset ? 1 : 0, 1);
}

}  // namespace

std::optional<Uint128> Value::known() const {
  if (!graph->is_constant(term)) return std::nullopt;
  return node().value;
}

Value Value::like(Int128 constant) const {
  return {graph, graph->constant(static_cast<Uint128>(constant), bits())};
}

Value Value::low(int count) const {
  if (count == bits()) return *this;
  return {graph, graph->resize(Op::trunc, ignoring_above(*this, count).term, count)};
}

Value Value::field(int lowest, int count) const {
  return (ignoring_above(*this, lowest + count) >> lowest).low(count);
}

Value Value::zext(int width) const { return {graph, graph->resize(Op::zext, term, width)}; }
Value Value::sext(int width) const { return {graph, graph->resize(Op::sext, term, width)}; }
Value Value::is_zero() const { return apply(Op::eq, *this, like(0)); }
Value Value::is_negative() const { return apply(Op::slt, *this, like(0)); }

Value apply(Op op, Value a, Value b) {
  if (const auto folded = on_pointers(op, a, b)) return {a.graph, *folded};
  if (const auto constant = b.known()) {
    if (op == Op::bit_and) a = ignoring_above(a, bit_length(*constant));
    if (op == Op::shl && *constant < static_cast<Uint128>(a.bits())) {
      a = ignoring_above(a, a.bits() - static_cast<int>(*constant));
    }
  }
  return {a.graph, a.graph->apply(op, a.term, b.term)};
}

Value operator~(Value a) {
  const Value ones = a.like(-1);
  if (a.node().op == Op::bit_xor && a.operand(1) == ones) return a.operand(0);
  return a ^ ones;
}

Value funnel_right(Value high, Value low, Value count) {
  return apply(Op::lshr, low, count) | apply(Op::shl, high, count.like(count.bits()) - count);
}

Value select(Value condition, Value if_set, Value if_clear) {
  return {condition.graph, condition.graph->select(condition.term, if_set.term, if_clear.term)};
}

Value join(Value high, Value low) {
  const int width = high.bits() + low.bits();
  return (high.zext(width) << low.bits()) | low.zext(width);
}

Value insert(Value whole, Value part, int lowest) {
  const int end = lowest + part.bits();
  Value result = part.zext(whole.bits()) << lowest;
  if (lowest > 0) result = result | whole.low(lowest).zext(whole.bits());
  return end < whole.bits() ? result | ((whole >> end) << end) : result;
}

// Each power of two that the value reaches takes one zero away. The test for zero is outermost,
// where the prover finds it in the idiom `clz; lsr #5`.
Value leading_zeros(Value value) {
  const int bits = value.bits();
  Value count = value.like(bits - 1);
  for (int bit = 1; bit < bits; ++bit) {
    const Value below = apply(Op::ult, value, value.like(1) << bit);
    count = select(below, count, value.like(bits - 1 - bit));
  }
  return select(value.is_zero(), value.like(bits), count);
}

Value trailing_zeros(Value value) {
  Value count = value.like(value.bits());
  for (int bit = value.bits(); bit-- > 0;) count = select(value.bit(bit), value.like(bit), count);
  return count;
}

Value population(Value value) {
  Value count = value.like(0);
  for (int bit = 0; bit < value.bits(); ++bit) count = count + value.bit(bit).zext(value.bits());
  return count;
}

Value reversed(Value value, int part, int group) {
  Value result = value.like(0);
  for (int at = 0; at < value.bits(); at += part) {
    result = result | value.field(at, part).zext(value.bits()) << (at ^ (group - part));
  }
  return result;
}

}  // namespace byconst
