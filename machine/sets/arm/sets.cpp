#include "machine/sets/arm/sets.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "machine/sets/arm/arm.hpp"
#include "machine/sets/arm/notation.hpp"
#include "machine/sets/arm/rules.hpp"

namespace byconst::arm {
namespace {

// Arm state throughout: blx reaches Thumb functions too.
constexpr std::string_view harness = R"(
  .arch armv6; .arm
_start: ldr r0, =path; mov r1, #0; mov r7, #5; svc 0; ldr r1, =file; str r0, [r1]
.Lnext: ldr sp, =record; ldr r0, =file; ldr r0, [r0]; mov r1, sp; mov r2, #size; mov r7, #3; svc 0
  cmp r0, #0; movle r7, #1; svcle 0
  ldr r0, [sp, #264]; ldr r1, =functions; ldr lr, [r1, r0, lsl #2]
  ldr r0, [sp, #256]; msr cpsr_f, r0
  .irp n,0,1,2,3,4,5,6,7,8,9,10,11,12; ldr r\n, [sp, #8*\n]; .endr
  blx lr
  .irp n,0,1,2,3,4,5,6,7,8,9,10,11,12,13; str r\n, [sp, #8*\n]; .endr
  mrs r0, cpsr; str r0, [sp, #256]
  mov r0, #1; ldr r1, =record; mov r2, #size; mov r7, #4; svc 0; b .Lnext
  .ltorg
)";

const char* architecture(const Isa& isa) {
  if (is_thumb1(isa)) return "armv6-m";
  if (is_thumb2(isa)) return isa.has(feature_dsp) ? "armv7e-m" : "armv7-m";
  if (isa.has(feature_divide)) return "armv7ve";
  return isa.has(feature_movw) ? "armv6t2" : "armv6";
}

void name_registers(Definition& set) {
  for (const auto& [name, number] : {std::pair{"sp", sp}, {"lr", lr}, {"pc", pc}}) {
    set.name_register(name, number, 32);
  }
  for (int number = 0; number < 16; ++number) {
    set.name_register('r' + std::to_string(number), number, 32);
  }
  // The procedure call standard's names.
  for (int n = 1; n <= 4; ++n) set.name_register('a' + std::to_string(n), n - 1, 32);
  for (int n = 1; n <= 8; ++n) set.name_register('v' + std::to_string(n), n + 3, 32);
  for (const auto& [name, number] : {std::pair{"sb", 9}, {"sl", 10}, {"fp", 11}, {"ip", 12}}) {
    set.name_register(name, number, 32);
  }
}

// Thumb-2 has 16-bit encodings for many instructions, but only in the form that sets the flags.
std::optional<Instruction> flag_setting_form(const Isa& isa, const Instruction& instruction) {
  static const std::array<std::string_view, 15> names{"add", "sub", "rsb", "adc", "sbc",
                                                      "and", "orr", "eor", "bic", "mov",
                                                      "mvn", "lsl", "lsr", "asr", "mul"};
  const std::string_view name = mnemonic(instruction);
  if (!std::ranges::contains(names, name) || instruction.condition != Condition::always)
    return std::nullopt;
  auto operands = instruction.operands;
  if (name == "mul" && operands[0] == operands[1]) std::swap(operands[1], operands[2]);
  auto other = isa.match(std::string(name) + 's', {operands.data(), operands.size()});
  return other && encoded_bytes(*other) < encoded_bytes(instruction) ? other : std::nullopt;
}

std::vector<std::string> thumb1_constant(std::uint32_t value) {
  const auto move = [](std::uint32_t byte) { return fmt::format("movs {{0}}, #{}", byte); };
  if (value <= 255) return {move(value)};
  if (~value <= 255) return {move(~value), "mvns {0}, {0}"};
  if (value <= 510) return {move(255), fmt::format("adds {{0}}, #{}", value - 255)};
  const int zeros = std::countr_zero(value);
  if (value >> zeros > 255) return {};
  return {move(value >> zeros), fmt::format("lsls {{0}}, {{0}}, #{}", zeros)};
}

void define_abilities(Definition& set) {
  const Isa& isa = set.isa;
  const bool full = !is_thumb1(isa);
  const bool dsp = is_a32(isa) || isa.has(feature_dsp);
  set.abilities = {.multiplies = true,
                   .multiplies_halfwords = dsp,
                   .multiplies_long = full,
                   .accumulates_long = full,
                   .accumulates_twice = dsp,
                   .rounds_high = dsp,
                   .divides = isa.has(feature_divide),
                   .has_carry = true,
                   .selects = full,
                   .compares_signed = full,
                   .rotates = true,
                   .has_few_registers = !full,
                   .shifts_operands = full};
  set.rules = full ? rules_from<add_rules> : rules_from<add_thumb1_rules>;
  set.transfers = {.move = "mov",
                   .load = "ldr",
                   .stores = {"strb", "strh", "str"},
                   .add = "add",
                   .subtract = "sub",
                   .advance = full ? "add" : "adds",
                   .literal_reach = full ? 4000 : 1000};
  if (!is_thumb2(isa)) return;
  set.transfers.store_pair = "strd";  // A32's takes only an even register and the next
  set.transfers.respell = flag_setting_form;
  set.transfers.announce_condition = "it";
}

void define_text(Definition& set) {
  const bool thumb = !is_a32(set.isa);
  set.file = {.comment = "@",
              .opening = {".syntax unified", std::string(".arch ") + architecture(set.isa),
                          thumb ? ".thumb" : ".arm"},
              .function_mark = thumb ? ".thumb_func" : "",
              .return_instruction = "bx lr",
              .hosted = !thumb};
  set.notation = {
      .print = [](const Isa& isa, const Instruction& instruction,
                  const Spelling& spelling) { return print_with("", isa, instruction, spelling); },
      .syntax = syntax,
      .dialects = {Dialect::armasm},
      .encoding = thumb ? Encoding::compact : Encoding::full,
      .full = {"Arm", "-marm", {".arm", ".code 32", "arm", "code32"}},
      .compact = {"Thumb", "-mthumb", {".thumb", ".thumb_func", ".code 16", "thumb", "code16"}},
      .immediate_mark = "#"};
  set.notation.kernel_macros = fmt::format(
      "#define {}(x...) x\n#define {}(x...)\n#define __LINUX_ARM_ARCH__ __ARM_ARCH\n#define W(x) "
      "x\n"
      ".syntax unified\n.macro ret to=lr\nbx \\to\n.endm\n",
      thumb ? "THUMB" : "ARM", thumb ? "ARM" : "THUMB");
}

// There are so few scratch registers that a sequence may need them all. Compilers then find no
// allocation as good as ours, and save others instead.
void define_inline_assembly(Definition& set) {
  InlineAssembly& statement = set.inline_assembly;
  statement = {.most_operands = 11,
               .pins_registers = true,
               .keeps_moves = is_a32(set.isa),
               .low_registers = is_a32(set.isa) ? 0 : low,
               .marks_immediates = true,
               .opening = ".syntax unified",
               .assumed_opening = is_thumb1(set.isa) ? "" : ".syntax unified"};
  if (!is_thumb1(set.isa)) return;
  statement.most_operands = 7;  // r7 may be the frame pointer
  statement.free_operands = 4;
  statement.passes_inputs = true;
  statement.counts_only_low = true;
  statement.own_constant = thumb1_constant;
  statement.step_down = "subs {0}, #{1}";
}

void define_toolchain(Definition& set) {
  Toolchain& tools = set.toolchain;
  tools = {.gnu_prefix = "arm-none-eabi-",
           .clang_triple = "arm-none-eabi",
           .qemu = "qemu-arm",
           .elf_machine = EM_ARM,
           .marks = {"format elf32-littlearm"},
           .platform = {harness, {31, 30, 29, 28}, {0, 1, 2}, {0, 1}, 13, 0x0000'0FF0}};
  if (is_a32(set.isa)) {
    tools.rust_target = "armv5te-none-eabi";
    tools.usual_cpus = {"arm1176"};
    tools.counters = {"cp15", "linux"};
  } else if (is_thumb1(set.isa)) {
    tools.rust_target = "thumbv6m-none-eabi";
    tools.usual_cpus = {"cortex-m0"};
    tools.counters = {"systick"};
  } else {
    tools.rust_target = "thumbv7m-none-eabi";
    tools.usual_cpus = {"cortex-m4"};
    tools.counters = {"dwt", "systick", "linux"};
  }
}

void define(Definition& set) {
  Isa& isa = set.isa;
  isa.word_bits = isa.narrow_bits = 32;
  isa.stack_pointer = {sp, 32};
  isa.scratch = {0, 1, 2, 3, 12};
  isa.saved = {4, 5, 6, 7, 8, 9, 10, 11, lr};
  set.convention = {.arguments = {0, 1, 2, 3},
                    .results = {0, 1},
                    .link = lr,
                    .frame_alignment = 4,
                    .runtime_prefix = "__aeabi"};
  set.program_counter = pc;
  set.alignment = is_thumb1(isa) ? Alignment::natural : Alignment::of_multiples;
  set.shortest_bytes = is_a32(isa) ? 4 : 2;
  name_registers(set);
  is_thumb1(isa) ? add_thumb1_rows(set) : add_rows(set);
  define_abilities(set);
  define_text(set);
  define_inline_assembly(set);
  define_toolchain(set);
}

#ifdef __arm__
constexpr auto host = [] { return find_cpu("arm1176"); };
#else
constexpr auto host = nullptr;
#endif

constexpr auto features = std::to_array<Feature>({
    {"divide", {"defined(__ARM_FEATURE_IDIV)"}},
    {"dsp", {"defined(__ARM_FEATURE_DSP)"}},
    {"movw", {"__ARM_ARCH >= 7"}},
});

// Stable Rust shows no Arm features, but ARMv6-M alone lacks atomics.
constexpr auto all = std::to_array<Family>({
    {"a32",
     "Arm",
     {"defined(__arm__) && !defined(__thumb__) && __ARM_ARCH >= 6",
      R"(target_arch = "arm", target_has_atomic = "64")"},
     features,
     define,
     host},
    {"thumb1",
     "Arm",
     {"defined(__thumb__) && !defined(__thumb2__) && __ARM_ARCH >= 6",
      R"(target_arch = "arm", not(target_has_atomic = "32"))"},
     {},
     define},
    {"thumb2",
     "Arm",
     {"defined(__thumb2__)", R"(target_arch = "arm", target_has_atomic = "32")"},
     std::span(features).first(2),
     define},
});

}  // namespace

std::span<const Family> families() { return all; }

}  // namespace byconst::arm
