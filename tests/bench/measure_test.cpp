// The compilers' side of a comparison: the C that they get, and the figures of their code.
#include "bench/measure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/careful_c.hpp"
#include "bench/reference.hpp"
#include "bench/trace.hpp"
#include "core/error.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

Problem problem_of(const std::string& spec, const char* type = "u32", const char* range = nullptr) {
  return make_problem(parse_spec(spec), parse_type(type), std::nullopt,
                      range != nullptr ? std::optional(parse_range(range)) : std::nullopt);
}

Compiler gcc_for(const Cpu& cpu) {
  return find_compilers(cpu, {gcc_command(cpu).front()}).found[0];
}

Figures measure_one(const char* name, const Problem& problem, const std::string& expression,
                    const MeasureOptions& options = {}) {
  const Cpu& cpu = find_cpu(name);
  const std::vector<Task> tasks = {{problem, expression}};
  return measure(cpu, gcc_for(cpu), c_functions(tasks, *cpu.isa), options).front();
}

bool has_an_answer(const Problem& problem) {
  try {
    require_results_fit(problem);
    return true;
  } catch (const Error&) {
    return false;
  }
}

TEST_CASE("the careful C is right for every form of spec, in every type") {
  std::vector<Task> tasks;
  for (const char* spec : {"x * -7 + 3",
                           "x / -7",
                           "x % 300",
                           "x / 10000000000",
                           "floor(x / 7)",
                           "floor(x / -8)",
                           "ceil(x / 10)",
                           "round(x / 10)",
                           "round(x / -7)",
                           "x >> 3",
                           "mod(x, 360)",
                           "mod(x, 16)",
                           "x % 7 != 3",
                           "exact(x / 12)",
                           "x * 1000 / 44100",
                           "round(x * 3 / 7)",
                           "(100 - x) % 9",
                           "x * 1000003 % 101",
                           "(5 * x - 461) / 153",
                           "round((3 * x + 1) / 8)",
                           "x / 10, x % 10",
                           "x / 100, x / 10 % 10, x % 10",
                           "x / 10 * 8 + x % 10"}) {
    for (const char* type : {"u8", "i8", "i16", "u32", "i32", "u64", "i64"}) {
      const Problem problem = problem_of(spec, type);
      if (has_an_answer(problem)) tasks.push_back({problem});
    }
  }
  REQUIRE(tasks.size() > 120);
  for (const char* name : {"cortex-m4", "sifive-u74"}) {
    const Cpu& cpu = find_cpu(name);
    const std::vector<CFunction> functions = c_functions(tasks, *cpu.isa);
    const std::vector<Figures> all =
        measure(cpu, gcc_for(cpu), functions, {.samples = 16, .proves = false});
    for (std::size_t i = 0; i < all.size(); ++i) {
      INFO(name << ": " << tasks[i].problem.spec.text << '\n' << functions[i].source);
      CHECK(all[i].check == Check::tested);
    }
  }
}

TEST_CASE("the careful C takes the narrowest safe type, and states the range") {
  const auto c_for = [](const Problem& problem) {
    const CBody body = careful_body(problem, *find_cpu("cortex-m0").isa);
    return body.statements + body.results.front();
  };
  CHECK(c_for(problem_of("x / -7", "i32")) == "x / -7");
  CHECK(c_for(problem_of("x * 10 / 441")) == "(uint32_t)(((uint64_t)x * 10) / 441)");
  CHECK(c_for(problem_of("x * 10 / 441", "u32", "0..4095")) ==
        "  if (x > 4095) __builtin_unreachable();\n(x * 10) / 441");
  CHECK(c_for(problem_of("x / 10", "i64", "0..99")).ends_with("(int64_t)((uint32_t)x / 10)"));
  CHECK(!c_for(problem_of("x * 10 / 441", "u64")).contains("_BitInt"));
}

TEST_CASE("a trace holds every instruction that a library call runs") {
  // The counts are those that Unicorn gives for the same libgcc, return included.
  const Cpu& cpu = find_cpu("cortex-m0plus");
  const Compiler gcc = gcc_for(cpu);
  const TemporaryFolder folder;
  compile(gcc, "uint32_t f(uint32_t x) { return x / 10; }", folder.file("f.o"));
  std::vector<MachineCall> calls;
  for (const Int128 x : {5U, 1000U, 65535U, UINT32_MAX}) {
    calls.push_back({0, entry_state(cpu, {}, x, 1)});
  }
  std::vector<std::size_t> counts;
  Tracer(cpu, {folder.file("f.o"), gcc.runtime}, {"f"})
      .run(calls, [&](std::size_t, std::span<TraceStep> steps) { counts.push_back(steps.size()); });
  CHECK(counts == std::vector<std::size_t>{14, 54, 98, 195});
}

