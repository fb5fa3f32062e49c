// What A32, Thumb-1 and Thumb-2 share: registers, the shifter's carry, and lists of registers.
#pragma once

#include "machine/semantics.hpp"
#include "machine/sets/arm/sets.hpp"

namespace byconst::arm {

inline constexpr int sp = 13;
inline constexpr int lr = 14;
inline constexpr int pc = 15;
inline constexpr RegisterSet low = first_registers(8);
inline constexpr RegisterSet general = first_registers(13) | only(lr);
inline constexpr RegisterSet every = first_registers(16);

// Rows that A32 and Thumb-2 have, by topic.
void add_multiplies(Definition& set);
void add_transfers(Definition& set);
// Rows that all three have.
void add_branches(Definition& set);

// Sets the first operand, unless the row only tests, and the flags as logic does: the carry comes
// out of the shifter and the overflow stays.
void finish_logic(Machine& m, Value result);
void shift_with_carry(Machine& m, Value value, Shift shift, Value amount);
void move(Machine& m);
void move_not(Machine& m);
void reverse_subtract(Machine& m);

// Where a list's words lie: from the base up, below the base, or above it.
enum class Span : std::uint8_t { from, below, above };
void transfer_list(Machine& m, Span span);

// Loads or stores as its row says; the base is sp unless an operand names one.
template <Span span>
void transfer(Machine& m) {
  transfer_list(m, span);
}

template <Op op, bool inverts = false>
void logic(Machine& m) {
  finish_logic(m, apply(op, m.left(), inverts ? ~m.right() : m.right()));
}

template <Shift shift>
void shift_by(Machine& m) {
  shift_with_carry(m, m.left(), shift, m.right().low(8).zext(32));
}

struct ShiftForm {
  const char* name;
  Row::Semantics semantics;
  int least;
  int most;
};
inline constexpr std::array<ShiftForm, 4> shifts = {{
    {"lsl", shift_by<Shift::lsl>, 0, 31},
    {"lsr", shift_by<Shift::lsr>, 1, 32},
    {"asr", shift_by<Shift::asr>, 1, 32},
    {"ror", shift_by<Shift::ror>, 1, 31},
}};

struct Form {
  const char* name;
  Row::Semantics semantics;
};
inline constexpr std::array<Form, 4> extensions = {{
    {"uxtb", semantics::extend<false, 8>},
    {"uxth", semantics::extend<false, 16>},
    {"sxtb", semantics::extend<true, 8>},
    {"sxth", semantics::extend<true, 16>},
}};

inline constexpr std::array<Form, 3> byte_reversals = {{
    {"rev", semantics::reverse<8>},
    {"rev16", semantics::reverse<8, 16>},
    {"revsh", [](Machine& m) { m.set(0, reversed(m.right().low(16), 8, 16).sext(32)); }},
}};

// Thumb-2's immediates that repeat one byte: 0x000000XY, 0x00XY00XY, 0xXY00XY00 and 0xXYXYXYXY.
bool is_repeated_byte(std::uint32_t value);

// The sizes of Thumb-2 instructions that have a 16-bit encoding, as GNU as chooses. Virtual
// registers count as low ones.
namespace thumb_size {
int add(const Instruction& instruction);
int subtract(const Instruction& instruction);
int reverse_subtract(const Instruction& instruction);
int two_address(const Instruction& instruction);
int commutative(const Instruction& instruction);
int shift(const Instruction& instruction);
int move(const Instruction& instruction);
int move_not(const Instruction& instruction);
int compare(const Instruction& instruction);
int low_registers(const Instruction& instruction);
int transfer(const Instruction& instruction);
int stack_list(const Instruction& instruction);
int ascending_list(const Instruction& instruction);
}  // namespace thumb_size

}  // namespace byconst::arm
