#include "machine/parse/expression.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "core/error.hpp"

namespace byconst {
namespace {

using Number = std::int64_t;
using Bits = std::uint64_t;

constexpr int deepest_nesting = 200;

Number wrap(Int128 value) { return static_cast<Number>(value); }
Number plus(Number a, Number b) { return wrap(Int128{a} + b); }
Number minus(Number a, Number b) { return wrap(Int128{a} - b); }
Number times(Number a, Number b) { return wrap(Int128{a} * b); }
Number left(Number a, Number b) { return b < 0 || b > 63 ? 0 : wrap(static_cast<Bits>(a) << b); }
Number right(Number a, Number b) { return b < 0 || b > 63 ? 0 : wrap(static_cast<Bits>(a) >> b); }
Number both(Number a, Number b) { return a & b; }
Number either(Number a, Number b) { return a | b; }
Number differing(Number a, Number b) { return a ^ b; }

Number over(Number a, Number b) {
  if (b == 0) throw Error("an expression divides by zero");
  return wrap(Int128{a} / b);
}

Number modulo(Number a, Number b) { return minus(a, times(over(a, b), b)); }

template <typename Test>
Number truth(Number a, Number b) {
  return Test{}(a, b) ? 1 : 0;
}

struct Operator {
  std::string_view text;
  int gnu_rank;  // higher binds tighter
  int nasm_rank;
  Number (*compute)(Number, Number);
};
constexpr int comparison_rank = 3;

// Of two that begin alike, the longer comes first.
constexpr std::array<Operator, 35> operators = {{
    {"||", 1, 1, truth<std::logical_or<>>},
    {":lor:", 1, 1, truth<std::logical_or<>>},
    {"&&", 2, 2, truth<std::logical_and<>>},
    {":land:", 2, 2, truth<std::logical_and<>>},
    {"<<", 6, 7, left},
    {">>", 6, 7, right},
    {"==", 3, 6, truth<std::equal_to<>>},
    {"=", 3, 6, truth<std::equal_to<>>},
    {"!=", 3, 6, truth<std::not_equal_to<>>},
    {"<>", 3, 6, truth<std::not_equal_to<>>},
    {"<=", 3, 6, truth<std::less_equal<>>},
    {">=", 3, 6, truth<std::greater_equal<>>},
    {"<", 3, 6, truth<std::less<>>},
    {">", 3, 6, truth<std::greater<>>},
    {"+", 4, 8, plus},
    {"-", 4, 8, minus},
    {"|", 5, 3, either},
    {"^", 5, 4, differing},
    {"&", 5, 5, both},
    {"*", 6, 9, times},
    {"/", 6, 9, over},
    {"%", 6, 9, modulo},
    {":shl:", 5, 7, left},
    {":shr:", 5, 7, right},
    {":mod:", 6, 9, modulo},
    {":and:", 4, 5, both},
    {":or:", 4, 3, either},
    {":eor:", 4, 4, differing},
    {"shl", 6, 9, left},
    {"shr", 6, 9, right},
    {"mod", 6, 9, modulo},
    {"and", 2, 5, both},
    {"or", 1, 3, either},
    {"eq", 3, 6, truth<std::equal_to<>>},
    {"ne", 3, 6, truth<std::not_equal_to<>>},
}};

std::optional<Number> digits(std::string_view text, int base) {
  Bits value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (problem != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return wrap(value);
}

// 10, 0x0A, 0Ah, 0b1010, 1010b, armasm's 2_1010, GNU's 012, and C's suffixes.
std::optional<Number> number(std::string text, Dialect dialect) {
  if (dialect == Dialect::armasm && text.size() > 2 && text[1] == '_' && text[0] >= '2') {
    return digits(text.substr(2), text[0] - '0');
  }
  std::erase(text, '_');
  while (text.ends_with('l') || text.ends_with('u')) text.pop_back();
  const std::string stem = text.substr(0, text.size() - 1);
  if (text.starts_with("0x")) return digits(text.substr(2), 16);
  if (text.ends_with('h')) return digits(stem, 16);
  if (text.ends_with('b')) return digits(stem, 2);
  if (text.starts_with("0b")) return digits(text.substr(2), 2);
  if (text.ends_with('d')) return digits(stem, 10);
  if (text.ends_with('q') || text.ends_with('o')) return digits(stem, 8);
  return digits(text, dialect == Dialect::gnu && text.starts_with('0') ? 8 : 10);
}

// How far apart two labels are, and the bits of an address, only an assembler can tell.
void refuse_label(const Expression& value) {
  if (value.has_label) throw Error("only a number can be added to a label here");
}

Expression scaled(Expression value, Number factor) {
  refuse_label(value);
  value.constant = times(value.constant, factor);
  for (ScaledRegister& part : value.registers) part.scale = times(part.scale, factor);
  return value;
}

Expression sum(Expression a, const Expression& b) {
  if (a.has_label) refuse_label(b);
  a.constant = plus(a.constant, b.constant);
  a.registers.insert(a.registers.end(), b.registers.begin(), b.registers.end());
  a.has_brackets |= b.has_brackets;
  a.has_label |= b.has_label;
  a.has_rip |= b.has_rip;
  return a;
}

Number only_constant(const Expression& value) {
  refuse_label(value);
  if (!value.registers.empty()) throw Error("registers in an address can only be added and scaled");
  return value.constant;
}

class Reader {
 public:
  Reader(Scanner& in, const LineContext& context, const Isa* intel)
      : in_(in), context_(context), intel_(intel) {}

  Expression expression(int least_rank = 1) {
    Expression value = unary();
    while (const Operator* op = accept_operator(least_rank)) {
      check_mixing(*op);
      value = combine(*op, value, expression(rank(*op) + 1));
    }
    return value;
  }

 private:
  int rank(const Operator& op) const {
    return context_.dialect == Dialect::nasm ? op.nasm_rank : op.gnu_rank;
  }

  // The table has the ranks of GNU as and NASM. The others agree on + - * /, and beyond those on
  // little.
  void check_mixing(const Operator& op) {
    const bool is_school = is_one_of(op.text, {"+", "-", "*", "/"});
    const std::string_view kind = is_school ? "+" : op.text;
    const bool is_ranked = context_.dialect == Dialect::gnu || context_.dialect == Dialect::nasm;
    if (!is_ranked && !kind_.empty() && kind_ != kind) {
      throw Error("put brackets in this expression: assemblers rank its operators differently");
    }
    kind_ = kind;
  }

  const Operator* accept_operator(int least_rank) {
    for (const Operator& op : operators) {
      Scanner ahead = in_;
      if (!(is_letter(op.text[0]) ? ahead.accept_word(op.text) : ahead.accept(op.text))) continue;
      if (rank(op) < least_rank) return nullptr;
      in_ = ahead;
      return &op;
    }
    return nullptr;
  }

  Expression combine(const Operator& op, const Expression& a, const Expression& b) const {
    if (op.text == "+") return sum(a, b);
    if (op.text == "-") return sum(a, scaled(b, -1));
    if (op.text == "*" && !a.registers.empty()) return scaled(a, only_constant(b));
    if (op.text == "*") return scaled(b, only_constant(a));
    // armasm computes in 32 bits without a sign, and NASM divides without one.
    const bool is_sign_blind = is_one_of(op.text, {"<<", ":shl:", "shl", "&", "|", "^"});
    const auto is_small = [](const Expression& e) { return e.constant >> 32 == 0; };
    if (context_.dialect != Dialect::gnu && !is_sign_blind && !(is_small(a) && is_small(b))) {
      throw Error("assemblers differ on " + quote(op.text) + " of negative or wide numbers");
    }
    const Number value = op.compute(only_constant(a), only_constant(b));
    // To GNU as, a comparison that holds is all ones.
    return {context_.dialect == Dialect::gnu && op.gnu_rank == comparison_rank ? -value : value};
  }

  Expression unary() {
    if (++depth_ > deepest_nesting) throw Error("an expression is nested too deeply");
    Expression value;
    if (in_.accept("-")) {
      value = scaled(unary(), -1);
    } else if (in_.accept("+")) {
      value = unary();
    } else if (in_.accept("~") || in_.accept(":not:") || in_.accept_word("not")) {
      value = {~only_constant(unary())};
    } else if (in_.accept("!") || in_.accept(":lnot:")) {
      value = {only_constant(unary()) == 0 ? 1 : 0};
    } else {
      value = with_brackets();
    }
    --depth_;
    return value;
  }

  // Brackets side by side add up: 4[rsp][rax*2].
  Expression with_brackets() {
    if (intel_ == nullptr) return primary();
    Expression value = in_.peek() == '[' ? Expression{} : primary();
    while (in_.accept("[")) {
      in_.accept_word("rel");
      value = sum(value, expression());
      value.has_brackets = true;
      in_.expect("]");
    }
    return value;
  }

  Expression primary() {
    if (in_.accept("(")) {
      const std::string_view outer = std::exchange(kind_, {});
      Expression value = expression();
      kind_ = outer;
      in_.expect(")");
      return value;
    }
    if (in_.peek() == '\'' && in_.rest().size() > 1) {
      const Number character = static_cast<unsigned char>(in_.take(2)[1]);
      in_.accept("'");
      return {character};
    }
    if (in_.accept("&")) return literal("0x" + lower_case(in_.word()));
    if (in_.peek() == '|' || in_.peek() == '"') return symbol(enclosed_name());
    if (intel_ != nullptr) in_.accept("%");
    if (in_.peek_word().empty()) in_.fail("a number or a name");
    return word(in_.word());
  }

  std::string_view enclosed_name() {
    const std::size_t end = in_.rest().find(in_.peek(), 1);
    if (end == std::string_view::npos) in_.fail("a name");
    return in_.take(end + 1).substr(1, end - 1);
  }

  Expression word(std::string_view text) const {
    const std::string lower = lower_case(text);
    if (intel_ != nullptr) {
      if (lower == "rip") return {.has_rip = true};
      if (const auto reg = find_register(*intel_, lower)) return {0, {{*reg}}};
    }
    if (!is_digit(text[0])) return symbol(text);
    const bool may_be_label = (lower.ends_with('f') || lower.ends_with('b')) &&
                              std::all_of(lower.begin(), lower.end() - 1, is_digit);
    return may_be_label && context_.symbol && context_.symbol(text) ? symbol(text) : literal(lower);
  }

  Expression literal(const std::string& text) const {
    const auto value = number(text, context_.dialect);
    if (!value) throw Error(quote(text) + " is not a number of at most 64 bits");
    return {*value};
  }

  Expression symbol(std::string_view name) const {
    if (name == "." || name == "$") return {context_.own_address(), {}, false, true};
    // Apple's spelling of the two halves of an address.
    if (name.ends_with("@PAGEOFF")) {
      return {symbol(name.substr(0, name.rfind('@'))).constant & 0xFFF};
    }
    if (name.ends_with("@PAGE")) return symbol(name.substr(0, name.rfind('@')));
    const auto found = context_.symbol ? context_.symbol(name) : std::nullopt;
    if (!found) {
      throw Error(quote(name) + " is neither a register nor a name that the file defines");
    }
    return {found->value, {}, false, found->is_address};
  }

  Scanner& in_;
  const LineContext& context_;
  const Isa* intel_;
  int depth_ = 0;
  std::string_view kind_;  // of the operators so far within these brackets
};

}  // namespace

Expression read_expression(Scanner& in, const LineContext& context, const Isa* intel) {
  return Reader(in, context, intel).expression();
}

std::int64_t evaluate_expression(std::string_view text, const LineContext& context) {
  Scanner in(text);
  const Number value = read_expression(in, context).constant;
  if (!in.at_end()) in.fail("an operator");
  return value;
}

}  // namespace byconst
