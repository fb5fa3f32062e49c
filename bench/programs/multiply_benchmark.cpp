// Times the chain search by itself, without lowering or proof. The counters give the mean length
// and the share of constants whose chain was shown to be the shortest.
#include <benchmark/benchmark.h>
#include <tbb/global_control.h>

#include <random>

#include "search/multiply/atlas.hpp"
#include "search/multiply/builder.hpp"

namespace byconst {
namespace {

std::vector<std::uint64_t> odd_constants(std::int64_t bits, std::size_t count) {
  std::mt19937_64 random(bits);
  std::vector<std::uint64_t> constants(count);
  for (std::uint64_t& constant : constants) constant = (random() | 1ULL << 63) >> (64 - bits) | 1;
  return constants;
}

tbb::global_control limit_threads(std::int64_t threads) {
  return {tbb::global_control::max_allowed_parallelism, static_cast<std::size_t>(threads)};
}

// Each iteration is another constant.
void single(benchmark::State& state, const char* cpu) {
  const StepForms forms = step_forms(find_cpu(cpu), state.range(0) > 32 ? 64 : 32);
  const std::vector<std::uint64_t> constants = odd_constants(state.range(0), state.max_iterations);
  const tbb::global_control threads = limit_threads(state.range(2));
  double steps = 0;
  double optimal = 0;
  for (const std::uint64_t* next = constants.data(); state.KeepRunning(); ++next) {
    const Chains found = find_chains(forms, {next, 1}, {state.range(1)});
    const int length = chain_length(forms, found.chains.front());
    steps += length;
    optimal += length == found.lower_bound ? 1 : 0;
  }
  state.counters["steps"] = {steps, benchmark::Counter::kAvgIterations};
  state.counters["optimal"] = {optimal, benchmark::Counter::kAvgIterations};
}

void shared(benchmark::State& state) {
  const std::vector<std::uint64_t> constants = odd_constants(state.range(0), 32);
  while (state.KeepRunning()) {
    const Chains found = find_chains(unbounded_forms, constants);
    state.counters["steps"] = chain_length(unbounded_forms, found.chains.front());
  }
}

void estimate(benchmark::State& state) {
  const StepForms forms;
  const std::vector<std::uint64_t> constants = odd_constants(32, 1024);
  for (std::size_t i = 0; state.KeepRunning(); ++i) {
    benchmark::DoNotOptimize(estimate_steps(forms, constants[i % constants.size()]));
  }
}

void atlas(benchmark::State& state) {
  const tbb::global_control threads = limit_threads(state.range(1));
  while (state.KeepRunning()) benchmark::DoNotOptimize(AdderAtlas(state.range(0)));
}

void sized(benchmark::internal::Benchmark* bench, int bits, int constants) {
  bench->ArgNames({"bits", "effort", "threads"})->Iterations(constants)->UseRealTime();
  bench->Unit(benchmark::kMillisecond)->ArgsProduct({{bits}, {1, default_effort}, {1, 2}});
}
void bits_16(benchmark::internal::Benchmark* bench) { sized(bench, 16, 100); }
void bits_24(benchmark::internal::Benchmark* bench) { sized(bench, 24, 100); }
void bits_32(benchmark::internal::Benchmark* bench) { sized(bench, 32, 100); }
void bits_64(benchmark::internal::Benchmark* bench) { sized(bench, 64, 20); }

BENCHMARK_CAPTURE(single, adders, "adders")->Apply(bits_16)->Apply(bits_24)->Apply(bits_32);
BENCHMARK_CAPTURE(single, adders, "adders")->Apply(bits_64);
BENCHMARK_CAPTURE(single, a32, "arm1176")->Apply(bits_32);
BENCHMARK_CAPTURE(single, aarch64, "cortex-a53")->Apply(bits_32);
BENCHMARK_CAPTURE(single, rv32i, "rv32i")->Apply(bits_16)->Apply(bits_32);
BENCHMARK_CAPTURE(single, zba, "rv32im-zba")->Apply(bits_16)->Apply(bits_32);
BENCHMARK(shared)->ArgName("bits")->Arg(16)->Arg(32)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK(estimate);
BENCHMARK(atlas)
    ->ArgNames({"bits", "threads"})
    ->ArgsProduct({{16, 20, 24}, {1, 2}})
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);

}  // namespace
}  // namespace byconst

BENCHMARK_MAIN();
