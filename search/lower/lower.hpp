// From a Sketch to a priced Program: selection, order, registers, frame.
#pragma once

#include <array>
#include <optional>
#include <unordered_map>

#include "core/type.hpp"
#include "machine/cost.hpp"
#include "machine/select/selection.hpp"

namespace byconst {

// Lower is better: the figures of the goal, and the registers written.
using Rank = std::array<int, 4>;

struct Lowered {
  Program program;
  Cost cost;
  Rank rank{};
};

// The goal's figure in sixteenths, with a little for the next figure, so that parts can be added.
using Score = int;

class Lowering {
 public:
  Lowering(const Hardware& machine, Type argument, Type result, int result_count);

  const Signature& signature() const { return signature_; }

  // By the first rules that apply or, if `thorough`, by the best of their alternatives and orders.
  std::optional<Lowered> lower(const Sketch& sketch, bool thorough) const;

  // The cost of a fragment, wherever its inputs and outputs lie and with all saves already made.
  // Only the low `bits` of each output count. Answers are remembered, so one thread asks at a time.
  Score score(const Sketch& sketch, int bits) const;

  // What one plain instruction adds to a score: beside others, and if it waits for the last.
  Score unit() const;
  Score chained_unit() const;

 private:
  class Attempts;

  std::optional<Lowered> finish(const Selection& selection) const;
  Score fresh_score(const Sketch& sketch, int bits) const;
  Score score_of(const Cost& cost) const;

  const Hardware* machine_;
  Signature signature_;
  Delivery delivery_;
  std::vector<std::uint16_t> savable_;
  mutable std::unordered_map<std::size_t, Score> scores_;  // by hash: a collision only misranks
};

}  // namespace byconst
