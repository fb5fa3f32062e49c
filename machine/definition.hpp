// The descriptor of one instruction set, as its folder in `sets` fills it in. Other code asks it
// what the set can do, never which set it is.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "machine/abilities.hpp"
#include "machine/family.hpp"
#include "machine/parse.hpp"
#include "machine/row.hpp"

namespace byconst {

class Rules;
struct Syntax;

struct Convention {
  std::vector<std::uint16_t> arguments;
  std::vector<std::uint16_t> results;
  int link = -1;                  // holds the return address; -1 if the stack does
  int narrow_bits = 32;           // how far a narrower value is extended
  bool extends_arguments = true;  // false if callers leave the bits above a narrow one unspecified
  bool extends_results = true;    // false if callees may
  bool signs_words = false;       // a 32-bit value is sign-extended to 64 bits, even if unsigned
  int red_zone = 0;               // the bytes below the stack pointer that no interrupt touches
  int own_stack = 0;              // the bytes above it that the function may overwrite
  int frame_alignment = 16;       // of a function that calls nothing
  std::string_view runtime_prefix;  // of library routines that only this convention has
};

// Which accesses fault unless their address is a multiple of their size.
enum class Alignment : std::uint8_t { none, of_multiples, natural };

// The instructions that move values about. None may change the flags, but for `advance`.
struct Transfers {
  std::string_view move;
  std::string_view load;                   // a word
  std::array<std::string_view, 4> stores;  // of 1, 2, 4 and 8 bytes
  bool stores_name_address_first = false;
  std::string_view store_pair;  // of any two registers
  std::string_view add;         // an immediate to the stack pointer
  std::string_view subtract;    // empty if `add` takes a negative one
  std::string_view advance;     // an address, where a store's offset does not reach
  int literal_reach = 4000;     // the longest function whose loads surely reach its pool
  // A better spelling of an instruction, for where the flags are dead.
  std::optional<Instruction> (*respell)(const Isa&, const Instruction&) = nullptr;
  std::string_view announce_condition;  // goes before a conditional instruction
};

// What a linker needs to keep branch protection on.
struct Protection {
  std::string_view test;  // whether the build has it
  std::string_view landing_pad;
  std::string_view property;  // of the note: its type, its size and its bits
};

// What a GNU assembler file holds besides the instructions.
struct FileSyntax {
  std::string comment;
  std::vector<std::string> opening;
  std::string function_mark;  // before the label
  int alignment = 2;          // as a power of two
  std::string return_instruction;
  bool hosted = false;  // may run under Linux, whose linker wants to hear about the stack
  std::optional<Protection> protection;
};

// Where an architecture has two encodings that a file can switch between.
enum class Encoding : std::uint8_t { unstated, full, compact };

struct EncodingWords {
  std::string_view name;
  std::string_view flag;                     // for the compiler and the assembler
  std::vector<std::string_view> directives;  // that switch to it; GNU's usual one first
};

// How people and tools write the set.
struct Notation {
  std::string (*print)(const Isa&, const Instruction&, const Spelling&) = nullptr;
  const Syntax& (*syntax)() = nullptr;
  std::vector<Dialect> dialects;  // besides GNU's
  Dialect of_listings = Dialect::gnu;
  Encoding encoding = Encoding::unstated;  // a set that has one also has a divided syntax
  EncodingWords full;
  EncodingWords compact;
  std::string_view second_syntax;  // the directive for GNU's other one, which has no % on registers
  std::string_view immediate_mark;
  int word_directive_bytes = 4;
  std::string kernel_macros;  // what the headers of Linux define for the set
  // Signs of a kindred set that is not read, and what to say of it.
  std::vector<std::string_view> foreign_marks;
  std::string_view foreign_note;
};

// Which encoding a directive switches to, if any.
Encoding encoding_after(const Notation& notation, std::string_view directive);

// How GCC and Clang take inline assembly, and what they make of plain C.
struct InlineAssembly {
  int most_operands = 15;  // GCC allows 30, where one that is read and written counts twice
  int free_operands = 0;   // that a compiler finds without saving any; 0 for all that are scratch
  bool pins_registers = false;        // a crowded sequence names its own
  bool keeps_moves = false;           // those that make constants fill waits
  bool passes_inputs = false;         // many early clobbers are refused, so inputs become outputs
  RegisterSet low_registers = 0;      // that the constraint l gives
  bool counts_only_low = false;       // towards most_operands
  std::string_view fixed_letters;     // the constraints for registers 0, 1, ... alone
  std::string_view view_letters;      // the modifiers for 8, 16, 32 and 64 bits
  bool view_follows_type = false;     // with no modifier
  bool marks_immediates = false;      // the compiler writes Notation::immediate_mark itself
  std::string_view opening;           // that we write
  std::string_view assumed_opening;   // that GCC writes
  std::string_view separator = "; ";  // of instructions on one line
  // Lines that make a constant in the operand {0} as fast as a load would, if any do; and the line
  // that takes {1} from it.
  std::vector<std::string> (*own_constant)(std::uint32_t) = nullptr;
  std::string_view step_down;
  RegisterSet optional_registers = 0;  // that a variant of the set lacks
  std::string_view has_all_registers;  // the test that rules that variant out
  bool compilers_keep_multiplies = false;
  bool multiplies_in_constant_time = false;  // on every core, by its makers' word
};

// What running a function under qemu-user takes. It is written from the ABI's document, apart from
// the rest of the descriptor, so that it can judge that. Registers have their hardware numbers.
struct Platform {
  std::string_view program;      // see read/harness.cpp
  std::array<int, 4> flag_bits;  // negative, zero, carry, overflow
  std::array<int, 3> arguments;
  std::array<int, 2> results;
  int stack_pointer;
  std::uint32_t callee_saved;
  bool signs_words = false;
};

struct Toolchain {
  std::string_view gnu_prefix;
  std::string_view clang_triple;
  std::string_view rust_target;
  std::string_view qemu;
  int elf_machine = 0;
  bool assembler_takes_cpu_flags = true;
  std::vector<std::string> linker_flags;
  std::vector<std::string> llvm_objdump_flags;
  std::vector<std::string> unrelaxed_flags;  // that stop the linker from changing the code
  std::vector<std::string> plainer_flags;    // that keep a compiler to instructions that we have
  std::vector<std::string_view> marks;       // by which a listing or an attribute names the set
  std::vector<std::string_view> usual_cpus;  // to read a file for, in turn, if none is named
  // The CPU for a compiler's -dumpmachine and -march; empty if they are not of this set.
  std::string_view (*cpu_for)(std::string_view machine, std::string_view march) = nullptr;
  std::vector<std::string_view> counters{
      "linux"};  // of cycles, for bench; the first is the default
  Platform platform;
};

struct NamedRegister {
  std::string name;
  Register reg;
};

struct Definition {
  Isa isa;
  std::vector<Row> rows;                 // of those with one name, the first that fits is taken
  std::vector<NamedRegister> registers;  // the first name of each is the one printed
  Convention convention;
  std::optional<Convention> windows_convention;
  Abilities abilities;
  const Rules& (*rules)() = nullptr;
  Transfers transfers;
  FileSyntax file;
  Notation notation;
  InlineAssembly inline_assembly;
  Toolchain toolchain;
  int zero_register = -1;
  int program_counter = -1;
  Alignment alignment = Alignment::none;
  int stack_alignment = 1;  // an access through the stack pointer faults unless it has this
  int row_bytes = 4;        // the size that a new row starts with
  int shortest_bytes = 4;   // of an instruction that computes
  int longest_bytes = 4;
  bool borrow_sets_carry = false;
  std::unordered_map<std::string_view, std::span<const Row>> rows_by_name;

  // The reference lasts until the next row is added.
  Row& add(std::string name, std::initializer_list<Slot> operands, Timing timing,
           Row::Semantics semantics);
  void name_register(std::string name, int number, int bits, int offset = 0);
  std::span<const Row> rows_named(std::string_view name) const;
};

// The instruction that stores the low `bits` of a register, if one reaches the address.
std::optional<Instruction> store_to(const Isa& isa, Register value, int bits,
                                    const Operand& address);

}  // namespace byconst
