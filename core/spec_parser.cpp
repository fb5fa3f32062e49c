// Reads a spec by recursive descent, folding it into Linear forms as it goes.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/spec_tokens.hpp"

namespace byconst {
namespace {

using Kind = SpecNode::Kind;

// numerator / denominator. The denominator is 1 outside a rounding function.
struct Subexpression {
  Linear numerator;
  BigInt denominator = 1;
  bool divides = false;  // x was divided on the way here
};

Subexpression in_lowest_terms(Subexpression value) {
  BigInt common = gcd(value.denominator, value.numerator.constant);
  for (const auto& term : value.numerator.terms) common = gcd(common, term.second);
  if (value.denominator < 0) common = -common;
  value.denominator /= common;
  value.numerator.constant /= common;
  for (auto& term : value.numerator.terms) term.second /= common;
  return value;
}

class Parser {
 public:
  Parser(std::string_view text, std::optional<BigInt> c)
      : text_(text), tokens_(tokenize_spec(text)), c_(std::move(c)) {}

  Spec parse() {
    spec_.nodes.emplace_back();
    do {
      if (spec_.results.size() == max_spec_results) {
        fail(peek(), fmt::format("a spec has at most {} results", max_spec_results));
      }
      const Subexpression value = comparison();
      spec_.results.push_back({value.numerator, !value.divides});
    } while (accept(","));
    if (peek().kind != SpecToken::Kind::end) {
      fail(peek(), peek().text == ")" ? "this ) closes nothing" : "expected an operator");
    }
    spec_.text = one_line();
    return spec_;
  }

 private:
  const SpecToken& peek() const { return tokens_[at_]; }

  bool accept(std::string_view symbol) {
    if (peek().text != symbol) return false;
    ++at_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) fail(peek(), fmt::format("expected '{}'", symbol));
  }

  [[noreturn]] void fail(const SpecToken& where, const std::string& message) const {
    fail_at(text_, where.offset, message);
  }

  std::string one_line() const {
    std::string line;
    std::size_t end = 0;
    for (const SpecToken& token : tokens_) {
      if (token.kind == SpecToken::Kind::end) break;
      if (!line.empty() && token.offset > end) line += ' ';
      end = token.offset + token.text.size();
      if (token.text == "c") {
        line +=
            line.ends_with('-') && c_ < 0 ? "(" + c_.value_or(0).str() + ")" : c_.value_or(0).str();
      } else {
        line += token.kind == SpecToken::Kind::name ? token.text
                                                    : text_.substr(token.offset, token.text.size());
      }
    }
    return line;
  }

  Subexpression checked(const SpecToken& where, const Subexpression& raw) const {
    Subexpression value = in_lowest_terms(raw);
    int bits = std::max(bit_length(value.denominator), bit_length(value.numerator.constant));
    for (const auto& term : value.numerator.terms) bits = std::max(bits, bit_length(term.second));
    if (bits > max_number_bits) {
      fail(where, fmt::format("this makes a number of more than {} bits", max_number_bits));
    }
    return value;
  }

  const Linear& whole(const SpecToken& op, const Subexpression& value) const {
    if (value.denominator != 1) {
      fail(op, fmt::format("{} needs whole numbers, but / is exact here: round the operand first",
                           op.text));
    }
    return value.numerator;
  }

  const BigInt& divisor(const SpecToken& op, const Subexpression& value) const {
    if (!value.numerator.is_constant()) fail(op, "the divisor must be a constant");
    if (value.numerator.constant == 0) fail(op, "division by zero");
    return value.numerator.constant;
  }

  Linear node(const SpecToken& where, const SpecNode& wanted) {
    const auto place = std::ranges::find(spec_.nodes, wanted);
    const auto index = static_cast<int>(place - spec_.nodes.begin());
    if (index > max_spec_divisions) {
      fail(where, fmt::format("a spec has at most {} divisions", max_spec_divisions));
    }
    if (place == spec_.nodes.end()) spec_.nodes.push_back(wanted);
    return Linear::of(index);
  }

  Subexpression rounded(const SpecToken& where, const Subexpression& raw, Rounding rounding) {
    const Subexpression value = checked(where, raw);
    if (value.denominator == 1) return value;
    if (!value.numerator.is_constant()) {
      return {node(where, {Kind::quotient, value.numerator, value.denominator, rounding}), 1, true};
    }
    if (rounding == Rounding::exact) fail(where, "this constant is not a whole number");
    return {{divide(value.numerator.constant, value.denominator, rounding)}};
  }

  Subexpression remainder(const SpecToken& op, const Subexpression& left,
                          const Subexpression& right, Rounding rounding) {
    const Linear& operand = whole(op, left);
    whole(op, right);
    const BigInt d = abs(divisor(op, right));
    if (d == 1) return {};
    if (operand.is_constant())
      return {{operand.constant - d * divide(operand.constant, d, rounding)}};
    return {node(op, {Kind::remainder, operand, d, rounding}), 1, true};
  }

  Subexpression quotient(const SpecToken& op, const Subexpression& left,
                         const Subexpression& right) {
    const BigInt& d = divisor(op, right);
    const bool negates = d == -1 && right.denominator == 1;
    const Subexpression ratio{left.numerator * right.denominator, left.denominator * d,
                              left.divides || (!negates && !left.numerator.is_constant())};
    return inside_rounding_ ? checked(op, ratio) : rounded(op, ratio, Rounding::trunc);
  }

