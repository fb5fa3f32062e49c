// The grammar of specs, by recursive descent with C's precedence.
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "core/spec.hpp"
#include "core/spec_algebra.hpp"

namespace byconst {
namespace {

using Part = Subexpression;

const std::map<std::string, Rounding> roundings{{"floor", Rounding::floor},
                                                {"ceil", Rounding::ceil},
                                                {"trunc", Rounding::trunc},
                                                {"round", Rounding::nearest},
                                                {"exact", Rounding::exact}};

// The other functions, and how many arguments each takes.
const std::map<std::string, std::size_t> functions{
    {"mod", 2}, {"min", 2},  {"max", 2}, {"clamp", 3}, {"abs", 1},
    {"map", 5}, {"sqrt", 1}, {"ln", 1},  {"log2", 1},  {"log10", 1}};

// Of the binary operators; higher binds tighter.
const std::map<std::string, int> precedence{
    {"||", 1}, {"&&", 2}, {"|", 3},  {"&", 4}, {"==", 5}, {"!=", 5}, {"<", 6}, {"<=", 6}, {">", 6},
    {">=", 6}, {"<<", 7}, {">>", 7}, {"+", 8}, {"-", 8},  {"*", 9},  {"/", 9}, {"%", 9}};

class Parser {
 public:
  Parser(std::string_view text, std::optional<BigInt> c, const std::optional<Range>& range)
      : text_(text), tokens_(tokenize_spec(text)), c_(std::move(c)), algebra_(text, range) {}

  Spec parse() && {
    Spec& spec = algebra_.spec;
    do {
      spec.results = statement();
    } while (accept(";") && peek().kind != SpecToken::Kind::end && require_names(spec.results));
    if (peek().kind != SpecToken::Kind::end)
      fail(peek(), peek().text == ")" ? "this ) closes nothing" : "expected an operator");
    spec.text = one_line(0, at_);
    return std::move(spec);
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
    algebra_.fail(where, message);
  }

  std::string_view as_written(const SpecToken& token) const {
    return text_.substr(token.offset, token.text.size());
  }

  std::string one_line(std::size_t first, std::size_t last) const {
    std::string line;
    std::size_t end = 0;
    for (const SpecToken& token : std::span(tokens_).subspan(first, last - first)) {
      if (!line.empty() && token.offset > end) line += ' ';
      end = token.offset + token.text.size();
      if (token.text == "c") {
        line += line.ends_with('-') && c_ < 0 ? "(" + c_->str() + ")" : c_.value_or(0).str();
      } else {
        line += token.kind == SpecToken::Kind::name && !parts_.contains(token.text)
                    ? token.text
                    : as_written(token);
      }
    }
    return line;
  }

  bool require_names(const std::vector<SpecResult>& unused) const {
    if (std::ranges::contains(unused, "", &SpecResult::name))
      fail(tokens_[at_ - 1],
           "only the last statement lists results: name this one, as in q = x / 10;");
    return true;
  }

  std::vector<SpecResult> statement() {
    std::vector<SpecResult> items;
    do {
      if (items.size() == max_spec_results)
        fail(peek(), fmt::format("a spec has at most {} results", max_spec_results));
      const SpecToken& name = peek();
      const bool is_named = name.kind == SpecToken::Kind::name && tokens_[at_ + 1].text == "=";
      if (is_named) at_ += 2;
      const std::size_t first = at_;
      const Part value = expression();
      if (is_named) define(name, value);
      items.push_back({value.numerator, !value.must_fit, value.is_test,
                       is_named ? std::string(as_written(name)) : "", one_line(first, at_)});
    } while (accept(","));
    return items;
  }

  void define(const SpecToken& name, const Part& value) {
    if (name.text == "x" || name.text == "c" || name.text == "pi" ||
        roundings.contains(name.text) || !parts_.emplace(name.text, value).second)
      fail(name, name.text + " has a meaning already; choose another name");
  }

