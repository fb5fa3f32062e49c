#include "machine/paths.hpp"

#include <fmt/format.h>

namespace byconst {
namespace {

constexpr int most_turns = 1'000;

struct Traversal {
  std::vector<std::size_t> order;  // reverse postorder
  std::vector<Successors> predecessors;
};

Traversal traverse(std::size_t size, std::size_t entry,
                   const std::function<Successors(std::size_t)>& successors) {
  Traversal found{{}, std::vector<Successors>(size)};
  std::vector<bool> seen(size);
  std::vector<std::pair<std::size_t, Successors>> open{{entry, successors(entry)}};
  seen[entry] = true;
  while (!open.empty()) {
    auto& [node, rest] = open.back();
    if (rest.empty()) {
      found.order.push_back(node);
      open.pop_back();
      continue;
    }
    const std::size_t next = rest.back();
    rest.pop_back();
    found.predecessors.at(next).push_back(node);
    if (seen[next]) continue;
    seen[next] = true;
    open.emplace_back(next, successors(next));
  }
  std::ranges::reverse(found.order);
  return found;
}

}  // namespace

Value Path::is_taken() const {
  TermGraph& graph = circuit_->graph;
  return {&graph, steps_.empty() ? graph.constant(1, 1) : steps_.back().all};
}

void Path::assume(Value condition) {
  if (condition.known() != 1) steps_.push_back({condition.term, (is_taken() & condition).term});
}

Value Path::all_from(std::size_t first) const {
  if (first == 0) return is_taken();
  Value all = is_taken().like(1);
  for (const Step& step : std::span(steps_).subspan(first)) {
    all = all & Value{all.graph, step.condition};
  }
  return all;
}

// The two agree up to some branch, and only what follows it tells them apart.
Value Path::join(const Path& other) {
  const std::size_t shared = shared_with(other);
  const Value ours = all_from(shared);
  const Value theirs = other.all_from(shared);
  steps_.resize(shared);
  if (ours != ~theirs) assume(ours | theirs);
  return theirs;
}

std::size_t Path::shared_with(const Path& other) const {
  return std::ranges::mismatch(steps_, other.steps_, {}, &Step::condition, &Step::condition).in1 -
         steps_.begin();
}

bool Path::operator<(const Path& other) const {
  return std::ranges::lexicographical_compare(steps_, other.steps_, {}, &Step::condition,
                                              &Step::condition);
}

void Path::require(Value condition, const std::string& failure, const Origin& origin,
                   Obligation::Kind kind) const {
  if (condition.known() == 1) return;
  const Value holds = select(is_taken(), condition, condition.like(1));
  if (holds.known() == 0 && kind != Obligation::Kind::fault) throw LineError(origin, failure);
  if (holds.known() != 1) circuit_->obligations.push_back({holds.term, failure, origin, kind});
}

void Path::forbid(const std::string& failure, const Origin& origin, Obligation::Kind kind) const {
  require(is_taken().like(0), failure, origin, kind);
}

Value Path::fresh(const std::string& name, int bits) const {
  TermGraph& graph = circuit_->graph;
  const std::size_t count = graph.unknown_names().size();
  return {&graph,
          graph.unknown(
              graph.has_unknown(name) ? fmt::format("{} (unknown {})", name, count) : name, bits)};
}

Unrolling::Unrolling(const std::vector<Int128>& inputs) {
  for (const Int128 x : inputs) runs_.emplace_back(x, std::vector<Uint128>{});
}

bool Unrolling::goes_on(const Path& path, int turns, const Origin& origin) {
  const Value is_taken = path.is_taken();
  const bool is_wanted = std::ranges::any_of(runs_, [&](auto& run) {
    evaluate_more(*is_taken.graph, run.first, {}, run.second);
    return run.second[is_taken.term] != 0;
  });
  if (!is_wanted) {
    path.forbid("a loop whose count has no bound that could be found", origin,
                Obligation::Kind::turns);
  } else if (turns == most_turns) {
    throw LineError(
        origin,
        fmt::format("a loop of more than {} turns cannot be verified; narrow --range", most_turns));
  }
  return is_wanted;
}

// Each node is filed under the loops that hold it, outermost first.
RunningOrder::RunningOrder(std::size_t size, std::size_t entry,
                           const std::function<Successors(std::size_t)>& successors)
    : ranks_(size) {
  auto [order, predecessors] = traverse(size, entry, successors);
  const auto number = [&, &order = order] {
    for (std::size_t i = 0; i < order.size(); ++i) ranks_[order[i]] = i;
  };
  number();
  std::vector<Successors> keys(size);
  for (const std::size_t head : order) {
    const std::size_t rank = ranks_[head];
    keys[head].push_back(rank);
    for (Successors pending = predecessors[head]; !pending.empty();) {
      const std::size_t node = pending.back();
      pending.pop_back();
      if (ranks_[node] <= rank || (!keys[node].empty() && keys[node].back() == rank)) continue;
      keys[node].push_back(rank);
      pending.insert(pending.end(), predecessors[node].begin(), predecessors[node].end());
    }
  }
  std::ranges::sort(order, [&](std::size_t a, std::size_t b) { return keys[a] < keys[b]; });
  number();
  for (const std::size_t node : order) {
    for (const std::size_t from : predecessors[node]) {
      if (ranks_[from] < ranks_[node]) continue;
      loop_ends_[node] = std::max(loop_ends_[node], ranks_[from]);
    }
  }
}

void throw_first_unread(const Circuit& circuit) {
  for (const Obligation& one : circuit.obligations) {
    if (one.kind != Obligation::Kind::fault) throw LineError(one.origin, one.failure);
  }
  if (circuit.obligations.empty()) throw Error("the function never returns");
  const Obligation& last = circuit.obligations.back();
  throw LineError(last.origin, "the function never returns: " + last.failure);
}

}  // namespace byconst
