// A cursor over one line of assembly, and the few string helpers that reading it needs.
#pragma once

#include <initializer_list>
#include <string>
#include <string_view>

namespace byconst {

// These know only ASCII, whatever the locale.
constexpr bool is_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }
constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) { return (c | 0x20) >= 'a' && (c | 0x20) <= 'z'; }
constexpr bool is_hex_digit(char c) { return is_digit(c) || (is_letter(c) && (c | 0x20) <= 'f'); }
constexpr bool is_word_part(char c) {
  return is_letter(c) || is_digit(c) || std::string_view("_.$?@").contains(c);
}

std::string lower_case(std::string_view text);
std::string_view trimmed(std::string_view text);
bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words);
// In backquotes, cut to a length that suits a message.
std::string quote(std::string_view text);

// Every call skips spaces first, and ignores letter case.
class Scanner {
 public:
  explicit Scanner(std::string_view text) : text_(trimmed(text)) {}

  std::string_view rest() const { return text_; }
  bool at_end() const { return text_.empty(); }
  char peek() const { return at_end() ? '\0' : text_[0]; }
  std::string_view peek_word() const;

  std::string_view take(std::size_t count);
  std::string_view word() { return take(peek_word().size()); }
  std::string_view until_space();
  bool accept(std::string_view punctuation);
  bool accept_word(std::string_view wanted);
  void expect(std::string_view punctuation);
  [[noreturn]] void fail(std::string_view wanted) const;

 private:
  std::string_view text_;
};

}  // namespace byconst
