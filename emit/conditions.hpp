// How generated code learns which CPU it is being compiled for: #if in C, cfg in Rust.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "emit/language.hpp"
#include "machine/solution.hpp"

namespace byconst {

struct CpuChoice {
  std::size_t index = 0;  // into the CPUs given
  std::string condition;
};

// To be tried in order. A CPU is chosen for its whole family unless one with more of the machine's
// features is listed. Of those that agree in both, the first is chosen, unless the compiler's
// macros or -DBYCONST_CPU_NAME ask for another. `adders` is never chosen.
std::vector<CpuChoice> cpu_choices(std::span<const Cpu* const> cpus, Language language);

// By which a user says that a build is for this CPU.
std::string cpu_macro(const Cpu& cpu);

// Tests for #if, within with_target(): that the CPU at `index` is chosen; that its sequence can
// also run, and keep any promise of constant time; and that it can do so in its own registers.
std::string target_test(std::size_t index);
std::string sequence_test(const Solution& solution, std::size_t index,
                          std::span<const Cpu* const> cpus);
std::string assembly_test(const Solution& solution, std::size_t index,
                          std::span<const Cpu* const> cpus);

// Defines the chosen CPU's number around code that asks for it. An assembly file is for ELF alone.
std::string with_target(const std::string& code, std::span<const Cpu* const> cpus,
                        bool links_assembly);

}  // namespace byconst
