// RISC-V's operands and pseudo-instructions, expanded as GNU as expands them.
#include <algorithm>
#include <bit>

#include "machine/parse/syntax.hpp"
#include "machine/sets/riscv/riscv.hpp"

namespace byconst::riscv {
namespace {

using Kind = Operand::Kind;

std::vector<Reading> readings(const Isa& /*isa*/, const std::string& word) {
  if (!word.starts_with("c.")) {
    return {{synonym(word, {{"move", "mv"}, {"lla", "la"}, {"b", "j"}})}};
  }
  const std::string name = synonym(word.substr(2), {{"lwsp", "lw"},
                                                    {"ldsp", "ld"},
                                                    {"swsp", "sw"},
                                                    {"sdsp", "sd"},
                                                    {"addi16sp", "addi"},
                                                    {"addi4spn", "addi"}});
  return {{name, Condition::always, 2}};
}

Int128 low_part(Int128 value) { return sign_extend(value, 12); }
Int128 high_part(Int128 value) { return (value - low_part(value)) >> 12 & 0xFFFFF; }

Operand read_value(const Source& source, Scanner& in) {
  if (!in.accept("%")) return immediate_operand(source.number(in));
  const Scanner start = in;
  const std::string part = lower_case(in.word());
  in.expect("(");
  const Int128 value = source.number(in);
  in.expect(")");
  if (part == "hi") return immediate_operand(high_part(value));
  if (part != "lo") start.fail("hi or lo");
  return immediate_operand(low_part(value));
}

Operand read_operand(const Source& source, Scanner& in) {
  if (const auto reg = source.accept_register(in)) return register_operand(*reg);
  Scanner ahead = in;
  const bool has_offset = !(ahead.accept("(") && source.accept_register(ahead));
  Operand operand = has_offset ? read_value(source, in) : Operand{};
  if (in.accept("(")) {
    operand.kind = Kind::memory;
    operand.reg = source.expect_register(in);
    in.expect(")");
  }
  return operand;
}

// Teaching simulators let the commas be left out.
Operands read_operands(const Source& source, Scanner& in) {
  Operands operands;
  const bool has_commas = in.rest().contains(',');
  do {
    operands.push_back(read_operand(source, in));
  } while (has_commas ? in.accept(",") : operands[0].kind == Kind::reg && !in.at_end());
  return operands;
}

// Empty if either is.
Program then(Program first, const Program& second) {
  if (first.empty() || second.empty()) return {};
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// The low twelve bits are added last. What lies above them is a lui if it fits 32 bits, and
// otherwise a shorter constant shifted left.
Program load_constant(const Source& source, const Operand& rd, std::int64_t value) {
  const bool wide = source.isa.word_bits == 64;
  const bool is_word = value == sign_extend(value, 32) || (!wide && value >> 32 == 0);
  const Int128 low = low_part(value);
  if (is_word && high_part(value) == 0) return source.match("li", {rd, immediate_operand(low)});
  Program program;
  if (is_word) {
    program = source.match("lui", {rd, immediate_operand(high_part(value))});
  } else if (wide) {
    const auto upper = static_cast<std::int64_t>(value - low);
    const int shift = std::countr_zero(static_cast<std::uint64_t>(upper));
    program = then(load_constant(source, rd, upper >> shift),
                   source.match("slli", {rd, rd, immediate_operand(shift)}));
  }
  if (low == 0) return program;
  return then(program,
              source.match(wide && is_word ? "addiw" : "addi", {rd, rd, immediate_operand(low)}));
}

// sext.h and its like are two shifts where there is no instruction for them.
Program extend(const Source& source, const std::string& name, const Operands& operands) {
  const int kept = name.ends_with('b') ? 8 : name.ends_with('h') ? 16 : 32;
  const Operand amount = immediate_operand(source.isa.word_bits - kept);
  return then(source.match("slli", {operands[0], operands[1], amount}),
              source.match(name[0] == 's' ? "srai" : "srli", {operands[0], operands[0], amount}));
}

// An address given by name: `la a0, table` and `ld a0, constant`.
Program reach(const Source& source, const std::string& name, const Operands& operands) {
  const Operand& rd = operands[0];
  const Program page = source.match("auipc", {rd, valued(Kind::memory, operands[1].value)});
  return then(page, name == "la" ? source.match("addi", {rd, rd, immediate_operand(0)})
                                 : source.match(name, {rd, {Kind::memory, rd.reg}}));
}

// A jump that links to x0 is no call.
Program match_plain_jump(const Source& source, const std::string& name, const Operands& operands) {
  if (name == "jal") return source.match("j", {operands.back()});
  const bool has_offset =
      std::ranges::any_of(operands, [](const Operand& o) { return o.value != 0; });
  return has_offset ? Program{} : source.match("jr", {register_operand(operands[1].reg)});
}

// objdump writes addi as add, slli as sll, and so on.
std::string with_immediate(const std::string& name) {
  if (name == "sltu") return "sltiu";
  return name.ends_with('w') ? name.substr(0, name.size() - 1) + "iw" : name + 'i';
}

Program select(const Source& source, const Reading& reading, Operands operands) {
  const std::string& name = reading.name;
  if (name.starts_with("jal") && operands.size() > 1 && operands[0].reg.number == 0) {
    Program jump = match_plain_jump(source, name, operands);
    if (!jump.empty()) return jump;
  }
  if (name == "jalr" && has_shape(operands, {Kind::reg, Kind::reg, Kind::immediate})) {
    operands = {operands[0],
                {.kind = Kind::memory, .reg = operands[1].reg, .value = operands[2].value}};
  }
  if (name == "jalr" && has_shape(operands, {Kind::reg, Kind::reg})) {
    operands[1].kind = Kind::memory;
  }
  Program program = source.match(name, operands);
  if (!program.empty() || operands.size() < 2) return program;
  if (reading.bytes == 2 && operands.size() == 2) {
    return source.match(name, with_first_repeated(operands));
  }
  if (name.find("ext.") == 1 && operands.size() == 2) return extend(source, name, operands);
  if (has_shape(operands, {Kind::reg, Kind::immediate})) {
    const std::int64_t value = operands[1].value;
    if (name == "li") return load_constant(source, operands[0], value);
    if (name != "auipc") return name.starts_with('l') ? reach(source, name, operands) : program;
    const Int128 address =
        source.context.own_address() + sign_extend(static_cast<Uint128>(value) << 12, 32);
    return source.match(name, {operands[0], valued(Kind::memory, address)});
  }
  return source.match(with_immediate(name), operands);
}

}  // namespace

const Syntax& syntax() {
  static const Syntax parts{
      readings, read_operands, select, {"la", "sext.b", "sext.h", "zext.h", "zext.w"}};
  return parts;
}

}  // namespace byconst::riscv
