#include "search/multiply/graph.hpp"

#include <algorithm>
#include <array>

namespace byconst {
namespace {

constexpr auto all_factors = [] {
  std::array<Factor, 2 * 64 - 4> factors{};
  std::size_t count = 0;
  const auto add = [&](int shift, int sign) {
    const std::uint64_t value = (std::uint64_t{1} << shift) + sign;
    factors[count++] = {shift, sign, value, odd_inverse(value)};
  };
  add(1, 1);
  add(2, 1);
  for (int shift = 3; shift < 64; ++shift) {
    add(shift, -1);
    add(shift, 1);
  }
  return factors;
}();

// The non-adjacent form: an odd value takes the digit that leaves a multiple of 4.
Addends signed_digits(Int128 value, int bits) {
  Addends digits;
  for (int shift = 0; value != 0 && shift < bits; ++shift, value >>= 1) {
    if ((value & 1) == 0) continue;
    const int sign = (value & 2) == 0 ? 1 : -1;
    digits.push_back({0, shift, sign});
    value -= sign;
  }
  return digits;
}

// The graph of `odd` alone, where only the low `bits` bits matter.
AdderGraph sum_of_digits(const StepForms& forms, std::uint64_t odd, int bits) {
  AdderGraph graph;
  graph.output.source = graph.add(forms.unbounded ? signed_digits(odd, 65)
                                                  : signed_digits(sign_extend(odd, bits), bits));
  return graph;
}

// The factor that saves most steps, if any does. A digit costs as much as a factor, but for the
// small factors that some sets have in one step.
const Factor* best_factor(const StepForms& forms, std::uint64_t odd, int bits) {
  const int spare = 64 - bits;
  const auto weight = [&](std::uint64_t value) {
    const std::uint64_t top = value << spare;
    return digit_weight(top) + static_cast<int>((top ^ (top << 1)) >> 63);
  };
  const Factor* best = nullptr;
  int least = 2 * weight(odd);
  for (const Factor& factor : factors_below(bits)) {
    const std::uint64_t quotient = odd * factor.inverse;
    const bool fused = factor.sign > 0 && forms.takes(forms.add, factor.shift);
    const int cost = 2 * weight(quotient) + (fused && !forms.shifts_operands() ? 1 : 2);
    if (cost >= least || (forms.unbounded && odd % factor.value != 0)) continue;
    least = cost;
    best = &factor;
  }
  return best;
}

}  // namespace

int AdderGraph::add(Addends sum) {
  sums.push_back(std::move(sum));
  return static_cast<int>(sums.size());
}

Uint128 coefficient(const AdderGraph& graph) {
  boost::container::small_vector<Uint128, 16> values{1};
  const auto value_of = [&](const Addend& addend) {
    return (values[addend.source] << addend.shift) * addend.sign;
  };
  for (const Addends& sum : graph.sums) {
    Uint128 total = 0;
    for (const Addend& addend : sum) total += value_of(addend);
    values.push_back(total);
  }
  return value_of(graph.output);
}

AdderGraph digit_graph(const StepForms& forms, std::uint64_t constant) {
  const int zeros = std::countr_zero(constant);
  AdderGraph graph = sum_of_digits(forms, constant >> zeros, forms.bits - zeros);
  graph.output.shift = zeros;
  return graph;
}

AdderGraph factored_graph(const StepForms& forms, std::uint64_t constant) {
  const int zeros = std::countr_zero(constant);
  const int bits = forms.bits - zeros;
  std::uint64_t odd = constant >> zeros;
  boost::container::small_vector<const Factor*, 8> factors;
  while (const Factor* factor = best_factor(forms, odd, bits)) {
    factors.push_back(factor);
    odd *= factor->inverse;
  }
  AdderGraph graph = sum_of_digits(forms, odd, bits);
  for (const Factor* factor : factors) {
    graph.output.source = graph.add(factor->times(graph.output.source));
  }
  graph.output.shift = zeros;
  return graph;
}

std::optional<AdderGraph> with_threes_added(AdderGraph graph) {
  bool changed = false;
  for (Addends& sum : graph.sums) {
    for (Addend& one : sum) {
      for (Addend& four : sum) {
        if (four.source != one.source || four.shift != one.shift + 2 || four.sign == one.sign) {
          continue;
        }
        one.sign = four.sign;
        --four.shift;
        changed = true;
      }
    }
  }
  return changed ? std::optional(graph) : std::nullopt;
}

std::span<const Factor> factors_below(int bits) {
  return std::span(all_factors).first(bits < 3 ? std::max(bits - 1, 0) : 2 * bits - 4);
}

}  // namespace byconst
