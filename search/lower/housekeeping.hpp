// The instructions that compute nothing: moves, spills, saves, and shorter spellings.
#pragma once

#include <vector>

#include "machine/isa.hpp"

namespace byconst {

// None of these three changes the flags.
Instruction copy_register(const Isa& isa, std::uint16_t to, std::uint16_t from, int bits);
std::optional<Instruction> store_slot(const Isa& isa, std::uint16_t reg, int slot);
std::optional<Instruction> load_slot(const Isa& isa, std::uint16_t reg, int slot);

// The callee-saved registers that one push and one pop can keep. Sets with scratch registers to
// spare have none.
std::vector<std::uint16_t> savable_registers(const Isa& isa);

// Wraps the program in the saves and stack slots that it uses; false if the set cannot.
bool add_frame(const Isa& isa, Program& program, RegisterSet saved, int slots);

// Respells instructions more briefly where their registers and the flags allow, announces
// conditions, and aims each branch past the instruction that follows it.
void polish(const Isa& isa, Program& program);

}  // namespace byconst
