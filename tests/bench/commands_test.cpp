// compare and bench, from a problem to their reports.
#include <fmt/format.h>

#include "bench/bench.hpp"
#include "bench/report.hpp"
#include "bench/timing_program.hpp"
#include "core/error.hpp"
#include "solve/solve.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

Solution solved(const char* spec, const char* cpu) {
  return solve(make_problem(parse_spec(spec)), find_cpu(cpu), {.effort = 10});
}

Compilers gcc_for(const Cpu& cpu) { return find_compilers(cpu, {gcc_command(cpu).front()}); }

Sweep compared(const std::vector<Task>& tasks, const char* name, const Settings& settings = {}) {
  return compare(tasks, find_cpu(name), settings, gcc_for(find_cpu(name)));
}

Task task(const char* spec, const char* expression = "") {
  return {make_problem(parse_spec(spec)), expression};
}

bool has(const std::string& text, std::string_view part) { return text.contains(part); }

std::vector<Task> workload_of(std::string_view text) {
  const TemporaryFolder folder;
  return read_workload(folder.write("list.tsv", text));
}

TEST_CASE("a workload reads the same however it was saved") {
  const auto tasks = workload_of(
      "\xEF\xBB\xBFMy divisions\r\n\r\nType\tSpec \tRange\tnote\r\n# a comment\r\n"
      "i16\t\"x / 10, x % 10\"\t-\r\n\t\t\r\n\tx * 3\t0..9\tsmall");
  REQUIRE(tasks.size() == 2);
  CHECK(tasks[0].problem.type.name() == "i16");
  CHECK(tasks[0].problem.spec.results.size() == 2);
  CHECK(tasks[1].problem.range == Range{0, 9});
  CHECK(workload_of("x / 3\n\n\tx\t% 5\n").size() == 2);
  for (const char* bad :
       {"", "spec\n", "x / 3\nx / 0\n", "type,spec\nu8,x\n", "type\tspec\nu8 x\n"}) {
    CHECK_THROWS_AS(workload_of(bad), Error);
  }
}

TEST_CASE("compare says who wins, and lists only the misses on request") {
  const std::vector<Sweep> sweeps = {compared({task("x / 10"), task("x * 2")}, "rv32i")};
  const Sweep& sweep = sweeps.front();
  CHECK(conclusion(sweep, sweep.rows[0]).starts_with("Use byconst's code"));
  CHECK(conclusion(sweep, sweep.rows[1]).starts_with("Keep the compiler's code"));
  const Summary summary = summarize(sweep.rows);
  CHECK((summary.wins == 1 && summary.ties == 1 && summary.losses == 0));
  CHECK(std::abs(summary.geometric_mean - std::sqrt(sweep.rows[0].ratio)) < 1e-9);

  const std::string misses = sweeps_text(sweeps, Outcome::win);
  CHECK(has(misses, "return x / 10;"));
  CHECK_FALSE(has(misses, "x * 2"));
  for (const char* key : {"byconst", "compilers", "command", "version", "cycles_min", "cycles_mean",
                          "cycles_max", "bytes", "calls", "lower_bound"}) {
    CHECK(has(comparison_json(sweep, sweep.rows[0]), fmt::format("\"{}\":", key)));
  }
}

TEST_CASE("code that is wrong or breaks a rule does not compete") {
  const Sweep wrong = compared({task("x / 10", "x >> 3")}, "cortex-m4");
  CHECK(has(conclusion(wrong, wrong.rows[0]), "gives wrong results"));
  const Sweep leaky =
      compared({task("x / 10")}, "cortex-m3", {.constant_time = true, .effort = 10});
  CHECK(leaky.rows[0].ours.timing_hazards.empty());
  CHECK(has(conclusion(leaky, leaky.rows[0]), "a multiply that can end early"));
}

