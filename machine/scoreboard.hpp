// Counts the cycles of instructions in the order that they run. An in-order core starts each one
// when its operands, its unit and an issue slot are there. An out-of-order core starts it when its
// operands and a port are there, and takes at least what its issue width and each unit allow; work
// that does not depend on the argument counts only towards that. Memory has no wait states and
// branches are predicted.
#pragma once

#include <array>
#include <boost/container/small_vector.hpp>

#include "machine/cpu.hpp"

namespace byconst {

// Which time to take for an instruction whose time depends on its data.
enum class DataCase { best, middle, worst };

class Scoreboard {
 public:
  // A register that nothing has written counts as fresh out of the ALU at cycle 0.
  explicit Scoreboard(const Cpu& cpu, DataCase data_case = DataCase::worst);

  // `jumps` says that the next instruction is not the one that follows in memory.
  void run(const Effects& effects, bool jumps = false);

  // Whether the CPU turns a conditional branch over this instruction into a predicate for it.
  bool predicates(const Effects& skipped) const;
  // The two take one whole cycle, whichever way the branch goes.
  void run_predicated(const Effects& branch, const Effects& skipped);

  // The instruction ran long ago: it takes no time, and its results are there.
  void hoist(const Effects& effects);

  // Until all has issued and the ALU can use every result.
  int cycles() const;

 private:
  int& ready(Register reg);
  int operands_ready(const Effects& effects, const ClassTiming& timing);
  int take_port(int earliest, const ClassTiming& timing);
  int take_slot(int earliest, const ClassTiming& timing, int issue);
  void next_cycle(int cycles_later);
  int added_cycles(const Effects& effects, const ClassTiming& timing) const;

  const Cpu& cpu_;
  DataCase data_case_;
  int ticks_;  // in a cycle; the times of registers, flags and the finish are in these
  boost::container::small_vector<int, 512> ready_;         // by register number
  std::array<int, max_units> unit_turns_{};                // cycles times ports that are spoken for
  using PortsTaken = std::array<std::uint8_t, max_units>;  // by unit; the first counts them all
  boost::container::small_vector<PortsTaken, 64> taken_;   // by cycle
  int flags_ready_ = 0;
  int cycle_ = 0;  // in which the next instruction can issue
  int slots_used_ = 0;
  int finish_ = 0;
};

}  // namespace byconst
