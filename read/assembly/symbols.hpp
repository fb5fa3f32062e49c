// What a file has defined so far: preprocessor names, named numbers and named registers.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "machine/parse.hpp"
#include "read/assembly/directives.hpp"
#include "read/assembly/names.hpp"

namespace byconst::assembly {

class Symbols {
 public:
  Symbols(const Isa& isa, Dialect dialect) : isa_(isa), dialect_(dialect) {}

  // Each says whether the line was a definition: `%define N 1` or `.equ N, 1`; `N = 1` or `n RN 1`.
  bool define(const Keyword& keyword);
  bool assign(std::string_view text);

  // Throws Error for a name that nothing here has defined, since the build may.
  void require_defined(const Keyword& keyword) const;
  // Of the expression after the keyword.
  std::int64_t value_of(const Keyword& keyword) const;

  std::string preprocess(std::string_view text) const { return defines_.expand(text); }
  std::string with_registers(std::string_view text) const { return in_operands(text, registers_); }
  std::string with_numbers(std::string_view text) const { return in_operands(text, numbers_); }
  // For a statement that came before the definitions of its names.
  std::string with_later_numbers(std::string_view text) const;

 private:
  void name_value(std::string_view name, std::string_view text);
  std::string in_operands(std::string_view statement, const Names& names) const;

  const Isa& isa_;
  Dialect dialect_;
  Names defines_;
  Names numbers_{&isa_};
  Names registers_{&isa_};
  Names redefined_{&isa_};
};

}  // namespace byconst::assembly
