// Shifts and signs are cheap, so the search is over *bases*: the odd parts of magnitudes.
#include "search/multiply/sharing.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_map>

namespace byconst {
namespace {

using Bits = std::uint64_t;

Int128 signed_value(const StepForms& forms, Uint128 value) {
  return forms.unbounded ? static_cast<Int128>(value) : sign_extend(value, forms.bits);
}

// sign * (base << shift); the base is 0 if the value is, or if it would pass a word.
struct Split {
  Bits base = 0;
  int shift = 0;
  int sign = 1;
};

Split split(Int128 value) {
  const auto magnitude = static_cast<Uint128>(value < 0 ? -value : value);
  const int shift = std::countr_zero(static_cast<Bits>(magnitude));
  const Uint128 base = magnitude >> shift;
  return {base >> 64 == 0 && shift < 64 ? static_cast<Bits>(base) : 0, shift, value < 0 ? -1 : 1};
}

// What to do for a constant that no two adders reach.
enum class Fallback { own_chain, simplest_operand };

class Sharer {
 public:
  Sharer(const StepForms& forms, std::span<const Bits> constants, std::span<const Chains> alone)
      : forms_(forms), alone_(alone), builder_(forms) {
    for (const Bits constant : constants) {
      targets_.push_back(split(signed_value(forms, constant)));
      bits_ = std::max(bits_, bit_length(targets_.back().base) + 1);
    }
    filter_bits_ = std::min(2 * bit_length(constants.size() * bits_) + 5, 26);
    filter_.resize(std::size_t{1} << filter_bits_);
    hold(1, {});
  }

  // Starts with the own chain of the constant `first`, if there is one.
  Chain run(Fallback fallback, std::optional<std::size_t> first) {
    if (first) take_own_chain(*first);
    while (take_those_in_reach()) {
      if (const Bits helper = most_helpful(); helper != 0) {
        take(helper);
      } else if (fallback == Fallback::own_chain) {
        take_own_chain(easiest_missing());
      } else {
        take_by_operands(targets_[easiest_missing()].base);
      }
    }
    std::vector<int> outputs;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const Split& target = targets_[i];
      outputs.push_back(target.base == 0 ? builder_.append(alone_[i].chains.front())
                                         : builder_.settle(addend_of(target)));
    }
    return builder_.finish(outputs);
  }

 private:
  bool is_missing(Bits base) const { return base != 0 && !held_.contains(base); }

  Addend addend_of(const Split& value) const {
    const Addend& base = held_.at(value.base);
    return {base.source, value.shift, value.sign * base.sign};
  }

  std::size_t filter_place(Bits base) const {
    return base * 0x9E37'79B9'7F4A'7C15 >> (64 - filter_bits_);
  }

  // Visits |plain +- (shifted << s)| for each s above 0 that keeps it within bounds.
  template <typename Visit>
  void for_each_sum(Bits plain, Bits shifted, const Visit& visit) const {
    const int most_shift = std::min(bits_, 64) - bit_length(shifted);
    for (int shift = 1; shift <= most_shift; ++shift) {
      const Bits addend = shifted << shift;
      if (plain + addend > plain) visit(plain + addend);
      visit(plain > addend ? plain - addend : addend - plain);
    }
  }

  // Visits the bases from which one adder gives `base`, with a held value or alone.
  template <typename Visit>
  void for_each_operand(Bits base, const Visit& visit) const {
    for (const Bits held : order_) {
      for_each_sum(base, held, visit);
      for (const int sign : {1, -1}) {
        if (const Bits rest = split(base - Int128{held} * sign).base; rest != 0) visit(rest);
      }
    }
    for (const Factor& factor : factors_below(std::min(bits_, 64))) {
      if (base % factor.value == 0) visit(base / factor.value);
    }
  }

  void hold(Bits base, const Addend& addend) {
    if (!held_.try_emplace(base, addend).second) return;
    order_.push_back(base);
    const auto mark = [&](Bits sum) { filter_[filter_place(sum)] = true; };
    for (const Bits other : order_) {
      for_each_sum(base, other, mark);
      for_each_sum(other, base, mark);
    }
  }

  // The pairs of held values whose sum is `base`.
  std::vector<std::array<Addend, 2>> ways_to(Bits base) const {
    std::vector<std::array<Addend, 2>> ways;
    for (const Bits held : order_) {
      for (const int sign : {1, -1}) {
        const Split rest = split(base - Int128{held} * sign);
        if (held_.contains(rest.base))
          ways.push_back({addend_of({held, 0, sign}), addend_of(rest)});
      }
    }
    return ways;
  }

  bool is_in_reach(Bits base) const {
    return filter_[filter_place(base)] && !ways_to(base).empty();
  }

  // Takes the cheapest way, and holds the base with the sign that a constant wants.
  void take(Bits base) {
    const auto target = std::ranges::find(targets_, base, &Split::base);
    const int sign = target == targets_.end() ? 1 : target->sign;
    const auto cost = [&](const std::array<Addend, 2>& way) {
      ChainBuilder trial = builder_;
      const bool negates = trial.add(way[0], way[1], sign).sign != sign;
      return 2 * trial.length() + (negates ? 1 : 0);
    };
    const auto [a, b] = std::ranges::min(ways_to(base), {}, cost);
    hold(base, builder_.add(a, b, sign));
  }

