#include "core/spec_algebra.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace byconst {
namespace {

using Kind = SpecNode::Kind;
using Part = Subexpression;

BigInt content(const Linear& linear) {
  BigInt common = abs(linear.constant);
  for (const auto& term : linear.terms) common = gcd(common, term.second);
  return common;
}

// With the fraction moved in among the reals.
std::map<int, Real> as_reals(const Part& value) {
  std::map<int, Real> all = value.reals;
  all[-1] = all[-1] + Real::of(value.numerator.constant, value.denominator);
  for (const auto& [node, coefficient] : value.numerator.terms)
    all[node] = all[node] + Real::of(coefficient, value.denominator);
  return all;
}

// The exact root or logarithm of a positive fraction in lowest terms, if that is a fraction too.
std::optional<Part> rational_value(std::string_view function, const Part& value, const Real& near) {
  const BigInt& top = value.numerator.constant;
  const BigInt& bottom = value.denominator;
  const auto nearest = [&](const BigInt& scale) {
    return divide(near.scaled.lo * scale, power_of_two(Real::precision), Rounding::nearest);
  };
  if (function == "sqrt") {
    const BigInt root = nearest(bottom);
    return root * root == top * bottom ? std::optional(Part{{root}, bottom}) : std::nullopt;
  }
  const BigInt exponent = function == "ln" ? 0 : nearest(1);
  const BigInt power = pow(BigInt(function == "log2" ? 2 : 10), static_cast<int>(abs(exponent)));
  return (exponent < 0 ? top * power == bottom : top == bottom * power)
             ? std::optional(Part{{exponent}})
             : std::nullopt;
}

}  // namespace

void SpecAlgebra::fail(const SpecToken& where, const std::string& message) const {
  fail_at(text_, where.offset, message);
}

// In lowest terms.
Part SpecAlgebra::checked(const SpecToken& where, Part value) const {
  const BigInt common = gcd(value.denominator, content(value.numerator)) * value.denominator.sign();
  value.denominator /= common;
  value.numerator.constant /= common;
  int bits = std::max(bit_length(value.denominator), bit_length(value.numerator.constant));
  for (auto& term : value.numerator.terms) bits = std::max(bits, bit_length(term.second /= common));
  for (const auto& [node, real] : value.reals)
    bits = std::max(bits, bit_length(real.scaled.hi) - Real::precision);
  if (bits > max_number_bits)
    fail(where, fmt::format("this makes a number of more than {} bits", max_number_bits));
  return value;
}

const Linear& SpecAlgebra::numerator_of(const SpecToken& op, const Part& value) const {
  if (!value.reals.empty())
    fail(op, fmt::format("{} takes no irrational number: round the operand first", op.text));
  return value.numerator;
}

const Linear& SpecAlgebra::whole(const SpecToken& op, const Part& value) const {
  const Linear& numerator = numerator_of(op, value);
  if (value.denominator != 1)
    fail(op, fmt::format("{} needs whole numbers, but / is exact here: round the operand first",
                         op.text));
  return numerator;
}

Linear SpecAlgebra::node(const SpecToken& where, const SpecNode& wanted) {
  const auto place = std::ranges::find(spec.nodes, wanted);
  const auto index = static_cast<int>(place - spec.nodes.begin());
  if (index > max_spec_divisions)
    fail(where, fmt::format("a spec has at most {} divisions and tests", max_spec_divisions));
  if (place == spec.nodes.end()) spec.nodes.push_back(wanted);
  return Linear::of(index);
}

std::optional<Interval> SpecAlgebra::bounds(const Linear& linear) {
  if (linear.is_constant()) return Interval{linear.constant, linear.constant};
  spec.needs_range |= !range_;
  return range_ ? std::optional(SpecBounds(spec, *range_).of(linear)) : std::nullopt;
}

Part SpecAlgebra::sum(const SpecToken& op, const Part& left, const Part& right, int sign) const {
  Part total{left.numerator * right.denominator + right.numerator * (sign * left.denominator),
             left.denominator * right.denominator, left.must_fit || right.must_fit};
  total.reals = left.reals;
  for (const auto& [index, real] : right.reals)
    total.reals[index] = total.reals[index] + real * Real::of(sign);
  return checked(op, total);
}

