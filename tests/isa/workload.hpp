// The everyday workload, and one CPU of each instruction set to try it on.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "bench/workload.hpp"
#include "read/assembly.hpp"

namespace byconst::test {

inline constexpr std::array one_cpu_of_each_set = {
    "arm1176", "cortex-m0", "cortex-m4", "cortex-a53", "rv32i", "rv32im-zba", "sifive-u74", "zen3"};

inline std::vector<Task> everyday_tasks() { return read_workload("bench/workloads/everyday.tsv"); }

inline AssemblyRequest request_for(const Cpu& cpu, const Problem& problem,
                                   const std::string& function = "") {
  return {&cpu, problem.type, problem.result, static_cast<int>(problem.spec.results.size()),
          function};
}

}  // namespace byconst::test
