#include "bench/bench.hpp"

#include "bench/timing_program.hpp"
#include "cli/compiler_options.hpp"
#include "cli/problem_options.hpp"
#include "core/error.hpp"
#include "solve/solve.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

std::string bench_output(const Arguments& arguments) {
  const Problem problem = read_problem(arguments, parse_spec(arguments.text("SPEC")));
  const Cpu& cpu = read_cpu(arguments);
  const Settings settings = read_settings(arguments);
  const int samples = read_samples(arguments);
  if (arguments.has("--board") || arguments.has("--counter")) {
    if (arguments.has("--emulate") || arguments.has("--cc") ||
        arguments.text("--format") == "json") {
      throw Error("--board only writes a program, so it takes no --emulate, --cc or --format");
    }
    const std::string counter = arguments.text("--counter", std::string(default_counter(cpu)));
    return timing_program(solve(problem, cpu, settings), counter);
  }
  const Compilers compilers =
      able_to_compile(find_compilers(cpu, arguments.all("--cc"), settings.goal),
                      c_source({problem}, *cpu.isa, "f"));
  const Solution solution = solve(problem, cpu, settings);
  const BenchReport report = is_this_machine(cpu) && !arguments.has("--emulate")
                                 ? bench_on_host(solution, compilers)
                                 : bench_in_emulator(solution, compilers, samples);
  return arguments.text("--format") == "json" ? bench_json(report) : bench_text(report);
}

Exit run_bench(const Arguments& arguments) {
  Output output(arguments.text("--output"));
  output.write(bench_output(arguments));
  output.commit();
  return Exit::done;
}

}  // namespace

Command bench_command() {
  return {"bench",
          "Time the best sequence on this machine, in an emulator, or on a board",
          {"byconst bench 'x / 7'", "byconst bench 'x / 1000' --target cortex-m0",
           "byconst bench 'x / 1000' --target cortex-m4 --board -o bench.c"},
          with_problem_options({
              {.name = "SPEC", .help = "Arithmetic on x, such as 'x / 10'", .required = true},
              compiler_option(),
              samples_option(),
              {"--emulate", "", "Use the emulator and the model even for this machine's CPU"},
              {"--board", "", "Write a program that checks and times the code on a real board"},
              {"--counter", "NAME",
               "The board's clock: cp15, dwt, systick, mcycle or linux (default: by CPU)"},
              {.name = "--format",
               .value_name = "FORMAT",
               .help = "Output",
               .choices = {"text", "json"}},
              {"-o,--output", "FILE", "Write to FILE"},
          }),
          run_bench};
}

}  // namespace byconst
