// Instructions on virtual registers, each set once: what lies between a Sketch and a Program.
#pragma once

#include <optional>
#include <vector>

#include "machine/instruction.hpp"
#include "machine/select/sketch.hpp"

namespace byconst {

using Virtual = std::uint16_t;  // the number of a virtual register

// The instruction overwrites its source, so `result` starts as a copy of `source`.
struct Tie {
  Virtual result = 0;
  Virtual source = 0;
};

// The instruction implies a real register.
struct Pin {
  Virtual value = 0;
  std::uint16_t real = 0;
  bool is_result = false;
};

// One instruction, with what assigning its registers has to know.
struct Selected {
  Instruction instruction;
  std::optional<Instruction> skip;  // a branch over it; the tie gives the result if that is taken
  boost::container::small_vector<Tie, 2> ties;
  boost::container::small_vector<Pin, 2> pins;
  bool commutes = false;  // the tied source and the last operand may trade places
  int constant = 0;       // which constant it helps to build, counting from 1
  Word word = 0;          // that it helps to make
  // Filled in once the step is complete.
  Effects effects;
  boost::container::small_vector<Virtual, 4> sources;
  boost::container::small_vector<Virtual, 2> results;
};

struct Rule;

// Another rule than the one that would be taken.
struct Swap {
  const Rule* from = nullptr;  // null for any
  const Rule* to = nullptr;
  std::optional<Word> site;  // the word that is being covered; none for all

  bool operator==(const Swap&) const = default;
};

struct Selection {
  std::vector<Selected> steps;
  std::vector<std::optional<Virtual>> inputs;  // by input index; the result array's address is last
  std::vector<Virtual> outputs;
  int value_end = Register::first_virtual;
  bool has_derived = false;  // a constant from another
  // If the Picks ask for them: the rules taken, and the others that applied.
  std::vector<const Rule*> rules;
  std::vector<Swap> offers;
};

// How the outputs of a Sketch leave.
struct Delivery {
  int bits = 0;         // how many low bits of each count
  int input_count = 0;  // words of the argument
  bool stored = false;  // to an array of `bits`-wide elements, rather than in registers
};

// All that makes one selection of a Sketch differ from another.
struct Picks {
  std::vector<Swap> swaps;  // in turn
  bool lists_offers = false;
  bool has_pool = true;           // false if the literals would be out of reach
  bool derives_constants = true;  // one from another, which then has to live longer
  bool last_output_first = false;
  bool pairs_stores = false;
};

Selection select_instructions(const Sketch& sketch, const Delivery& delivery,
                              const Picks& picks = {});

}  // namespace byconst
