#include "verify/read/assembly/function.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "target/row.hpp"
#include "verify/read/assembly/directives.hpp"

namespace byconst::assembly {
namespace {

using Kind = Operand::Kind;

constexpr std::size_t longest_function = 10'000;
constexpr std::int64_t elsewhere = -1;  // the value of a label that is not in the file

std::optional<std::int64_t> try_evaluate(std::string_view text, const LineContext& context) {
  try {
    return evaluate_expression(text, context);
  } catch (const Error&) {
    return std::nullopt;
  }
}

// In an object that is not yet linked, a jump to another file shows a target that means nothing.
bool is_unlinked_jump(const Unit& unit, std::size_t index, std::int64_t target) {
  const Listed& listed = *unit.statements()[index].line.listed;
  const bool has_blank_offset = unit.isa().family == Family::x86_64 && listed.bytes.size() >= 5 &&
                                target == Int128{listed.address} + std::ssize(listed.bytes);
  const bool names_other = !listed.target.empty() &&
                           listed.target.find_first_of("+-") == std::string::npos && target == 0 &&
                           unit.find_label(listed.target, index) == nullptr;
  return has_blank_offset || names_other;
}

std::int64_t find_target(const Unit& unit, std::size_t index, std::string_view text) {
  const Statement& statement = unit.statements()[index];
  const auto& listed = statement.line.listed;
  Scanner in(text);
  if (in.accept_word("short") || in.accept_word("near")) in.accept_word("ptr");
  const bool is_relocated = listed && !listed->relocation.empty();
  if (const Label* label = unit.find_label(is_relocated ? listed->relocation : in.rest(), index)) {
    return static_cast<std::int64_t>(label->statement);
  }
  if (is_relocated) return elsewhere;
  // A listing gives the address in hexadecimal, or in a name such as loc_1010.
  const std::string_view digits = in.rest().substr(in.rest().rfind('_') + 1);
  const bool is_bare = listed && std::ranges::all_of(digits, is_hex_digit);
  const auto address = try_evaluate(is_bare ? "0x" + std::string(digits) : std::string(in.rest()),
                                    unit.context(index));
  const bool knows_sizes =
      listed || unit.isa().family <= Family::aarch64 || address == statement.address;
  if (!address || !knows_sizes || (listed && is_unlinked_jump(unit, index, *address))) {
    return elsewhere;
  }
  if (const auto found = unit.statement_at(*address, statement.section)) {
    return static_cast<std::int64_t>(*found);
  }
  // A fragment of a listing may branch to just past its end.
  const auto& last = unit.statements().back().line.listed;
  const bool is_end =
      last && !last->bytes.empty() && *address == Int128{last->address} + std::ssize(last->bytes);
  return is_end ? std::ssize(unit.statements()) : elsewhere;
}

// A label operand's value is the index of a statement.
Program parse_statement(const Unit& unit, std::size_t index) {
  const Line& line = unit.statements()[index].line;
  LineContext context = unit.context(index);
  context.branch_target = [&](std::string_view text) { return find_target(unit, index, text); };
  Program program;
  try {
    program = parse_instruction(unit.isa(), line.text, context);
  } catch (const Error& error) {
    throw LineError(line.number, error.what());
  }
  for (Instruction& instruction : program) instruction.line = line.number;
  const bool has_literal =
      std::ranges::count(program[0].operands, Kind::literal, &Operand::kind) != 0;
  if (program.size() == 1 && context.bytes != 0 && !has_literal) {
    program[0].bytes = static_cast<std::uint8_t>(context.bytes);
  }
  return program;
}

std::optional<Instruction> try_statement(const Unit& unit, std::size_t index) {
  try {
    return parse_statement(unit, index).back();
  } catch (const LineError&) {
    return std::nullopt;
  }
}

bool falls_through(const Instruction& instruction) {
  return flow(instruction) == Flow::next || is_conditional(instruction);
}

// ---- Which function

bool is_code(const Unit& unit, std::size_t index) {
  return index < unit.statements().size() && !unit.statements()[index].is_data;
}

// By statement. A function starts at a label that is declared, or that nothing else leads to.
std::map<std::size_t, std::string> find_entries(const Unit& unit) {
  std::map<std::size_t, std::string> names;
  std::set<std::size_t> declared;
  for (const Label& label : unit.labels()) {
    if (!is_code(unit, label.statement) || (is_local_label(label.name) && !label.is_declared)) {
      continue;
    }
    if (label.is_declared || !names.contains(label.statement)) names[label.statement] = label.name;
    if (label.is_declared) declared.insert(label.statement);
  }
  std::set<std::size_t> reached;
  std::optional<std::size_t> first;
  bool arrives = false;
  for (std::size_t index = 0; index < unit.statements().size(); ++index) {
    if (!is_code(unit, index)) continue;
    if (!first) first = index;
    if (arrives) reached.insert(index);
    const auto instruction = try_statement(unit, index);
    if (instruction && mnemonic(*instruction) == "nop" && !names.contains(index)) {
      continue;  // padding
    }
    arrives = instruction ? falls_through(*instruction) : index == first || arrives;
    if (instruction && flow(*instruction) == Flow::jump) {
      reached.insert(instruction->operands.back().value);
    }
  }
  std::erase_if(names, [&](const auto& entry) {
    return entry.first != first && reached.contains(entry.first) && !declared.contains(entry.first);
  });
  const auto label = std::ranges::find(unit.labels(), first.value_or(0), &Label::statement);
  if (first) names.try_emplace(*first, label != unit.labels().end() ? label->name : "");
  return names;
}

std::string list_of(const std::map<std::size_t, std::string>& entries) {
  constexpr int most_shown = 10;
  std::string text;
  int count = 0;
  for (const auto& [index, name] : entries) {
    if (++count > most_shown) {
      return fmt::format("{} and {} more", text, entries.size() - most_shown);
    }
    text += fmt::format("{}{}", text.empty() ? "" : ", ",
                        name.empty() ? "code with no label" : quote(name));
  }
  return text;
}

// How well a label answers to a name: as it is, in another case, or demangled, mangled or prefixed.
int likeness(const std::string& label, const std::string& name) {
  if (label == name) return 3;
  if (lower_case(label) == lower_case(name)) return 2;
  std::string_view plain = std::string_view(label).substr(0, label.find_first_of("(<@"));
  plain.remove_prefix(plain.find_last_of(" :") + 1);
  const bool is_mangled =
      label.find("_Z") < 2 && label.find(std::to_string(name.size()) + name) != std::string::npos;
  const bool is_alike = lower_case(plain) == lower_case(name) || label == '_' + name ||
                        label.starts_with('?' + name + '@');
  return is_alike || is_mangled ? 1 : 0;
}

std::pair<std::size_t, std::string> choose_entry(const Unit& unit, const std::string& name) {
  std::map<std::size_t, std::string> entries;
  for (int wanted = 3; wanted > 0 && entries.empty() && !name.empty(); --wanted) {
    for (const Label& label : unit.labels()) {
      if (is_code(unit, label.statement) && likeness(label.name, name) == wanted) {
        entries[label.statement] = label.name;
      }
    }
  }
  const bool is_found = !entries.empty();
  if (!is_found) entries = find_entries(unit);
  if (entries.empty()) throw Error("there is no instruction in it");
  if (!name.empty() && !is_found) {
    throw Error(fmt::format("there is no function {}; it has {}", quote(name), list_of(entries)));
  }
  if (entries.size() == 1) return *entries.begin();
  if (entries.begin()->second.empty()) parse_statement(unit, entries.begin()->first);
  throw Error(
      fmt::format("it has several functions; choose one with --function: {}", list_of(entries)));
}

// ---- What can run

// The statement that runs when control gets to `index`; past the last one, the fragment is over.
std::size_t running_statement(const Unit& unit, std::size_t index) {
  const auto& all = unit.statements();
  while (index < all.size() && all[index].is_data && all[index].is_aside) ++index;
  if (index == all.size() || !all[index].is_data) return index;
  const bool is_pool = all[index].is_labelled || all[index].line.listed;
  const auto rest = std::span(all).subspan(index);
  if (is_pool && std::ranges::all_of(rest, &Statement::is_data)) return all.size();
  throw LineError(all[index].line.number, "control runs into data, which is not decoded");
}

void require_linked(const Line& line, const Instruction& instruction) {
  const bool is_relocated = line.listed && !line.listed->relocation.empty();
  // LLVM names many RISC-V labels .L0, and a listing shows none of them.
  if (is_relocated && flow(instruction) == Flow::jump &&
      is_one_of(trimmed(line.listed->relocation), {".L0", ".text"})) {
    throw LineError(line.number,
                    "this branch has no target until it is linked; give the object file");
  }
  if (flow(instruction) == Flow::next && is_relocated) {
    throw LineError(line.number,
                    fmt::format("this refers to {}, which only the linker can reach: a call cannot "
                                "be verified, and for data give the object file",
                                quote(line.listed->relocation)));
  }
}

std::map<std::size_t, Program> reachable_statements(const Unit& unit, std::size_t entry) {
  std::map<std::size_t, Program> reached;
  std::set<std::size_t> pending = {entry};
  while (!pending.empty()) {
    const std::size_t index = pending.extract(pending.begin()).value();
    if (index == unit.statements().size() || reached.contains(index)) continue;
    if (reached.size() == longest_function) {
      throw Error(fmt::format("the function has more than {} instructions", longest_function));
    }
    Instruction& last = reached.emplace(index, parse_statement(unit, index)).first->second.back();
    require_linked(unit.statements()[index].line, last);
    if (falls_through(last)) pending.insert(running_statement(unit, index + 1));
    if (flow(last) != Flow::jump) continue;
    std::int64_t& target = last.operands.back().value;
    if (target < static_cast<std::int64_t>(entry)) {
      throw LineError(last.line, "this jumps out of the function, and a call cannot be verified");
    }
    target = static_cast<std::int64_t>(running_statement(unit, target));
    pending.insert(target);
  }
  return reached;
}

Program joined(const std::map<std::size_t, Program>& statements) {
  Program program;
  std::map<std::int64_t, std::int64_t> starts;
  for (const auto& [index, part] : statements) {
    starts[static_cast<std::int64_t>(index)] = std::ssize(program);
    program.insert(program.end(), part.begin(), part.end());
  }
  for (Instruction& instruction : program) {
    if (flow(instruction) != Flow::jump) continue;
    std::int64_t& target = instruction.operands.back().value;
    target = starts.contains(target) ? starts[target] : std::ssize(program);
  }
  return program;
}

// The hardware follows the `it`, and the lifter the conditions that are written.
void check_it_blocks(const Program& program) {
  for (std::size_t i = 0; i < program.size(); ++i) {
    if (program[i].row->timing != Timing::if_then) continue;
    const std::string_view name = mnemonic(program[i]);
    const auto condition = static_cast<Condition>(program[i].operands[0].value);
    for (std::size_t n = 1; n < name.size() && i + n < program.size(); ++n) {
      const Condition due = name[n] == 't' ? condition : opposite(condition);
      if (program[i + n].condition == due) continue;
      throw LineError(program[i + n].line,
                      fmt::format("the IT block above needs the condition {} here",
                                  quote(condition_name(due))));
    }
  }
}

// `ldr r0, .L3` costs what `ldr r0, =value` does.
void name_literals(const Isa& isa, Program& program, const Constants& constants) {
  for (Instruction& instruction : program) {
    if (mnemonic(instruction) != "ldr" || instruction.operands[1].kind != Kind::memory ||
        instruction.operands[1].reg.exists()) {
      continue;
    }
    const auto address = static_cast<std::uint64_t>(instruction.operands[1].value);
    const auto value = read_constant(constants, address, instruction.operands[0].reg.bits);
    if (!value) continue;
    const std::array<Operand, 2> operands = {
        instruction.operands[0],
        {.kind = Kind::literal, .value = static_cast<std::int64_t>(*value)}};
    if (const auto literal = isa.match("ldr", operands)) {
      instruction.row = literal->row;
      instruction.operands = literal->operands;
    }
  }
}

}  // namespace

Function read_function(const Unit& unit, const std::string& name) {
  const auto [entry, label] = choose_entry(unit, name);
  const Statement& first = unit.statements()[entry];
  Function function{label, joined(reachable_statements(unit, entry)), unit.constants(first.section),
                    first.state};
  check_it_blocks(function.program);
  name_literals(unit.isa(), function.program, function.constants);
  return function;
}

int count_readable(const Unit& unit) {
  constexpr std::size_t enough = 300;
  int count = 0;
  for (std::size_t index = 0; index < std::min(unit.statements().size(), enough); ++index) {
    if (is_code(unit, index) && try_statement(unit, index)) ++count;
  }
  return count;
}

}  // namespace byconst::assembly