TEST_CASE("a library call counts with its routine's cycles, bytes and stack") {
  const Figures figures = measure_one("cortex-m0", problem_of("x / 10"), "");
  CHECK(figures.calls == std::vector<std::string>{"__aeabi_uidiv"});
  CHECK((figures.cycles_min < 40 && figures.cycles_max > 240));
  CHECK(figures.bytes > 250);
  CHECK(figures.stack_bytes == 8);
  CHECK(figures.timing_hazards == std::set<std::string>{"a branch", "a call"});
}

TEST_CASE("the compilers extend a narrow result too, where their convention would spare them") {
  for (const char* expression : {"", "x * 3"}) {
    const Figures figures = measure_one("zen3", problem_of("x * 3", "u8"), expression);
    CHECK((figures.cycles_max == 2 && figures.check == Check::proved));
  }
}

TEST_CASE("a predicated branch costs the same whichever way it goes") {
  const Figures figures =
      measure_one("sifive-u74", problem_of("x - (x >> 31) * 15", "i32"), "x < 0 ? x + 15 : x");
  CHECK(figures.timing_hazards.contains("a branch"));
  CHECK(figures.cycles_min == figures.cycles_max);
}

TEST_CASE("inline code is proved or refuted, and a call is tested") {
  CHECK(measure_one("cortex-m4", problem_of("x / 10"), "").check == Check::proved);
  CHECK(measure_one("cortex-m4", problem_of("x / 10"), "x * 429496730ull >> 32").check ==
        Check::wrong);
  CHECK(measure_one("rv32i", problem_of("x / 10"), "x / 11").check == Check::wrong);
}

TEST_CASE("--hoist takes the compiler's constants out of the count too") {
  const Figures plain = measure_one("cortex-m4", problem_of("x / 10"), "");
  const Figures hoisted = measure_one("cortex-m4", problem_of("x / 10"), "", {.hoist = true});
  CHECK((plain.cycles_max == 4 && plain.bytes == 12));
  CHECK((hoisted.cycles_max == 2 && hoisted.bytes == 6));
}

TEST_CASE("no figure for GCC 12 is far below an independent model's for the better compiler") {
  // The reference also has Clang 23, which is the better on some rows but on fewer than half.
  for (const char* name : {"cortex-m0", "rv32i"}) {
    const Cpu& cpu = find_cpu(name);
    const std::vector<Agreement> rows =
        agreement_with_reference("bench/workloads", cpu, {{gcc_for(cpu)}});
    REQUIRE(rows.size() == 40);
    for (const Agreement& row : rows) CHECK(row.ratio() > 0.9);
    CHECK(std::ranges::count_if(rows, [](const Agreement& row) { return row.ratio() < 1.1; }) >=
          20);
  }
}

TEST_CASE("a compiler's command gains only the flags that it lacks") {
  const auto completed = [](const std::string& command) {
    return find_compilers(find_cpu("cortex-m4"), {command}).found[0].command_text();
  };
  CHECK(completed("arm-none-eabi-gcc") == "arm-none-eabi-gcc -mcpu=cortex-m4 -mthumb -O2");
  CHECK(completed("arm-none-eabi-gcc -Os -march=armv7-m") ==
        "arm-none-eabi-gcc -Os -march=armv7-m -mthumb");
  CHECK(completed("clang -O1") == "clang -O1 --target=arm-none-eabi -mcpu=cortex-m4 -mthumb");
  CHECK(find_compilers(find_cpu("cortex-m4"), {}, Goal::size).found[0].command.back() == "-Os");
  CHECK_THROWS_AS(completed("no-such-compiler"), Error);
  CHECK_THROWS_AS(completed("riscv64-unknown-elf-gcc"), Error);
}

TEST_CASE("a compiler with no type wide enough is named") {
  const Cpu& cpu = find_cpu("cortex-m4");
  const Task task = {problem_of("round(x * 0.12345678901234)", "u64")};
  CHECK_THROWS_AS(able_to_compile({{gcc_for(cpu)}}, c_source(task, *cpu.isa, "f")), Error);
}

}  // namespace
}  // namespace byconst
