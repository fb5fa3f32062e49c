// From one line of assembly to Instructions. It takes what assemblers and disassemblers of every
// dialect write, finds the row that the line means, and never guesses at a line that has none.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "machine/isa.hpp"

namespace byconst {

// Whose rules numbers and operators follow. In `gnu`, 010 is eight and 1 << 2 + 1 is five.
enum class Dialect : std::uint8_t { gnu, armasm, nasm, masm };

struct Symbol {
  std::int64_t value = 0;
  bool is_address = false;  // a label rather than a named number
};

// What a line cannot tell by itself.
struct LineContext {
  Dialect dialect = Dialect::gnu;
  std::function<std::optional<Symbol>(std::string_view)> symbol;
  std::function<std::int64_t(std::string_view)> branch_target;  // gives a label operand's value
  std::optional<std::int64_t> address;  // known if a disassembler wrote the line
  int bytes = 0;                        // its size in a listing
  bool compact = false;                 // see Encoding; also on a CPU whose rows are the full ones
  bool divided = false;  // the compact one before unified syntax, in which `add` sets the flags

  // Throws Error if it is not known.
  std::int64_t own_address() const;
};

// A context in which every name stands for zero.
LineContext with_any_symbol(Dialect dialect);

// `text` has no label and no comment. A pseudo-instruction such as `li` may give several
// instructions. Throws Error.
Program parse_instruction(const Isa& isa, std::string_view text, const LineContext& context = {});

// One instruction as objdump prints it after the bytes, if the set has a row for it.
std::optional<Instruction> try_parse_instruction(const Isa& isa, std::string_view text);

// Whether the set has an instruction of this name, in any spelling.
bool is_mnemonic(const Isa& isa, std::string_view word);

// Whether `text` is an instruction, or at least has the shape of one, rather than prose.
bool reads_as_code(const Isa& isa, std::string_view text, Dialect dialect);

std::optional<Register> find_register(const Isa& isa, std::string_view name);

// Throws Error.
std::int64_t evaluate_expression(std::string_view text, const LineContext& context);

}  // namespace byconst
