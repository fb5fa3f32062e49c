#include "bench/host_timing.hpp"

#include <algorithm>
#include <sstream>

#include "bench/disassembly.hpp"
#include "bench/timing_program.hpp"
#include "core/error.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace byconst {
namespace {

// False if the compiler cannot find Google Benchmark.
bool build(const Compiler& compiler, const std::string& source, const std::string& program) {
  CommandLine command =
      compiler.command + CommandLine{"-std=c++17",  "-DNDEBUG",  "-w",       "-x",
                                     "c++",         "-",         "-o",       program,
                                     "-lbenchmark", "-lpthread", "-lstdc++", "-lm"};
  // libdivide 3 has a fault in a member that nothing calls, which recent compilers would refuse.
  command.emplace_back(compiler.is_clang ? "-fdelayed-template-parsing" : "-Wno-template-body");
  const RunResult result = run(command, {.input = source});
  if (result.status == 0) return true;
  if (result.err.contains("benchmark/benchmark.h")) return false;
  throw Error(compiler.command_text() + " cannot build the benchmark:\n" +
              result.err.substr(0, 2000));
}

HostTimings read_report(const std::string& report) {
  HostTimings all;
  std::istringstream lines(report);
  lines >> all.nanoseconds_per_cycle;
  for (std::string line; std::getline(lines, line);) {
    HostTiming timing;
    if (std::istringstream(line) >> timing.code >> timing.latency >> timing.throughput) {
      all.timings.push_back(timing);
    }
  }
  return all;
}

bool is_work(Timing timing) {
  return (timing > Timing::constant && timing < Timing::load) || timing == Timing::call;
}

// The instructions that do arithmetic in the latency loop of `code`.
std::vector<CodeLine> work_in_loop(const std::vector<Routine>& routines, const std::string& code) {
  const auto routine = std::ranges::find(routines, "latency_" + code, &Routine::name);
  if (routine == routines.end()) throw Error("the benchmark has no symbols; leave out -s");
  std::vector<CodeLine> work;
  std::ranges::copy_if(routine->lines, std::back_inserter(work), [](const CodeLine& line) {
    const bool aligns = line.text.contains("nop") || line.text == "xchg %ax,%ax";
    return line.kind == CodeLine::Kind::instruction && is_work(line.effects.timing) && !aligns;
  });
  return work;
}

std::string mnemonic_of(const CodeLine& line) { return line.text.substr(0, line.text.find(' ')); }

// What remains of `work` when an instruction is struck out for each one of the empty loop.
std::vector<std::string> added_mnemonics(std::vector<CodeLine> work,
                                         const std::vector<CodeLine>& empty_loop) {
  for (const CodeLine& line : empty_loop) {
    const auto twin = std::ranges::find(work, mnemonic_of(line), mnemonic_of);
    if (twin != work.end()) work.erase(twin);
  }
  std::vector<std::string> mnemonics(work.size());
  std::ranges::transform(work, mnemonics.begin(), mnemonic_of);
  return mnemonics;
}

void check_code(const Solution& solution, const HostTiming& timing,
                const std::vector<CodeLine>& work) {
  const bool divides = std::ranges::any_of(work, [](const CodeLine& line) {
    return line.effects.timing == Timing::divide || line.effects.timing == Timing::divide64;
  });
  if (timing.code == "divide" && !divides) {
    throw Error("the compiler took the divide instruction out of its benchmark");
  }
  // One instruction can merge with an extension or an addition of the loop itself.
  const auto needed = std::ranges::count_if(solution.program, [](const Instruction& instruction) {
    return is_work(effects(instruction).timing);
  });
  if (timing.code == "byconst" && needed > 1 && timing.mnemonics.empty()) {
    throw Error("the compiler took byconst's code out of its benchmark");
  }
}

}  // namespace

std::optional<HostTimings> time_on_host(const Solution& solution, const Compiler& compiler) {
  const TemporaryFolder folder;
  const std::string program = folder.file("benchmark");
  if (!build(compiler, timing_program(solution, "linux"), program)) return std::nullopt;
  const std::vector<Routine> routines = disassemble(*solution.cpu, program);

  HostTimings all = read_report(run_checked({program}));
  for (HostTiming& timing : all.timings) {
    const std::vector<CodeLine> work = work_in_loop(routines, timing.code);
    timing.mnemonics = added_mnemonics(work, work_in_loop(routines, "nothing"));
    check_code(solution, timing, work);
  }
  return all;
}

}  // namespace byconst
