// The classes of programs that a lower bound can be about, as data.
#pragma once

#include <string_view>
#include <vector>

#include "core/term.hpp"

namespace byconst {

struct ProgramClass {
  std::string_view name;
  std::vector<Op> operations;      // none for any; a shift or a product is by a constant
  int largest_constant = 0;        // of any other operation
  bool counts_operations = false;  // each instruction is at most one of them

  // Whether a program of `length` instructions, lifted, is of the class.
  bool holds(const Circuit& circuit, int length) const;
};

inline const ProgramClass all_programs{"all programs"};
inline const ProgramClass chains{"sequences of adds, subtracts and left shifts",
                                 {Op::add, Op::sub, Op::shl}};
inline const ProgramClass chains_and_multiplies{
    "sequences of adds, subtracts, left shifts and multiplies by constants",
    {Op::add, Op::sub, Op::shl, Op::mul}};
inline const ProgramClass enumerated_programs{
    "sequences of shifts, adds, subtracts and logic with constants from -16 to 16",
    {Op::add, Op::sub, Op::shl, Op::lshr, Op::ashr, Op::bit_and, Op::bit_or, Op::bit_xor},
    16,
    true};

}  // namespace byconst
