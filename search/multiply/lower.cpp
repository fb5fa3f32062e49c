#include "search/multiply/lower.hpp"

#include <algorithm>
#include <utility>

namespace byconst {
namespace {

enum class Order {
  nested,    // from the highest addend down, as in Horner's rule, but one-step pairs first
  running,   // a running total from the lowest addend up, which shifts only older values
  balanced,  // neighbours in pairs, for the least depth
};

struct Style {
  Order order = Order::nested;
  bool shift_first = false;   // the last node's addends take the output's shift
  std::uint64_t negated = 0;  // bit i: rather hold node i + 1 negated
};

constexpr std::size_t most_nodes_for_all_signs = 7;

// The place of the lower of the two neighbours to add next.
std::size_t next_pair(const ChainBuilder& builder, const Addends& sum, Order order,
                      std::size_t last) {
  if (order == Order::running) return 0;
  if (order == Order::balanced) return last + 2 < sum.size() ? last + 1 : 0;
  for (std::size_t low = sum.size() - 1; low-- > 0;) {
    if (builder.adds_in_one_step(sum[low], sum[low + 1])) return low;
  }
  return sum.size() - 2;
}

Addend add_up(ChainBuilder& builder, Addends& sum, Order order, int wished_sign, int most_pending) {
  for (auto next = sum.begin(); next != sum.end(); ++next) {
    std::rotate(std::ranges::upper_bound(sum.begin(), next, next->shift, {}, &Addend::shift), next,
                next + 1);
  }
  for (std::size_t low = sum.size(); sum.size() > 1;) {
    low = next_pair(builder, sum, order, low);
    sum[low] = builder.add(sum[low], sum[low + 1], wished_sign, most_pending);
    sum.erase(sum.begin() + static_cast<std::ptrdiff_t>(low) + 1);
  }
  return sum.front();
}

// The graph's output, with its shift and sign pending.
Addend build(ChainBuilder& builder, const AdderGraph& graph, const Style& style, int input) {
  boost::container::small_vector<Addend, 16> nodes{{input, 0, 1}};
  const auto placed = [&](const Addend& addend, int shift) {
    const Addend& node = nodes[addend.source];
    return Addend{node.source, node.shift + addend.shift + shift, node.sign * addend.sign};
  };
  int early_shift = 0;
  for (Addends sum : graph.sums) {
    const std::size_t index = nodes.size() - 1;
    const bool is_output = std::cmp_equal(nodes.size(), graph.output.source);
    const bool shifts_now = is_output && style.shift_first;
    if (shifts_now) early_shift = graph.output.shift;
    for (Addend& addend : sum) addend = placed(addend, early_shift);
    const int inner_sign = (style.negated >> (index % 64) & 1) != 0 ? -1 : 1;
    nodes.push_back(add_up(builder, sum, style.order, is_output ? graph.output.sign : inner_sign,
                           shifts_now ? 0 : 64));
  }
  return placed(graph.output, -early_shift);
}

// Signs for the inner nodes that leave none pending on the output, if there are any.
std::uint64_t helpful_signs(const StepForms& forms, const AdderGraph& graph, Order order) {
  if (forms.unbounded || graph.sums.empty()) return 0;
  const std::size_t inner = std::min(graph.sums.size(), most_nodes_for_all_signs) - 1;
  const std::size_t untried = graph.sums.size() - 1 - inner;
  for (std::uint64_t choice = 0; choice >> inner == 0; ++choice) {
    ChainBuilder builder(forms);
    const std::uint64_t negated = choice << (untried % 64);
    if (build(builder, graph, {order, false, negated}, 0).sign > 0) return negated;
  }
  return 0;
}

}  // namespace

int lower_into(ChainBuilder& builder, const AdderGraph& graph, int input) {
  return builder.settle(build(builder, graph, {}, input));
}

std::vector<Chain> lowerings(const StepForms& forms, const AdderGraph& graph) {
  std::vector<Chain> chains;
  const auto add = [&](const Style& style) {
    ChainBuilder builder(forms);
    const int output = builder.settle(build(builder, graph, style, 0));
    chains.push_back(builder.finish({&output, 1}));
  };
  std::size_t widest = 0;
  for (const Addends& sum : graph.sums) widest = std::max(widest, sum.size());
  const std::uint64_t negated = helpful_signs(forms, graph, Order::running);
  if (negated != 0) add({});
  for (const Order order : {Order::nested, Order::running, Order::balanced}) {
    if ((order == Order::running && widest < 3) || (order == Order::balanced && widest < 4)) break;
    add({order, false, negated});
    if (!forms.unbounded && graph.output.shift != 0) add({order, true, negated});
  }
  return chains;
}

}  // namespace byconst
