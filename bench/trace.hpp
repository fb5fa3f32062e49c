// Runs linked code under qemu-user and recovers every instruction that each call ran.
#pragma once

#include <functional>
#include <span>
#include <unordered_map>
#include <vector>

#include "bench/figures.hpp"
#include "read/harness.hpp"

namespace byconst {

struct Sample {
  Int128 x = 0;
  bool counts_in_mean = true;
};

// `count` inputs, half spread evenly over the range and half over the lengths of its numbers; then
// the ends of the range and the input nearest 0, which are left out of the mean.
std::vector<Sample> sample_inputs(const Problem& problem, int count);

class Tracer {
 public:
  Tracer(const Cpu& cpu, const CommandLine& inputs, const std::vector<std::string>& functions);

  const Routine& routine(const std::string& name) const;

  // The routine that starts at `address`, if one does.
  const Routine* routine_at(std::uint64_t address) const;

  // Calls `visit` with the index and the steps of each call in turn, and returns the final states.
  using Visitor = std::function<void(std::size_t, std::span<TraceStep>)>;
  std::vector<MachineState> run(std::span<const MachineCall> calls, const Visitor& visit) const;

 private:
  void follow_block(std::uint64_t start, std::uint64_t next_start,
                    std::vector<TraceStep>& steps) const;

  Harness harness_;
  std::vector<Routine> routines_;
  std::unordered_map<std::uint64_t, const CodeLine*> lines_;  // by address; none of the harness
  std::unordered_map<std::uint64_t, const Routine*> starts_;
};

}  // namespace byconst
