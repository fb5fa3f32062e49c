// Generated files for random problems, under the flags that people build with and on neighbouring
// cores. They link with no C library, and give right values. `--rng-seed` gives other problems.
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include "core/error.hpp"
#include "library/generate.hpp"
#include "solve/solve.hpp"
#include "system/process.hpp"
#include "tests/emit/samples.hpp"
#include "tests/emit/wrappers.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

struct Core {
  const char* runs_as;
  const char* flags;
};

struct Neighbourhood {
  const char* made_for;
  std::vector<Core> others;
};

const std::vector<Neighbourhood> neighbourhoods = {
    {"cortex-m0", {{"arm1176", "-mthumb"}, {"cortex-m4", ""}}},
    {"cortex-m3", {{"cortex-m4", ""}, {"cortex-m0", ""}}},
    {"cortex-m4", {{"cortex-m3", ""}, {"cortex-m3", "-mcpu=cortex-r5"}}},
    {"arm1176", {{"arm1176", "-mthumb"}, {"cortex-m3", "-mcpu=cortex-r5 -marm"}}},
    {"cortex-a53", {{"neoverse-n1", "-mbranch-protection=standard"}}},
    {"rv32im", {{"rv32i", ""}, {"rv32im", "-march=rv32em -mabi=ilp32e"}}},
    {"rv32i", {{"rv32i", "-march=rv32e -mabi=ilp32e"}}},
    {"sifive-u74", {{"sifive-u74", "-march=rv64im"}}},
    {"zen3", {{"zen3", "-march=x86-64 -masm=intel"}, {"skylake", "-fcf-protection"}}}};

constexpr std::array levels = {"-O0 -fPIC", "-O0", "-O1 -fno-omit-frame-pointer -fPIC",
                               "-Os",       "-O3", "-Og -fno-omit-frame-pointer"};

struct Job {
  Core core;
  bool is_gcc = true;
  const char* level = "";
  bool links_assembly = false;
};

// The harness is no RV32E program, so such objects are only built.
std::string fault_of(const Job& job, const Unit& unit, const std::string& assembly) {
  const Cpu& cpu = find_cpu(job.core.runs_as);
  const std::string flags =
      fmt::format("{} {} -DBYCONST_ALLOW_VARIABLE_TIME", job.core.flags, job.level);
  const std::string where =
      fmt::format("{} for {} {}: ", job.is_gcc ? "GCC" : "Clang", cpu.name, flags);
  try {
    const TemporaryFolder folder;
    CommandLine objects{
        compiled(folder, "unit.o", compiler_for(cpu, job.is_gcc, flags + " -xc"), unit.source)};
    if (job.links_assembly) {
      objects.push_back(compiled(
          folder, "helpers.o",
          compiler_for(cpu, job.is_gcc, flags + " -Wno-error -xassembler-with-cpp"), assembly));
    }
    if (flags.contains("ilp32e")) return "";
    const std::set<std::string> wrong = wrong_wrappers(cpu, unit, objects);
    return wrong.empty() ? "" : fmt::format("{}wrong: {}", where, fmt::join(wrong, " "));
  } catch (const Error& error) {
    return where + error.what();
  }
}

void try_matrix(int count, std::size_t stride) {
  std::size_t turn = Catch::rngSeed();
  for (const auto& [made_for, others] : neighbourhoods) {
    const Cpu& cpu = find_cpu(made_for);
    std::vector<Helper> helpers = random_helpers(cpu, count, 1000 + turn);
    helpers.append_range(sample_helpers(cpu));
    const Problem wide = make_problem(parse_spec("x / 166221628340"), {64, false});
    helpers.push_back({"wide", {solve(wide, cpu, {.constant_time = true})}});
    const std::array units{unit_of(source_file(helpers, {Language::c}), helpers),
                           unit_of(assembly_header(helpers), helpers)};
    const std::string assembly =
        source_file(helpers, {.language = Language::assembly, .has_header = true});
    std::vector<Job> jobs;
    for (const bool is_gcc : {true, false}) {
      for (const char* level : levels) {
        if (level == levels[0] || ++turn % stride == 0)
          jobs.push_back({{made_for, ""}, is_gcc, level});
      }
      for (const Core& core : others) {
        jobs.push_back({core, is_gcc, levels[1]});
        jobs.push_back({core, is_gcc, levels[++turn % levels.size()], true});
      }
    }
    std::vector<std::string> faults(jobs.size());
    tbb::parallel_for(std::size_t{0}, jobs.size(), [&](std::size_t i) {
      faults[i] = fault_of(jobs[i], units[jobs[i].links_assembly ? 1 : 0], assembly);
    });
    for (const std::string& fault : faults) {
      INFO(made_for << ", by " << fault.substr(0, 700));
      CHECK(fault.empty());
    }
  }
}

TEST_CASE("helpers build and are right under ordinary flags") { try_matrix(12, 2); }
TEST_CASE("many helpers build and are right under all of them", "[.][long]") { try_matrix(250, 1); }

}  // namespace
}  // namespace byconst::test
