#include "machine/sets/x86/set.hpp"

#include <elf.h>

#include "machine/operands.hpp"
#include "machine/select/rules.hpp"

#ifdef __x86_64__
#include <cpuid.h>
#endif

namespace byconst::x86 {
namespace {

constexpr std::string_view harness = R"(
  .macro load r; mov at(%rsp), %\r; .endm; .macro store r; mov %\r, at(%rsp); .endm
  .macro each op; at = 0
  .irp r,rax,rcx,rdx,rbx,rsp,rbp,rsi,rdi,r8,r9,r10,r11,r12,r13,r14,r15
  \op \r; at = at + 8; .endr; .endm
_start: mov $path, %edi; xor %esi, %esi; mov $2, %eax; syscall; mov %eax, file
.Lnext: mov $record, %esp; mov file, %edi; mov %rsp, %rsi; mov $size, %edx; xor %eax, %eax; syscall
  test %eax, %eax; jg 1f; mov %eax, %edi; mov $60, %eax; syscall
1: mov 264(%rsp), %rax; mov functions(,%rax,8), %rax; mov %rax, 264(%rsp); mov %rsp, 32(%rsp)
  push 256(%rsp); popf
  each load; call *264(%rsp); each store
  pushf; pop 256(%rsp)
  mov $1, %edi; mov $record, %esi; mov $size, %edx; mov $1, %eax; syscall; jmp .Lnext
)";

// An add, shl or xor in place of the lea or mov that left the flags alone.
std::optional<Instruction> arithmetic_form(const Isa& isa, const Instruction& instruction) {
  if (instruction.operands.size() != 2 || instruction.operands[0].kind != Operand::Kind::reg)
    return std::nullopt;
  const Operand& result = instruction.operands[0];
  const Operand& source = instruction.operands[1];
  if (mnemonic(instruction) == "mov" && source == immediate(0))
    return match(isa, "xor", {result, result});
  if (mnemonic(instruction) != "lea") return std::nullopt;
  const bool is_base = source.reg.number == result.reg.number;
  const bool is_index = source.index.number == result.reg.number;
  if (is_base && !source.index.exists())
    return match(isa, "add", {result, immediate(source.value)});
  if (source.value != 0 || !(is_base || is_index)) return std::nullopt;
  if (!source.reg.exists()) return match(isa, "shl", {result, immediate(source.amount)});
  if (source.amount != 0) return std::nullopt;
  return match(isa, "add",
               {result, direct(view(is_base ? source.index : source.reg, result.reg.bits))});
}

std::optional<Instruction> respell(const Isa& isa, const Instruction& instruction) {
  auto other = arithmetic_form(isa, instruction);
  return other && encoded_bytes(*other) <= encoded_bytes(instruction) ? other : std::nullopt;
}

void define(Definition& set) {
  Isa& isa = set.isa;
  isa.word_bits = 64;
  isa.narrow_bits = 32;
  isa.stack_pointer = {rsp, 64};
  isa.scratch = {rax, rdx, rcx, 7, 6, 8, 9, 10, 11};
  isa.saved = {3, rbp, 12, 13, 14, 15};
  set.convention = {.arguments = {7, 6, rdx, rcx},
                    .results = {rax, rdx},
                    .extends_results = false,
                    .red_zone = 128};
  // It has no red zone, but 32 bytes above the return address.
  set.windows_convention = {.arguments = {rcx, rdx}, .own_stack = 40};
  set.borrow_sets_carry = true;
  set.shortest_bytes = 2;
  set.longest_bytes = 15;
  add_rows(set);

  set.abilities = {.multiplies = true,
                   .multiplies_by_immediate = true,
                   .multiplies_long = true,
                   .long_multiply = Timing::multiply_high64,
                   .divides = true,
                   .takes_remainders = true,
                   .has_carry = true,
                   .selects = true,
                   .compares_signed = true,
                   .rotates = true,
                   .has_views = true};
  set.rules = rules_from<add_rules>;
  set.transfers = {.move = "mov",
                   .load = "mov",
                   .stores = {"mov", "mov", "mov", "mov"},
                   .stores_name_address_first = true,
                   .add = "add",
                   .subtract = "sub",
                   .advance = "add",
                   .respell = respell};
  set.file = {
      .comment = "#",
      .opening = {".att_syntax"},
      .alignment = 4,
      .return_instruction = "ret",
      .hosted = true,
      .protection = {{"defined(__x86_64__) && defined(__CET__)", "endbr64", "0xC0000002, 4, 3"}}};
  set.notation = {
      .print = print,
      .syntax = syntax,
      .dialects = {Dialect::nasm, Dialect::masm},
      .of_listings = Dialect::masm,
      .second_syntax = ".intel_syntax noprefix",
      .immediate_mark = "$",
      .word_directive_bytes = 2,
      .foreign_marks = {"[esp", "(%esp", "[ebp", "(%ebp", "ebp, esp", "ebp,esp", "%esp,"},
      .foreign_note = "x86 is read as 64-bit code only"};
  set.inline_assembly = {.most_operands = 11,
                         .fixed_letters = "acd",
                         .view_letters = "bwkq",
                         .view_follows_type = true,
                         .marks_immediates = true,
                         .compilers_keep_multiplies = true,
                         .multiplies_in_constant_time = true};
  // The assembler has other names for CPUs than the compilers do.
  set.toolchain = {.gnu_prefix = "x86_64-linux-gnu-",
                   .clang_triple = "x86_64-linux-gnu",
                   .rust_target = "x86_64-unknown-linux-gnu",
                   .qemu = "qemu-x86_64",
                   .elf_machine = EM_X86_64,
                   .assembler_takes_cpu_flags = false,
                   .plainer_flags = {"-mgeneral-regs-only"},
                   .marks = {"format elf64-x86-64"},
                   .usual_cpus = {"zen3"},
                   .cpu_for = [](std::string_view machine, std::string_view) -> std::string_view {
                     return machine.starts_with("x86_64") ? "zen3" : "";
                   },
                   .platform = {harness, {7, 6, 0, 11}, {7, 6, 2}, {0, 2}, 4, 0x0000'F028}};
}

#ifdef __x86_64__
// The base family and the extended one, from leaf 1 of cpuid.
unsigned host_family() {
  unsigned eax = 0;
  unsigned unused = 0;
  __get_cpuid(1, &eax, &unused, &unused, &unused);
  return ((eax >> 8) & 0xF) + ((eax >> 20) & 0xFF);
}

Cpu host() {
  constexpr unsigned zen5_family = 26;
  const char* amd_name = host_family() >= zen5_family ? "zen5" : "zen3";
  Cpu cpu = find_cpu(__builtin_cpu_is("amd") ? amd_name : "skylake");
  if (!__builtin_cpu_supports("bmi2") || !__builtin_cpu_supports("avx2")) {
    cpu.isa = &find_isa("x86-64");
    cpu.spelling = {{"-march=x86-64"}, {"-march=x86-64"}};
  }
  return cpu;
}
#else
constexpr auto host = nullptr;
#endif

constexpr auto features =
    std::to_array<Feature>({{"bmi2", {"defined(__BMI2__)", R"(target_feature = "bmi2")"}}});
constexpr Family family{"x86-64", "x86-64", {"defined(__x86_64__)", R"(target_arch = "x86_64")"},
                        features, define,   host};

}  // namespace

std::span<const Family> families() { return {&family, 1}; }

}  // namespace byconst::x86
