// The descriptor of AArch64.
#include <elf.h>

#include "machine/select/rules.hpp"
#include "machine/sets/aarch64/aarch64.hpp"
#include "machine/sets/arm/notation.hpp"

namespace byconst::aarch64 {
namespace {

constexpr std::string_view harness = R"(
  .macro each op
  .irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29
  \op x\n, [sp, #8*\n]; .endr; .endm
_start: mov x0, #-100; ldr x1, =path; mov x2, #0; mov x8, #56; svc 0; ldr x1, =file; str x0, [x1]
.Lnext: ldr x1, =record; mov sp, x1; ldr x0, =file; ldr x0, [x0]; mov x2, #size; mov x8, #63; svc 0
  cmp x0, #0; b.gt 1f; mov x8, #93; svc 0
1: ldr x0, [sp, #264]; ldr x1, =functions; ldr x30, [x1, x0, lsl #3]
  ldr x0, [sp, #256]; msr nzcv, x0
  each ldr; blr x30; each str
  mrs x0, nzcv; str x0, [sp, #256]; mov x0, sp; str x0, [sp, #248]
  mov x0, #1; ldr x1, =record; mov x2, #size; mov x8, #64; svc 0; b .Lnext
  .ltorg
)";

void define(Definition& set) {
  Isa& isa = set.isa;
  isa.word_bits = 64;
  isa.narrow_bits = 32;
  isa.stack_pointer = {sp, 64};
  for (std::uint16_t number = 0; number <= 17; ++number) isa.scratch.push_back(number);
  for (std::uint16_t number = 19; number <= link; ++number) isa.saved.push_back(number);
  set.convention = {.arguments = {0, 1, 2, 3},
                    .results = {0, 1},
                    .link = link,
                    .extends_arguments = false,
                    .extends_results = false};
  set.zero_register = zr;
  set.stack_alignment = 16;
  add_rows(set);

  set.abilities = {.multiplies = true,
                   .multiplies_long = true,
                   .long_multiply = Timing::multiply_high64,
                   .divides = true,
                   .has_carry = true,
                   .selects = true,
                   .compares_signed = true,
                   .rotates = true,
                   .has_views = true,
                   .shifts_operands = true};
  set.rules = rules_from<add_rules>;
  set.transfers = {.move = "mov",
                   .load = "ldr",
                   .stores = {"strb", "strh", "str", "str"},
                   .add = "add",
                   .subtract = "sub",
                   .advance = "add"};
  set.file = {.comment = "//",
              .return_instruction = "ret",
              .hosted = true,
              .protection = {{"defined(__aarch64__) && (defined(__ARM_FEATURE_BTI_DEFAULT) || "
                              "defined(__ARM_FEATURE_PAC_DEFAULT))",
                              "hint #34", "0xC0000000, 4, 7"}}};
  set.notation = {.print =
                      [](const Isa& own, const Instruction& instruction, const Spelling& spelling) {
                        return arm::print_with(".", own, instruction, spelling);
                      },
                  .syntax = syntax,
                  .dialects = {Dialect::armasm},
                  .immediate_mark = "#"};
  // To Apple's assembler, a semicolon starts a comment.
  set.inline_assembly = {
      .view_letters = "wwwx", .separator = "\\n ", .compilers_keep_multiplies = true};
  set.toolchain = {.gnu_prefix = "aarch64-linux-gnu-",
                   .clang_triple = "aarch64-linux-gnu",
                   .rust_target = "aarch64-unknown-none",
                   .qemu = "qemu-aarch64",
                   .elf_machine = EM_AARCH64,
                   .plainer_flags = {"-mgeneral-regs-only"},
                   .marks = {"format elf64-littleaarch64"},
                   .usual_cpus = {"cortex-a53"},
                   .cpu_for = [](std::string_view machine, std::string_view) -> std::string_view {
                     return machine.starts_with("aarch64") ? "cortex-a53" : "";
                   },
                   .platform = {harness, {31, 30, 29, 28}, {0, 1, 2}, {0, 1}, 31, 0x3FF8'0000}};
}

#ifdef __aarch64__
// The in-order cores, from Cortex-A53 on, are told apart only by asking for them.
Cpu host() {
  Cpu cpu = find_cpu("neoverse-n1");
  cpu.spelling.flags = cpu.spelling.gcc_flags = {"-mtune=neoverse-n1"};
  return cpu;
}
#else
constexpr auto host = nullptr;
#endif

constexpr Family family{
    "aarch64", "aarch64", {"defined(__aarch64__)", R"(target_arch = "aarch64")"}, {}, define, host};

}  // namespace

std::span<const Family> families() { return {&family, 1}; }

}  // namespace byconst::aarch64
