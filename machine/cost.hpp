// What a Program costs on a CPU. Every figure is modelled; the return is left out, and so are
// hoisted instructions.
#pragma once

#include <array>

#include "core/settings.hpp"
#include "machine/cpu.hpp"
#include "machine/instruction.hpp"

namespace byconst {

struct Cost {
  int length = 0;
  // From an argument fresh out of the ALU until the ALU can use the last result, in the worst case.
  int cycles = 0;
  int bytes = 0;  // with literals
};

// Registers may be real or virtual. Equal literals share one word of the pool.
Cost price(const Cpu& cpu, const Program& program);

// Whether it has no branch, and no instruction that counts takes a time that depends on its data.
bool is_constant_time(const Cpu& cpu, const Program& program);

// Lower is better: the goal's own figure, then the other two.
constexpr std::array<int, 3> ranking(const Cost& cost, Goal goal) {
  if (goal == Goal::speed) return {cost.cycles, cost.length, cost.bytes};
  if (goal == Goal::size) return {cost.bytes, cost.cycles, cost.length};
  return {cost.length, cost.cycles, cost.bytes};
}

}  // namespace byconst
