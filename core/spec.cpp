#include "core/spec.hpp"

namespace byconst {

BigInt value_of(const Linear& linear, const std::vector<BigInt>& nodes) {
  BigInt sum = linear.constant;
  for (const auto& [node, coefficient] : linear.terms) sum += coefficient * nodes[node];
  return sum;
}

Linear operator+(const Linear& a, const Linear& b) {
  Linear sum{a.constant + b.constant};
  sum.terms.reserve(a.terms.size() + b.terms.size());
  auto left = a.terms.begin();
  for (const auto& [node, coefficient] : b.terms) {
    while (left != a.terms.end() && left->first < node) sum.terms.push_back(*left++);
    const bool shared = left != a.terms.end() && left->first == node;
    BigInt joint = shared ? left++->second + coefficient : coefficient;
    if (joint != 0) sum.terms.emplace_back(node, std::move(joint));
  }
  sum.terms.insert(sum.terms.end(), left, a.terms.end());
  return sum;
}

Linear operator-(const Linear& a, const Linear& b) { return a + b * -1; }

Linear operator*(const Linear& a, const BigInt& factor) {
  if (factor == 0) return {};
  Linear product = a;
  product.constant *= factor;
  for (auto& term : product.terms) term.second *= factor;
  return product;
}

std::vector<int> Spec::uses() const {
  std::vector<int> counts(nodes.size());
  const auto count = [&](const Linear& linear) {
    for (const auto& term : linear.terms) ++counts[term.first];
  };
  for (const SpecResult& result : results) count(result.value);
  for (std::size_t node = nodes.size(); node-- > 1;) {
    for (const Linear* read : nodes[node].reads()) count(counts[node] > 0 ? *read : Linear{});
  }
  return counts;
}

BigInt rounding_offset(const BigInt& divisor, Rounding rounding, bool is_negative) {
  switch (rounding) {
    case Rounding::ceil: return divisor - 1;
    case Rounding::trunc: return is_negative ? divisor - 1 : 0;
    case Rounding::nearest: return is_negative ? (divisor - 1) / 2 : divisor / 2;
    default: return 0;
  }
}

BigInt divide(const BigInt& value, const BigInt& divisor, Rounding rounding) {
  if (divisor < 0) return divide(-value, -divisor, rounding);
  switch (rounding) {
    case Rounding::ceil: return ceil_div(value, divisor);
    case Rounding::trunc: return value / divisor;
    case Rounding::nearest: return (2 * value + value.sign() * divisor) / (2 * divisor);
    default: return floor_div(value, divisor);
  }
}

std::optional<std::vector<BigInt>> evaluate(const Spec& spec, const BigInt& x) {
  std::vector<BigInt> values;
  values.reserve(spec.nodes.size());
  for (const SpecNode& node : spec.nodes) {
    const BigInt operand = value_of(node.operand, values);
    if (node.kind == SpecNode::Kind::input) {
      values.push_back(x);
    } else if (node.kind == SpecNode::Kind::is_zero) {
      values.emplace_back(operand == 0 ? 1 : 0);
    } else if (node.kind == SpecNode::Kind::choice) {
      values.push_back(value_of(node.arms[operand < 0 ? 0 : 1], values));
    } else {
      const BigInt quotient = divide(operand, node.divisor, node.rounding);
      const BigInt remainder = operand - quotient * node.divisor;
      if (node.rounding == Rounding::exact && remainder != 0) return std::nullopt;
      values.push_back(node.kind == SpecNode::Kind::quotient ? quotient : remainder);
    }
  }
  std::vector<BigInt> results;
  results.reserve(spec.results.size());
  for (const SpecResult& result : spec.results) results.push_back(value_of(result.value, values));
  return results;
}

}  // namespace byconst
