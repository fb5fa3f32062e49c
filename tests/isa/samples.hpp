// Instructions drawn at random from every row, for the assembler and the emulator to judge.
#pragma once

#include <vector>

#include "machine/cpu.hpp"
#include "machine/row.hpp"

namespace byconst::test {

// Between them these have every row of every family.
std::vector<Cpu> cpus_with_every_row();

// Immediates at the edges of every encoding's range.
const std::vector<std::int64_t>& edge_values();

// Up to `count` different instructions of this row, none with a register of `avoided`.
// A label operand's value is left at 0.
Program sample_row(const Isa& isa, const Row& row, int count, RegisterSet avoided);

// Its text; on Thumb-2, a conditional one comes after the `it` that it needs.
std::string assembler_text(const Isa& isa, const Instruction& instruction);

}  // namespace byconst::test
