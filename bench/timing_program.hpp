// Programs that time a solution beside the compiler's code on real hardware. Each is one file that
// first checks every result against exact arithmetic.
#pragma once

#include <string>
#include <string_view>

#include "bench/careful_c.hpp"
#include "machine/solution.hpp"

namespace byconst {

// The clock that the CPU most often has. `linux` gives a C++ program for Google Benchmark; `cp15`,
// `dwt`, `systick` and `mcycle` give C for bare metal.
std::string_view default_counter(const Cpu& cpu);

// Throws Error if the CPU cannot have that counter.
std::string timing_program(const Solution& solution, std::string_view counter);

// The C helper that `emit` writes for the solution, and a body that calls it.
std::string helper_source(const Solution& solution);
CBody helper_body(const Problem& problem);

}  // namespace byconst
