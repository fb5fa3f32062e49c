// The model of the literature, as an instruction set: `v1 = x + (x << 2)`, `y = (v1 << 3) - x`.
// Its integers are unbounded, shifts and signs are free, and each addition is one step.
#pragma once

#include <span>
#include <string>

#include "machine/isa.hpp"

namespace byconst::adders {

inline constexpr int word_bits =
    128;  // the width of its Terms; linear_forms.hpp reads them unwrapped
inline constexpr int most_shift = word_bits - 2;
inline constexpr int most_results = 32;

const Isa& isa();

inline constexpr Register input{0, word_bits};
constexpr Register result(std::size_t index) {
  return {static_cast<std::uint16_t>(1 + index), word_bits};
}
constexpr Register temporary(std::size_t index) {
  return {static_cast<std::uint16_t>(Register::first_virtual + index), word_bits};
}

// sign * (reg << shift), or nothing if the sign is 0.
struct Side {
  Register reg;
  int shift = 0;
  int sign = 0;
};

// destination = first + second
Instruction assign(Register destination, Side first, Side second = {});

int steps(const Program& program);

// The inverse of Isa::print(). Throws Error for other text.
Instruction read(std::string_view line);

}  // namespace byconst::adders
