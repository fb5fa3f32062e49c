// The descriptors of RV32 and RV64.
#include <elf.h>

#include "machine/select/rules.hpp"
#include "machine/sets/riscv/riscv.hpp"

namespace byconst::riscv {
namespace {

constexpr std::string_view harness = R"(
  .macro each op
  .irp n,3,4,5,6,7,8,9,10,11,12,13,14,15,16,17,18,19,20,21,22,23,24,25,26,27,28,29,30,31
  \op x\n, 8*\n(sp); .endr; .endm
  .if word == 4
  .macro load a, b; lw \a, \b; .endm; .macro store a, b; sw \a, \b; .endm
  .else
  .macro load a, b; ld \a, \b; .endm; .macro store a, b; sd \a, \b; .endm
  .endif
_start: li a0, -100; la a1, path; li a2, 0; li a7, 56; ecall; sw a0, file, a1
.Lnext: la sp, record; lw a0, file; mv a1, sp; li a2, size; li a7, 63; ecall
  bgtz a0, 1f; li a7, 93; ecall
1: lw a0, 264(sp); slli a0, a0, 1 + word / 4; la a1, functions; add a0, a0, a1; load ra, 0(a0)
  each load; jalr ra; each store
  store zero, 0(sp); store sp, 16(sp)
  li a0, 1; la a1, record; li a2, size; li a7, 64; ecall; j .Lnext
)";

std::string_view cpu_for(std::string_view machine, std::string_view march) {
  if (march.starts_with("rv32"))
    return march.find('m') == 5 || march.starts_with("rv32g") ? "rv32im" : "rv32i";
  return machine.starts_with("riscv64") ? "sifive-u74" : "";
}

void define_toolchain(Definition& set, bool wide) {
  Toolchain& tools = set.toolchain;
  tools = {.gnu_prefix = "riscv64-unknown-elf-",
           .clang_triple = wide ? "riscv64-unknown-elf" : "riscv32-unknown-elf",
           .rust_target = wide ? "riscv64imac-unknown-none-elf" : "riscv32im-unknown-none-elf",
           .qemu = wide ? "qemu-riscv64" : "qemu-riscv32",
           .elf_machine = EM_RISCV,
           .llvm_objdump_flags = {"--mattr=+m,+a,+c,+zba"},
           .unrelaxed_flags = {"-mno-relax"},
           .plainer_flags = {"-mno-save-restore"},
           .cpu_for = cpu_for,
           .platform = {harness, {3, 2, 1, 0}, {10, 11, 12}, {10, 11}, 2, 0x0FFC'0318, wide}};
  if (wide) {
    tools.marks = {"format elf64-littleriscv", ", \"rv64"};
    tools.usual_cpus = {"sifive-u74"};
    tools.counters = {"linux", "mcycle"};
  } else {
    tools.linker_flags = {"-melf32lriscv"};
    tools.marks = {"format elf32-littleriscv", ", \"rv32"};
    tools.usual_cpus = {"rv32im", "rv32im-zba"};
    tools.counters = {"mcycle", "linux"};
  }
}

template <int word_bits>
void define(Definition& set) {
  constexpr bool wide = word_bits == 64;
  Isa& isa = set.isa;
  isa.word_bits = word_bits;
  isa.narrow_bits = 32;
  isa.stack_pointer = {sp, word_bits};
  isa.scratch = {10, 11, 12, 13, 14, 15, 16, 17, 5, 6, 7, 28, 29, 30, 31};
  isa.saved = {8, 9, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, ra};
  set.convention = {.arguments = {10, 11, 12, 13},
                    .results = {10, 11},
                    .link = ra,
                    .narrow_bits = word_bits,
                    .signs_words = wide};
  set.zero_register = 0;
  set.alignment = Alignment::natural;  // the manual lets any other access trap
  set.shortest_bytes = isa.has(feature_c) ? 2 : 4;
  add_rows(set);

  const bool m = isa.has(feature_m);
  set.abilities = {.multiplies = m,
                   .multiplies_long = m,
                   .long_multiply = wide ? Timing::multiply_high64 : Timing::multiply_high,
                   .multiplies_mixed = m,
                   .divides = m,
                   .takes_remainders = m,
                   .selects_by_branch = true,
                   .compares_signed = true};
  set.rules = rules_from<add_rules>;
  set.transfers = {.move = "mv",
                   .load = wide ? "ld" : "lw",
                   .stores = {"sb", "sh", "sw", "sd"},
                   .add = "addi",
                   .advance = "addi"};
  set.file = {.comment = "#",
              .opening = {isa.has(feature_c) ? ".option rvc" : ".option norvc"},
              .return_instruction = "ret",
              .hosted = wide};
  if (isa.has(feature_zba)) set.file.opening.emplace_back(".option arch, +zba");
  set.notation = {.print = print, .syntax = syntax};
  // RV32E has only the first sixteen registers.
  set.inline_assembly = {.most_operands = wide ? 15 : 9,
                         .optional_registers = 0xFFFF'0000,
                         .has_all_registers = "!defined(__riscv_e) && !defined(__riscv_32e)"};
  define_toolchain(set, wide);
}

#ifdef __riscv
constexpr auto host = [] { return find_cpu("sifive-u74"); };
#else
constexpr auto host = nullptr;
#endif

constexpr auto features = std::to_array<Feature>({
    {"m", {"defined(__riscv_muldiv)", R"(target_feature = "m")"}},
    {"zba", {"defined(__riscv_zba)", R"(target_feature = "zba")"}},
    {"c"},
});

constexpr auto all = std::to_array<Family>({
    {"rv32",
     "rv32",
     {"defined(__riscv) && __riscv_xlen == 32", R"(target_arch = "riscv32")"},
     features,
     define<32>},
    {"rv64",
     "rv64",
     {"defined(__riscv) && __riscv_xlen == 64", R"(target_arch = "riscv64")"},
     features,
     define<64>,
     host},
});

}  // namespace

std::span<const Family> families() { return all; }

}  // namespace byconst::riscv