  // A promise holds for every input, whichever way a test goes.
  template <class Read>
  Part conditionally(const Read& read) {
    const bool outer = std::exchange(is_conditional_, true);
    Part value = read();
    is_conditional_ = outer;
    return value;
  }

  Part expression() {
    Part condition = binary(1);
    const SpecToken& op = peek();
    if (!accept("?")) return condition;
    const Part if_true = conditionally([&] { return nested([&] { return expression(); }); });
    expect(":");
    const Part if_false = conditionally([&] { return nested([&] { return expression(); }); });
    return algebra_.choice(op, condition, if_true, if_false);
  }

  Part binary(int least) {
    Part left = unary();
    for (auto found = precedence.find(peek().text);
         found != precedence.end() && found->second >= least;
         found = precedence.find(peek().text)) {
      const SpecToken& op = tokens_[at_++];
      const auto right = [&] { return binary(found->second + 1); };
      left = apply(op, left, op.text == "&&" || op.text == "||" ? conditionally(right) : right());
    }
    return left;
  }

  Part quotient(const SpecToken& op, const Part& left, const Part& right) {
    const Part exact = algebra_.ratio(op, left, right);
    return inside_rounding_ ? exact : algebra_.rounded(op, exact, Rounding::trunc);
  }

  Part shifted(const SpecToken& op, const Part& left, const Part& right) {
    const Linear& count = algebra_.whole(op, right);
    if (!count.is_constant() || count.constant < 0 || count.constant >= max_number_bits)
      fail(op, fmt::format("a shift count is a constant from 0 to {}", max_number_bits - 1));
    const Part scale{{power_of_two(static_cast<int>(count.constant))}};
    return op.text == "<<" ? algebra_.product(op, left, scale)
                           : algebra_.rounded(op, algebra_.ratio(op, left, scale), Rounding::floor);
  }

  Part apply(const SpecToken& op, const Part& left, const Part& right) {
    SpecAlgebra& the = algebra_;
    const std::string& name = op.text;
    if (name == "+" || name == "-") return the.sum(op, left, right, name == "+" ? 1 : -1);
    if (name == "*") return the.product(op, left, right);
    if (name == "/") return quotient(op, left, right);
    if (name == "%") return the.remainder(op, left, right, Rounding::trunc);
    if (name == "<<" || name == ">>") return shifted(op, left, right);
    if (name == "&") return the.masked(op, left, right);
    if (name == "|") return the.joined(op, left, right);
    if (name == "&&") return SpecAlgebra::test(the.choice(op, left, the.truth(op, right), {}));
    if (name == "||") return SpecAlgebra::test(the.choice(op, left, {{1}}, the.truth(op, right)));
    const bool is_turned = name == ">" || name == "<=";
    const Part difference = is_turned ? the.sum(op, right, left, -1) : the.sum(op, left, right, -1);
    const Part holds = name == "==" || name == "!=" ? the.is_zero(op, difference)
                                                    : the.is_negative(op, difference);
    return name == "!=" || name == "<=" || name == ">=" ? the.opposite(op, holds) : holds;
  }

  template <class Read>
  Part nested(const Read& read) {
    if (depth_++ > max_spec_nesting)
      fail(peek(), fmt::format("brackets nest at most {} deep", max_spec_nesting));
    Part value = read();
    --depth_;
    return value;
  }

  Part unary() {
    const std::size_t first = at_;
    while (accept("-") || accept("+") || accept("!") || accept("~")) {
    }
    const std::size_t last = at_;
    Part value = nested([&] { return primary(); });
    for (std::size_t i = last; i-- > first;) {
      const SpecToken& op = tokens_[i];
      if (op.text == "!") value = algebra_.opposite(op, value);
      if (op.text == "-") value = algebra_.sum(op, {}, value, -1);
      if (op.text == "~") value = {Linear{-1} - algebra_.whole(op, value), 1, value.must_fit};
    }
    return value;
  }

