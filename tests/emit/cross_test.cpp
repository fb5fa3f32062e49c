// Helpers compiled for their own CPU by GCC and Clang: proved again, priced, and run.
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <numeric>

#include "bench/compare.hpp"
#include "core/error.hpp"
#include "emit/lifted.hpp"
#include "emit/report.hpp"
#include "library/generate.hpp"
#include "read/assembly.hpp"
#include "read/harness.hpp"
#include "system/process.hpp"
#include "tests/emit/samples.hpp"
#include "tests/emit/wrappers.hpp"
#include "tests/support/catch.hpp"
#include "verify/prove.hpp"

namespace byconst::test {
namespace {

constexpr const char* everyday_workload = "bench/workloads/everyday.tsv";

struct Outcome {
  int cycles = 0;
  std::string fault;
};

Outcome examine(const Cpu& cpu, const AssemblyFile& assembly, const Wrapper& wrapper) {
  const Problem& problem = wrapper.problem;
  try {
    const AssemblyCode code = assembly.read({&cpu, problem.type, problem.result, 1, wrapper.name});
    if (!code.program) return {0, "it has a call, a loop or an unknown instruction"};
    const int cycles = price(cpu, *code.program).cycles;
    if (prove(problem, code.circuit, {.long_runs = false}).verdict != Verdict::proved)
      return {cycles, "not proved"};
    const int ours = wrapper.helper->solutions[0].cost.cycles;
    const bool is_whole = result_count(wrapper.helper->problem()) == 1;
    if (!is_whole || cycles <= ours + 2 || 100 * cycles <= 115 * ours) return {cycles};
    return {cycles, fmt::format("{} cycles for {}", cycles, ours)};
  } catch (const Error& error) {
    return {0, error.what()};
  }
}

std::vector<Outcome> examine_all(const Cpu& cpu, const Unit& unit, bool is_gcc,
                                 const std::string& flags) {
  const AssemblyFile assembly(
      "compiled", run_checked(compiler_for(cpu, is_gcc, flags + " -fomit-frame-pointer -S - -o -"),
                              {.input = unit.source}));
  std::vector<Outcome> outcomes(unit.wrappers.size());
  tbb::parallel_for(std::size_t{0}, outcomes.size(),
                    [&](std::size_t i) { outcomes[i] = examine(cpu, assembly, unit.wrappers[i]); });
  std::string faults;
  for (std::size_t i = 0; i < outcomes.size(); ++i) {
    if (outcomes[i].fault.empty()) continue;
    faults += fmt::format("{} {} {}: {}: {}\n", cpu.name, is_gcc ? "GCC" : "Clang", flags,
                          problem_text(unit.wrappers[i].problem), outcomes[i].fault);
  }
  INFO(faults);
  CHECK(faults.empty());
  return outcomes;
}

// How many helpers pass, then the mean and the most cycles that compiling them adds.
std::string summary(std::span<const Helper> helpers, std::span<const Outcome> outcomes) {
  std::vector<int> added;
  for (std::size_t i = 0; i < helpers.size(); ++i) {
    added.push_back(outcomes[i].cycles - helpers[i].solutions[0].cost.cycles);
  }
  return fmt::format("{}, {:+.1f}, {:+}", std::ranges::count(outcomes, "", &Outcome::fault),
                     std::accumulate(added.begin(), added.end(), 0.0) / added.size(),
                     std::ranges::max(added));
}

std::vector<Problem> problems_in(const std::string& path) {
  std::vector<Problem> problems;
  for (const Task& task : read_workload(path)) problems.push_back(task.problem);
  return problems;
}

}  // namespace

TEST_CASE("compiled helpers call nothing, keep their speed, and are proved again") {
  for (const Cpu* cpu : sample_cpus()) {
    const std::vector<Helper>& helpers = sample_helpers(*cpu);
    Unit unit = unit_of(source_file(helpers, {Language::c}), helpers);
    examine_all(*cpu, unit, /*is_gcc=*/true, "-xc -Os");
    unit = unit_of(source_file(helpers, {Language::cpp}), helpers);
    examine_all(*cpu, unit, /*is_gcc=*/false, "-xc++ -O2 -fno-exceptions");
  }
}

// Prints the table of docs/figures/helpers.md.
TEST_CASE("workload", "[.]") {
  const std::vector<Problem> problems = problems_in(everyday_workload);
  for (const Cpu* cpu : real_cpus()) {
    DYNAMIC_SECTION(cpu->name) {
      const std::vector<Helper> helpers = helpers_for(*cpu, problems);
      const Unit unit = unit_of(source_file(helpers, {Language::c}), helpers);
      std::string row = "| " + cpu->name + " |";
      for (const bool is_gcc : {true, false}) {
        for (const char* flags : {"-xc -O2", "-xc -Os"}) {
          row += " " + summary(helpers, examine_all(*cpu, unit, is_gcc, flags)) + " |";
        }
      }
      print(row + "\n");
    }
  }
}

TEST_CASE("one assembly file and its header serve several CPUs") {
  const std::vector<const Cpu*> cpus = sample_cpus();
  std::vector<Helper> helpers = sample_helpers(*cpus[0]);
  for (const Cpu* cpu : std::span(cpus).subspan(1)) {
    for (std::size_t i = 0; i < helpers.size(); ++i)
      helpers[i].solutions.push_back(sample_helpers(*cpu)[i].solutions[0]);
  }
  const Unit unit = unit_of(assembly_header(helpers), helpers);
  const std::string assembly = source_file(helpers, {Language::assembly});
  for (const Cpu* cpu : cpus) {
    INFO(cpu->name);
    const TemporaryFolder folder;
    const std::string caller =
        compiled(folder, "unit.o", compiler_for(*cpu, true, "-xc -O1 -fno-inline"), unit.source);
    const std::string callee = compiled(
        folder, "helpers.o", gcc_command(*cpu) + CommandLine{"-xassembler-with-cpp"}, assembly);
    CHECK(wrong_wrappers(*cpu, unit, {caller, callee}).empty());
    CHECK_THROWS_AS(wrong_wrappers(*cpu, unit, {caller}), Error);
  }
}

TEST_CASE("a header picks the nearest of its CPUs") {
  const auto [compiled_for, flags, picked] = GENERATE(table<std::string, std::string, std::string>({
      {"cortex-m0", "", "cortex-m0"},
      {"cortex-m0", "-DBYCONST_CPU_CORTEX_M0_SMALLMUL", "cortex-m0-smallmul"},
      {"cortex-m3", "", "cortex-m3"},
      {"cortex-m7", "", "cortex-m4"},
      {"rv32i", "", "rv32i"},
      {"rv32im-zba", "", "rv32im"},
      {"skylake", "", "skylake"},
      {"skylake", "-march=x86-64", "zen3"},
      {"cortex-a53", "", ""},
  }));
  static const Manifest manifest =
      read_manifest({.definitions = {"f=x / 7"},
                     .options = {{"target",
                                  {"cortex-m0", "cortex-m0-smallmul", "cortex-m3", "cortex-m4",
                                   "rv32i", "rv32im", "zen3", "skylake"}}}});
  static const std::string header = source_file(solve_helpers(manifest), {Language::c});
  const auto place = std::ranges::find(manifest.cpus, picked, &Cpu::name);
  const auto number = place == manifest.cpus.end() ? 0 : place - manifest.cpus.begin() + 1;
  const std::string definitions = run_checked(
      gcc_command(find_cpu(compiled_for)) + split_command(flags + " -ffreestanding -E -dD -xc -"),
      {.input = header});
  INFO(compiled_for << " " << flags);
  CHECK(definitions.contains(fmt::format("#define BYCONST_TARGET {}\n", number)));
}

}  // namespace byconst::test
