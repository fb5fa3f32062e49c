#include "machine/constants.hpp"

namespace byconst {

void Constants::add(std::int64_t address, std::string_view bytes) {
  const Stretch before = around(address - 1);
  const bool continues = before.first != before.end && before.end == address;
  runs_[continues ? before.first : address] += bytes;
}

std::optional<Uint128> Constants::read(std::int64_t address, int bits) const {
  const Stretch run = around(address);
  if (!run.holds(address, bits / 8)) return std::nullopt;
  const std::string& bytes = runs_.at(run.first);
  Uint128 value = 0;
  for (int byte = bits / 8; byte-- > 0;) {
    value = value << 8 | static_cast<std::uint8_t>(bytes[address - run.first + byte]);
  }
  return value;
}

Stretch Constants::around(std::int64_t address, bool or_nearest) const {
  const auto stretch = [](auto run) {
    return Stretch{run->first, run->first + std::ssize(run->second)};
  };
  const auto next = runs_.upper_bound(address);
  const Stretch before = next != runs_.begin() ? stretch(std::prev(next)) : Stretch{};
  if (before.holds(address, 1)) return before;
  if (!or_nearest) return {};
  // A compiler folds the 1 of `table[i - 1]` into the address, which then lies before the table.
  return next != runs_.end() ? stretch(next) : before;
}

}  // namespace byconst
