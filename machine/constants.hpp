// Read-only bytes by address: the literal pools and constants that came with some code.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "core/bits.hpp"

namespace byconst {

// The offsets from `first` up to, but without, `end`.
struct Stretch {
  std::int64_t first = 0;
  std::int64_t end = 0;

  bool holds(std::int64_t offset, int bytes) const {
    return first <= offset && offset <= end - bytes;
  }
};
inline constexpr Stretch everywhere{-(std::int64_t{1} << 40), std::int64_t{1} << 40};

class Constants {
 public:
  // Bytes that start where others end join their run.
  void add(std::int64_t address, std::string_view bytes);
  // Nothing unless every byte is there.
  std::optional<Uint128> read(std::int64_t address, int bits) const;
  // The run that holds the address or, if `or_nearest`, lies nearest to it.
  Stretch around(std::int64_t address, bool or_nearest = false) const;

 private:
  std::map<std::int64_t, std::string> runs_;
};

}  // namespace byconst
