// A CPU under the user's settings, as the search sees it: a word size and what it may use.
#pragma once

#include "core/settings.hpp"
#include "machine/abilities.hpp"
#include "machine/cpu.hpp"

namespace byconst {

// The abilities are those of the set, less what the settings rule out.
struct Hardware : Abilities {
  Hardware(const Cpu& target, const Settings& wishes);

  // False for what --no-mul or --constant-time rules out.
  bool allows(Timing timing) const;

  int words_for(int bits) const { return bits <= word ? 1 : (bits + word - 1) / word; }

  const Cpu* cpu;
  const Isa* isa;
  Settings settings;
  int word;
  int narrow;  // see Isa::narrow_bits
};

}  // namespace byconst
