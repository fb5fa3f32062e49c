// The words of each dialect that are not instructions, and how labels are written.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "machine/isa.hpp"

namespace byconst::assembly {

// The directive that a line may start with. The dialects spell theirs alike but for a leading mark.
struct Keyword {
  explicit Keyword(std::string_view text);

  bool opens_block() const;  // a macro or a repetition
  bool closes_block() const;

  char mark = ' ';   // `.` or `%`
  std::string name;  // in lower case, as all words here are
  std::string_view rest;
  bool is_masm_macro = false;  // `name MACRO parameters`
};

// The bytes of each value after a word such as `.long` or `dcd`; 0 for data whose values are not
// read, such as strings; nothing for any other word.
std::optional<int> data_width(const Isa& isa, std::string_view word);
// Whether the statement, in lower case, is known to change neither code nor data.
bool is_harmless(std::string_view word, std::string_view rest);
// Whether the word has the looks of a directive, known or not.
bool is_directive(const Isa& isa, std::string_view word);
// Of a section's name.
bool names_writable_data(std::string_view name);

// Removes a leading `name:` and gives the name. A line that ends in a colon is all name, since
// demangled ones hold anything.
std::optional<std::string> take_label(std::string_view& text);

// Without the quotes or armasm's bars that may enclose it.
std::string plain_name(std::string_view name);

// Whether compilers and disassemblers give such a name to a place within a function.
bool is_local_label(std::string_view name);

}  // namespace byconst::assembly
