// A Program without what a compiler does for itself: saves, restores and the building of constants.
// What is left are steps that compute, and steps that only say where a value is.
#pragma once

#include <optional>
#include <vector>

#include "machine/lift.hpp"
#include "machine/solution.hpp"

namespace byconst {

// A word of the stack or of the result array.
struct Cell {
  bool on_stack = false;
  std::int64_t offset = 0;

  auto operator<=>(const Cell&) const = default;
};

struct FlowStep {
  enum class Kind { compute, constant, store, load };
  Kind kind = Kind::compute;
  const Instruction* instruction = nullptr;
  Register reg;                       // constant, load: written. store: read
  std::uint64_t value = 0;            // constant
  Cell cell;                          // store, load
  bool flags_cross = false;           // flags set before this step are read by it or after it
  const Instruction* skip = nullptr;  // compute: a branch over it
};

// Which instructions become constant steps. Those of a literal pool and hoisted ones always do.
enum class TakeOut { literals, constants };

// Nothing if the program goes somewhere, or moves data, in a way that no FlowStep describes.
std::optional<std::vector<FlowStep>> essential_steps(const Solution& solution, const Lifted& lifted,
                                                     TakeOut take_out);

// The registers of a compute step, with those of its branch.
Effects effects(const FlowStep& step);

// Whether an instruction needs the register's old value. One that sets only a byte of it does.
bool needs_old_value(const Use& use);

}  // namespace byconst
