// What compilers make of the everyday workload, as assembly, as objects and as listings.
#include <fmt/format.h>

#include <cstdlib>

#include "core/error.hpp"
#include "machine/family.hpp"
#include "read/toolchain.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "tests/isa/workload.hpp"
#include "tests/support/catch.hpp"
#include "verify/prove.hpp"

namespace byconst::test {
namespace {

std::string name_of(const Task& task, const std::vector<Task>& all) {
  return fmt::format("task{}", &task - all.data());
}

std::string c_source(const std::vector<Task>& tasks) {
  std::string text;
  for (const int bits : {8, 16, 32, 64}) {
    text += fmt::format("typedef __UINT{0}_TYPE__ u{0};\ntypedef __INT{0}_TYPE__ i{0};\n", bits);
  }
  for (const Task& task : tasks) {
    text += fmt::format("{0} {1}({0} x) {{ return {2}; }}\n", task.problem.type.name(),
                        name_of(task, tasks), task.expression);
  }
  return text;
}

struct Tally {
  int proved = 0;
  int calls = 0;
};

// Each function is proved, if need be with the runtime library taken on trust.
Tally prove_all(const Cpu& cpu, const std::vector<Task>& tasks, const std::string& file,
                const std::string& origin) {
  Tally tally;
  const AssemblyFile whole("output", file);
  for (const Task& task : tasks) {
    const std::string where = fmt::format("{} {}: {} {} {}", cpu.name, origin, name_of(task, tasks),
                                          task.problem.type.name(), task.problem.spec.text);
    try {
      const AssemblyCode code = whole.read(request_for(cpu, task.problem, name_of(task, tasks)));
      const Verdict verdict = prove(task.problem, code.circuit).verdict;
      if (verdict == Verdict::proved) ++(code.routines.empty() ? tally.proved : tally.calls);
      if (verdict != Verdict::proved) {
        FAIL_CHECK(where << (verdict == Verdict::wrong ? " is wrong" : " is not proved"));
      }
      if (!code.clobbered.empty()) FAIL_CHECK(where << " breaks the convention");
    } catch (const Error& error) {
      // A listing shows neither constants nor, without its relocations, whom it calls.
      if (!origin.starts_with('-') || origin == "-S" || origin == "-masm=intel") {
        FAIL_CHECK(where << ": " << error.what());
      }
    }
  }
  return tally;
}

Tally prove_output(const std::vector<CommandLine>& compilers, const Cpu& cpu) {
  const std::vector<Task> tasks = everyday_tasks();
  Tally total;
  for (const CommandLine& compiler : compilers) {
    for (const char* level : {"-O0", "-O2", "-Os"}) {
      const std::string output = run_checked(
          compiler + CommandLine{level, "-S", "-xc", "-", "-o", "-"}, {c_source(tasks)});
      const Tally tally = prove_all(cpu, tasks, output, compiler[0] + ' ' + level);
      total = {total.proved + tally.proved, total.calls + tally.calls};
    }
  }
  return total;
}

// BYCONST_CLANGS may list other Clangs to try, with spaces between them.
TEST_CASE("the inline output of GCC and Clang is proved on every instruction set") {
  const char* others = std::getenv("BYCONST_CLANGS");
  for (const char* name : one_cpu_of_each_set) {
    const Cpu& cpu = find_cpu(name);
    std::vector<CommandLine> compilers = {gcc_command(cpu), clang_command(cpu)};
    for (const std::string& clang : others != nullptr ? split_command(others) : CommandLine{}) {
      compilers.push_back(compilers[1]);
      compilers.back()[0] = clang;
    }
    const Tally tally = prove_output(compilers, cpu);
    if (others != nullptr) {
      fmt::print("{}: {} proved, {} call a library\n", name, tally.proved, tally.calls);
    }
    // On RV32I, Clang 14 calls a library even for most products.
    CHECK(tally.proved >= 6 * std::ssize(compilers));
  }
}

// Tasks with literal pools, constants in other sections, frames and calls.
std::vector<Task> few_tasks() {
  const std::vector<Task> all = everyday_tasks();
  return {all.at(4), all.at(9), all.at(23), all.at(35)};
}

TEST_CASE("a branch that is left to the linker is followed in an object, and named in a listing") {
  const Cpu& cpu = find_cpu("rv32im");
  const TemporaryFolder folder;
  const std::string object = folder.file("f.o");
  const std::string source = folder.write("f.s", R"(
    .globl f
f:  .reloc ., R_RISCV_BRANCH, 1f
    .insn 0x00055063  # bgez a0, with no offset yet
    addi a0, a0, 15
1:  srai a0, a0, 4
    ret
)");
  run_checked(gcc_command(cpu) + CommandLine{"-c", source, "-o", object});
  const Problem problem =
      make_problem(parse_spec("x / 16"), {32, true}, std::nullopt, std::nullopt);
  const auto read = [&](const std::string& file) {
    return read_assembly("f", file, request_for(cpu, problem, "f"));
  };
  CHECK(prove(problem, read(read_bytes(object)).circuit).verdict == Verdict::proved);
  CHECK_THROWS_WITH(read(run_checked(objdump_command(cpu) + CommandLine{"-dr", object})),
                    "f:8: this branch has no target until it is linked; give the object file");
}

TEST_CASE("an object, and each listing of it, reads as its assembly does") {
  const std::vector<Task> tasks = few_tasks();
  for (const char* name : one_cpu_of_each_set) {
    const Cpu& cpu = find_cpu(name);
    const TemporaryFolder folder;
    const std::string object = folder.file("tasks.o");
    const CommandLine compile =
        gcc_command(cpu) +
        CommandLine{"-O2", "-g", "-ffunction-sections", folder.write("tasks.c", c_source(tasks))};
    run_checked(compile + CommandLine{"-c", "-o", object});
    const int proved =
        prove_all(cpu, tasks, run_checked(compile + CommandLine{"-S", "-fverbose-asm", "-o", "-"}),
                  "-S")
            .proved;
    CHECK(prove_all(cpu, tasks, read_bytes(object), "object").proved == proved);

    std::vector<CommandLine> styles = {{"-dr"}, {"-drwSl"}};
    if (cpu.isa->family->name == "x86-64") {
      styles.push_back({"-dr", "-Mintel"});
      styles.push_back({"-d", "-Msuffix", "--no-show-raw-insn"});
      const std::string intel = run_checked(compile + CommandLine{"-S", "-masm=intel", "-o", "-"});
      CHECK(prove_all(cpu, tasks, intel, "-masm=intel").proved == proved);
    }
    if (cpu.isa->family->name == "rv32") styles.push_back({"-dr", "-Mno-aliases,numeric"});
    for (const CommandLine& style : styles) {
      const std::string listing = run_checked(objdump_command(cpu) + style + CommandLine{object});
      // RV64's wide constants lie in a section that a listing does not show.
      const int hidden = cpu.isa->family->name == "rv64" ? 1 : 0;
      CHECK(prove_all(cpu, tasks, listing, style.back()).proved >= proved - hidden);
    }
  }
}

}  // namespace
}  // namespace byconst::test
