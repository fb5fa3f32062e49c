// Holds the CPU file of this x86-64 machine against the measured latency of a few hundred of
// byconst's own sequences, and lists those that are more than a cycle out. An argument is the seed.
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <random>

#include "bench/program_main.hpp"
#include "core/error.hpp"
#include "emit/report.hpp"
#include "read/toolchain.hpp"
#include "solve/solve.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace byconst {
namespace {

constexpr int sequence_count = 400;
constexpr int rounds = 60;

// Seeded problems of every kind, a quarter of them without multiplies.
std::vector<Solution> some_solutions(const Cpu& cpu, std::uint64_t seed) {
  constexpr std::array specs = {
      "x * c", "x / c", "x % c", "x % c == 0", "round(x * 3 / c)", "floor(x / c)", "x * c + 12345"};
  constexpr std::array types = {"u32", "i32", "u64", "i64", "u16"};
  std::mt19937_64 random(seed);
  std::vector<Solution> solutions;
  for (int i = 0; i < sequence_count; ++i) {
    const int bits = 3 + static_cast<int>(random() % 13);
    const BigInt c = 5 + random() % (1U << bits);
    const Problem problem =
        make_problem(parse_spec(specs[i % specs.size()], c), parse_type(types[i % types.size()]));
    solutions.push_back(solve(problem, cpu, {.no_mul = i % 4 == 0, .effort = 10}));
  }
  return solutions;
}

// Runs `body` 1,024 times, each on the result of the last.
std::string chain(const std::string& name, const std::string& body) {
  return fmt::format(R"(.global {0}; .p2align 6
{0}: push %r15; mov $256, %r15d; mov $12345, %edi
1: .rept 4
{1}
.endr
dec %r15d; jnz 1b; pop %r15; ret
)",
                     name, body);
}

double nanoseconds_of(void* library, const std::string& name) {
  const auto function = reinterpret_cast<void (*)()>(dlsym(library, name.c_str()));
  function();
  const auto start = std::chrono::steady_clock::now();
  for (int call = 0; call < 8; ++call) function();
  return std::chrono::duration<double, std::nano>(std::chrono::steady_clock::now() - start).count();
}

// The least time of each, over the least time of the additions timed just before it.
std::vector<double> measured_cycles(const Cpu& cpu, const std::vector<Solution>& solutions) {
  std::string source = chain("cycle", "add %rdi, %rdi");
  for (std::size_t i = 0; i < solutions.size(); ++i) {
    source +=
        chain(fmt::format("f{}", i),
              fmt::format("{}\nmov %rax, %rdi", fmt::join(instruction_lines(solutions[i]), "\n")));
  }
  const TemporaryFolder folder;
  run_checked(gcc_command(cpu) + CommandLine{"-shared", "-nostdlib", "-Wa,--noexecstack",
                                             folder.write("chains.s", source), "-o",
                                             folder.file("chains.so")});
  void* library = dlopen(folder.file("chains.so").c_str(), RTLD_NOW);
  if (library == nullptr) throw Error(dlerror());

  std::vector<std::pair<double, double>> least(solutions.size(), {INFINITY, INFINITY});
  for (int round = 0; round < rounds; ++round) {
    for (std::size_t i = 0; i < solutions.size(); ++i) {
      least[i].first = std::min(least[i].first, nanoseconds_of(library, "cycle"));
      least[i].second = std::min(least[i].second, nanoseconds_of(library, fmt::format("f{}", i)));
    }
  }
  std::vector<double> cycles(least.size());
  std::ranges::transform(least, cycles.begin(), [](auto pair) { return pair.second / pair.first; });
  return cycles;
}

void check_host_model(std::uint64_t seed) {
  const Cpu& cpu = find_cpu("host");
  if (cpu.isa->family->name != "x86-64") throw Error("this check is for x86-64 machines");
  const std::vector<Solution> solutions = some_solutions(cpu, seed);
  const std::vector<double> measured = measured_cycles(cpu, solutions);
  int within_one = 0;
  double errors = 0;
  for (std::size_t i = 0; i < solutions.size(); ++i) {
    const double error = std::abs(measured[i] - solutions[i].cost.cycles);
    errors += error;
    if (error <= 1) {
      ++within_one;
      continue;
    }
    print(fmt::format("{}: predicted {}, measured {:.2f}: {}\n", problem_text(solutions[i].problem),
                      solutions[i].cost.cycles, measured[i],
                      fmt::join(instruction_lines(solutions[i]), "; ")));
  }
  print(fmt::format("{}: {} of {} within one cycle; mean error {:.2f} cycles\n", cpu.name,
                    within_one, solutions.size(), errors / sequence_count));
}

}  // namespace
}  // namespace byconst

int main(int argc, char** argv) {
  return byconst::program_main(
      [&] { byconst::check_host_model(argc > 1 ? std::stoull(argv[1]) : 1); });
}
