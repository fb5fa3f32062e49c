// A CPU: an instruction set and what each class of instruction costs there. All of it is data.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "machine/isa.hpp"
#include "machine/timing.hpp"

namespace byconst {

inline constexpr int max_units = 8;

// Where time depends on data, the figures are those of the worst case.
struct ClassTiming {
  int issue = 1;    // cycles before the next instruction can start
  int latency = 1;  // cycles before a plain operand can use the result
  bool data_dependent = false;
  int spread = 0;               // cycles that the best case saves
  int high_latency = 1;         // of the high word of a product
  int early = 0;                // cycles ahead that a shifted operand or a factor is needed
  int late = 0;                 // cycles that an addend may lag
  int unit = 0;                 // classes with the same unit, if not 0, take turns on it
  int ports = 1;                // the turns that the unit can give at once
  int busy = 1;                 // cycles that a turn lasts
  int registers_per_cycle = 0;  // if not 0, moving registers adds to `issue` and `latency`
  int taken = 0;                // cycles that jumping adds
};

// How compilers and QEMU are told about a CPU, and how C code recognises it.
struct CpuSpelling {
  std::vector<std::string> flags;      // "-mcpu=cortex-m0", "-mthumb"
  std::vector<std::string> gcc_flags;  // the same, unless GCC has a closer name
  std::string condition;   // for #if, to tell it from CPUs of the same Isa; may be empty
  std::string qemu_model;  // for qemu-user's -cpu; may be empty
};

struct Cpu {
  std::string name;
  const Isa* isa = nullptr;
  bool out_of_order = false;
  int issue_width = 1;
  // Each instruction is given its ALU before its operands are ready, and may find that one taken.
  bool binds_ports = false;
  // A conditional branch over one plain instruction is never taken: the instruction is predicated.
  bool short_forward_branches = false;
  std::string summary;
  std::vector<std::string> aliases;
  CpuSpelling spelling;
  std::array<ClassTiming, timing_class_count> classes;
  std::string file;  // the text of its CPU file

  const ClassTiming& timing(Timing timing_class) const {
    return classes[static_cast<std::size_t>(timing_class)];
  }
};

// A name, an alias, "host" or the path of a CPU file; it lives as long as the program.
// "host" gives the built-in CPU nearest to this machine, under that CPU's own name.
// Throws Error, suggesting the nearest name.
const Cpu& find_cpu(std::string_view name_or_path);

// The CPUs built in, by name.
std::vector<const Cpu*> known_cpus();

}  // namespace byconst
