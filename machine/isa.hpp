// An instruction set: its rows, its registers and its calling convention.
#pragma once

#include <boost/container/small_vector.hpp>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/type.hpp"
#include "machine/instruction.hpp"
#include "machine/timing.hpp"

namespace byconst {

// One register that an instruction touches.
struct Use {
  Register reg;
  bool read = false;
  bool written = false;
  int operand = -1;         // -1 if the row implies it (x86's rax and rdx, sp) or it is in a list
  bool is_index = false;    // Operand::index rather than Operand::reg
  RegisterSet allowed = 0;  // the real registers that the row accepts here
  Port port = Port::plain;
};

struct Effects {
  boost::container::small_vector<Use, 6> uses;
  bool reads_flags = false;
  bool writes_flags = false;
  Timing timing = Timing::alu;
  int transfers = 0;  // the registers that it loads or stores
};

Effects effects(const Instruction& instruction);

// Those of a branch and the one instruction that it may skip, taken as one.
Effects predicated(const Effects& branch, Effects skipped);

// The size of its shortest encoding, as GNU as picks it, without any literal.
int encoded_bytes(const Instruction& instruction);

std::string_view mnemonic(const Instruction& instruction);

// Where control goes when an instruction's condition holds.
enum class Flow : std::uint8_t {
  next,
  jump,   // to its label
  leave,  // to an address in a register or on the stack, as a return does
  call,
};

Flow flow(const Instruction& instruction);

// Whether it acts only when a flag or a register says so: addeq, cbz, bne.
bool is_conditional(const Instruction& instruction);

// Whether the instruction at `index` is a conditional branch over the next one alone. The search
// makes no other branch.
bool skips_next(const Program& program, std::size_t index);

// Where a function finds its argument and leaves its results. Registers are listed low word first.
// Results that fit the return registers come back in them, one register or pair each.
// More are stored to an array of the result type, whose address is the second argument.
struct Signature {
  std::vector<Register> argument;  // of a narrow argument, `bits` says how far it arrives extended
  std::vector<std::vector<Register>> results;  // a narrow result leaves extended to `bits`
  Register result_array;
};

// How to write an instruction for inline assembly.
struct Spelling {
  std::function<std::string(Register)> name;  // replaces a register's whole name, x86's % too
  bool intel = false;                         // for x86
  std::string_view label;                     // replaces that of a branch
};

struct Definition;
struct Family;

class Isa {
 public:
  // Lives as long as the program.
  static const Isa& get(const Family& family, unsigned features);

  const Family* family = nullptr;
  unsigned features = 0;
  // A notation for chains, with unbounded integers and no assembler, rather than a machine.
  bool is_model = false;
  int word_bits = 0;
  int narrow_bits = 0;  // the least width at which it computes; narrower values are extended
  Register stack_pointer;
  std::vector<std::uint16_t> scratch;      // free for a function to overwrite, best first
  std::vector<std::uint16_t> saved;        // usable once saved, best first
  const Definition* definition = nullptr;  // see row.hpp

  bool has(unsigned feature) const { return (features & feature) != 0; }
  int pointer_bits() const { return stack_pointer.bits; }

  // The instruction, if a row of this set takes these operands. Mnemonics are GNU's, in unified
  // syntax and, for x86, in Intel's spelling.
  std::optional<Instruction> match(std::string_view name, std::span<const Operand> operands) const;

  Signature signature(Type argument, Type result, int result_count) const;

  std::string register_name(Register reg) const;

  // One line that GNU as accepts.
  std::string print(const Instruction& instruction, const Spelling& spelling = {}) const;

  // Those of this set's features that the instruction cannot do without.
  unsigned features_needed(const Instruction& instruction) const;
};

}  // namespace byconst
