// The judge of emitted code must itself notice each kind of fault.
#include "tests/support/emulator.hpp"

#include <fmt/format.h>

#include "core/error.hpp"
#include "machine/family.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

struct Dialect {
  std::string cpu;
  std::string doubles;       // returns 2 * x
  std::string reads_junk;    // right only if a scratch register starts at 0
  std::string spoils_saved;  // overwrites a callee-saved register
  std::string moves_stack;   // returns with another sp
  std::string returns;
};

const std::vector<Dialect>& dialects() {
  static const std::vector<Dialect> all = {
      {"arm1176", "add r0, r0", "add r0, r3", "mov r11, r0", "sub sp, #8", "bx lr"},
      {"cortex-m0", "adds r0, r0", "adds r0, r3", "movs r4, #0", "sub sp, #8", "bx lr"},
      {"cortex-m4", "adds r0, r0", "add r0, r12", "mov r8, r0", "sub sp, #8", "bx lr"},
      {"cortex-a53", "add w0, w0, w0", "add w0, w0, w9", "mov x28, 0", "sub sp, sp, 16", "ret"},
      {"rv32i", "add a0, a0, a0", "add a0, a0, t6", "li s11, 0", "addi sp, sp, -16", "ret"},
      {"sifive-u74", "addw a0, a0, a0", "addw a0, a0, a1", "li s0, 0", "addi sp, sp, -16", "ret"},
      {"zen3", "lea (%rdi,%rdi), %eax", "add %ecx, %eax", "mov $0, %ebx", "push (%rsp)", "ret"},
  };
  return all;
}

AssemblyAnswer answer(const std::string& name, const std::string& body, const Cpu& cpu,
                      const Problem& problem) {
  return {name,
          fmt::format("{0}\n.global {1}\n.type {1}, %function\n{1}: {2}\n",
                      cpu.isa->family->architecture == "Arm" ? ".syntax unified" : "", name, body),
          problem};
}

TEST_CASE("the emulator passes right code and notices each kind of fault") {
  const Problem problem = make_problem(parse_spec("x * 2"));
  for (const Dialect& dialect : dialects()) {
    INFO(dialect.cpu);
    const Cpu& cpu = find_cpu(dialect.cpu);
    std::vector<AssemblyAnswer> answers;
    for (const std::string& extra :
         {std::string(), dialect.reads_junk, dialect.spoils_saved, dialect.moves_stack}) {
      const std::string body = dialect.doubles + "\n" + extra + "\n" + dialect.returns;
      answers.push_back(answer(fmt::format("f{}", answers.size()), body, cpu, problem));
    }
    CHECK(find_faults(cpu, std::span(answers).first(1)).empty());
    CHECK(find_faults(cpu, answers).size() == 3);
  }
}

TEST_CASE("the emulator holds code to the extension rules of the convention") {
  const auto faults = [](const char* name, const char* body, const char* type, const char* result) {
    const Cpu& cpu = find_cpu(name);
    const Problem problem = make_problem(parse_spec("x * 2"), parse_type(type), parse_type(result));
    return find_faults(cpu, std::array{answer("f", body, cpu, problem)}).size();
  };
  CHECK(faults("arm1176", "add r0, r0; uxtb r0, r0; bx lr", "u8", "u8") == 0);
  CHECK(faults("arm1176", "add r0, r0; bx lr", "u8", "u8") == 1);
  CHECK(faults("arm1176", "adds r0, r0; adc r1, r1; bx lr", "i64", "i64") == 0);
  CHECK(faults("sifive-u74", "add a0, a0, a0; ret", "u32", "u32") == 1);
  CHECK(faults("cortex-a53", "ubfiz x0, x0, 1, 32; ret", "u32", "u64") == 0);
  CHECK(faults("cortex-a53", "add x0, x0, x0; ret", "u32", "u64") == 1);
}

TEST_CASE("the emulator faults on an instruction that the CPU lacks") {
  const auto run_one = [](const char* cpu, const char* instruction) {
    run_snippets(find_cpu(cpu), std::array{Snippet{instruction, {MachineState{}}}});
  };
  const char* const mul = ".4byte 0x02b50533";
  CHECK_NOTHROW(run_one("rv32im", mul));
  CHECK_THROWS_AS(run_one("rv32i", mul), Error);
  const char* const udiv = ".2byte 0xfbb0, 0xf0f1";
  CHECK_NOTHROW(run_one("cortex-m3", udiv));
  CHECK_THROWS_AS(run_one("cortex-m0", udiv), Error);
}

TEST_CASE("snippets run on chosen registers and flags") {
  const std::vector<std::pair<std::string, std::string>> adds_with_carry = {
      {"cortex-m0", "adcs r1, r2"}, {"neoverse-n1", "adcs w1, w1, w2"}, {"zen3", "adc %edx, %ecx"}};
  MachineState state;
  state.registers[1] = 0x7FFF'FFFE;
  state.registers[2] = 1;
  state.flags.carry = true;
  for (const auto& [cpu, instruction] : adds_with_carry) {
    const auto after = run_snippets(find_cpu(cpu), std::array{Snippet{instruction, {state}}})[0][0];
    CHECK(after.registers[1] == 0x8000'0000);
    CHECK(after.flags == MachineFlags{.negative = true, .overflow = true});
  }
}

}  // namespace
}  // namespace byconst::test