TEST_CASE("a user's text stays text on the page") {
  const std::vector<Sweep> sweeps = {
      compared({task("x << 1", "x << 1 /* </pre> @chart@ */")}, "rv32i")};
  const std::string page = sweeps_html(sweeps, std::nullopt);
  CHECK(has(page, "&#60;/pre&#62; @chart@"));
  CHECK_FALSE(has(page, "x << 1"));
}

TEST_CASE("in the emulator, the compiled helper calls nothing") {
  const Solution solution = solved("x / 10, x % 10", "cortex-m0");
  const BenchReport report = bench_in_emulator(solution, gcc_for(*solution.cpu), 16);
  CHECK(report.modelled[0].helper.calls.empty());
  CHECK(report.modelled[0].helper.cycles_max < report.modelled[0].careful.cycles_mean);
  CHECK(has(bench_text(report), "modelled for cortex-m0"));
}

TEST_CASE("on this machine, each of the four codes is built, checked and timed") {
  const Solution solution = solved("x % 7", "host");
  const BenchReport report = bench_on_host(solution, gcc_for(*solution.cpu));
  std::vector<std::string> codes;
  for (const HostTiming& timing : report.measured[0].timings) {
    codes.push_back(timing.code);
    CHECK_FALSE(timing.mnemonics.empty());
  }
  CHECK(codes == std::vector<std::string>{"byconst", "compiler", "divide", "libdivide"});
  CHECK(has(bench_json(report), "\"basis\": \"measured\""));
}

struct Board {
  const char* cpu;
  const char* counter;
  CommandLine qemu;
  const char* text_address;
  const char* stack_top;
};

// What the program prints on an emulated board, started by board_start.c.
std::string output_on(const Board& board, const std::string& program) {
  const Cpu& cpu = find_cpu(board.cpu);
  const TemporaryFolder folder;
  run_checked(gcc_command(cpu) +
              CommandLine{"-O2", "-Wall", "-Wextra", "-Werror", "-ffreestanding", "-nostdlib",
                          "-fno-toplevel-reorder", fmt::format("-DSTACK_TOP={}", board.stack_top),
                          "tests/bench/board_start.c", folder.write("bench.c", program),
                          libgcc_path(cpu), fmt::format("-Wl,-Ttext={}", board.text_address),
                          fmt::format("-Wl,-Tbss={}", board.stack_top), "-o",
                          folder.file("bench")});
  const RunResult result = run(
      board.qemu + CommandLine{"-display", "none", "-semihosting", "-kernel", folder.file("bench")},
      {.time_limit = std::chrono::seconds(20)});
  return result.out + result.err;
}

TEST_CASE("the program for each kind of board runs, and checks its results") {
  const std::vector<Board> boards = {
      {"arm1176", "cp15", {"qemu-system-arm", "-M", "raspi0"}, "0x8000", "0x20000"},
      {"cortex-m0", "systick", {"qemu-system-arm", "-M", "microbit"}, "0", "0x20002000"},
      {"cortex-m4", "dwt", {"qemu-system-arm", "-M", "mps2-an386"}, "0", "0x20002000"},
      {"rv32i",
       "mcycle",
       {"qemu-system-riscv32", "-M", "virt", "-bios", "none"},
       "0x80000000",
       "0x80020000"},
  };
  for (const Board& board : boards) {
    CHECK(default_counter(find_cpu(board.cpu)) == board.counter);
    const Solution solution = solved("x / 1000", board.cpu);
    const std::string output = output_on(board, timing_program(solution, board.counter));
    INFO(output);
    CHECK(has(output, "byconst: right results"));
    CHECK(has(output, "compiler: right results"));
    CHECK(has(output, fmt::format("predicted {}\n", solution.cost.cycles)));
  }

  std::string spoilt = timing_program(solved("x / 1000", "rv32i"), "mcycle");
  spoilt.replace(spoilt.find("= x / 1000;"), 11, "= x / 1001;");
  CHECK(has(output_on(boards.back(), spoilt), "compiler: WRONG results"));
  CHECK_THROWS_AS(timing_program(solved("x * 3", "cortex-m0"), "dwt"), Error);
}

}  // namespace
}  // namespace byconst
