// What the parts of one search share: the machine, the budget, and the products priced so far.
#pragma once

#include <map>
#include <tuple>
#include <vector>

#include "core/bigint.hpp"
#include "search/lower/lower.hpp"
#include "search/multiply/chain.hpp"

namespace byconst {

// One way to multiply by a constant: ±(v * factor) << shift, by a chain or else by multiplies.
struct ProductWay {
  BigInt factor;
  bool negated = false;
  int shift = 0;
  std::optional<Chain> chain;
  BigInt first;  // a power of two, or its negative, times v is added before all that
  Score score = 0;
};

struct ProductWays {
  std::vector<ProductWay> ways;  // best first
  int least_steps = 0;           // no chain for the product has fewer; 0 if that was not sought
};

// All that the choice of a way depends on.
struct ProductKey {
  BigInt factor;
  int bits = 0;    // of the product that must be right
  int demand = 0;  // of the product that are read
  int source_bits = 0;
  bool source_is_signed = false;
  bool accumulates = false;

  bool operator<(const ProductKey& other) const {
    return std::tie(bits, demand, source_bits, source_is_signed, accumulates, factor) <
           std::tie(other.bits, other.demand, other.source_bits, other.source_is_signed,
                    other.accumulates, other.factor);
  }
};

struct SearchContext {
  const Hardware& machine;
  const Lowering& lowering;
  std::int64_t effort = default_effort;
  // The products are the whole problem, so they get the whole effort; in a division they get
  // little.
  bool products_only = false;

  std::map<ProductKey, ProductWays> products;
  // Products that differ only in their operands have the same chains.
  std::map<std::tuple<StepForms, std::uint64_t, ChainLimits>, Chains> chains;

  // 0 below the default effort, 1 from there, and one more for each tenfold.
  int level() const {
    int level = 0;
    for (std::int64_t at = default_effort; at <= effort; at *= 10) ++level;
    return level;
  }
};

}  // namespace byconst
