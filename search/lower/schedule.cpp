#include "search/lower/schedule.hpp"

#include <algorithm>
#include <tuple>

namespace byconst {
namespace {

// Steps first..last, which stay together.
struct Bundle {
  std::size_t first = 0;
  std::size_t last = 0;
  std::vector<std::pair<int, int>> needs;  // a bundle, and the cycles to leave after it starts
  int height = 0;                          // cycles from its start to the end of the program
  int start = -1;                          // once placed
};

class ListScheduler {
 public:
  ListScheduler(const Selection& selection, const Cpu& cpu)
      : steps_(selection.steps), cpu_(cpu), readers_left_(selection.value_end) {
    for (const Selected& step : steps_) {
      for (const Virtual source : step.sources) ++readers_left_[source];
    }
    for (const Virtual output : selection.outputs) ++readers_left_[output];
    gather_bundles();
    link_bundles(selection.value_end);
  }

  std::vector<Selected> run(Order order) {
    std::vector<Selected> placed;
    placed.reserve(steps_.size());
    while (placed.size() < steps_.size())
      place(order == Order::by_latency    ? soonest()
            : order == Order::by_pressure ? thriftiest()
                                          : oldest(),
            placed);
    return placed;
  }

 private:
  const ClassTiming& timing(std::size_t step) const {
    return cpu_.timing(steps_[step].effects.timing);
  }

  void gather_bundles() {
    for (std::size_t i = steps_.size(); i-- > 0;) {
      Bundle bundle{i, i};
      bool needs_flags = steps_[i].effects.reads_flags;
      while (needs_flags && i > 0) {
        const Effects& earlier = steps_[--i].effects;
        needs_flags = earlier.reads_flags || !earlier.writes_flags;
      }
      bundle.first = i;
      bundles_.push_back(bundle);
    }
    std::ranges::reverse(bundles_);
  }

  void link_bundles(int value_end) {
    std::vector<int> maker(value_end, -1);
    for (int b = 0; b < std::ssize(bundles_); ++b) {
      Bundle& bundle = bundles_[b];
      for (std::size_t i = bundle.first; i <= bundle.last; ++i) {
        for (const Virtual source : steps_[i].sources) {
          const int from = maker[source];
          if (from >= 0 && from != b)
            bundle.needs.emplace_back(from, duration(bundles_[from]) + lead(i, source));
        }
        for (const Virtual result : steps_[i].results) maker[result] = b;
      }
      bundle.height = duration(bundle);
    }
    for (std::size_t b = bundles_.size(); b-- > 0;) {
      for (const auto& [from, wait] : bundles_[b].needs) {
        bundles_[from].height = std::max(bundles_[from].height, wait + bundles_[b].height);
      }
    }
  }

  int duration(const Bundle& bundle) const {
    return static_cast<int>(bundle.last - bundle.first) + timing(bundle.last).latency;
  }

  int lead(std::size_t step, Virtual source) const {
    const auto early = [&](const Use& use) {
      return use.reg.number == source && (use.port == Port::shifted || use.port == Port::factor);
    };
    return std::ranges::any_of(steps_[step].effects.uses, early) ? timing(step).early : 0;
  }

  bool is_placed(int bundle) const { return bundles_[bundle].start >= 0; }
  bool is_constant(int bundle) const { return steps_[bundles_[bundle].first].constant != 0; }

  int earliest(const Bundle& bundle) const {
    int cycle = slot_ / cpu_.issue_width;
    for (const auto& [from, wait] : bundle.needs)
      cycle = std::max(cycle, bundles_[from].start + wait);
    return cycle;
  }

  // The values that the bundle brings to life, less those whose last reader it is.
  int growth(const Bundle& bundle) const {
    int change = 0;
    for (std::size_t i = bundle.first; i <= bundle.last; ++i) {
      change += static_cast<int>(std::ranges::count_if(
          steps_[i].results, [&](Virtual v) { return readers_left_[v] > 0; }));
      change -= static_cast<int>(std::ranges::count_if(
          steps_[i].sources, [&](Virtual v) { return readers_left_[v] == 1; }));
    }
    return change + static_cast<int>(std::ranges::count_if(
                        bundle.needs, [&](const auto& need) { return !is_placed(need.first); }));
  }

  // The ready bundle of least key. With `lazy_constants`, a constant comes only with its reader.
  template <class Key>
  int least(bool lazy_constants, Key key) const {
    int best = -1;
    for (int b = 0; b < std::ssize(bundles_); ++b) {
      const auto met = [&](const auto& need) {
        return is_placed(need.first) || (lazy_constants && is_constant(need.first));
      };
      if (is_placed(b) || !std::ranges::all_of(bundles_[b].needs, met)) continue;
      if (best < 0 || key(b) < key(best)) best = b;
    }
    return best;
  }

  int soonest() const {
    return least(false,
                 [&](int b) { return std::pair(earliest(bundles_[b]), -bundles_[b].height); });
  }

  int oldest() const {
    return least(true,
                 [&](int b) { return std::pair(is_constant(b), steps_[bundles_[b].last].word); });
  }

  int thriftiest() const {
    return least(
        true, [&](int b) { return std::pair(is_constant(b), std::min(growth(bundles_[b]), 1)); });
  }

  void place(int index, std::vector<Selected>& placed) {
    Bundle& bundle = bundles_[index];
    for (const auto& need : bundle.needs) {
      if (!is_placed(need.first)) place(need.first, placed);
    }
    bundle.start = earliest(bundle);
    slot_ = std::max(slot_, bundle.start * cpu_.issue_width);
    for (std::size_t i = bundle.first; i <= bundle.last; ++i) {
      slot_ += timing(i).issue > 1 ? timing(i).issue * cpu_.issue_width : 1;
      for (const Virtual source : steps_[i].sources) --readers_left_[source];
      placed.push_back(steps_[i]);
    }
  }

  const std::vector<Selected>& steps_;
  const Cpu& cpu_;
  std::vector<int> readers_left_;
  std::vector<Bundle> bundles_;
  int slot_ = 0;  // issue slots gone by
};

Selection with_outputs_last(Selection selection) {
  std::vector<bool> is_read(selection.value_end);
  for (const Selected& step : selection.steps) {
    for (const Virtual source : step.sources) is_read[source] = true;
  }
  std::stable_partition(selection.steps.begin(), selection.steps.end(), [&](const Selected& step) {
    return step.results.size() != 1 || is_read[step.results[0]] || step.effects.reads_flags ||
           step.effects.writes_flags;
  });
  return selection;
}

}  // namespace

Selection reorder(const Selection& selection, const Cpu& cpu, Order order) {
  if (order == Order::as_selected) return selection;
  if (order == Order::outputs_last) return with_outputs_last(selection);
  return {ListScheduler(selection, cpu).run(order), selection.inputs, selection.outputs,
          selection.value_end};
}

void hoist_constants(Selection& selection, int count) {
  for (Selected& step : selection.steps)
    step.instruction.hoisted = step.constant != 0 && step.constant <= count;
  std::stable_partition(selection.steps.begin(), selection.steps.end(),
                        [](const Selected& step) { return step.instruction.hoisted; });
}

}  // namespace byconst
