#include "machine/parse.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "machine/definition.hpp"
#include "machine/parse/syntax.hpp"

namespace byconst {
namespace {

using Kind = Operand::Kind;

const Syntax& syntax_of(const Isa& isa) { return isa.definition->notation.syntax(); }

std::vector<Reading> known_readings(const Isa& isa, std::string_view word) {
  const Syntax& syntax = syntax_of(isa);
  std::vector<Reading> readings = syntax.readings(isa, lower_case(word));
  std::erase_if(readings, [&](const Reading& reading) {
    return isa.definition->rows_named(reading.name).empty() &&
           !std::ranges::contains(syntax.pseudo_instructions, reading.name);
  });
  return readings;
}

// Prefixes that change nothing here: `rep ret`, and those of padding.
std::string_view read_mnemonic(Scanner& in) {
  Scanner ahead = in;
  const std::string_view word = in.peek_word().empty() ? in.until_space() : in.word();
  const bool is_prefix =
      is_one_of(lower_case(ahead.word()), {"rep", "repz", "data16", "cs"}) &&
      (ahead.accept("ret") || ahead.accept("nop") || ahead.accept("cs") || ahead.accept("data16"));
  return is_prefix ? in.word() : word;
}

// A label may hold anything, even commas once it is demangled, so it is never read as operands:
// it is all that follows the operands before it.
Operands read_operands(const Source& source, const Reading& reading) {
  const std::string_view text = source.text;
  const auto read = [&](std::string_view part) {
    Scanner in(part);
    Operands operands = in.at_end() ? Operands{} : syntax_of(source.isa).operands(source, in);
    if (!in.at_end()) in.fail("a comma");
    return operands;
  };
  if (reading.name == "nop") return {};
  const auto rows = source.isa.definition->rows_named(reading.name);
  if (rows.empty() || rows[0].slots.empty() || rows[0].slots.back().kind != Kind::label) {
    return read(text);
  }
  std::size_t start = 0;
  for (std::size_t before = rows.back().slots.size() - 1; before > 0; --before) {
    const std::size_t comma = text.find(',', start);
    if (comma != std::string_view::npos) start = comma + 1;
  }
  Operands operands = read(text.substr(0, std::max<std::size_t>(start, 1) - 1));
  const auto& resolve = source.context.branch_target;
  operands.push_back(valued(Kind::label, resolve ? resolve(trimmed(text.substr(start))) : 0));
  return operands;
}

}  // namespace

std::int64_t LineContext::own_address() const {
  if (!address) throw Error("this depends on its own address, which only an assembler can tell");
  return *address;
}

LineContext with_any_symbol(Dialect dialect) {
  return {dialect, [](std::string_view) { return Symbol{}; }, {}, 0, 1};
}

Program parse_instruction(const Isa& isa, std::string_view text, const LineContext& context) {
  Scanner in(text);
  const std::string_view word = read_mnemonic(in);
  const Source source{isa, context, in.rest()};
  const std::vector<Reading> readings = known_readings(isa, word);
  if (readings.empty()) throw Error("unknown instruction " + quote(word));
  for (const Reading& reading : readings) {
    Program program = syntax_of(isa).select(source, reading, read_operands(source, reading));
    for (Instruction& instruction : program) {
      instruction.condition = reading.condition;
      instruction.bytes = static_cast<std::uint8_t>(reading.bytes);
    }
    if (!program.empty()) return program;
  }
  throw Error(fmt::format("no form of {} takes the operands {}", quote(word), quote(in.rest())));
}

std::optional<Instruction> try_parse_instruction(const Isa& isa, std::string_view text) {
  const Notation& notation = isa.definition->notation;
  text = text.substr(0, std::min(text.find_first_of(notation.immediate_mark == "#" ? "@;" : "#"),
                                 text.find("//")));
  std::string line(text.substr(0, text.find('<')));
  // An address before a <symbol> is bare hexadecimal.
  if (line.size() != text.size()) {
    const std::size_t start = trimmed(line).find_last_of(" \t,") + 1;
    line = trimmed(line);
    if (line.compare(start, 2, "0x") != 0) line.insert(start, "0x");
  }
  try {
    LineContext context{.address = 0, .bytes = 1};
    context.compact = notation.encoding != Encoding::full;
    return parse_instruction(isa, line, context).front();
  } catch (const Error&) {
    return std::nullopt;
  }
}

bool is_mnemonic(const Isa& isa, std::string_view word) {
  return !known_readings(isa, word).empty();
}

bool reads_as_code(const Isa& isa, std::string_view text, Dialect dialect) {
  const LineContext context = with_any_symbol(dialect);
  Scanner in(text);
  const std::string_view word = read_mnemonic(in);
  const bool is_known = is_mnemonic(isa, word);
  if (in.at_end() || !is_letter(word[0])) return is_known;
  try {
    const Operands operands = syntax_of(isa).operands({isa, context}, in);
    if (!in.at_end() || find_register(isa, word)) return false;
    const bool has_register = std::ranges::any_of(operands, [](const Operand& operand) {
      return operand.reg.exists() || operand.kind == Kind::list;
    });
    if (is_known ? operands.size() > 1 : has_register) return true;
    return is_known && !parse_instruction(isa, text, context).empty();
  } catch (const Error&) {
    return false;
  }
}

std::optional<Register> find_register(const Isa& isa, std::string_view name) {
  const auto& registers = isa.definition->registers;
  const auto found = std::ranges::find(registers, lower_case(name), &NamedRegister::name);
  return found != registers.end() ? std::optional(found->reg) : std::nullopt;
}

std::optional<Register> Source::accept_register(Scanner& in) const {
  Scanner ahead = in;
  ahead.accept("%");
  const auto reg = find_register(isa, ahead.word());
  if (reg) in = ahead;
  return reg;
}

Register Source::expect_register(Scanner& in) const {
  const auto reg = accept_register(in);
  if (!reg) in.fail("a register");
  return *reg;
}

Program Source::match(std::string_view name, const Operands& operands) const {
  const auto instruction = isa.match(name, operands);
  return instruction ? Program{*instruction} : Program{};
}

std::string synonym(std::string_view name, Synonyms table) {
  for (const auto& [from, to] : table) {
    if (from == name) return std::string(to);
  }
  return std::string(name);
}

std::string partner(std::string_view name, Synonyms pairs) {
  for (const auto& [one, other] : pairs) {
    if (name == one || name == other) return std::string(name == one ? other : one);
  }
  return "";
}

bool has_shape(const Operands& operands, std::initializer_list<Kind> kinds) {
  return std::ranges::equal(operands, kinds, {}, &Operand::kind);
}

bool ends_in_immediate(const Operands& operands) {
  return !operands.empty() && operands.back().kind == Kind::immediate;
}

Operands with_last(Operands operands, const Operand& last) {
  operands.back() = last;
  return operands;
}

Operands with_first_repeated(Operands operands) {
  const Operand first = operands.at(0);
  operands.insert(operands.begin(), first);
  return operands;
}

}  // namespace byconst
