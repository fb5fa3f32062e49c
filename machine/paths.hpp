// Control flow as data flow, for instructions and for C alike: every path runs, and where paths
// meet their values are chosen between by the conditions that set them apart. Loops are unrolled.
#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "machine/value.hpp"

namespace byconst {

// The inputs on which control gets somewhere.
class Path {
 public:
  explicit Path(Circuit& circuit) : circuit_(&circuit) {}

  Value is_taken() const;
  void assume(Value condition);
  // Takes in the inputs of `other`, and gives the condition that tells them from its own.
  Value join(const Path& other);
  // How many conditions the two start with alike.
  std::size_t shared_with(const Path& other) const;
  bool operator<(const Path& other) const;

  // `condition` must hold on this path. If that is no fault and plainly fails, throws LineError.
  void require(Value condition, const std::string& failure, const Origin& origin,
               Obligation::Kind kind = Obligation::Kind::fault) const;
  // No input may take this path.
  void forbid(const std::string& failure, const Origin& origin, Obligation::Kind kind) const;
  // An unknown that no other equals, though it be of the same name.
  Value fresh(const std::string& name, int bits) const;

 private:
  struct Step {
    Term condition = 0;
    Term all = 0;  // this one and those before
  };
  Value all_from(std::size_t first) const;

  Circuit* circuit_;
  std::vector<Step> steps_;
};

// One State for several, at least one, that exclude each other. A State has path() and merge().
// Those that parted last are joined first, so that an if and its else cancel.
template <class State>
State joined(std::vector<State> states) {
  if (states.size() == 1) return std::move(states[0]);
  std::vector<State*> sorted;
  for (State& state : states) sorted.push_back(&state);
  std::ranges::sort(sorted, [](State* a, State* b) { return a->path() < b->path(); });
  std::vector<State*> open;
  for (std::size_t i = 0; i <= sorted.size(); ++i) {
    while (open.size() > 1) {
      State& last = *open.back();
      State& before = *open[open.size() - 2];
      if (i < sorted.size() &&
          last.path().shared_with(before.path()) < last.path().shared_with(sorted[i]->path())) {
        break;
      }
      before.merge(std::move(last));
      open.pop_back();
    }
    if (i < sorted.size()) open.push_back(sorted[i]);
  }
  return std::move(*open[0]);
}

// How far a loop is unrolled whose count depends on x: as far as any of some inputs takes it. That
// no other input takes it further is left to the prover, as an Obligation.
class Unrolling {
 public:
  explicit Unrolling(const std::vector<Int128>& inputs);

  // Whether the path goes round once more, after `turns` such turns.
  bool goes_on(const Path& path, int turns, const Origin& origin);

 private:
  std::vector<std::pair<Int128, std::vector<Uint128>>> runs_;
};

using Successors = std::vector<std::size_t>;

// The nodes of a graph that its entry reaches, each after those that lead to it but for the edges
// that close loops, and each loop in one piece.
class RunningOrder {
 public:
  RunningOrder(std::size_t size, std::size_t entry,
               const std::function<Successors(std::size_t)>& successors);

  std::size_t rank(std::size_t node) const { return ranks_[node]; }
  // The rank of the last node in the loop that starts here.
  std::size_t loop_end(std::size_t node) const { return loop_ends_.at(node); }

 private:
  std::vector<std::size_t> ranks_;
  std::map<std::size_t, std::size_t> loop_ends_;
};

// The States that wait to run. Any order would be right; this one keeps them few, and keeps the
// turns of a loop apart, so that its counter stays a constant.
template <class State>
class Agenda {
 public:
  Agenda(const RunningOrder& order, Unrolling& unrolling, std::size_t entry, State start)
      : order_(&order), unrolling_(&unrolling) {
    Waiting& first = waiting_[{order.rank(entry), 0}];
    first.node = entry;
    first.states.push_back(std::move(start));
  }

  // From the node that next() last gave.
  void send(State state, std::size_t node, const Origin& origin) {
    const std::size_t rank = order_->rank(node);
    const bool is_back = rank <= order_->rank(current_);
    // It waits at the end of its loop, and of two that end together the inner goes first.
    Waiting& place = waiting_[is_back ? Key{order_->loop_end(node), ~rank} : Key{rank, 0}];
    place.node = node;
    if (is_back) place.closes_loop = origin;
    place.states.push_back(std::move(state));
  }

  std::optional<std::pair<std::size_t, State>> next() {
    while (!waiting_.empty()) {
      Waiting first = std::move(waiting_.extract(waiting_.begin()).mapped());
      State state = joined(std::move(first.states));
      current_ = first.node;
      Visit& visit = visits_[current_];
      const Term before = std::exchange(visit.is_taken, state.path().is_taken().term);
      if (!first.closes_loop) visit.turns = visit.fixed_turns = 0;
      // An endless loop is no obstacle if no input gets to it.
      const bool is_fixed = before == visit.is_taken && ++visit.fixed_turns % 256 != 0;
      if (!first.closes_loop || is_fixed ||
          unrolling_->goes_on(state.path(), visit.turns++, *first.closes_loop)) {
        return std::pair{current_, std::move(state)};
      }
    }
    return std::nullopt;
  }

 private:
  using Key = std::pair<std::size_t, std::size_t>;
  struct Waiting {
    std::size_t node = 0;
    std::vector<State> states;
    std::optional<Origin> closes_loop;
  };
  struct Visit {
    Term is_taken = 0;
    int turns = 0;  // those that only some inputs took
    int fixed_turns = 0;
  };

  const RunningOrder* order_;
  Unrolling* unrolling_;
  std::size_t current_ = 0;
  std::map<Key, Waiting> waiting_;
  std::map<std::size_t, Visit> visits_;
};

// For a run in which no path came to an end: the Error of the first that was not understood.
[[noreturn]] void throw_first_unread(const Circuit& circuit);

}  // namespace byconst