  void require_rounding(const SpecToken& token, std::string_view what) const {
    if (!inside_rounding_)
      fail(token, fmt::format("{} needs a rounding function around it: round(...), floor(...), "
                              "ceil(...) or trunc(...)",
                              what));
  }

  Part primary() {
    const SpecToken& token = peek();
    if (accept("(")) {
      Part value = expression();
      expect(")");
      return value;
    }
    if (token.kind == SpecToken::Kind::name) return named(tokens_[at_++]);
    if (token.kind != SpecToken::Kind::number) fail(token, "expected x, a number or '('");
    if (token.is_decimal) require_rounding(token, "a decimal");
    ++at_;
    return algebra_.checked(token, {{token.numerator}, token.denominator});
  }

  Part named(const SpecToken& name) {
    if (name.text == "x") return {Linear::of(0)};
    if (name.text == "c") {
      if (!c_) fail(name, "c has a value only with --for");
      return algebra_.checked(name, {{*c_}});
    }
    if (name.text == "pi") {
      require_rounding(name, "pi");
      return {.reals = {{-1, Real::pi()}}};
    }
    if (parts_.contains(name.text) && peek().text != "(") return parts_[name.text];
    if (functions.contains(name.text)) return call(name);
    if (!roundings.contains(name.text)) {
      fail(name,
           "unknown name: the input is x, and the functions are floor, ceil, round, trunc, exact, "
           "mod, min, max, clamp, abs, "
           "map, sqrt, ln, log2 and log10");
    }
    if (name.text == "exact" && is_conditional_)
      fail(name, "exact is a promise about every input, so it cannot stand after ?, && or ||");
    expect("(");
    const bool outer = std::exchange(inside_rounding_, true);
    const Part value = expression();
    inside_rounding_ = outer;
    expect(")");
    return algebra_.rounded(name, value, roundings.at(name.text));
  }

  Part call(const SpecToken& name) {
    SpecAlgebra& the = algebra_;
    std::vector<Part> args;
    while (args.size() < functions.at(name.text)) {
      expect(args.empty() ? "(" : ",");
      args.push_back(expression());
    }
    expect(")");
    const auto minus = [&](const Part& a, const Part& b) { return the.sum(name, a, b, -1); };
    const auto least = [&](const Part& a, const Part& b) {
      return the.by_sign(name, minus(a, b), a, b);
    };
    const auto most = [&](const Part& a, const Part& b) {
      return the.by_sign(name, minus(a, b), b, a);
    };
    if (name.text == "mod") return the.remainder(name, args[0], args[1], Rounding::floor);
    if (name.text == "min") return least(args[0], args[1]);
    if (name.text == "max") return most(args[0], args[1]);
    if (name.text == "abs") return the.by_sign(name, args[0], minus({}, args[0]), args[0]);
    if (name.text == "clamp") {
      const Part room = minus(args[2], args[1]);
      if (room.is_constant() && room.numerator.constant < 0)
        fail(name, "clamp takes a value, then the lower end, then the upper");
      return least(most(args[0], args[1]), args[2]);
    }
    if (name.text == "map") {
      const Part scaled = the.product(name, minus(args[0], args[1]), minus(args[4], args[3]));
      return the.sum(name, quotient(name, scaled, minus(args[2], args[1])), args[3]);
    }
    require_rounding(name, name.text);
    return the.function_of(name, args[0]);
  }

  std::string_view text_;
  std::vector<SpecToken> tokens_;
  std::optional<BigInt> c_;
  SpecAlgebra algebra_;
  std::map<std::string, Part> parts_;
  std::size_t at_ = 0;
  int depth_ = 0;
  bool inside_rounding_ = false;
  bool is_conditional_ = false;
};

}  // namespace

Spec parse_spec(std::string_view text, const std::optional<BigInt>& c,
                const std::optional<Range>& range) {
  return Parser(text, c, range).parse();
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
