// What a piece of code costs, from the instructions that it runs. Our code and the compilers' are
// counted by the same rules: every figure is modelled, and the return is left out.
#pragma once

#include <set>
#include <span>
#include <string>
#include <unordered_set>
#include <vector>

#include "bench/disassembly.hpp"
#include "machine/solution.hpp"

namespace byconst {

enum class Check {
  proved,
  tested,  // right on every input that the emulator ran
  unknown,
  wrong,
};

struct Figures {
  std::vector<std::string> listing;
  // Least and most are over the inputs that were run, and over the data of a divider or an
  // early-out multiplier. The mean takes such an instruction at the middle of its range.
  int cycles_min = 0;
  double cycles_mean = 0;
  int cycles_max = 0;
  double instructions = 0;  // the mean number run, in library routines too
  int bytes = 0;            // with literals and library routines
  int stack_bytes = 0;
  int registers = 0;  // that it writes
  std::vector<std::string> calls;
  std::set<std::string> timing_hazards;  // why its time may depend on x: "a branch"
  bool multiplies = false;               // or divides, by an instruction
  Check check = Check::unknown;
};

struct TraceStep {
  const CodeLine* line = nullptr;
  bool jumps = false;
  bool hoisted = false;
};

// Gathers the figures that come from running: all but the listing, bytes, calls and check.
class Tally {
 public:
  explicit Tally(const Cpu& cpu) : cpu_(cpu) {}

  // One run, ending in the return if there is one.
  void add(std::span<const TraceStep> steps, bool counts_in_mean = true);

  Figures figures() const;

 private:
  void note(const CodeLine& line);

  const Cpu& cpu_;
  Figures sums_;
  int runs_ = 0;
  int runs_in_mean_ = 0;
  std::unordered_set<const CodeLine*> noted_;
  RegisterSet written_ = 0;
};

// Marks what a compiler would move out of a loop: the work that does not depend on the argument.
void hoist_constants(const Isa& isa, const Problem& problem, std::span<TraceStep> steps);

Figures figures_of(const Solution& solution);

std::string_view check_name(Check check);

}  // namespace byconst
