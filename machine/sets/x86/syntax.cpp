// x86-64 in AT&T's notation and in Intel's, as GNU as, NASM and MASM write it. Each line tells
// which it is: AT&T marks its registers with %.
#include <algorithm>
#include <bit>

#include "core/error.hpp"
#include "machine/parse/syntax.hpp"
#include "machine/sets/x86/x86.hpp"

namespace byconst::x86 {
namespace {

using Kind = Operand::Kind;

int suffix_bits(char suffix) {
  const std::size_t index = std::string_view("bwlq").find(suffix);
  return index == std::string_view::npos ? 0 : 8 << index;
}

std::string usual_name(const std::string& name) {
  for (const std::string stem : {"j", "set", "cmov"}) {
    if (!name.starts_with(stem)) continue;
    return stem + synonym(name.substr(stem.size()), {{"z", "e"},
                                                     {"nz", "ne"},
                                                     {"c", "b"},
                                                     {"nae", "b"},
                                                     {"nc", "ae"},
                                                     {"nb", "ae"},
                                                     {"na", "be"},
                                                     {"nbe", "a"},
                                                     {"nge", "l"},
                                                     {"nl", "ge"},
                                                     {"ng", "le"},
                                                     {"nle", "g"}});
  }
  return synonym(name, {{"sal", "shl"}, {"retn", "ret"}, {"npad", "nop"}});
}

std::vector<Reading> readings(const Isa& isa, const std::string& word) {
  std::vector<Reading> all = {{usual_name(word)}};
  if (word.size() < 3) return all;
  const int bits = suffix_bits(word.back());
  if (bits != 0) {
    all.push_back({usual_name(word.substr(0, word.size() - 1)), Condition::always, 0, bits, bits});
  }
  if (word.size() == 5 && (word.starts_with("movz") || word.starts_with("movs")) && bits != 0) {
    all.push_back({word.substr(0, 4) + 'x', Condition::always, 0, 0, bits});  // movzb
  }
  // Some have an AT&T name of their own: cltq, movzbl.
  const auto& rows = isa.definition->rows;
  const auto row = std::ranges::find(rows, word, &Row::att_name);
  if (row != rows.end() && !word.starts_with(row->name)) {
    all.push_back({row->name, Condition::always, 0, row->slots.empty() ? 0 : bits,
                   row->slots.empty() ? 0 : row->slots[1].bits});
  }
  return all;
}

void set_scale(Operand& at, std::int64_t scale) {
  if (scale != 1 && scale != 2 && scale != 4 && scale != 8) {
    throw Error("an index is scaled by 1, 2, 4 or 8, not by " + std::to_string(scale));
  }
  at.amount = static_cast<std::uint8_t>(std::countr_zero(static_cast<unsigned>(scale)));
}

int own_size(const Source& source) {
  if (source.context.bytes == 0)
    throw Error("this counts from its end, so its bytes must be listed");
  return source.context.bytes;
}

// Disassemblers print a displacement of -4 as 0xfffffffc too. Beside rip, a label is the whole
// address, and a number counts from the next instruction.
Int128 displacement(const Source& source, const Expression& sum) {
  const Int128 value = sum.constant >> 32 == 0 ? sign_extend(sum.constant, 32) : sum.constant;
  return sum.has_rip && !sum.has_label ? value + source.context.own_address() + own_size(source)
                                       : value;
}

void refuse_segment(Scanner in) {
  in.accept("%");
  if (in.accept("fs:") || in.accept("gs:")) {
    throw Error("this memory access is to thread-local storage, as a stack protector's is");
  }
}

// -8(%rbp,%rax,4)
Operand read_att_operand(const Source& source, Scanner& in) {
  refuse_segment(in);
  if (in.accept("$")) return immediate_operand(source.number(in));
  if (in.peek() == '%') return register_operand(source.expect_register(in));
  Scanner ahead = in;
  const bool has_offset = !(ahead.accept("(") && (ahead.peek() == '%' || ahead.peek() == ','));
  Expression offset = has_offset ? read_expression(in, source.context) : Expression{};
  offset.has_rip = in.accept("(%rip)");
  Operand at = valued(Kind::memory, displacement(source, offset));
  if (!in.accept("(")) return at;
  if (in.peek() != ',') at.reg = source.expect_register(in);
  if (in.accept(",")) {
    at.index = source.expect_register(in);
    if (in.accept(",") && in.peek() != ')') set_scale(at, source.number(in));
  }
  in.expect(")");
  return at;
}

Operand intel_address(const Source& source, Expression sum) {
  Operand at = valued(Kind::memory, displacement(source, sum));
  auto& parts = sum.registers;
  // NASM reads [rax*5] as [rax+rax*4].
  if (parts.size() == 1 && (parts[0].scale == 3 || parts[0].scale == 5 || parts[0].scale == 9)) {
    parts = {{parts[0].reg, 1}, {parts[0].reg, parts[0].scale - 1}};
  }
  if (parts.size() == 2 && (parts[0].scale != 1 || parts[1].reg.number == x86::rsp)) {
    std::swap(parts[0], parts[1]);
  }
  if (!parts.empty() && parts[0].scale == 1) {
    at.reg = parts[0].reg;
    parts.erase(parts.begin());
  }
  if (parts.size() > 1) throw Error("an address has at most one base and one scaled index");
  if (!parts.empty()) {
    at.index = parts[0].reg;
    set_scale(at, parts[0].scale);
  }
  return at;
}

int accept_size(Scanner& in) {
  for (const auto& [name, bits] :
       {std::pair{"byte", 8}, {"word", 16}, {"dword", 32}, {"qword", 64}}) {
    if (!in.accept_word(name)) continue;
    in.accept_word("ptr");
    return bits;
  }
  return 0;
}

// dword ptr [rbp+rax*4-8]. A bare label is the memory there, except to NASM.
Operand read_intel_operand(const Source& source, Scanner& in) {
  in.accept_word("strict");
  const int bits = accept_size(in);
  refuse_segment(in);
  const bool is_offset = in.accept_word("offset");
  if (is_offset) in.accept("flat:");
  const bool has_segment = in.accept("ds:") || in.accept("cs:") || in.accept("ss:");
  const Expression sum = read_expression(in, source.context, &source.isa);
  if (sum.has_brackets || has_segment ||
      (sum.has_label && !is_offset && source.context.dialect != Dialect::nasm)) {
    Operand at = intel_address(source, sum);
    at.bits = static_cast<std::uint8_t>(bits);
    return at;
  }
  if (sum.registers.empty()) return immediate_operand(sum.constant);
  if (sum.registers.size() > 1 || sum.registers[0].scale != 1 || sum.constant != 0) {
    throw Error("an address goes in square brackets");
  }
  return register_operand(sum.registers[0].reg);
}

bool is_att(const Source& source, std::string_view text) {
  if (text.contains('[')) return false;
  for (std::size_t at = text.find('%'); at != std::string_view::npos; at = text.find('%', at + 1)) {
    Scanner in(text.substr(at));
    if (source.accept_register(in) || in.accept("%rip")) return true;
  }
  return text.starts_with('$');
}

Operands read_operands(const Source& source, Scanner& in) {
  const bool att = is_att(source, in.rest());
  Operands operands;
  do {
    operands.push_back(att ? read_att_operand(source, in) : read_intel_operand(source, in));
  } while (in.accept(","));
  if (att) std::ranges::reverse(operands);
  return operands;
}

// Whether rows of two sizes fit a memory operand whose size is not given.
bool lacks_size(const Source& source, const Instruction& instruction, Operands operands) {
  const auto at = std::ranges::find(operands, Kind::memory, &Operand::kind);
  if (at == operands.end() || at->bits != 0 || mnemonic(instruction) == "lea") return false;
  int sizes = 0;
  for (const int bits : {8, 16, 32, 64}) {
    at->bits = static_cast<std::uint8_t>(bits);
    sizes += source.isa.match(mnemonic(instruction), operands) ? 1 : 0;
  }
  return sizes > 1;
}

Program match_abbreviation(const Source& source, const std::string& name, Operands operands) {
  if (operands.size() == 1 && is_one_of(name, {"shl", "shr", "sar", "rol", "ror", "rcr"})) {
    return source.match(name, {operands[0], immediate_operand(1)});
  }
  if (name == "ret" && operands == Operands{immediate_operand(0)}) return source.match(name, {});
  if (operands.size() != 2) return {};
  if (name == "imul") return source.match(name, with_first_repeated(operands));
  if (name == "xchg" && operands[0] == operands[1] && operands[0].reg.bits != 32) {
    return source.match("nop", {});
  }
  return source.match(synonym(name, {{"mov", "movabs"}, {"movsx", "movsxd"}}), operands);
}

Program select(const Source& source, const Reading& reading, Operands operands) {
  for (Operand& operand : operands) {
    if (operand.kind != Kind::memory || operand.bits != 0) continue;
    operand.bits = static_cast<std::uint8_t>(reading.memory_bits);
  }
  Program program = source.match(reading.name, operands);
  if (program.empty()) program = match_abbreviation(source, reading.name, operands);
  if (program.empty()) return program;
  const Instruction& found = program[0];
  if (lacks_size(source, found, {found.operands.begin(), found.operands.end()})) {
    throw Error("the size of the memory operand is not given");
  }
  const int bits = found.operands.empty() ? 64 : found.row->slots[0].bits;  // retq, but not retw
  return reading.bits == 0 || reading.bits == bits || mnemonic(found) == "nop" ? program
                                                                               : Program{};
}

}  // namespace

const Syntax& syntax() {
  static const Syntax parts{readings, read_operands, select, {}};
  return parts;
}

}  // namespace byconst::x86
