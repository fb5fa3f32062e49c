// Compares the everyday workload on every CPU with GCC and the newest Clang on PATH, and writes
// docs/figures/scoreboard.md with its chart.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "bench/chart.hpp"
#include "bench/program_main.hpp"
#include "bench/reference.hpp"
#include "bench/report.hpp"
#include "emit/report.hpp"
#include "machine/definition.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

constexpr const char* workloads = BYCONST_SOURCE_DIR "/bench/workloads";
constexpr const char* figures_folder = BYCONST_SOURCE_DIR "/docs/figures";

constexpr std::string_view page = R"(# Scoreboard

The {count} problems of [the everyday workload](../../bench/workloads/everyday.tsv), against the better of
GCC and Clang at `-O2` on each. A ratio is that compiler's mean cycles over byconst's, at the default effort.
All cycles are **modelled**: [compare](../compare.md) has the method. The compilers get the C that `compare`
writes, with the range as an assumption. This page is written by

```sh
cmake --build build -t scoreboard && build/bench/scoreboard
```

![The ratio on each CPU](scoreboard.svg)

{summary}
Over the {small_count} microcontroller cores (Cortex-M and RV32) the geometric mean is **{small_mean:.2f}x**.

## Compilers

Both link the libgcc of the CPU's GCC; its variant is in the last column.

{compilers}
## Every row

Each cell is byconst's cycles, then the better compiler's. Losses are in bold.

{small_rows}
{large_rows}
## Agreement with another model

[A reference](../../bench/workloads/everyday-compilers.tsv) made with a separate emulator harness and cost table
gives the better of GCC 12.2 and Clang 23.1 on the workload's own column of C. The same C, priced by `compare`:

{agreement})";

bool is_microcontroller(const Sweep& sweep) { return !sweep.cpu->isa->definition->file.hosted; }

TextTable compiler_table(std::span<const Sweep> sweeps) {
  TextTable table = {{"CPU", "compilers", "flags", "libgcc"}};
  for (const Sweep& sweep : sweeps) {
    std::vector<std::string> names;
    for (const Compiler& compiler : sweep.compilers.found) names.push_back(compiler.name);
    const std::string& runtime = sweep.compilers.found.front().runtime;
    table.push_back({sweep.cpu->name, fmt::format("{}", fmt::join(names, ", ")),
                     fmt::format("`{}`", fmt::join(sweep.cpu->spelling.gcc_flags, " ")),
                     runtime.substr(runtime.find('/', runtime.rfind("/gcc/") + 1) + 1)});
  }
  return table;
}

TextTable every_row(std::span<const Sweep> sweeps) {
  TextTable table = {{"problem"}};
  for (const Comparison& row : sweeps.front().rows) {
    table.push_back({"`" + problem_text(row.solution.problem) + "`"});
  }
  for (const Sweep& sweep : sweeps) {
    table[0].push_back(sweep.cpu->name);
    for (std::size_t i = 0; i < sweep.rows.size(); ++i) {
      const Comparison& row = sweep.rows[i];
      table[i + 1].push_back(
          fmt::format("{0}{1:.0f} / {2:.0f}{0}", row.outcome == Outcome::loss ? "**" : "",
                      row.ours.cycles_mean, row.theirs.at(row.best.value()).cycles_mean));
    }
  }
  return table;
}

TextTable agreement_table(std::span<const Sweep> sweeps) {
  const auto gap = [](const Agreement& row) { return std::abs(row.ratio() - 1); };
  TextTable table = {{"CPU", "rows within 10%", "largest difference", "on"}};
  for (const Sweep& sweep : sweeps) {
    const auto rows = agreement_with_reference(workloads, *sweep.cpu, sweep.compilers);
    if (rows.empty()) continue;
    const Agreement worst = std::ranges::max(rows, {}, gap);
    const auto close =
        std::ranges::count_if(rows, [&](const auto& row) { return gap(row) <= 0.1; });
    table.push_back({sweep.cpu->name, fmt::format("{} of {}", close, rows.size()),
                     fmt::format("{:+.1f}%", 100 * (worst.ratio() - 1)),
                     "`" + problem_text(worst.problem) + "`"});
  }
  return table;
}

void write_scoreboard() {
  std::vector<Task> tasks = read_workload(std::string(workloads) + "/everyday.tsv");
  // Our C has its fractions in lowest terms, which serves the compilers better.
  for (Task& task : tasks) task.expression.clear();
  std::vector<Sweep> sweeps;
  for (const Cpu* cpu : real_cpus())
    sweeps.push_back(compare(tasks, *cpu, {}, find_compilers(*cpu)));

  const auto first_large = std::stable_partition(sweeps.begin(), sweeps.end(), is_microcontroller);
  const std::span small(sweeps.begin(), first_large);
  const std::span large(first_large, sweeps.end());
  std::vector<Comparison> small_rows;
  for (const Sweep& sweep : small) std::ranges::copy(sweep.rows, std::back_inserter(small_rows));

  write_file(std::string(figures_folder) + "/scoreboard.svg", ratio_chart(sweeps));
  write_file(std::string(figures_folder) + "/scoreboard.md",
             fmt::format(page, fmt::arg("count", tasks.size()),
                         fmt::arg("summary", markdown(summary_table(sweeps))),
                         fmt::arg("small_count", small.size()),
                         fmt::arg("small_mean", summarize(small_rows).geometric_mean),
                         fmt::arg("compilers", markdown(compiler_table(sweeps))),
                         fmt::arg("small_rows", markdown(every_row(small))),
                         fmt::arg("large_rows", markdown(every_row(large))),
                         fmt::arg("agreement", markdown(agreement_table(sweeps)))));
  print(aligned(summary_table(sweeps)));
}

}  // namespace
}  // namespace byconst

int main() { return byconst::program_main(byconst::write_scoreboard); }
