// What one instruction can do to multiples of x. The searches know a target by nothing else.
#pragma once

#include <cstdint>

#include "core/bits.hpp"
#include "machine/cpu.hpp"

namespace byconst {

// Bit s is set if a form takes the shift s.
using Shifts = std::uint64_t;

// Every set also has a << s for any s.
struct StepForms {
  Shifts add = 1;          // a + (b << s)
  Shifts subtract = 1;     // a - (b << s)
  Shifts reverse = 1;      // (b << s) - a
  Shifts negate = 1;       // -(a << s)
  int bits = 32;           // coefficients count modulo 2^bits
  bool unbounded = false;  // they are integers instead, and lone shifts and negations are free

  auto operator<=>(const StepForms&) const = default;

  // Coefficients are held modulo this plus one.
  Uint128 mask() const { return low_mask(unbounded ? 128 : bits); }
  bool takes(Shifts form, int shift) const { return unbounded || (form >> shift & 1) != 0; }
  bool takes_all(Shifts form) const { return (~form & low_mask(bits)) == 0; }
  // Whether any addition or subtraction is one step, up to the sign of its result.
  bool shifts_operands() const { return takes_all(add) && takes_all(subtract); }
};

inline constexpr Shifts all_shifts = ~Shifts{0};
inline constexpr StepForms unbounded_forms{all_shifts, all_shifts, all_shifts,
                                           all_shifts, 64,         true};

// For products modulo 2^bits; above 64 bits, modulo 2^64.
StepForms step_forms(const Cpu& cpu, int bits);

}  // namespace byconst
