// Names that stand for text: NASM's definitions, named numbers and named
// registers.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/isa.hpp"

namespace byconst::assembly {

using Replacer = std::function<std::optional<std::string>(std::string_view name)>;

// Replaces each name that follows `sigil`, or each whole word if that is empty.
std::string replace_names(std::string_view text, std::string_view sigil, const Replacer& replacer);

class Names {
 public:
  // Given a set, a name is also found in another letter case, unless that spells a register.
  explicit Names(const Isa* isa = nullptr) : isa_(isa) {}

  void define(std::string_view name, std::string_view text);
  void forget(std::string_view name);
  bool has(std::string_view name) const { return find(name) != nullptr; }

  // Replaces names until none is left, but never one inside its own text. Throws Error if that
  // grows without bound.
  std::string expand(std::string_view text) const;

 private:
  using Meaning = std::string;
  const Meaning* find(std::string_view name) const;
  std::string expand(std::string_view text, std::vector<const Meaning*>& open,
                     std::size_t& work) const;

  const Isa* isa_;
  std::map<std::string, Meaning, std::less<>> meanings_;
  std::map<std::string, std::string> spellings_;  // by lower case
};

}  // namespace byconst::assembly