Part SpecAlgebra::product(const SpecToken& op, Part left, Part right) const {
  if (!right.is_constant()) std::swap(left, right);
  if (!right.is_constant()) fail(op, "one side of * must be a constant");
  Part scaled{left.numerator * right.numerator.constant, left.denominator * right.denominator,
              left.must_fit || right.must_fit};
  for (const auto& [index, real] : left.reals)
    scaled.reals[index] = real * Real::of(right.numerator.constant, right.denominator);
  if (!right.reals.empty()) {
    for (const auto& [index, real] : as_reals(left))
      scaled.reals[index] = scaled.reals[index] + real * right.reals[-1];
  }
  return checked(op, scaled);
}

Part SpecAlgebra::ratio(const SpecToken& op, const Part& left, const Part& right) const {
  if (!right.is_constant()) fail(op, "the divisor must be a constant");
  const Real size = as_reals(right)[-1];
  if (size.may_be_zero()) fail(op, "division by zero");
  const BigInt& d = right.numerator.constant;
  Part result = product(
      op, left,
      right.reals.empty() ? Part{{right.denominator}, d} : Part{.reals = {{-1, reciprocal(size)}}});
  const bool negates = d == -1 && right.denominator == 1;
  result.must_fit |= !negates && !left.is_constant();
  return result;
}

// The fraction that rounds alike on the whole range.
Part SpecAlgebra::without_reals(const SpecToken& where, const Part& value, Rounding rounding) {
  std::map<int, Real> terms = as_reals(value);
  const Real offset = terms.extract(-1).mapped();
  if (rounding == Rounding::exact) fail(where, "exact takes no irrational number");
  if (terms.size() > 1)
    fail(where,
         "an irrational number can join only one value that depends on x: name the rest, rounded");
  const Linear v = terms.empty() ? Linear{} : Linear::of(terms.begin()->first);
  const Real slope = terms.empty() ? Real{} : terms.begin()->second;
  const auto line = rounds_alike(slope, offset, bounds(v).value_or(Interval{1, 2}), rounding);
  if (!line && !spec.needs_range)
    fail(where,
         "this comes too near to a step of the rounding to tell; write what is rational as a "
         "fraction");
  const Slope found = line.value_or(Slope{1, 0, 2});
  return {v * found.a + Linear{found.b}, found.d, !terms.empty()};
}

Part SpecAlgebra::rounded(const SpecToken& where, const Part& raw, Rounding rounding) {
  const Part value = checked(where, raw.reals.empty() ? raw : without_reals(where, raw, rounding));
  if (value.denominator == 1) return value;
  if (!value.numerator.is_constant())
    return {node(where, {Kind::quotient, value.numerator, value.denominator, rounding}), 1, true};
  if (rounding == Rounding::exact) fail(where, "this constant is not a whole number");
  return {{divide(value.numerator.constant, value.denominator, rounding)}};
}

Part SpecAlgebra::remainder(const SpecToken& op, const Part& left, const Part& right,
                            Rounding rounding) {
  const Linear& operand = whole(op, left);
  if (!whole(op, right).is_constant()) fail(op, "the divisor must be a constant");
  const BigInt d = abs(right.numerator.constant);
  if (d == 0) fail(op, "division by zero");
  if (d == 1) return {};
  if (operand.is_constant())
    return {{operand.constant - d * divide(operand.constant, d, rounding)}};
  return {node(op, {Kind::remainder, operand, d, rounding}), 1, true};
}

Part SpecAlgebra::test(Part value) {
  value.must_fit = value.is_test = true;
  return value;
}

Part SpecAlgebra::is_zero(const SpecToken& op, const Part& value) {
  const Linear& operand = numerator_of(op, value);
  return test({operand.is_constant() ? Linear{operand.constant == 0 ? 1 : 0}
                                     : node(op, {Kind::is_zero, operand})});
}

Part SpecAlgebra::opposite(const SpecToken& op, const Part& value) {
  return value.is_test ? test({Linear{1} - value.numerator}) : is_zero(op, value);
}

Part SpecAlgebra::by_sign(const SpecToken& op, const Part& tested, const Part& if_negative,
                          const Part& otherwise) {
  const Linear& operand = numerator_of(op, tested);
  const Linear first = numerator_of(op, if_negative) * otherwise.denominator;
  const Linear second = numerator_of(op, otherwise) * if_negative.denominator;
  const Linear value =
      operand.is_constant() || first == second
          ? (operand.constant < 0 ? first : second)
          : node(op, {.kind = Kind::choice, .operand = operand, .arms = {first, second}});
  return checked(op,
                 {value, if_negative.denominator * otherwise.denominator, !value.is_constant()});
}

