// The languages that helpers are written in, and how each spells types, numbers and casts.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/type.hpp"

namespace byconst {

enum class Language { c, cpp, rust, assembly };

// Reads "c", "cpp", "rust" or "asm"; throws Error otherwise.
Language parse_language(std::string_view text);

std::string type_name(Language language, Type type);

// A literal that converts to `type` without a warning: decimal, for people to read.
std::string literal(Language language, Type type, Int128 value);

// Decimal if small, else hexadecimal, as suits a mask or a magic number.
std::string bit_pattern(Uint128 value);

// `opening`, the items with `separator` and a space between them, and `closing`, as lines that are
// short enough to read once they are indented.
std::vector<std::string> wrapped(const std::string& opening, const std::vector<std::string>& items,
                                 std::string_view separator, std::string_view closing);

// Within an include guard that is named for the code, so that no two headers that differ share one.
std::string guarded(const std::string& code);

// A piece of source text and its type.
struct TypedText {
  std::string text;
  Type type;
  bool is_primary = true;  // binds tighter than any operator

  std::string operand() const { return is_primary ? text : "(" + text + ")"; }
};

// Keeps the low bits, or extends by the sign of the expression's own type.
TypedText cast(Language language, Type type, const TypedText& value);

}  // namespace byconst
