// From instructions to Terms: runs a Program symbolically, through the semantics in its rows.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/problem.hpp"
#include "core/term.hpp"
#include "machine/constants.hpp"
#include "machine/cpu.hpp"

namespace byconst {

class Machine;

struct Write {
  Register reg;
  Term value = 0;  // as wide as `reg`
};

struct Lifted {
  Circuit circuit;
  std::vector<std::vector<Write>> writes;  // for each instruction, the registers that it sets
  std::vector<Register> clobbered;  // callee-saved registers, and sp, that do not end as they began
  bool repeats = false;             // it has a loop or a call, so its text does not tell its cost
};

// What comes with code that someone else wrote.
struct Surroundings {
  Constants constants;
  std::size_t entry = 0;
  std::map<std::size_t, std::string> unread;  // why an instruction is only a stand-in, by index
  bool must_return = false;                   // and so must not run off its end
  std::optional<int> red_zone;                // if not the calling convention's
  Stretch own_stack = everywhere;             // where it may store, from the first sp
  std::vector<Int128> inputs;                 // loops are unrolled as far as these take them
  const Cpu* timed_on = nullptr;              // if set, time that depends on x there is a fault
};

// Runs a program on a Machine that is set up. What cannot be followed becomes an Obligation that no
// input reaches it or, if every input plainly does, a LineError.
Machine run_program(const Program& program, Machine start, const Surroundings& surroundings);

// The same for a function of x. All that the signature does not define starts unknown.
Lifted lift(const Isa& isa, const Program& program, const Signature& signature, Type argument,
            Type result, int result_count, const Surroundings& surroundings = {});

}  // namespace byconst
