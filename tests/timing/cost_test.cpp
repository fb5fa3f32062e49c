// The expected cycles are worked out by hand from each CPU's sources.
#include "machine/cost.hpp"

#include <sstream>

#include "machine/parse.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

// Instructions are split by `;`, and one that starts with `^` is hoisted.
Program program_of(const Cpu& cpu, const std::string& text) {
  Program program;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines >> std::ws, line, ';');) {
    const bool hoisted = line.starts_with('^');
    const std::optional<Instruction> instruction =
        try_parse_instruction(*cpu.isa, line.substr(hoisted ? 1 : 0));
    REQUIRE(instruction);
    program.push_back(*instruction);
    program.back().hoisted = hoisted;
  }
  return program;
}

Cost cost_of(const char* name, const std::string& text) {
  INFO(name << ": " << text);
  return price(find_cpu(name), program_of(find_cpu(name), text));
}

int cycles(const char* name, const std::string& text) { return cost_of(name, text).cycles; }

TEST_CASE("ARM1176 needs a shifted operand and a factor a cycle early") {
  CHECK(cycles("arm1176", "add r0, r0, r0; add r0, r0, r0") == 2);
  CHECK(cycles("arm1176", "add r0, r0, r0, lsl #1; add r0, r0, r0, lsl #2") == 4);
  CHECK(cycles("arm1176",
               "add r1, r0, r0, lsl #1; add r1, r1, r0, lsl #3; add r0, r1, r0, lsl #5") == 4);
  CHECK(cycles("arm1176", "^mov r1, #22; mul r0, r1, r0") == 5);
  CHECK(cycles("arm1176", "mov r1, #22; mul r0, r1, r0") == 6);
  CHECK(cycles("arm1176", "^mov r1, #22; umull r2, r0, r1, r0") == 6);
}

TEST_CASE("small cores add up their instructions") {
  CHECK(cycles("cortex-m0", "ldr r1, =0x19660d; muls r0, r1") == 3);
  CHECK(cycles("cortex-m0-smallmul", "ldr r1, =0x19660d; muls r0, r1") == 34);
  CHECK(cycles("cortex-m0", "push {r4, r5}; adds r0, #1; pop {r4, r5}") == 7);
  CHECK(cycles("cortex-m3", "umull r0, r1, r0, r1; udiv r0, r0, r1") == 17);
  CHECK(cycles("cortex-m4", "ldr r1, =0xcccccccd; umull r1, r0, r1, r0; lsrs r0, r0, #3") == 4);
  CHECK(cycles("rv32im", "addi a1, zero, 7; divu a0, a0, a1") == 19);
}

TEST_CASE("a dual-issue core pairs what is independent and has a unit free") {
  CHECK(cycles("cortex-m7", "add r1, r0, r0; add r2, r0, r0; add r0, r1, r2") == 2);
  CHECK(cycles("cortex-m7", "cmp r0, r1; adc r2, r2, r2") == 2);
  CHECK(cycles("sifive-u74", "sh1add a1, a0, a0; add a2, a0, a0") == 1);
  CHECK(cycles("sifive-u74", "sh1add a1, a0, a0; sh2add a2, a0, a0") == 2);
}

TEST_CASE("a shift through the carry waits for the flags") {
  CHECK(cycles("cortex-m7", "lsrs r1, r1, #1; mov r0, r0, rrx") == 2);
}

TEST_CASE("on the U74, a branch and the one instruction that it skips take a cycle of their own") {
  const Cpu& cpu = find_cpu("sifive-u74");
  Program program = program_of(cpu, "mv a1, a0; bgez a0, 0; addi a2, a0, 15; mv a3, a0");
  CHECK(price(cpu, program).cycles == 2);
  program[1].operands.back().value = 3;
  CHECK(price(cpu, program).cycles == 3);
  CHECK_FALSE(is_constant_time(cpu, program));
}

TEST_CASE("an out-of-order core takes its critical path, with constants off it") {
  CHECK(cycles("neoverse-n1", "mov w1, #52429; movk w1, #52428, lsl #16; umull x0, w0, w1") == 2);
  CHECK(cycles("zen3", "mov %edi, %eax; shl $3, %eax; sub %edi, %eax") == 2);
  CHECK(cycles("zen3", "mulx %rax, %rax, %rax") == 4);
  CHECK(cycles("zen3", "mov $10, %eax; mul %rdi; mov %rdx, %rax") == 4);
  CHECK(cycles("zen3", "mov $1, %eax; mov $2, %ecx; mov $3, %edx; mov $4, %esi; inc %edi") == 2);
}

TEST_CASE("out of order, instructions that are ready together contend for ports") {
  const std::string shifts = "rorx $1, %rdi, %rax; rorx $2, %rdi, %rcx; rorx $3, %rdi, %rdx; ";
  const std::string tail = "imul %rdx, %rdx";
  CHECK(cycles("zen5", shifts + tail) == 4);
  CHECK(cycles("skylake", shifts + tail) == 5);  // the third waits for one of two shifters
  // On Zen 3, each second of a pair has a quarter's chance of finding its ALU taken.
  std::string pairs;
  for (int i = 0; i < 4; ++i)
    pairs += "lea 1(%rdi), %rax; lea 2(%rdi), %rcx; lea (%rax,%rcx), %rdi; ";
  CHECK(cycles("skylake", pairs + tail) == 8);
  CHECK(cycles("zen3", pairs + tail) == 9);
}

TEST_CASE("classes that look alike cost what their sources say") {
  CHECK(cycles("zen3", "lea (%rdi,%rdi,8), %rax") == 1);
  CHECK(cycles("skylake", "shld $3, %rdi, %rdi") == 3);
  CHECK(cycles("cortex-a53", "madd x0, x0, x0, x0") == 5);
  CHECK(cycles("cortex-a53", "msub x0, x0, x0, x0") == 4);
  CHECK(cycles("neoverse-n1", "eor x0, x0, x0, lsr #7") == 1);
  CHECK(cycles("neoverse-n1", "add x0, x0, x0, lsr #7") == 2);
  CHECK(cycles("neoverse-n1", "bfi x0, x0, #3, #4") == 2);
  CHECK(cycles("cortex-m7", "ubfx r0, r0, #3, #4") == 2);
  CHECK(cycles("cortex-m7", "uxth r0, r0") == 1);
}

TEST_CASE("equal literals share a word, and hoisted instructions cost nothing") {
  CHECK(cost_of("cortex-m0", "ldr r1, =0x12345; ldr r2, =0x12345; ldr r3, =0x54321").bytes == 14);
  const Cost hoisted = cost_of("cortex-m0", "^ldr r1, =0x12345; muls r0, r1");
  CHECK(ranking(hoisted, Goal::speed) == std::array{1, 1, 2});
}

TEST_CASE("constant time depends on the CPU") {
  for (const auto& [name, constant] : {std::pair{"cortex-m3", false}, {"cortex-m4", true}}) {
    const Cpu& cpu = find_cpu(name);
    CHECK(is_constant_time(cpu, program_of(cpu, "umull r0, r1, r0, r1")) == constant);
  }
}

}  // namespace
}  // namespace byconst
