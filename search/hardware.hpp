// A CPU under the user's settings, as the search sees it: a word size and what it may use.
#pragma once

#include "core/settings.hpp"
#include "target/cpu.hpp"

namespace byconst {

struct Hardware {
  Hardware(const Cpu& target, const Settings& wishes);

  // False for what --no-mul or --constant-time rules out.
  bool allows(Timing timing) const;

  int words_for(int bits) const { return bits <= word ? 1 : (bits + word - 1) / word; }

  const Cpu* cpu;
  const Isa* isa;
  Settings settings;
  int word = 32;
  bool multiplies = false;         // the low word of a product
  bool multiplies_long = false;    // both words
  bool multiplies_mixed = false;   // signed by unsigned
  bool accumulates_long = false;   // a * b + a double word
  bool accumulates_twice = false;  // a * b + c + d
  bool rounds_high = false;        // the high word of a signed product, to the nearest
  bool divides = false;
  bool takes_remainders = false;
  bool has_carry = false;
  bool selects = false;  // picks one of two values, with nothing to mispredict
  bool compares_signed = false;
  bool rotates = false;
  bool has_few_registers = false;
  bool shifts_operands = false;  // an add can shift one operand right
};

}  // namespace byconst
