#include "core/spec_tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <cctype>

#include "core/error.hpp"
#include "core/spec.hpp"

namespace byconst {
namespace {

constexpr int max_exponent = 76;  // 10^77 has more than max_number_bits

bool is_word_character(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

class Scanner {
 public:
  explicit Scanner(std::string_view text)
      : text_(text), lower_(boost::to_lower_copy(std::string(text))) {}

  SpecToken next() {
    while (std::isspace(static_cast<unsigned char>(peek())) != 0) ++at_;
    SpecToken token{.offset = at_};
    if (at_ >= text_.size()) return token;
    if (digit(peek()) < 10 || (peek() == '.' && digit(peek(1)) < 10)) {
      number(token);
    } else if (is_word_character(peek())) {
      token.kind = SpecToken::Kind::name;
      word();
    } else {
      token.kind = SpecToken::Kind::symbol;
      symbol();
    }
    token.text = lower_.substr(token.offset, at_ - token.offset);
    return token;
  }

 private:
  static int digit(char c) {
    return static_cast<int>(
        std::min<std::size_t>(std::string_view("0123456789abcdef").find(c), 16));
  }

  char peek(std::size_t ahead = 0) const {
    return at_ + ahead < lower_.size() ? lower_[at_ + ahead] : '\0';
  }

  bool skip(std::string_view prefix) {
    if (lower_.compare(at_, prefix.size(), prefix) != 0) return false;
    at_ += prefix.size();
    return true;
  }

  std::string word() {
    const std::size_t start = at_;
    while (is_word_character(peek())) ++at_;
    return lower_.substr(start, at_ - start);
  }

  void symbol() {
    if (peek() == '^' || (peek() == '*' && peek(1) == '*')) {
      fail_at(text_, at_, "there is no power operator: write 1 << 20 or 1e6");
    }
    for (const char* known :
         {"<<", ">>", "==", "!=", "<=", ">=", "&&", "||", "+", "-", "*", "/", "%",
          "(",  ")",  ",",  "<",  ">",  "&",  "|",  "!",  "~", "?", ":", "=", ";"}) {
      if (skip(known)) return;
    }
    fail_at(text_, at_,
            "unexpected character: the operators are + - * / % << >> & | ~, comparisons, && || ! "
            "and ?:");
  }

  // Appends digits to `value` and counts them. A separator stands between two digits.
  int digits(int base, BigInt& value) {
    int count = 0;
    for (; digit(peek()) < base; ++count) {
      value = value * base + digit(peek());
      ++at_;
      if ((peek() == '\'' || peek() == '_') && digit(peek(1)) < base) ++at_;
    }
    return count;
  }

  // The decimal exponent that follows, or 0.
  int exponent() {
    const bool has_sign = peek(1) == '-' || peek(1) == '+';
    if (peek() != 'e' || digit(peek(has_sign ? 2 : 1)) >= 10) return 0;
    const int sign = peek(1) == '-' ? -1 : 1;
    at_ += has_sign ? 2 : 1;
    BigInt value;
    digits(10, value);
    return sign * static_cast<int>(std::min<BigInt>(value, max_spec_length));
  }

  void decimal_number(SpecToken& token) {
    const bool leading_zero = peek() == '0';
    const int whole_digits = digits(10, token.numerator);
    const bool has_point = skip(".");
    const int places = has_point ? digits(10, token.numerator) : 0;
    if (leading_zero && whole_digits > 1 && !has_point && token.numerator > 7) {
      fail_at(text_, token.offset, "a leading zero is ambiguous: drop it, or write 0o for octal");
    }
    const int written_exponent = exponent();
    const int scale = std::clamp(written_exponent - places, -max_exponent - 2, max_exponent + 2);
    (scale > 0 ? token.numerator : token.denominator) *= pow(BigInt(10), std::abs(scale));
    token.is_decimal = token.denominator != 1 || (has_point && written_exponent <= 0);
  }

  void number(SpecToken& token) {
    token.kind = SpecToken::Kind::number;
    const int base = skip("0x") ? 16 : skip("0b") ? 2 : skip("0o") ? 8 : 10;
    if (base == 10) {
      decimal_number(token);
    } else if (digits(base, token.numerator) == 0) {
      fail_at(text_, at_, fmt::format("expected a digit in base {}", base));
    }
    if (std::max(bit_length(token.numerator), bit_length(token.denominator)) > max_number_bits) {
      fail_at(text_, token.offset, fmt::format("a number has at most {} bits", max_number_bits));
    }
    constexpr std::array<std::string_view, 8> suffixes{"",   "u",  "l",   "ul",
                                                       "lu", "ll", "ull", "llu"};
    const std::size_t start = at_;
    const std::string suffix = word();
    if (suffix == "x") fail_at(text_, start, "expected * between the number and x");
    if (!std::ranges::contains(suffixes, suffix) && !(token.is_decimal && suffix == "f")) {
      fail_at(text_, start, "malformed number");
    }
  }

  std::string_view text_;
  std::string lower_;
  std::size_t at_ = 0;
};

}  // namespace

void fail_at(std::string_view text, std::size_t offset, const std::string& message) {
  constexpr std::size_t context = 40;
  const std::size_t start = offset - std::min(offset, context);
  std::string shown(text.substr(start, 2 * context));
  std::ranges::replace_if(shown, [](unsigned char c) { return std::iscntrl(c) != 0; }, ' ');
  throw Error(fmt::format("column {}: {}\n  {}\n  {}^", offset + 1, message, shown,
                          std::string(offset - start, ' ')));
}

std::vector<SpecToken> tokenize_spec(std::string_view text) {
  if (text.size() > max_spec_length) {
    throw Error(fmt::format("the spec is too long: the limit is {} characters", max_spec_length));
  }
  Scanner scanner(text);
  std::vector<SpecToken> tokens{scanner.next()};
  while (tokens.back().kind != SpecToken::Kind::end) tokens.push_back(scanner.next());
  return tokens;
}

}  // namespace byconst
