// The parts that the descriptor of x86-64 is made from.
#pragma once

#include "machine/definition.hpp"

namespace byconst::x86 {

inline constexpr unsigned feature_bmi2 = 1U << 0;

inline constexpr int rax = 0;
inline constexpr int rcx = 1;
inline constexpr int rdx = 2;
inline constexpr int rsp = 4;
inline constexpr int rbp = 5;

void add_rows(Definition& set);  // and the registers' names
void add_rules(Rules& rules);
const Syntax& syntax();
std::string print(const Isa& isa, const Instruction& instruction, const Spelling& spelling);

}  // namespace byconst::x86
