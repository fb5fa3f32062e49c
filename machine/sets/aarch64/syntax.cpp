// AArch64's mnemonics, and the forms that its assemblers rewrite.
#include "machine/sets/aarch64/aarch64.hpp"
#include "machine/sets/arm/notation.hpp"

namespace byconst::aarch64 {
namespace {

using arm::find_condition;
using arm::fixed_address;
using arm::read_arm_operands;
using Kind = Operand::Kind;

std::vector<Reading> readings(const Isa& /*isa*/, const std::string& word) {
  if (word.starts_with('b')) {
    const auto condition = find_condition(word.substr(word.starts_with("b.") ? 2 : 1));
    if (condition) return {{"b", *condition}};
  }
  // Landing pads and the signing of return addresses do not touch the arithmetic.
  if (is_one_of(word, {"bti", "hint", "paciasp", "autiasp", "pacibsp", "autibsp"})) {
    return {{"nop"}};
  }
  return {{synonym(word, {{"lslv", "lsl"}, {"lsrv", "lsr"}, {"asrv", "asr"}, {"rorv", "ror"}})}};
}

// The general bit-field moves, as the forms that have rows.
Program match_bit_field(const Source& source, const std::string& name, Operands operands) {
  const Int128 rotation = operands[2].value;
  const Int128 top = operands[3].value;
  const bool extracts = top >= rotation;
  operands[2] = immediate_operand(extracts ? rotation : operands[0].reg.bits - rotation);
  operands[3] = immediate_operand(extracts ? top - rotation + 1 : top + 1);
  if (name == "bfm") return source.match(extracts ? "bfxil" : "bfi", operands);
  return source.match(name.substr(0, 3) + (extracts ? "x" : "iz"), operands);
}

Program match_other_immediate(const Source& source, const std::string& name,
                              const Operands& operands) {
  Operand last = operands.back();
  if (name.starts_with("adr") || name.starts_with("ldr")) {
    return source.match(name, with_last(operands, fixed_address(source, last.value)));
  }
  if (name == "mov" && operands.size() == 2) {  // IDA shows a mov and its movks as one
    last.kind = Kind::literal;
    return source.match("ldr", with_last(operands, last));
  }
  if (is_one_of(name, {"bic", "bics"})) {
    last.value = ~last.value;
    return source.match(name == "bic" ? "and" : "ands", with_last(operands, last));
  }
  last.value = static_cast<std::int64_t>(-Int128{last.value});
  return source.match(partner(name, {{"add", "sub"}, {"adds", "subs"}, {"cmp", "cmn"}}),
                      with_last(operands, last));
}

Program select(const Source& source, const Reading& reading, Operands operands) {
  const std::string& name = reading.name;
  if (name.ends_with("bfm") &&
      has_shape(operands, {Kind::reg, Kind::reg, Kind::immediate, Kind::immediate})) {
    return match_bit_field(source, name, operands);
  }
  for (Operand& operand : operands) {
    if (operand.kind == Kind::reg && operand.shift >= Shift::uxtb) operand.reg.bits = 32;
    if (operand.shift <= Shift::ror && operand.amount == 0) operand.shift = Shift::none;
  }
  Program program = source.match(name, operands);
  if (!program.empty() || !ends_in_immediate(operands)) return program;
  return match_other_immediate(source, name, operands);
}

}  // namespace

const Syntax& syntax() {
  static const Syntax parts{readings, read_arm_operands, select, {"ubfm", "sbfm", "bfm"}};
  return parts;
}

}  // namespace byconst::aarch64
