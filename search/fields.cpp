#include "search/fields.hpp"

#include "search/arithmetic.hpp"

namespace byconst {
namespace {

bool splits_bits(const SpecNode& node, SpecNode::Kind kind) {
  return node.kind == kind && node.rounding == Rounding::floor && is_power_of_two(node.divisor);
}

// mod(floor(source / 2^i), 2^j) * ±2^i
std::optional<Fields> field_of(const Spec& spec, int index, const BigInt& factor) {
  const SpecNode& low = spec.nodes[index];
  if (!splits_bits(low, SpecNode::Kind::remainder)) return std::nullopt;
  if (abs(factor) == 1) return Fields{low.operand, low.divisor - 1, factor.sign()};
  const int inner = low.operand.terms[0].first;
  const SpecNode& high = spec.nodes[inner];
  if (low.operand != Linear::of(inner) || !splits_bits(high, SpecNode::Kind::quotient) ||
      high.divisor != abs(factor))
    return std::nullopt;
  return Fields{high.operand, (low.divisor - 1) * high.divisor, factor.sign()};
}

}  // namespace

std::optional<Fields> take_fields(const Spec& spec, Linear& sum) {
  std::optional<Fields> all;
  Linear rest{sum.constant};
  for (const auto& [index, factor] : sum.terms) {
    const auto field = field_of(spec, index, factor);
    if (field && !all) {
      all = field;
    } else if (field && field->source == all->source && field->sign == all->sign &&
               (field->mask & all->mask) == 0) {
      all->mask += field->mask;
    } else {
      rest.terms.emplace_back(index, factor);
    }
  }
  if (!all || is_power_of_two(all->mask + 1)) return std::nullopt;
  sum = std::move(rest);
  return all;
}

}  // namespace byconst
