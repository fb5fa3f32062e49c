// The one step of every chain and series: a sum of two shifted values.
#pragma once

#include <cstdint>

namespace byconst {

// sign * (value[source] << shift). A negative shift is to the right, and a sign of 0 is nothing.
struct Addend {
  constexpr Addend(int from = 0, int places = 0, int times = 1)
      : source(static_cast<std::int16_t>(from)),
        shift(static_cast<std::int16_t>(places)),
        sign(static_cast<std::int16_t>(times)) {}

  std::int16_t source;
  std::int16_t shift;
  std::int16_t sign;

  bool operator==(const Addend&) const = default;
};

inline constexpr Addend no_addend{0, 0, 0};

// left + right. Value 0 is the input, and value i + 1 is what step i gives.
struct ShiftAdd {
  Addend left;
  Addend right;

  bool operator==(const ShiftAdd&) const = default;
};

}  // namespace byconst
