// Machine code as objdump shows it, with what pricing needs to know about each instruction.
// An instruction that has no row is kept, and is priced as one plain operation or one branch.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "machine/cpu.hpp"

namespace byconst {

struct CodeLine {
  enum class Kind { instruction, padding, data };
  Kind kind = Kind::instruction;
  std::uint64_t address = 0;
  int bytes = 0;
  std::string text;
  Effects effects;
  Flow flow = Flow::next;
  bool falls_through = true;
  bool skips_next = false;   // a conditional branch over the next line alone
  std::uint64_t target = 0;  // of a branch
  int stack_growth = 0;      // in bytes; negative where it gives stack back

  // A return that restores nothing, unlike pop {r4, pc}.
  bool is_plain_return() const { return flow == Flow::leave && effects.transfers == 0; }
};

struct Routine {
  std::string name;
  std::vector<CodeLine> lines;
  std::string listing;               // objdump's own text
  std::vector<std::string> callees;  // as an object file's relocations name them
  int outside_constants = 0;         // that it loads from another section

  // Whether it runs from its first instruction to its last, and returns there.
  bool is_straight() const;
};

CodeLine describe(const Isa& isa, const Instruction& instruction);

// The routines of an object file or a linked program, in the file's order.
std::vector<Routine> disassemble(const Cpu& cpu, const std::string& path);

}  // namespace byconst
