#include "search/spec_variants.hpp"

#include <algorithm>

namespace byconst {
namespace {

using Kind = SpecNode::Kind;

// (n / a) / b  =  n / (a * b), if both round the same way and not to nearest.
bool merge_quotients(Spec& spec) {
  bool changed = false;
  for (SpecNode& node : spec.nodes) {
    if (node.kind != Kind::quotient || node.rounding == Rounding::nearest) continue;
    const int first = node.operand.terms[0].first;
    const SpecNode inner = spec.nodes[first];
    if (node.operand != Linear::of(first) || inner.kind != Kind::quotient ||
        inner.rounding != node.rounding)
      continue;
    node.operand = inner.operand;
    node.divisor *= inner.divisor;
    changed = true;
  }
  return changed;
}

// Where a result has both n / d and n % d, the remainder is n - d * (n / d), and the two products
// become one: x / 10 * 16 + x % 10  =  x + x / 10 * 6.
bool expand_remainders(Spec& spec) {
  bool changed = false;
  for (SpecResult& result : spec.results) {
    const Linear written = result.value;
    for (const auto& [index, factor] : written.terms) {
      SpecNode twin = spec.nodes[index];
      if (twin.kind != Kind::remainder) continue;
      twin.kind = Kind::quotient;
      const auto quotient = std::ranges::find_if(
          written.terms, [&](const auto& term) { return spec.nodes[term.first] == twin; });
      if (quotient == written.terms.end()) continue;
      result.value =
          result.value +
          (twin.operand - Linear::of(quotient->first) * twin.divisor - Linear::of(index)) * factor;
      changed = true;
    }
  }
  return changed;
}

// A multiple of d * (n / d) is one of n - n % d, which for a power of two is a mask.
bool subtract_remainders(Spec& spec) {
  bool changed = false;
  for (SpecResult& result : spec.results) {
    const Linear written = result.value;
    for (const auto& [index, factor] : written.terms) {
      SpecNode twin = spec.nodes[index];
      if (twin.kind != Kind::quotient || factor % twin.divisor != 0 ||
          (twin.rounding != Rounding::trunc && twin.rounding != Rounding::floor))
        continue;
      twin.kind = Kind::remainder;
      const auto place = static_cast<int>(std::ranges::find(spec.nodes, twin) - spec.nodes.begin());
      if (place == std::ssize(spec.nodes)) spec.nodes.push_back(twin);
      result.value = result.value + (twin.operand - Linear::of(place)) * (factor / twin.divisor) -
                     Linear::of(index) * factor;
      changed = true;
    }
  }
  return changed;
}

// C's remainder is zero just where the one that is never negative is, and that needs no sign.
bool floor_tested_remainders(Spec& spec) {
  bool changed = false;
  for (std::size_t i = 0; i < spec.nodes.size(); ++i) {
    if (spec.nodes[i].kind != Kind::is_zero) continue;
    const Linear& operand = spec.nodes[i].operand;
    const int index = operand.terms[0].first;
    const SpecNode& inner = spec.nodes[index];
    const auto mentions = [&](const Linear& linear) {
      return std::ranges::count(linear.terms, index, &std::pair<int, BigInt>::first);
    };
    std::ptrdiff_t uses = 0;
    for (const SpecNode& node : spec.nodes) uses += mentions(node.operand);
    for (const SpecResult& result : spec.results) uses += mentions(result.value);
    if (operand != Linear::of(index) || inner.kind != Kind::remainder ||
        inner.rounding != Rounding::trunc || uses != 1)
      continue;
    spec.nodes[index].rounding = Rounding::floor;
    changed = true;
  }
  return changed;
}

}  // namespace

std::vector<Spec> spec_variants(const Spec& spec) {
  std::vector<Spec> variants{spec};
  for (const auto rewrite :
       {merge_quotients, expand_remainders, floor_tested_remainders, subtract_remainders}) {
    Spec variant = variants.back();
    if (rewrite(variant)) variants.push_back(std::move(variant));
  }
  return variants;
}

}  // namespace byconst
