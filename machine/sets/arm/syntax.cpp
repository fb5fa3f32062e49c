// 32-bit Arm's mnemonics, unified and older, and the forms that its assemblers rewrite.
#include <bit>

#include "machine/sets/arm/arm.hpp"
#include "machine/sets/arm/notation.hpp"

namespace byconst::arm {
namespace {

using Kind = Operand::Kind;

std::string usual_name(std::string_view name) {
  return synonym(name, {{"asl", "lsl"},
                        {"asls", "lsls"},
                        {"adrl", "adr"},
                        {"mov32", "mov"},
                        {"movl", "mov"},
                        {"ldsh", "ldrsh"},
                        {"ldsb", "ldrsb"},
                        {"ldmia", "ldm"},
                        {"ldmfd", "ldm"},
                        {"ldmea", "ldmdb"},
                        {"ldmed", "ldmib"},
                        {"stmia", "stm"},
                        {"stmea", "stm"},
                        {"stmfd", "stmdb"},
                        {"stmfa", "stmib"}});
}

// The condition ends a unified mnemonic (subseq, ldrbeq) and stands within an older one (subeqs).
std::vector<Reading> readings(const Isa& isa, const std::string& word) {
  const bool has_width = word.ends_with(".w") || word.ends_with(".n");
  const std::string stem = word.substr(0, word.size() - (has_width ? 2 : 0));
  const int bytes = word.ends_with(".w") && is_thumb2(isa) ? 4 : 0;
  std::vector<Reading> all;
  const auto add = [&](const std::string& name, Condition condition) {
    const bool can_be_skipped = !is_thumb1(isa) || name == "b";
    if (condition != Condition::always && !can_be_skipped) return;
    all.push_back({usual_name(name), condition, bytes});
    // Thumb-1 has only the form that sets the flags, which older code writes without its s.
    if (is_thumb1(isa) && name != "cpy") all.push_back({usual_name(name) + 's'});
  };
  add(stem, Condition::always);
  for (const std::size_t after : {0, 1, 2}) {
    if (stem.size() < after + (after == 0 ? 3 : 5)) break;
    const std::size_t at = stem.size() - after - 2;
    if (const auto condition = find_condition(stem.substr(at, 2))) {
      add(stem.substr(0, at) + stem.substr(at + 2), *condition);
    }
  }
  return all;
}

// A mnemonic apart from the s that sets the flags.
struct Name {
  explicit Name(const std::string& name)
      : s(name.ends_with('s') && !name.ends_with("mls") ? "s" : ""),
        stem(name.substr(0, name.size() - s.size())) {}
  std::string s;
  std::string stem;
};

// `adds r0, r0, r1` as `adds r0, r1`, where that form reads its destination.
Program match_two_address(const Source& source, const std::string& name, const Operands& operands) {
  const bool commutes = is_one_of(Name(name).stem, {"add", "adc", "and", "orr", "eor", "mul"});
  const bool swaps = commutes && operands[0] == operands[2];
  if (!swaps && operands[0] != operands[1]) return {};
  Program program = source.match(name, {operands[0], operands[swaps ? 1 : 2]});
  if (program.empty()) return program;
  const Slot& first = program[0].row->slots[0];
  return first.read && first.written ? program : Program{};
}

// The same instruction with a repeated register written out, or left out.
Program match_any_length(const Source& source, const std::string& name, const Operands& operands) {
  Program program = source.match(name, operands);
  if (!program.empty()) return program;
  if (operands.size() == 2) return source.match(name, with_first_repeated(operands));
  return operands.size() == 3 ? match_two_address(source, name, operands) : program;
}

// Another instruction does the same with an immediate that it can encode.
Program match_other_immediate(const Source& source, const Name& name, const Operands& operands) {
  const Int128 value = operands.back().value;
  const std::string negating = partner(name.stem, {{"add", "sub"}, {"cmp", "cmn"}});
  const std::string inverting =
      partner(name.stem, {{"mov", "mvn"}, {"and", "bic"}, {"adc", "sbc"}, {"orr", "orn"}});
  const auto signed_value = sign_extend(value, 32);
  if (value != signed_value && value != static_cast<Int128>(value & low_mask(32))) return {};
  for (const auto& [other, immediate] : {std::pair{negating + name.s, -signed_value},
                                         {inverting + name.s, ~signed_value},
                                         {name.stem + name.s + 'w', value},
                                         {negating + name.s + 'w', -signed_value}}) {
    Program program =
        match_any_length(source, other, with_last(operands, immediate_operand(immediate)));
    if (!program.empty()) return program;
  }
  return {};
}

// Disassemblers show a movw and a movt, or a load from the pool, as one mov.
Program load_constant(const Source& source, const Operand& rd, std::int64_t value) {
  Program literal = source.match("ldr", {rd, valued(Kind::literal, value)});
  Program pair = source.match("movw", {rd, immediate_operand(value & 0xFFFF)});
  if (literal.empty() || pair.empty()) return literal;
  pair.push_back(source.match("movt", {rd, immediate_operand(value >> 16 & 0xFFFF)}).at(0));
  return pair;
}

// mov r0, r1, lsl #2 is lsl r0, r1, #2.
Program match_shift(const Source& source, const Name& name, const Operands& operands) {
  const Operand& from = operands[1];
  return match_any_length(
      source, std::string(shift_name(from.shift)) + name.s,
      {operands[0], register_operand(from.reg),
       from.index.exists() ? register_operand(from.index) : immediate_operand(from.amount)});
}

// Rewrites a line as the instruction that it abbreviates.
void expand(const Source& source, std::string& name, Operands& operands) {
  const Name parts(name);
  const Operand stack = register_operand(source.isa.stack_pointer);
  if (parts.stem == "neg" && operands.size() == 2) {
    name = "rsb" + parts.s;
    operands.push_back(immediate_operand(0));
  } else if (parts.stem == "add" && operands.size() > 1 && operands.back() == stack &&
             operands[0] != stack) {
    if (operands.size() == 2) operands = with_first_repeated(operands);
    std::swap(operands[1], operands[2]);
  } else if (name == "cpy" && has_shape(operands, {Kind::reg, Kind::reg})) {
    name = "mov";
  } else if (is_one_of(name, {"ldm", "stmdb"}) && has_shape(operands, {Kind::reg, Kind::list}) &&
             operands[0].reg.number == arm::sp && operands[0].writeback != Writeback::none) {
    name = name == "ldm" ? "pop" : "push";
    operands.erase(operands.begin());
  } else if (is_one_of(name, {"add", "sub", "addw", "subw"}) &&
             has_shape(operands, {Kind::reg, Kind::memory, Kind::immediate})) {
    const Int128 offset = operands[2].value;
    operands = {operands[0],
                valued(Kind::memory, operands[1].value + (name[0] == 'a' ? offset : -offset))};
    name = "adr";
  } else if ((name == "adr" || name.starts_with("ldr")) && ends_in_immediate(operands)) {
    operands.back() = fixed_address(source, operands.back().value);
  } else if (operands.size() >= 3 && ends_in_immediate(operands) && !name.starts_with("bf") &&
             !name.ends_with("bfx") && operands[operands.size() - 2].kind == Kind::immediate) {
    if (!parts.s.empty()) throw Error("the carry of an immediate with this rotation is not read");
    const auto rotation = static_cast<int>(operands.back().value & 31);  // objdump's `#4, 30`
    operands.pop_back();
    operands.back().value = std::rotr(static_cast<std::uint32_t>(operands.back().value), rotation);
  }
  if (is_one_of(name, {"ldrd", "strd"}) && has_shape(operands, {Kind::reg, Kind::memory})) {
    operands = with_first_repeated(operands);
    ++operands[1].reg.number;
  }
}

// An amount of 0 encodes a right shift by 32, and a rotation through the carry. An assembler makes
// it no shift at all, but GNU as keeps it in Thumb's pkhtb; objdump prints it in A32's ssat.
void settle_zero_shift(const Source& source, const std::string& name, Operands& operands) {
  if (operands.empty()) return;
  Operand& last = operands.back();
  const bool is_listed = source.context.address.has_value();
  const bool is_instruction = is_one_of(Name(name).stem, {"lsr", "asr", "ror"}) &&
                              last.kind == Kind::immediate && last.value == 0;
  const bool is_operand = last.kind == Kind::reg && !last.index.exists() && last.amount == 0 &&
                          last.shift >= Shift::lsr && last.shift <= Shift::ror;
  const bool has_only_asr = is_one_of(name, {"pkhtb", "ssat", "usat"});
  if (is_listed && has_only_asr && is_operand && last.shift == Shift::asr) {
    last.amount = 32;
  } else if (is_listed ? is_instruction || is_operand || (name == "pkhtb" && !is_shifted(last))
                       : is_operand && has_only_asr) {
    // Where an extension has `ror #0`, it does mean none.
    if (name.find("xt") != 1) throw Error("this shift may be by 0 or by 32; give the object file");
    last.shift = Shift::none;
  } else if (is_operand) {
    last.shift = Shift::none;
  }
}

Program select_unified(const Source& source, std::string name, Operands operands) {
  settle_zero_shift(source, name, operands);
  expand(source, name, operands);
  const Name parts(name);
  Program program = match_any_length(source, name, operands);
  if (!program.empty() || operands.size() < 2) return program;
  if (parts.stem == "mov" && has_shape(operands, {Kind::reg, Kind::reg}) &&
      is_shifted(operands[1])) {
    return match_shift(source, parts, operands);
  }
  if (!ends_in_immediate(operands) || operands.back().amount != 0) return program;
  if (is_one_of(parts.stem, {"lsr", "asr", "ror"}) && operands.back().value == 0) {
    return match_any_length(source, "lsl" + parts.s, operands);
  }
  program = match_other_immediate(source, parts, operands);
  if (!program.empty() || name != "mov" || operands.size() != 2) return program;
  if (is_thumb1(source.isa) && !source.match("movs", operands).empty()) {
    return program;
  }
  return load_constant(source, operands[0], operands[1].value);
}

// In divided syntax, whatever has a 16-bit form that sets the flags means that form, and a move
// between low registers is an addition of zero.
Program select(const Source& source, const Reading& reading, Operands operands) {
  std::string name = reading.name;
  if (source.context.divided && reading.condition == Condition::always && name != "cpy") {
    const Source thumb{find_isa("thumb1"), source.context, source.text};
    if (!select_unified(thumb, name + 's', operands).empty()) name += 's';
    if (reading.name == "mov" && name == "movs" && has_shape(operands, {Kind::reg, Kind::reg}) &&
        !is_shifted(operands[1])) {
      return source.match("adds", {operands[0], operands[1], immediate_operand(0)});
    }
  }
  return select_unified(source, name, std::move(operands));
}

}  // namespace

const Syntax& syntax() {
  static const Syntax parts{readings, read_arm_operands, select, {"neg", "negs", "cpy"}};
  return parts;
}

}  // namespace byconst::arm
