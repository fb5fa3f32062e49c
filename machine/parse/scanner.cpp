#include "machine/parse/scanner.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"

namespace byconst {

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& c : lower) c = is_letter(c) ? static_cast<char>(c | 0x20) : c;
  return lower;
}

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_space(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_space(text.back())) text.remove_suffix(1);
  return text;
}

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

std::string quote(std::string_view text) {
  constexpr std::size_t longest = 60;
  std::string shown;
  for (const char c : trimmed(text)) {
    const bool starts_character = (c & 0xC0) != 0x80;
    if (shown.size() >= longest && starts_character) return fmt::format("`{}...`", shown);
    if (static_cast<unsigned char>(c) > ' ') {
      shown += c;
    } else if (!shown.ends_with(' ')) {
      shown += ' ';
    }
  }
  return fmt::format("`{}`", shown);
}

std::string_view Scanner::peek_word() const {
  return {text_.begin(), std::ranges::find_if_not(text_, is_word_part)};
}

std::string_view Scanner::take(std::size_t count) {
  const std::string_view taken = text_.substr(0, count);
  text_ = trimmed(text_.substr(taken.size()));
  return taken;
}

std::string_view Scanner::until_space() {
  return take(std::ranges::find_if(text_, is_space) - text_.begin());
}

bool Scanner::accept(std::string_view punctuation) {
  if (lower_case(text_.substr(0, punctuation.size())) != punctuation) return false;
  take(punctuation.size());
  return true;
}

bool Scanner::accept_word(std::string_view wanted) {
  return peek_word().size() == wanted.size() && accept(wanted);
}

void Scanner::expect(std::string_view punctuation) {
  if (!accept(punctuation)) fail(quote(punctuation));
}

void Scanner::fail(std::string_view wanted) const {
  throw Error(fmt::format("expected {} {}", wanted,
                          at_end() ? "at the end of the line" : "at " + quote(text_)));
}

}  // namespace byconst
