// Adder graphs: multiplication with the instruction set left out. Shifts and signs are free here,
// and a node sums any number of addends, so one graph stands for every order of its additions.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <span>

#include "search/multiply/forms.hpp"
#include "search/shift_add.hpp"

namespace byconst {

using Addends = boost::container::small_vector<Addend, 4>;

// Node 0 is x, and node i + 1 is sums[i], which reads only earlier nodes.
struct AdderGraph {
  boost::container::small_vector<Addends, 6> sums;
  Addend output;

  // Appends a node and returns its number.
  int add(Addends sum);
};

// The coefficient that the graph computes, modulo 2^128.
Uint128 coefficient(const AdderGraph& graph);

// The fewest signed powers of two that sum to `value` modulo 2^64, or one less if 2^63 is one.
// The digits are never neighbours, so they are counted in place: baseline x86-64 has no popcnt.
constexpr int digit_weight(std::uint64_t value) {
  std::uint64_t count = value ^ (3 * value);
  count = (count | count >> 1) & 0x5555'5555'5555'5555;
  count = (count + (count >> 2)) & 0x3333'3333'3333'3333;
  count = (count + (count >> 4)) & 0x0F0F'0F0F'0F0F'0F0F;
  return static_cast<int>(count * 0x0101'0101'0101'0101 >> 56);
}

// Rises with the adders that a magnitude is likely to need: both short and sparse ones need few.
constexpr int intricacy(std::uint64_t value) { return bit_length(value) + 3 * digit_weight(value); }

// One sum of the fewest signed powers of two.
AdderGraph digit_graph(const StepForms& forms, std::uint64_t constant);

// Divides out factors 2^k + 1 and 2^k - 1 while that saves digits, then sums the digits left.
AdderGraph factored_graph(const StepForms& forms, std::uint64_t constant);

// The searches write 3 as 4 - 1. This writes it as 2 + 1, which more sets have in one step.
// Nothing if the graph has no such pair.
std::optional<AdderGraph> with_threes_added(AdderGraph graph);

// 2^shift + sign, which one adder multiplies by.
struct Factor {
  int shift = 0;
  int sign = 1;
  std::uint64_t value = 0;
  std::uint64_t inverse = 0;  // modulo 2^64

  Addends times(int source) const { return {{source, 0, sign}, {source, shift, 1}}; }
};

// Those whose shift is below `bits`, rising from 3.
std::span<const Factor> factors_below(int bits);

}  // namespace byconst