  // Whether any constant is still missing.
  bool take_those_in_reach() {
    for (std::size_t before = 0; std::exchange(before, order_.size()) != order_.size();) {
      for (const Split& target : targets_) {
        if (is_missing(target.base) && !ways_to(target.base).empty()) take(target.base);
      }
    }
    return std::ranges::any_of(targets_, [&](const Split& t) { return is_missing(t.base); });
  }

  // The base in reach that brings most constants within reach; 0 if none brings any.
  Bits most_helpful() const {
    std::map<Bits, std::vector<Bits>> helped;
    for (const Split& target : targets_) {
      if (!is_missing(target.base)) continue;
      for_each_operand(target.base, [&](Bits operand) {
        if (!filter_[filter_place(operand)]) return;
        std::vector<Bits>& bases = helped[operand];
        if (!std::ranges::contains(bases, target.base)) bases.push_back(target.base);
      });
    }
    std::pair<Bits, std::size_t> best{0, 0};
    for (const auto& [operand, bases] : helped) {
      if (bases.size() > best.second && is_missing(operand) && is_in_reach(operand)) {
        best = {operand, bases.size()};
      }
    }
    return best.first;
  }

  std::size_t easiest_missing() const {
    std::pair<int, std::size_t> best{INT_MAX, 0};
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      if (!is_missing(targets_[i].base)) continue;
      best = std::min(best, {chain_length(forms_, alone_[i].chains.front()), i});
    }
    return best.second;
  }

  void take_own_chain(std::size_t target) {
    const std::size_t known = builder_.values().size();
    builder_.append(alone_[target].chains.front());
    for (std::size_t i = known; i < builder_.values().size(); ++i) {
      const Split value = split(signed_value(forms_, builder_.values()[i]));
      if (value.base != 0 && value.shift == 0) {
        hold(value.base, {static_cast<int>(i), 0, value.sign});
      }
    }
    // The chain of an even constant need not pass through its base.
    if (is_missing(targets_[target].base)) targets_[target].base = 0;
  }

  // Dropping the lowest digit always leaves a simpler operand, so this ends.
  void take_by_operands(Bits base) {
    if (!is_missing(base)) return;
    if (ways_to(base).empty()) {
      std::pair<int, Bits> simplest{INT_MAX, 0};
      for_each_operand(base, [&](Bits operand) {
        simplest = std::min(simplest, {is_in_reach(operand) ? 0 : intricacy(operand), operand});
      });
      take_by_operands(simplest.second);
    }
    if (is_missing(base)) take(base);
  }

  const StepForms& forms_;
  std::span<const Chains> alone_;
  ChainBuilder builder_;
  std::vector<Split> targets_;  // a base of 0: the constant comes from its own chain
  int bits_ = 0;                // of the largest addend worth trying
  std::unordered_map<Bits, Addend> held_;
  std::vector<Bits> order_;  // the keys of held_, oldest first
  int filter_bits_ = 0;
  std::vector<bool> filter_;  // a hash of every base in reach is set, and of few others
};

constexpr std::size_t most_first_constants = 4;

}  // namespace

void share_steps(const StepForms& forms, std::span<const std::uint64_t> constants,
                 std::span<const Chains> alone, Shortlist& shortlist) {
  // Side by side, with each one's shortest chain and with each one's longest, which is shallow.
  for (const bool shortest : {true, false}) {
    ChainBuilder builder(forms);
    std::vector<int> outputs;
    for (const Chains& found : alone) {
      outputs.push_back(builder.append(shortest ? found.chains.front() : found.chains.back()));
    }
    shortlist.offer(builder.finish(outputs));
  }
  const std::size_t firsts = constants.size() <= most_first_constants ? constants.size() : 0;
  std::vector<Chain> chains(2 * (firsts + 1));
  tbb::parallel_for(std::size_t{0}, chains.size(), [&](std::size_t i) {
    chains[i] = Sharer(forms, constants, alone)
                    .run(i % 2 == 0 ? Fallback::own_chain : Fallback::simplest_operand,
                         i / 2 < firsts ? std::optional(i / 2) : std::nullopt);
  });
  for (const Chain& chain : chains) shortlist.offer(chain);
}

// Each different constant comes from a step of its own, no sooner than its own bound allows.
int shared_lower_bound(const StepForms& forms, std::span<const std::uint64_t> constants,
                       std::span<const Chains> alone) {
  std::map<Bits, int> bound_of;
  int most = 0;
  for (std::size_t i = 0; i < constants.size(); ++i) {
    const Bits constant = forms.unbounded ? split(constants[i]).base : constants[i];
    int& bound = bound_of.try_emplace(constant, INT_MAX).first->second;
    bound = std::min(bound, alone[i].lower_bound);
    most = std::max(most, alone[i].lower_bound);
  }
  std::vector<int> bounds;
  for (const auto& [constant, bound] : bound_of) {
    if (bound > 0) bounds.push_back(bound);
  }
  std::ranges::sort(bounds);
  int steps = 0;
  for (const int bound : bounds) steps = std::max(steps + 1, bound);
  return std::max(steps, most);
}

}  // namespace byconst
