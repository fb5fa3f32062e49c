// Gives every value a real register, with the moves and spills that it takes.
#pragma once

#include <optional>
#include <vector>

#include "machine/select/selection.hpp"

namespace byconst {

struct RegisterPlan {
  std::vector<std::uint16_t> pool;     // all that may be used, best first
  std::vector<std::uint16_t> inputs;   // where each input arrives
  std::vector<std::uint16_t> outputs;  // where each output must end; empty if anywhere will do
  int output_bits = 64;
};

struct Assignment {
  Program program;  // without a frame
  RegisterSet written = 0;
  int slots = 0;
  bool crowded = false;  // a value had to wait outside the registers that could use it
};

// Nothing if the pool is too small for one of the instructions.
std::optional<Assignment> assign_registers(const Isa& isa, const Selection& selection,
                                           const RegisterPlan& plan);

}  // namespace byconst
