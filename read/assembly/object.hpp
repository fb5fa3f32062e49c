// ELF objects and executables, as the real linker and disassembler see them.
#pragma once

#include "read/assembly/elf.hpp"
#include "read/assembly/unit.hpp"

namespace byconst::assembly {

// The instruction set that it is for, with A32 standing for all of 32-bit Arm. Throws Error.
std::string_view architecture_of(const Elf& elf);

// An object is first linked, with its sections apart and wherever `layout`, 0 or 1, puts them.
// Throws Error if a tool is missing or fails.
Unit read_object(const Cpu& cpu, const Elf& elf, int layout);

}  // namespace byconst::assembly
