#include "search/multiply/shortlist.hpp"

#include <algorithm>

#include "search/multiply/lower.hpp"

namespace byconst {
namespace {

using PerValue = boost::container::small_vector<int, 32>;

// When the outputs are ready, if a value is ready a cycle after its operands and a shifted operand
// is needed a cycle early, unless the shift is at most `quick_shift`. A doubling is an addition,
// and a core that has quick shifts does any shift quickly on its own.
int latency(const Chain& chain, int quick_shift, bool single_issue) {
  PerValue ready{0};
  const auto start = [&](int value, int shift) {
    return ready[value] + (shift > quick_shift ? 1 : 0);
  };
  for (const ShiftAdd& step : chain.steps) {
    const bool is_quick =
        step.right.sign == 0 && step.left.sign > 0 && (step.left.shift == 1 || quick_shift > 0);
    const int operands = std::max(start(step.left.source, is_quick ? 0 : step.left.shift),
                                  start(step.right.source, step.right.shift));
    ready.push_back(std::max(operands, single_issue ? ready.back() : 0) + 1);
  }
  return *std::ranges::max_element(ready);
}

// For each value, the last value computed from it; outputs outlive them all.
PerValue last_uses(const Chain& chain) {
  PerValue last(chain.steps.size() + 1, 0);
  int value = 0;
  for (const ShiftAdd& step : chain.steps) {
    last[step.left.source] = ++value;
    if (step.right.sign != 0) last[step.right.source] = value;
  }
  for (const int output : chain.outputs) last[output] = value + 1;
  return last;
}

int registers_needed(const PerValue& last_use) {
  PerValue dying(last_use.size() + 1, 0);
  int live = 0;
  int most = 0;
  for (std::size_t value = 0; value < last_use.size(); ++value) {
    live += 1 - dying[value];
    ++dying[last_use[value]];
    most = std::max(most, live);
  }
  return most;
}

// The copies needed where only additions and scaling by up to 8 have a destination of their own,
// and the result belongs in another register than x.
int moves_needed(const Chain& chain, const PerValue& last_use) {
  int moves = 0;
  bool changes_register = false;
  int value = 0;
  for (const ShiftAdd& step : chain.steps) {
    ++value;
    if (step.left.sign > 0 && step.right.sign >= 0 && step.left.shift <= 3) {
      changes_register = true;
    } else if (last_use[step.left.source] > value) {
      ++moves;
    }
  }
  return changes_register ? moves : std::max(moves, 1);
}

using Rank = std::array<int, 3>;

// The first ranking must lead with the length.
auto rankings(const StepForms& forms, const Chain& chain) {
  const PerValue last_use = last_uses(chain);
  const int length = chain_length(forms, chain);
  const int registers = registers_needed(last_use);
  const int with_moves = length + moves_needed(chain, last_use);
  const int depth = latency(chain, 64, false);
  const int stalled = latency(chain, 0, true);
  const int slow_shifts = latency(chain, 0, false);
  const int slow_far_shifts = latency(chain, 4, false);
  return std::to_array<Rank>({{length, registers, depth},
                              {length, depth, registers},
                              {length, stalled, registers},
                              {length, slow_shifts, registers},
                              {length, slow_far_shifts, registers},
                              {length + registers, length, depth},
                              {with_moves, depth, length},
                              {stalled, length, registers},
                              {depth, length, registers},
                              {depth, with_moves, registers},
                              {depth + length, depth, registers},
                              {slow_shifts, length, registers},
                              {slow_far_shifts, length, registers}});
}

}  // namespace

void Shortlist::offer(const Chain& chain) {
  const auto ranks = rankings(*forms_, chain);
  const bool first = places_.empty();
  places_.resize(ranks.size());
  const auto subtractions = static_cast<int>(std::ranges::count_if(
      chain.steps, [](const ShiftAdd& step) { return step.left.sign < 0 || step.right.sign < 0; }));
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    Place& place = places_[i];
    if (first || std::tie(ranks[i], subtractions) < std::tie(place.rank, place.subtractions)) {
      place = {ranks[i], subtractions, chain};
    }
  }
}

void Shortlist::offer(const AdderGraph& graph) {
  for (const Chain& chain : lowerings(*forms_, graph)) offer(chain);
  if (const std::optional<AdderGraph> plainer = with_threes_added(graph)) offer(*plainer);
}

std::vector<Chain> Shortlist::chains() const {
  std::vector<Chain> chains;
  for (const Place& place : places_) {
    if (std::ranges::find(chains, place.chain) == chains.end()) chains.push_back(place.chain);
  }
  std::ranges::stable_sort(chains, {},
                           [&](const Chain& chain) { return chain_length(*forms_, chain); });
  return chains;
}

}  // namespace byconst
