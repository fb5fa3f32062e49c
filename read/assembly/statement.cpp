#include "read/assembly/statement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/definition.hpp"

namespace byconst::assembly {
namespace {

using Kind = Operand::Kind;

// In an object that is not yet linked, a jump to another file shows a target that means nothing.
bool is_unlinked_jump(const Unit& unit, std::size_t index, std::int64_t target) {
  const Listed& listed = *unit.statements[index].line.listed;
  const bool has_blank_offset =
      listed.bytes.size() >= 5 && target == Int128{listed.address} + std::ssize(listed.bytes);
  const bool names_other = !listed.target.empty() &&
                           listed.target.find_first_of("+-") == std::string::npos && target == 0 &&
                           unit.find_label(listed.target, index) == nullptr;
  return !unit.is_object && (has_blank_offset || names_other);
}

void aim_at(const Unit& unit, std::size_t index, std::int64_t address, Parsed& parsed) {
  if (is_unlinked_jump(unit, index, address)) return;
  parsed.target = unit.statement_at(address, unit.statements[index].section);
  // A fragment may branch to just past its end.
  const auto& last = unit.statements.back().line.listed;
  if (last && !last->bytes.empty() && address == Int128{last->address} + std::ssize(last->bytes)) {
    parsed.target = unit.statements.size();
  }
  if (const auto name = unit.externals.find(address); name != unit.externals.end()) {
    parsed.target_name = name->second;
  }
}

void find_target(const Unit& unit, std::size_t index, std::string_view text, Parsed& parsed) {
  const auto& listed = unit.statements[index].line.listed;
  Scanner in(text);
  if (in.accept_word("short") || in.accept_word("near")) in.accept_word("ptr");
  const bool is_relocated = listed && !listed->relocation.empty();
  const std::string name(trimmed(is_relocated ? listed->relocation : in.rest()));
  // LLVM names many RISC-V labels .L0, and a listing shows none of them.
  if (is_relocated && is_one_of(name, {".L0", ".text"})) {
    throw Error("this branch has no target until it is linked; give the object file");
  }
  if (const Label* label = unit.find_label(name, index)) {
    parsed.target = label->statement;
    return;
  }
  parsed.target_name = listed && !is_relocated && !listed->target.empty() ? listed->target : name;
  if (!listed || is_relocated) return;
  // A listing gives the address in hexadecimal, or in a name such as loc_1010.
  std::string_view digits = std::string_view(name).substr(name.rfind('_') + 1);
  if (digits.starts_with('#')) digits.remove_prefix(1);
  if (lower_case(digits).starts_with("0x")) digits.remove_prefix(2);
  if (!digits.empty() && std::ranges::all_of(digits, is_hex_digit)) {
    aim_at(unit, index, evaluate_expression("0x" + std::string(digits), {}), parsed);
  }
}

Parsed parse_alone(const Unit& unit, std::size_t index) {
  const Line& line = unit.statements[index].line;
  Parsed parsed;
  LineContext context = unit.context(index);
  context.branch_target = [&](std::string_view text) {
    find_target(unit, index, text, parsed);
    return 0;
  };
  parsed.program = parse_instruction(*unit.isa, line.text, context);
  Instruction& first = parsed.program[0];
  const bool has_literal = std::ranges::contains(first.operands, Kind::literal, &Operand::kind);
  if (parsed.program.size() == 1 && context.bytes != 0 && !has_literal) {
    first.bytes = static_cast<std::uint8_t>(context.bytes);
  }
  return parsed;
}

// RISC-V reaches a function with an auipc, and a jump from the address that this makes.
void join_far_jump(const Unit& unit, std::size_t index, Parsed& parsed) {
  const Instruction& page = parsed.program.back();
  if (mnemonic(page) != "auipc" || index + 1 == unit.statements.size() ||
      !lower_case(unit.statements[index + 1].line.text).starts_with('j')) {
    return;
  }
  const Instruction jump = parse_alone(unit, index + 1).program.back();
  const int link = unit.isa->definition->convention.link;
  if (!is_one_of(mnemonic(jump), {"jr", "jalr"}) ||
      jump.operands.back().reg != page.operands[0].reg ||
      (jump.operands.size() == 2 && jump.operands[0].reg.number != link)) {
    return;
  }
  const std::string& relocation = unit.statements[index].line.listed.value().relocation;
  const std::int64_t offset = page.operands[1].value + jump.operands.back().value;
  if (!relocation.empty()) {
    find_target(unit, index, "", parsed);
  } else if (offset != unit.statements[index].address) {
    aim_at(unit, index, offset, parsed);
  }
  const std::array label{Operand{.kind = Kind::label}};
  parsed.program.push_back(unit.isa->match(mnemonic(jump) == "jr" ? "j" : "call", label).value());
  parsed.length = 2;
}

}  // namespace

bool Parsed::falls_through() const {
  const Flow way = flow(program.back());
  return way == Flow::next || way == Flow::call || is_conditional(program.back());
}

Origin origin_of(const Unit& unit, std::size_t index) {
  const Line& line = unit.statements[index].line;
  if (line.origin.line > 0) return line.origin;
  const std::string text = fmt::format("{}", fmt::join(split_list(line.text, ' '), " "));
  return {0, std::make_shared<const std::string>(quote(text))};
}

Parsed parse_statement(const Unit& unit, std::size_t index) {
  Parsed parsed = parse_alone(unit, index);
  const auto& listed = unit.statements[index].line.listed;
  if (listed) join_far_jump(unit, index, parsed);
  const Instruction& last = parsed.program.back();
  if (listed && flow(last) == Flow::next && !listed->relocation.empty()) {
    throw Error(
        fmt::format("this refers to {}, which only the linker can reach; give the object file",
                    quote(listed->relocation)));
  }
  if (flow(last) != Flow::call) return parsed;
  if (last.operands.back().kind != Kind::label)
    throw Error("a call through a pointer cannot be verified");
  const bool links_elsewhere = last.operands.size() > 1 &&
                               last.operands[0].reg.number != unit.isa->definition->convention.link;
  if (links_elsewhere || mnemonic(last) == "blx") throw Error("this kind of call is not read");
  return parsed;
}

std::optional<Parsed> try_statement(const Unit& unit, std::size_t index) {
  try {
    return parse_statement(unit, index);
  } catch (const Error&) {
    return std::nullopt;
  }
}

}  // namespace byconst::assembly
