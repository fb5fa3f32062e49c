#include "core/bounds.hpp"

#include <algorithm>

namespace byconst {
namespace {

Interval leftover_bounds(const SpecNode& node, const Interval& operand) {
  const BigInt most = node.divisor - 1;
  switch (node.rounding) {
    case Rounding::ceil: return {-most, 0};
    case Rounding::trunc:
      return {std::clamp<BigInt>(operand.lo, -most, 0), std::clamp<BigInt>(operand.hi, 0, most)};
    case Rounding::nearest: return {-node.divisor / 2, node.divisor / 2};
    default: return {0, most};
  }
}

}  // namespace

Interval operator+(const Interval& a, const Interval& b) { return {a.lo + b.lo, a.hi + b.hi}; }

Interval operator+(const Interval& a, const BigInt& offset) {
  return {a.lo + offset, a.hi + offset};
}

Interval operator*(const Interval& a, const BigInt& factor) {
  return factor < 0 ? Interval{a.hi * factor, a.lo * factor}
                    : Interval{a.lo * factor, a.hi * factor};
}

Interval meet(const Interval& a, const Interval& b) {
  return {std::max(a.lo, b.lo), std::min(a.hi, b.hi)};
}

Interval hull(const Interval& a, const Interval& b) {
  return {std::min(a.lo, b.lo), std::max(a.hi, b.hi)};
}

Interval interval_of(const Range& range) { return {range.lo, range.hi}; }

SpecBounds::SpecBounds(const Spec& spec, const Range& range) : spec_(&spec) {
  for (const SpecNode& node : spec.nodes) {
    const Interval operand = of(node.operand);
    Interval value = interval_of(range);
    Interval quotient;
    Interval leftover;
    if (node.kind == SpecNode::Kind::is_zero) {
      value = {operand.lo == 0 && operand.hi == 0 ? 1 : 0, operand.holds({0, 0}) ? 1 : 0};
    } else if (node.kind == SpecNode::Kind::choice) {
      value = of_choice(node, operand);
    } else if (node.divides()) {
      quotient = {divide(operand.lo, node.divisor, node.rounding),
                  divide(operand.hi, node.divisor, node.rounding)};
      leftover = meet(leftover_bounds(node, operand), operand + quotient * -node.divisor);
      value = node.kind == SpecNode::Kind::quotient ? quotient : leftover;
    }
    values_.push_back(value);
    quotients_.push_back(quotient);
    leftovers_.push_back(leftover);
  }
}

// An arm that moves with the operand, as those of min and abs do, is bounded by the operand's sign.
Interval SpecBounds::of_choice(const SpecNode& node, const Interval& operand) const {
  const auto side = [&](const Linear& value, const Interval& signs) {
    const auto& [last, weight] = node.operand.terms.back();
    const auto shared = std::ranges::find(value.terms, last, &std::pair<int, BigInt>::first);
    if (shared == value.terms.end()) return of(value);
    const Interval scaled =
        (of(value * weight - node.operand * shared->second) + signs * shared->second) *
        weight.sign();
    return meet(of(value), {ceil_div(scaled.lo, abs(weight)), floor_div(scaled.hi, abs(weight))});
  };
  if (operand.hi < 0 || operand.lo >= 0) return of(node.arms[operand.hi < 0 ? 0 : 1]);
  const Interval negative = side(node.arms[0], {operand.lo, -1});
  const Interval other = side(node.arms[1], {0, operand.hi});
  return negative.width() < 0 ? other : other.width() < 0 ? negative : hull(negative, other);
}

Interval SpecBounds::term_by_term(const Linear& linear) const {
  Interval sum{linear.constant, linear.constant};
  for (const auto& [node, coefficient] : linear.terms) sum = sum + values_[node] * coefficient;
  return sum;
}

// Terms that move together, as in x - x / 10 * 10, cancel once the last of them is written in terms
// of its operand: quotient = (operand - leftover) / divisor, and a remainder whose quotient is a
// constant is operand - divisor * quotient.
Interval SpecBounds::of(const Linear& linear) const {
  Interval plain = term_by_term(linear);
  if (linear.terms.size() < 2) return plain;
  const auto& [last, coefficient] = linear.terms.back();
  const SpecNode& node = spec_->nodes[last];
  const Linear rest = linear - Linear::of(last) * coefficient;
  if (node.kind == SpecNode::Kind::quotient) {
    const Interval scaled =
        of(rest * node.divisor + node.operand * coefficient) + leftovers_[last] * -coefficient;
    return meet(plain, {ceil_div(scaled.lo, node.divisor), floor_div(scaled.hi, node.divisor)});
  }
  if (node.kind == SpecNode::Kind::remainder && quotients_[last].lo == quotients_[last].hi) {
    return meet(plain, of(rest + (node.operand - Linear{node.divisor * quotients_[last].lo}) *
                                     coefficient));
  }
  return of(rest) + values_[last] * coefficient;
}

}  // namespace byconst
