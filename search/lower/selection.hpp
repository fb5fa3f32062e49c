// Instructions on virtual registers, each set once: what lies between a Sketch and a Program.
#pragma once

#include <optional>
#include <vector>

#include "search/sketch.hpp"
#include "target/instruction.hpp"

namespace byconst {

using Value = std::uint16_t;  // the number of a virtual register

// The instruction overwrites its source, so `result` starts as a copy of `source`.
struct Tie {
  Value result = 0;
  Value source = 0;
};

// The instruction implies a real register.
struct Pin {
  Value value = 0;
  std::uint16_t real = 0;
  bool is_result = false;
};

struct Step {
  Instruction instruction;
  std::optional<Instruction> skip;  // a branch over it; the tie gives the result if that is taken
  boost::container::small_vector<Tie, 2> ties;
  boost::container::small_vector<Pin, 2> pins;
  bool commutes = false;  // the tied source and the last operand may trade places
  int constant = 0;       // which constant it helps to build, counting from 1
  Word word = 0;          // that it helps to make
                          // Filled in once the step is complete.
  Effects effects;
  boost::container::small_vector<Value, 4> sources;
  boost::container::small_vector<Value, 2> results;
};

struct Selection {
  std::vector<Step> steps;
  std::vector<std::optional<Value>> inputs;  // by input index; the result array's address is last
  std::vector<Value> outputs;
  int value_end = Register::first_virtual;
  bool has_derived = false;  // a constant from another
};

// How the outputs of a Sketch leave.
struct Delivery {
  int bits = 0;         // how many low bits of each count
  int input_count = 0;  // words of the argument
  bool stored = false;  // to an array of `bits`-wide elements, rather than in registers
};

// Choices with no best answer for all sketches; the lowering tries several.
struct SelectionStyle {
  enum class Pool { preferred, last_resort, never };
  Pool literals = Pool::last_resort;
  bool shares = true;        // constants and comparisons, among their users
  bool shares_bytes = true;  // even one-byte constants, as quick to make as to copy
  bool last_output_first = false;
  bool pairs_stores = false;
  bool fuse = true;     // shifted operands, multiply-accumulate
  bool derives = true;  // a constant from another, which then has to live longer
};

Selection select_instructions(const Sketch& sketch, const Delivery& delivery,
                              const SelectionStyle& style);

}  // namespace byconst
