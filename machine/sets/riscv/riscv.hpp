// The parts that the descriptors of RV32 and RV64 are made from.
#pragma once

#include "machine/definition.hpp"

namespace byconst::riscv {

inline constexpr unsigned feature_m = 1U << 0;
inline constexpr unsigned feature_zba = 1U << 1;
inline constexpr unsigned feature_c = 1U << 2;

inline constexpr int ra = 1;
inline constexpr int sp = 2;

void add_rows(Definition& set);  // and the registers' names
void add_compressed_sizes(Definition& set);
void add_rules(Rules& rules);
void add_constant_rules(Rules& rules);
const Syntax& syntax();
std::string print(const Isa& isa, const Instruction& instruction, const Spelling& spelling);

}  // namespace byconst::riscv
