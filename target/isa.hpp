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
#include "target/instruction.hpp"
#include "target/timing.hpp"

namespace byconst {

enum class Family { a32, thumb1, thumb2, aarch64, rv32, rv64, x86_64, adders };

// Optional parts of a family, as CPU files name them.
enum Feature : unsigned {
  feature_divide = 1U << 0,  // Arm's udiv and sdiv
  feature_dsp = 1U << 1,     // Thumb-2's umaal, smmul, smulbb and so on; A32 always has them
  feature_movw = 1U << 2,    // A32's ARMv6T2 additions: movw, movt, ubfx, mls
  feature_m = 1U << 3,       // RISC-V multiply and divide
  feature_zba = 1U << 4,
  feature_bmi2 = 1U << 5,  // x86's mulx, rorx, shlx
  feature_c = 1U << 6,     // RISC-V's 16-bit encodings; they change sizes only
};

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
// Results that fit the two return registers come back in them, one register or pair each.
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

class Isa {
 public:
  // Lives as long as the program.
  static const Isa& get(Family family, unsigned features);

  Family family = Family::a32;
  unsigned features = 0;
  int word_bits = 32;
  Register stack_pointer;
  std::vector<std::uint16_t> scratch;      // free for a function to overwrite, best first
  std::vector<std::uint16_t> saved;        // usable once saved, best first
  const Definition* definition = nullptr;  // see row.hpp

  bool has(Feature feature) const { return (features & feature) != 0; }
  bool is_riscv() const { return family == Family::rv32 || family == Family::rv64; }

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
