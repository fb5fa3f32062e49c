// The figures of the code that a real compiler makes. A library call is priced by running the
// linked routine, and no code is priced without being proved or run.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "bench/compiler.hpp"
#include "bench/figures.hpp"
#include "bench/workload.hpp"
#include "system/progress.hpp"

namespace byconst {

// C text that defines the function `name`, which is meant to compute `problem`.
struct CFunction {
  std::string name;
  std::string source;
  const Problem* problem = nullptr;
};

// The task's own expression or else the careful C, as a function.
std::string c_source(const Task& task, const Isa& isa, const std::string& name);

// Named f0, f1 and so on. They point into `tasks`.
std::vector<CFunction> c_functions(std::span<const Task> tasks, const Isa& isa);

inline constexpr int default_samples = 64;

struct MeasureOptions {
  int samples = default_samples;
  bool hoist = false;
  bool proves = true;  // if not, all code runs in the emulator, branches or no
};

// Compiles many functions to a run. Code that calls nothing goes to the prover; code that branches
// or calls is linked and traced on sample_inputs(). Advances `progress` once for each function.
std::vector<Figures> measure(const Cpu& cpu, const Compiler& compiler,
                             std::span<const CFunction> functions, const MeasureOptions& options,
                             Progress* progress = nullptr);

}  // namespace byconst
