#include "search/lower/housekeeping.hpp"

#include <algorithm>
#include <array>

#include "search/lower/operands.hpp"

namespace byconst {
namespace {

Operand whole(const Isa& isa, std::uint16_t reg) {
  return direct({reg, static_cast<std::uint8_t>(isa.word_bits)});
}

Operand slot_address(const Isa& isa, int slot) {
  return address(isa.stack_pointer, slot * isa.word_bits / 8);
}

Operand register_list(RegisterSet set) {
  return {.kind = Operand::Kind::list, .value = static_cast<std::int64_t>(set)};
}

std::optional<Instruction> move_stack(const Isa& isa, int bytes) {
  const Operand sp = direct(isa.stack_pointer);
  if (isa.is_riscv()) return match(isa, "addi", {sp, sp, immediate(bytes)});
  const std::string_view name = bytes < 0 ? "sub" : "add";
  if (isa.family == Family::x86_64) return match(isa, name, {sp, immediate(std::abs(bytes))});
  return match(isa, name, {sp, sp, immediate(std::abs(bytes))});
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
  return isa.match(std::string(name) + 's', {operands.data(), operands.size()});
}

// An add, shl or xor in place of the lea or mov that left the flags alone.
std::optional<Instruction> x86_arithmetic_form(const Isa& isa, const Instruction& instruction) {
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

}  // namespace

Instruction copy_register(const Isa& isa, std::uint16_t to, std::uint16_t from, int bits) {
  if (isa.is_riscv()) return *match(isa, "mv", {whole(isa, to), whole(isa, from)});
  const auto width = static_cast<std::uint8_t>(std::max(bits, 32));
  return *match(isa, "mov", {direct({to, width}), direct({from, width})});
}

std::optional<Instruction> store_slot(const Isa& isa, std::uint16_t reg, int slot) {
  if (isa.family == Family::x86_64)
    return match(isa, "mov", {slot_address(isa, slot), whole(isa, reg)});
  return match(isa,
               !isa.is_riscv()       ? "str"
               : isa.word_bits == 32 ? "sw"
                                     : "sd",
               {whole(isa, reg), slot_address(isa, slot)});
}

std::optional<Instruction> load_slot(const Isa& isa, std::uint16_t reg, int slot) {
  const std::string_view name = isa.family == Family::x86_64 ? "mov"
                                : !isa.is_riscv()            ? "ldr"
                                : isa.word_bits == 32        ? "lw"
                                                             : "ld";
  return match(isa, name, {whole(isa, reg), slot_address(isa, slot)});
}

std::vector<std::uint16_t> savable_registers(const Isa& isa) {
  std::vector<std::uint16_t> registers = isa.saved;
  std::erase_if(registers, [&](std::uint16_t reg) {
    return !match(isa, "pop", {register_list(RegisterSet{1} << reg)});
  });
  return registers;
}

bool add_frame(const Isa& isa, Program& program, RegisterSet saved, int slots) {
  const auto wrap = [&](const std::optional<Instruction>& before,
                        const std::optional<Instruction>& after) {
    if (!before || !after) return false;
    program.insert(program.begin(), *before);
    program.push_back(*after);
    return true;
  };
  // Arm's sp needs more than word alignment only at a call; the other sets keep 16 bytes.
  const int alignment = isa.word_bits == 32 && !isa.is_riscv() ? 4 : 16;
  const int bytes = (slots * isa.word_bits / 8 + alignment - 1) / alignment * alignment;
  if (slots > 0 && !wrap(move_stack(isa, -bytes), move_stack(isa, bytes))) return false;
  return saved == 0 || wrap(match(isa, "push", {register_list(saved)}),
                            match(isa, "pop", {register_list(saved)}));
}

void polish(const Isa& isa, Program& program) {
  for (std::int64_t i = 0; isa.is_riscv() && i < std::ssize(program); ++i) {
    if (flow(program[i]) == Flow::jump) program[i].operands.back().value = i + 2;
  }
  if (isa.family != Family::thumb2 && isa.family != Family::x86_64) return;
  bool flags_live = false;
  for (std::size_t i = program.size(); i-- > 0;) {
    Instruction& instruction = program[i];
    if (!flags_live) {
      auto other = isa.family == Family::thumb2 ? flag_setting_form(isa, instruction)
                                                : x86_arithmetic_form(isa, instruction);
      if (other && encoded_bytes(*other) <=
                       encoded_bytes(instruction) - (isa.family == Family::thumb2 ? 1 : 0)) {
        other->hoisted = instruction.hoisted;
        instruction = *other;
      }
    }
    const Effects all = effects(instruction);
    flags_live = all.reads_flags || (flags_live && !all.writes_flags);
    if (isa.family == Family::thumb2 && instruction.condition != Condition::always) {
      program.insert(program.begin() + static_cast<std::ptrdiff_t>(i),
                     *match(isa, "it", {when(instruction.condition)}));
    }
  }
}

}  // namespace byconst
