#include "search/spec_variants.hpp"

#include <algorithm>
#include <bit>

#include "core/bounds.hpp"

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
    if (operand != Linear::of(index) || inner.kind != Kind::remainder ||
        inner.rounding != Rounding::trunc || spec.uses()[index] != 1)
      continue;
    spec.nodes[index].rounding = Rounding::floor;
    changed = true;
  }
  return changed;
}

// Where max(n / d, k) has k >= 0 and no other reader, every negative n gives k however it rounds.
bool floor_clamped_quotients(Spec& spec) {
  bool changed = false;
  for (const SpecNode& node : spec.nodes) {
    if (node.kind != Kind::choice || !node.arms[0].is_constant() ||
        node.operand != node.arms[1] - node.arms[0])
      continue;
    const int index = node.operand.terms[0].first;
    SpecNode& inner = spec.nodes[index];
    if (node.operand.terms != Linear::of(index).terms || node.operand.constant > 0 ||
        inner.kind != Kind::quotient || inner.rounding != Rounding::trunc ||
        spec.uses()[index] != 2)
      continue;
    inner.rounding = Rounding::floor;
    changed = true;
  }
  return changed;
}

// p >= 0 && w - p >= 0 just if p modulo a large enough power of two is at most w.
bool join_range_tests(Spec& spec, const Range& range) {
  bool changed = false;
  for (SpecNode& outer : spec.nodes) {
    const int side = outer.arms[0].is_constant() ? 1 : 0;  // that tests further
    const Linear further = outer.arms[side];
    const Linear outside = outer.arms[1 - side];
    if (!outside.is_constant() || further.terms.size() != 1) continue;
    const auto& [index, weight] = further.terms[0];
    SpecNode& inner = spec.nodes[index];
    if (inner.kind != Kind::choice || spec.uses()[index] != 1) continue;
    const auto value = [&](int way) { return inner.arms[way] * weight + Linear{further.constant}; };
    const int inner_side = value(0) == outside ? 1 : 0;
    const Linear p = side == 1 ? outer.operand : Linear{-1} - outer.operand;
    const Linear w = p + (inner_side == 1 ? inner.operand : Linear{-1} - inner.operand);
    if (value(1 - inner_side) != outside || !w.is_constant() || w.constant < 0) continue;
    const Interval values = SpecBounds(spec, range).of(p);
    const auto bits = std::bit_ceil<unsigned>(std::max(
        32, bit_length(std::max<BigInt>({values.hi, w.constant - values.lo, w.constant}))));
    outer = {.kind = Kind::choice,
             .operand = Linear::of(index) - w - Linear{1},
             .arms = {value(inner_side), outside}};
    inner = {Kind::remainder, p.terms.back().second > 0 ? p : w - p,
             power_of_two(static_cast<int>(bits))};
    changed = true;
  }
  return changed;
}

}  // namespace

std::vector<Spec> spec_variants(const Spec& spec, const Range& range) {
  std::vector<Spec> variants{spec};
  for (const auto rewrite : {floor_clamped_quotients, merge_quotients, expand_remainders,
                             floor_tested_remainders, subtract_remainders}) {
    Spec variant = variants.back();
    if (rewrite(variant)) variants.push_back(std::move(variant));
  }
  if (Spec variant = variants.back(); join_range_tests(variant, range))
    variants.push_back(std::move(variant));
  return variants;
}

}  // namespace byconst