  Subexpression product(const SpecToken& op, Subexpression left, Subexpression right) const {
    if (!right.numerator.is_constant()) std::swap(left, right);
    if (!right.numerator.is_constant()) fail(op, "one side of * must be a constant");
    return checked(op, {left.numerator * right.numerator.constant,
                        left.denominator * right.denominator, left.divides || right.divides});
  }

  Subexpression sum(const SpecToken& op, const Subexpression& left, const Subexpression& right,
                    int sign) const {
    return checked(
        op, {left.numerator * right.denominator + right.numerator * (sign * left.denominator),
             left.denominator * right.denominator, left.divides || right.divides});
  }

  Subexpression comparison() {
    Subexpression left = shift();
    for (const SpecToken* op = &peek(); accept("==") || accept("!="); op = &peek()) {
      const Linear difference = sum(*op, left, shift(), -1).numerator;
      const Linear equal = difference.is_constant() ? Linear{difference.constant == 0 ? 1 : 0}
                                                    : node(*op, {Kind::is_zero, difference});
      left = {op->text == "==" ? equal : Linear{1} - equal, 1, true};
    }
    return left;
  }

  Subexpression shift() {
    Subexpression left = additive();
    for (const SpecToken* op = &peek(); accept("<<") || accept(">>"); op = &peek()) {
      const Linear count = whole(*op, additive());
      if (!count.is_constant() || count.constant < 0 || count.constant >= max_number_bits) {
        fail(*op, fmt::format("a shift count is a constant from 0 to {}", max_number_bits - 1));
      }
      const BigInt scale = power_of_two(static_cast<int>(count.constant));
      left =
          op->text == "<<"
              ? product(*op, left, {{scale}})
              : rounded(*op,
                        {left.numerator, left.denominator * scale, !left.numerator.is_constant()},
                        Rounding::floor);
    }
    return left;
  }

  Subexpression additive() {
    Subexpression left = multiplicative();
    for (const SpecToken* op = &peek(); accept("+") || accept("-"); op = &peek()) {
      left = sum(*op, left, multiplicative(), op->text == "+" ? 1 : -1);
    }
    return left;
  }

  Subexpression multiplicative() {
    Subexpression left = unary();
    for (const SpecToken* op = &peek(); accept("*") || accept("/") || accept("%"); op = &peek()) {
      const Subexpression right = unary();
      left = op->text == "*"   ? product(*op, left, right)
             : op->text == "/" ? quotient(*op, left, right)
                               : remainder(*op, left, right, Rounding::trunc);
    }
    return left;
  }

  Subexpression unary() {
    int sign = 1;
    for (const SpecToken* op = &peek(); accept("-") || accept("+"); op = &peek()) {
      if (op->text == "-") sign = -sign;
    }
    if (depth_++ > max_spec_nesting) {
      fail(peek(), fmt::format("brackets nest at most {} deep", max_spec_nesting));
    }
    Subexpression value = primary();
    --depth_;
    value.numerator = value.numerator * sign;
    return value;
  }

  Subexpression primary() {
    const SpecToken& token = peek();
    if (accept("(")) {
      Subexpression value = comparison();
      expect(")");
      return value;
    }
    if (token.kind == SpecToken::Kind::name) return named(tokens_[at_++]);
    if (token.kind != SpecToken::Kind::number) fail(token, "expected x, a number or '('");
    if (token.is_decimal && !inside_rounding_) {
      fail(token,
           "a decimal needs a rounding function around it: round(...), floor(...), ceil(...) or "
           "trunc(...)");
    }
    ++at_;
    return in_lowest_terms({{token.numerator}, token.denominator});
  }

  Subexpression named(const SpecToken& name) {
    static const std::map<std::string, Rounding> roundings{{"floor", Rounding::floor},
                                                           {"ceil", Rounding::ceil},
                                                           {"trunc", Rounding::trunc},
                                                           {"round", Rounding::nearest},
                                                           {"exact", Rounding::exact}};
    if (name.text == "x") return {Linear::of(0)};
    if (name.text == "c") {
      if (!c_) fail(name, "c has a value only with --for");
      return checked(name, {{*c_}});
    }
    if (name.text == "mod") {
      expect("(");
      const Subexpression left = comparison();
      expect(",");
      const Subexpression right = comparison();
      expect(")");
      return remainder(name, left, right, Rounding::floor);
    }
    const auto function = roundings.find(name.text);
    if (function == roundings.end()) {
      fail(name,
           "unknown name: the input is x, and the functions are floor, ceil, round, trunc, exact "
           "and mod");
    }
    expect("(");
    const bool outer = std::exchange(inside_rounding_, true);
    Subexpression value = comparison();
    inside_rounding_ = outer;
    expect(")");
    return rounded(name, value, function->second);
  }

  std::string_view text_;
  std::vector<SpecToken> tokens_;
  std::optional<BigInt> c_;
  Spec spec_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool inside_rounding_ = false;
};

}  // namespace

Spec parse_spec(std::string_view text, const std::optional<BigInt>& c) {
  return Parser(text, c).parse();
}

bool mentions_c(std::string_view text) {
  return std::ranges::contains(tokenize_spec(text), "c", &SpecToken::text);
}

BigInt parse_integer(std::string_view text) {
  const Spec spec = parse_spec(text);
  if (spec.results.size() != 1 || !spec.results[0].value.is_constant()) {
    throw Error(fmt::format("'{}' is not a number", spec.text));
  }
  return spec.results[0].value.constant;
}

}  // namespace byconst
