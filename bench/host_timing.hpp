// Measures a solution on this machine, with Google Benchmark.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "bench/compiler.hpp"
#include "machine/solution.hpp"

namespace byconst {

struct HostTiming {
  std::string code;       // byconst, compiler, divide or libdivide
  double latency = 0;     // in cycles
  double throughput = 0;  // cycles for each element of an array
  // What the loop for latency holds beyond an empty one, moves aside.
  std::vector<std::string> mnemonics;
};

struct HostTimings {
  double nanoseconds_per_cycle = 0;
  std::vector<HostTiming> timings;
};

// Nothing if the compiler cannot find Google Benchmark. Throws Error if a result is wrong, or if
// the machine code is not the code meant.
std::optional<HostTimings> time_on_host(const Solution& solution, const Compiler& compiler);

}  // namespace byconst
