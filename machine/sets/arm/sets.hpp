// The three sets of 32-bit Arm, and the parts that their descriptors are made from.
#pragma once

#include "machine/definition.hpp"

namespace byconst::arm {

inline constexpr unsigned feature_divide = 1U << 0;
inline constexpr unsigned feature_dsp = 1U << 1;   // umaal, smmul, smulbb; A32 always has them
inline constexpr unsigned feature_movw = 1U << 2;  // A32's ARMv6T2 additions: movt, ubfx, mls

inline bool is_a32(const Isa& isa) { return isa.family->name == "a32"; }
inline bool is_thumb1(const Isa& isa) { return isa.family->name == "thumb1"; }
inline bool is_thumb2(const Isa& isa) { return isa.family->name == "thumb2"; }

void add_rows(Definition& set);  // of A32 and Thumb-2
void add_thumb1_rows(Definition& set);
const Syntax& syntax();

}  // namespace byconst::arm
