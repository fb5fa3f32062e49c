// Rows: all that is known about one form of one instruction. Matching, parsing, printing, lifting
// and costing read rows, and so know no instruction set.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "machine/isa.hpp"
#include "machine/value.hpp"

namespace byconst {

class Machine;

constexpr RegisterSet only(int number) { return RegisterSet{1} << number; }
constexpr RegisterSet first_registers(int count) { return only(count) - 1; }

// What a row accepts as one operand, and what it does with it.
struct Slot {
  using Rule = bool (*)(const Operand& operand, int bits);

  Operand::Kind kind = Operand::Kind::reg;
  int bits = 0;  // of the register or the memory; an immediate has the first operand's
  bool read = false;
  bool written = false;
  RegisterSet allowed = 0;  // as the register, in the list or as the base; none: a fixed address
  RegisterSet indexes = 0;  // as the index of an address, or the amount of a shift
  std::int64_t lo = 0;      // an immediate or an offset is a multiple of `step` in lo..hi
  std::int64_t hi = 0;
  int step = 1;
  Rule rule = nullptr;  // replaces the range, and admits what else it likes: shifts, writeback
  Port port = Port::plain;

  Slot as(Port part) const;
  Slot where(Rule condition) const;
  Slot indexed(RegisterSet set) const;
  Slot within(std::int64_t least, std::int64_t most, int multiple = 1) const;
  Slot reading() const;
  Slot writing() const;
};

namespace slots {
Slot source(int bits, RegisterSet allowed);
Slot destination(int bits, RegisterSet allowed);
Slot immediate(std::int64_t lo, std::int64_t hi, int step = 1);
Slot immediate(Slot::Rule rule);
Slot any_immediate();
Slot literal();
// An address. It is not accessed unless it is marked reading() or writing().
Slot memory(int bits, RegisterSet bases);
Slot list(RegisterSet allowed);
Slot condition();
Slot label();
}  // namespace slots

struct Row {
  using Semantics = void (*)(Machine&);
  using Guard = Value (*)(Machine&);
  using Rule = bool (*)(std::span<const Operand>);
  using Size = int (*)(const Instruction&);

  std::string name;
  std::vector<Slot> slots;
  Timing timing = Timing::alu;  // with plain register operands; effects() refines it
  Semantics semantics = nullptr;
  int bytes = 4;
  Size size = nullptr;        // where the operands decide
  Rule rule = nullptr;        // between operands
  std::vector<Slot> implied;  // registers that the text does not show
  bool reads_flags = false;
  bool writes_flags = false;
  bool clears_itself = false;  // given one register twice, it does not wait for it: xor eax, eax
  Flow flow = Flow::next;
  Guard guard = nullptr;                // of a conditional branch
  Condition tests = Condition::always;  // the condition in an x86 mnemonic
  int program_counter = -1;             // the register that makes it a jump when written
  std::string att_name;                 // "movzbl" for movzx

  Row& sized(Size function);
  Row& taking(int size_in_bytes);
  Row& where(Rule condition);
  Row& implying(const Slot& slot);
  Row& using_flags(bool reads = true);
  Row& setting_flags(bool writes = true);
  Row& going(Flow where_to, Guard when = nullptr);
};

// The low `bits` bits of an immediate.
constexpr std::uint64_t pattern(const Operand& operand, int bits) {
  return static_cast<std::uint64_t>(operand.value) & static_cast<std::uint64_t>(low_mask(bits));
}

// Whether a register operand passes through the shifter.
bool is_shifted(const Operand& operand);

bool fits(const Isa& isa, const Slot& slot, const Operand& operand);

std::string_view condition_name(Condition condition);
std::string_view shift_name(Shift shift);

}  // namespace byconst
