#include "machine/family.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

namespace byconst {

#define BYCONST_SET(folder)           \
  namespace folder {                  \
  std::span<const Family> families(); \
  }
#include "sets.inc"
#undef BYCONST_SET

std::span<const Family* const> all_families() {
  static const std::vector<const Family*> all = [] {
    std::vector<const Family*> found;
#define BYCONST_SET(folder) \
  for (const Family& family : folder::families()) found.push_back(&family);
#include "sets.inc"  // NOLINT(readability-duplicate-include)
#undef BYCONST_SET
    return found;
  }();
  return all;
}

const Isa& find_isa(std::string_view family, std::initializer_list<std::string_view> features) {
  const auto index_of = [](const auto& list, std::string_view name, auto projection) {
    const auto found = std::ranges::find(list, name, projection);
    if (found == list.end()) throw std::out_of_range(std::string(name));
    return found - list.begin();
  };
  const Family& found = *all_families()[index_of(all_families(), family, &Family::name)];
  unsigned bits = 0;
  for (const std::string_view name : features)
    bits |= 1U << index_of(found.features, name, &Feature::name);
  return Isa::get(found, bits);
}

}  // namespace byconst
