#include <fmt/format.h>

#include "bench/report.hpp"
#include "cli/compiler_options.hpp"
#include "cli/problem_options.hpp"
#include "core/error.hpp"
#include "system/files.hpp"
#include "tables/table.hpp"

namespace byconst {
namespace {

constexpr std::size_t max_rows = 100'000;

std::vector<Task> tasks_for_values(const Arguments& arguments) {
  const std::string spec = arguments.text("SPEC");
  if (!mentions_c(spec)) throw Error("--for gives the values of c, but the spec has no c");
  std::vector<Task> tasks;
  for (const Range& values : parse_values(arguments.text("--for"))) {
    if (values.hi - values.lo + tasks.size() >= max_rows) {
      throw Error(fmt::format("compare takes at most {} values of c at a time", max_rows));
    }
    for (Int128 c = values.lo; c <= values.hi; ++c) {
      try {
        tasks.push_back({read_problem(arguments, parse_spec(spec, BigInt(c)))});
        require_results_fit(tasks.back().problem);
      } catch (const Error& error) {
        throw Error(fmt::format("for c = {}: {}", decimal(c), error.what()));
      }
    }
  }
  return tasks;
}

std::vector<Task> read_tasks(const Arguments& arguments) {
  if (arguments.has("SPEC") == arguments.has("--from")) {
    throw Error("give either a spec, as in: compare 'x / 10', or --from FILE");
  }
  if (arguments.has("--from")) {
    if (arguments.has("--for")) throw Error("--for goes with a spec, not with --from");
    return read_workload(
        arguments.text("--from"),
        {read_type(arguments, "--type"), read_type(arguments, "--result"), read_range(arguments)});
  }
  if (arguments.has("--for")) return tasks_for_values(arguments);
  return {{read_problem(arguments, parse_spec(arguments.text("SPEC")))}};
}

std::vector<const Cpu*> read_cpus(const Arguments& arguments) {
  if (arguments.text("--target") != "all") return {&read_cpu(arguments)};
  if (arguments.has("--cc")) throw Error("one --cc cannot build for every CPU; name one --target");
  return real_cpus();
}

RowFilter read_filter(const Arguments& arguments) {
  const bool better = arguments.has("--only-better");
  const bool worse = arguments.has("--only-worse");
  if (better && worse) throw Error("give --only-better or --only-worse, not both");
  if (better) return Outcome::win;
  return worse ? RowFilter(Outcome::loss) : std::nullopt;
}

std::string report(const Arguments& arguments, const std::vector<Sweep>& sweeps, RowFilter only) {
  const std::string format = arguments.text("--format", "text");
  if (format == "html") return sweeps_html(sweeps, only);
  if (arguments.has("--for") || arguments.has("--from") || sweeps.size() > 1 || only) {
    return format == "json" ? sweeps_json(sweeps, only) : sweeps_text(sweeps, only);
  }
  const Sweep& sweep = sweeps.front();
  return (format == "json" ? comparison_json : comparison_text)(sweep, sweep.rows.front());
}

Exit run_compare(const Arguments& arguments) {
  const std::vector<Task> tasks = read_tasks(arguments);
  const Settings settings = read_settings(arguments);
  const RowFilter only = read_filter(arguments);
  const int samples = read_samples(arguments);
  Output output(arguments.text("--output"));
  std::vector<Sweep> sweeps;
  for (const Cpu* cpu : read_cpus(arguments)) {
    sweeps.push_back(compare(tasks, *cpu, settings,
                             find_compilers(*cpu, arguments.all("--cc"), settings.goal), samples));
  }
  output.write(report(arguments, sweeps, only));
  output.commit();
  return Exit::done;
}

}  // namespace

Command compare_command() {
  return {"compare",
          "Set the best sequence beside the code of real compilers",
          {"byconst compare 'x / 10' --target cortex-m0",
           "byconst compare 'x * c' --for 1..1000 --target rv32i --only-better",
           "byconst compare --from problems.tsv --target all --format html -o report.html"},
          with_problem_options({
              {.name = "SPEC", .help = "Arithmetic on x, such as 'x / 10'"},
              {"--for", "VALUES", "Values of c in the spec: A..B, or a list such as 3,7,10..20"},
              {"--from", "FILE", "Problems, one to a line or in columns, or a manifest"},
              compiler_option(),
              samples_option(),
              {"--only-better", "", "List what the compilers miss, each with a reproducer"},
              {"--only-worse", "", "List what the compilers do better, in the same way"},
              {.name = "--format",
               .value_name = "FORMAT",
               .help = "Output",
               .choices = {"text", "json", "html"}},
              {"-o,--output", "FILE", "Write to FILE"},
          }),
          run_compare};
}

}  // namespace byconst
