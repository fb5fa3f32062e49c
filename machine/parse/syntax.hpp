// The notation of each family: how mnemonics and operands are spelled, and what its assemblers
// make of a line that fits no row as it stands.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "machine/definition.hpp"
#include "machine/parse.hpp"
#include "machine/parse/expression.hpp"

namespace byconst {

using Operands = std::vector<Operand>;

// One way to read a mnemonic.
struct Reading {
  std::string name;
  Condition condition = Condition::always;
  int bytes = 0;        // fixed by `.w` or `c.`
  int bits = 0;         // of the first operand, from an AT&T suffix
  int memory_bits = 0;  // likewise
};

// What the parts of a Syntax work with.
struct Source {
  const Isa& isa;
  const LineContext& context;
  std::string_view text;  // of the operands

  std::optional<Register> accept_register(Scanner& in) const;
  Register expect_register(Scanner& in) const;
  std::int64_t number(Scanner& in) const { return read_expression(in, context).constant; }
  // A program of one instruction, or of none if no row fits.
  Program match(std::string_view name, const Operands& operands) const;
};

struct Syntax {
  // `word` is in lower case. The likeliest reading comes first.
  std::vector<Reading> (*readings)(const Isa& isa, const std::string& word);
  Operands (*operands)(const Source& source, Scanner& in);
  // Empty if the operands fit nothing.
  Program (*select)(const Source& source, const Reading& reading, Operands operands);
  // Names that are no row's, but that `select` knows.
  std::vector<std::string_view> pseudo_instructions;
};

using Synonyms = std::initializer_list<std::pair<std::string_view, std::string_view>>;
// What `table` gives for `name`; by default the name itself.
std::string synonym(std::string_view name, Synonyms table);
// The other name of the pair that holds `name`, or nothing.
std::string partner(std::string_view name, Synonyms pairs);

constexpr Operand register_operand(Register reg) { return {Operand::Kind::reg, reg}; }
constexpr Operand valued(Operand::Kind kind, Int128 value) {
  return {.kind = kind, .value = static_cast<std::int64_t>(value)};
}
constexpr Operand immediate_operand(Int128 value) {
  return valued(Operand::Kind::immediate, value);
}

// Whether the operands are of just these kinds.
bool has_shape(const Operands& operands, std::initializer_list<Operand::Kind> kinds);
bool ends_in_immediate(const Operands& operands);
Operands with_last(Operands operands, const Operand& last);
// `add r0, r1` as `add r0, r0, r1`.
Operands with_first_repeated(Operands operands);

}  // namespace byconst
