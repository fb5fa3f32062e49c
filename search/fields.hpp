// Bit fields of one value that are added in their own places are that value under a mask.
#pragma once

#include <optional>

#include "core/spec.hpp"

namespace byconst {

// sign * (source & mask)
struct Fields {
  Linear source;
  BigInt mask;
  int sign = 1;
};

// Removes them from `sum`. Nothing, if they are only the low bits of a value.
std::optional<Fields> take_fields(const Spec& spec, Linear& sum);

}  // namespace byconst
