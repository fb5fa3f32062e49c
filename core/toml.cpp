#include "core/toml.hpp"

#include "core/error.hpp"

namespace byconst {

// Quoted parts and comments are counted too, but for runs of dots, so no string can hide a key.
void require_short_keys(std::string_view text, const std::string& name) {
  constexpr int most_dots_in_key = 15;
  constexpr int most_dots_in_line = 2000;
  int line = 1;
  int in_key = 0;
  int in_line = 0;
  char quote = '\0';
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\n') {
      ++line;
      in_key = in_line = 0;
      quote = '\0';
    } else if (quote != '\0') {
      if (c == quote && c != '#' && text[i - 1] != '\\') quote = '\0';
    } else if (c == '"' || c == '\'' || c == '#') {
      quote = c;
    } else if (c == '=' || c == ',') {
      in_key = 0;
    } else if (c == '.') {
      ++in_key;
    }
    if (c == '.' && text.substr(i + 1, 1) != "." && (i == 0 || text[i - 1] != '.')) ++in_line;
    if (in_key > most_dots_in_key || in_line > most_dots_in_line) {
      throw Error(name, line, "a key has more than 16 parts, or the line more than 2000 dots");
    }
  }
}

}  // namespace byconst
