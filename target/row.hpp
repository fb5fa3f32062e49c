// Rows: all that is known about one form of one instruction. Matching, parsing, printing, lifting
// and costing read rows, and so know no instruction set.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "target/isa.hpp"
#include "target/value.hpp"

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

// The parts of the C calling convention that a Signature is made from.
struct Convention {
  std::vector<std::uint16_t> arguments;
  std::vector<std::uint16_t> results;
  int link = -1;                  // holds the return address; -1 if the stack does
  int narrow_bits = 32;           // how far a narrower value is extended
  bool extends_arguments = true;  // false if callers leave the bits above a narrow one unspecified
  bool signs_words = false;       // a 32-bit value is sign-extended to 64 bits, even if unsigned
  int red_zone = 0;               // the bytes below the stack pointer that no interrupt touches
};

// Which accesses fault unless their address is a multiple of their size.
enum class Alignment : std::uint8_t { none, of_multiples, natural };

// What a GNU assembler file holds besides the instructions.
struct FileSyntax {
  std::string comment;
  std::vector<std::string> opening;
  std::string function_mark;  // before the label: ".thumb_func"
  int alignment = 2;          // as a power of two
  std::string return_instruction;
  bool hosted = false;  // may run under Linux, whose linker wants to hear about the stack
};

struct NamedRegister {
  std::string name;
  Register reg;
};

// One instruction set, as a file in isa/ fills it in.
struct Definition {
  using Printer = std::string (*)(const Isa&, const Instruction&, const Spelling&);

  Isa isa;
  std::vector<Row> rows;                 // of those with one name, the first that fits is taken
  std::vector<NamedRegister> registers;  // the first name of each is the one printed
  Convention convention;
  FileSyntax file;
  Printer print = nullptr;
  int zero_register = -1;
  int program_counter = -1;
  Alignment alignment = Alignment::none;
  int stack_alignment = 1;         // an access through the stack pointer faults unless it has this
  int row_bytes = 4;               // the size that a new row starts with
  bool borrow_sets_carry = false;  // x86; on Arm a borrow clears it
  std::unordered_map<std::string_view, std::span<const Row>> rows_by_name;

  // The reference lasts until the next row is added.
  Row& add(std::string name, std::initializer_list<Slot> operands, Timing timing,
           Row::Semantics semantics);
  void name_register(std::string name, int number, int bits, int offset = 0);
  std::span<const Row> rows_named(std::string_view name) const;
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
constexpr Condition opposite(Condition condition) {
  return static_cast<Condition>(static_cast<int>(condition) ^ 1);
}

std::string print_arm(const Isa& isa, const Instruction& instruction, const Spelling& spelling);
std::string print_riscv(const Isa& isa, const Instruction& instruction, const Spelling& spelling);
std::string print_x86(const Isa& isa, const Instruction& instruction, const Spelling& spelling);

}  // namespace byconst
