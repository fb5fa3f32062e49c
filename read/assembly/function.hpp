// One function of a Unit, as the instructions that can run.
#pragma once

#include <string>

#include "machine/lift.hpp"
#include "read/assembly/unit.hpp"

namespace byconst::assembly {

struct Function {
  std::string name;
  Program program;  // with all that it calls
  Surroundings surroundings;
  Encoding state = Encoding::unstated;
  bool is_whole = true;               // each instruction is its own, and was read
  bool takes_addresses = false;       // so that its result may depend on where it lies
  std::vector<std::string> routines;  // of the runtime library
};

// `name` may be empty if there is only one. What cannot be read is marked in the surroundings.
// Throws Error if there is no such function.
Function read_function(const Unit& unit, const std::string& name);

}  // namespace byconst::assembly
