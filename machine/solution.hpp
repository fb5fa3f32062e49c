// A proved, costed answer: what every command prints, emits, stores or compares.
#pragma once

#include <string>
#include <vector>

#include "core/problem.hpp"
#include "core/settings.hpp"
#include "machine/cost.hpp"
#include "machine/cpu.hpp"
#include "machine/instruction.hpp"

namespace byconst {

// In the unit of the goal. The answer is in `program_class`, and nothing in that costs less than
// `lower_bound`.
struct Optimality {
  bool optimal = false;
  int lower_bound = 0;
  std::string program_class;  // "sequences of shifts, adds and subtracts"
};

struct Solution {
  Problem problem;
  const Cpu* cpu = nullptr;
  Settings settings;
  Program program;  // follows cpu->isa->signature()
  Cost cost;
  std::string method;  // the idea, in a few words: "multiply and shift"
  std::string proof;   // how it was proved: "Z3, linear integer arithmetic"
  Optimality optimality;
  // Where the search was at fault: a certain candidate was refuted, or a bound undercut. The answer
  // stands, but the tests fail.
  std::vector<std::string> faults;
};

}  // namespace byconst