// If the condition is a comparison, or its opposite, the choice is made by that comparison itself.
Part SpecAlgebra::choice(const SpecToken& op, const Part& condition, const Part& if_true,
                         const Part& if_false) {
  const Linear holds = truth(op, condition).numerator;
  if (holds.terms.size() == 1) {
    const SpecNode inner = spec.nodes[holds.terms[0].first];
    const auto side = [&](const Linear& value) {
      return holds.constant + holds.terms[0].second * value.constant != 0 ? if_true : if_false;
    };
    if (inner.kind == Kind::choice && inner.arms[0].is_constant() && inner.arms[1].is_constant())
      return by_sign(op, {inner.operand}, side(inner.arms[0]), side(inner.arms[1]));
  }
  return by_sign(op, {holds * -1}, if_true, if_false);
}

// Each run of ones keeps a field. A negative mask takes away what its complement keeps.
Part SpecAlgebra::masked(const SpecToken& op, Part left, Part right) {
  if (left.is_test && right.is_test) return test(choice(op, left, right, {}));
  if (!right.is_constant()) std::swap(left, right);
  const Linear& value = whole(op, left);
  if (!whole(op, right).is_constant()) fail(op, "one side of & must be a constant");
  const BigInt& mask = right.numerator.constant;
  Part kept{.must_fit = !value.is_constant()};
  for (BigInt rest = mask < 0 ? -1 - mask : mask; rest != 0;) {
    const BigInt weight = power_of_two(lsb(rest));
    const BigInt size = power_of_two(lsb(rest / weight + 1));
    const Part high = rounded(op, {value, weight}, Rounding::floor);
    kept.fields.push_back(remainder(op, high, {{size}}, Rounding::floor).numerator * weight);
    kept.numerator = kept.numerator + kept.fields.back();
    rest -= (size - 1) * weight;
  }
  return mask < 0 ? Part{value - kept.numerator, 1, kept.must_fit} : kept;
}

Part SpecAlgebra::joined(const SpecToken& op, const Part& left, const Part& right) {
  if (left.is_test && right.is_test) return test(choice(op, left, {{1}}, right));
  const auto fields_of = [&](const Part& side) {
    return side.fields.empty() ? std::vector{whole(op, side)} : side.fields;
  };
  // The bits that may be set; all from some bit up, if it may be negative.
  const auto possible = [&](const Linear& field) -> BigInt {
    const auto values = bounds(field);
    if (!values || field.is_constant()) return values ? field.constant : 0;
    return (values->lo < 0
                ? 0
                : power_of_two(std::max<int>(bit_length(values->hi), lsb(content(field))))) -
           power_of_two(lsb(content(field)));
  };
  const Linear& first = whole(op, left);
  const Linear& second = whole(op, right);
  if (first.is_constant() && second.is_constant())
    return {{first.constant + second.constant - (first.constant & second.constant)}};
  Part both{first + second, 1, true, false, fields_of(left)};
  for (const Linear& field : fields_of(right)) {
    for (const Linear& other : fields_of(left)) {
      const BigInt shared = possible(field) & possible(other);
      if (shared != 0)
        fail(op,
             fmt::format(
                 "the two sides of | may both have bit {}: mask one, narrow --range, or write +",
                 lsb(abs(shared))));
    }
    both.fields.push_back(field);
  }
  return both;
}

Part SpecAlgebra::function_of(const SpecToken& name, const Part& constant) const {
  if (!constant.is_constant()) fail(name, name.text + " takes a constant");
  const Real argument = as_reals(constant)[-1];
  if (name.text == "sqrt" && argument.scaled == Interval{}) return {};
  if (argument.scaled.lo <= 0) fail(name, name.text + " takes a positive number");
  const Real value = apply_function(name.text, argument);
  const auto fraction =
      constant.reals.empty() ? rational_value(name.text, constant, value) : std::nullopt;
  return checked(name, fraction.value_or(Part{.reals = {{-1, value}}}));
}

}  // namespace byconst
