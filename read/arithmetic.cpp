#include "read/arithmetic.hpp"

#include <map>

#include "core/bigint.hpp"
#include "machine/parse/scanner.hpp"
#include "read/ir/operations.hpp"

namespace byconst {
namespace {

constexpr Type int_type{32, true};

struct Typed {
  Value value;
  Type type;
  bool is_bare = false;  // a literal of Rust's, which takes the type that its use asks for
};

Typed converted(const Typed& from, Type to) {
  return {ir::converted(from.value, from.type.is_signed, to.bits), to};
}

// The one bit that a value is the extension of.
std::optional<Value> as_bit(Value value) {
  if (value.bits() == 1) return value;
  if (value.node().op == Op::zext) return as_bit(value.operand(0));
  if (value.node().op != Op::bit_xor || value.operand(1).known() != 1) return std::nullopt;
  return as_bit(value.operand(0)).transform([](Value bit) { return ~bit; });
}

// a ^ ((b ^ a) & -bit) is b where the bit is set, and a elsewhere.
std::optional<Value> as_choice(Value a, Value masked) {
  if (masked.node().op != Op::bit_and) return std::nullopt;
  for (const int side : {0, 1}) {
    const Value mask = masked.operand(side);
    const Value difference = masked.operand(1 - side);
    if (mask.node().op != Op::sub || mask.operand(0).known() != 0) continue;
    const std::optional<Value> found = as_bit(mask.operand(1));
    if (!found) continue;
    const Value bit = *found;
    if (difference.known()) return select(bit, a ^ difference, a);
    for (const int part : {0, 1}) {
      if (difference.node().op == Op::bit_xor && difference.operand(part) == a) {
        return select(bit, difference.operand(1 - part), a);
      }
    }
  }
  return std::nullopt;
}

class Reader {
 public:
  Reader(Circuit& circuit, Type input, bool is_rust) : circuit_(circuit), is_rust_(is_rust) {
    names_["x"] = {{&circuit.graph, circuit.graph.input(input.bits)}, input};
  }

  void declare(std::string_view text) {
    if (text == "(void)x;" || text == "let _ = x;") return;
    in_ = Scanner(text);
    in_.expect(is_rust_ ? "let " : "const ");
    const std::optional<Type> type = is_rust_ ? std::nullopt : accept_type();
    const std::string name(word());
    in_.expect("=");
    const Typed value = expression();
    if (in_.rest() != ";" || names_.contains(name)) in_.fail("the end of a new declaration");
    names_[name] = type ? converted(value, *type) : settled(value, int_type);
  }

  Term result(std::string_view text, Type type) {
    in_ = Scanner(text);
    const Typed value = settled(expression(), type);
    if (!in_.at_end() || (is_rust_ && value.type != type)) in_.fail("the end of a result");
    return converted(value, type).value.term;
  }

 private:
  std::string_view word() {
    return in_.take(in_.peek_word().substr(0, in_.peek_word().find('.')).size());
  }

  std::optional<Type> type_named(std::string_view name) const {
    for (const int bits : {8, 16, 32, 64, 128}) {
      for (const Type type : {Type{bits, false}, Type{bits, true}}) {
        if (name == (is_rust_ ? type.name() : type.c_name())) return type;
      }
    }
    return std::nullopt;
  }

  std::optional<Type> accept_type() {
    const std::optional<Type> type = type_named(in_.peek_word());
    if (type) in_.word();
    return type;
  }

  Typed settled(const Typed& value, Type type) const {
    if (!value.is_bare) return value;
    const Typed fitted = converted(value, type);
    if (converted(fitted, value.type).value != value.value)
      in_.fail("a literal that fits its type");
    return fitted;
  }

  Typed literal(bool is_negative) {
    const std::string_view text = word();
    const std::size_t end = std::min(text.find_first_of("ui"), text.size());
    const BigInt size(std::string(text.substr(0, end)));
    const bool is_unsigned = text.substr(end) == "u";
    Type type =
        is_rust_ ? type_named(text.substr(end)).value_or(Type{128, true}) : Type{32, !is_unsigned};
    if (!is_rust_ && size > type.range().hi) type.bits = 64;
    const bool is_plain = is_rust_ || is_unsigned || !text.starts_with("0x");
    if (!is_plain ||
        (type.bits < 128 && size > BigInt(type.range().hi) + (is_rust_ && is_negative ? 1 : 0))) {
      in_.fail("a literal that fits its type");
    }
    const Term term =
        circuit_.graph.constant(low_bits(is_negative ? BigInt(-size) : size, type.bits), type.bits);
    return {{&circuit_.graph, term}, type, is_rust_ && end == text.size()};
  }

  Typed enclosed() {
    const Typed value = expression();
    in_.expect(")");
    return value;
  }

  Typed high_product(Type type) {
    in_.expect("(");
    const Typed a = converted(converted(expression(), type), {128, type.is_signed});
    in_.expect(",");
    const Typed b = converted(converted(enclosed(), type), a.type);
    return {(a.value * b.value).top_half(), type};
  }

  Typed primary() {
    const bool is_negative = in_.accept("-");
    if (is_negative || is_digit(in_.peek())) return literal(is_negative);
    if (in_.accept("(")) {
      Scanner ahead = in_;
      const std::optional<Type> type = is_rust_ ? std::nullopt : type_named(ahead.word());
      if (!type || !ahead.accept(")")) return enclosed();
      in_ = ahead;
      return converted(primary(), *type);
    }
    if (const std::optional<Type> type = accept_type()) {
      in_.expect("(");
      return converted(enclosed(), *type);
    }
    const std::string name(word());
    if (name.starts_with("byconst_multiply_high"))
      return high_product({64, name.ends_with("signed")});
    if (!names_.contains(name)) in_.fail("a known name");
    return names_.at(name);
  }

  Typed operand() {
    Typed value = primary();
    while (is_rust_ && in_.accept(".wrapping_")) {
      const std::string_view opcode = word();
      in_.expect("(");
      if (value.is_bare || !ir::is_arithmetic(opcode)) in_.fail("a method of a known type");
      value = combined(opcode, value, enclosed(), true);
    }
    while (is_rust_ && in_.accept_word("as")) {
      const std::optional<Type> type = accept_type();
      if (!type) in_.fail("a type");
      value = converted(settled(value, *type), *type);
    }
    return value;
  }

  // At most one operator, so that precedence plays no part.
  Typed expression() {
    const Typed left = operand();
    for (const auto& [symbol, opcode] : {std::pair{"+", "add"},
                                         {"-", "sub"},
                                         {"*", "mul"},
                                         {"/", "div"},
                                         {"%", "rem"},
                                         {"&", "and"},
                                         {"|", "or"},
                                         {"^", "xor"},
                                         {"<<", "shl"},
                                         {">>", "shr"},
                                         {"==", "eq"},
                                         {"<", "lt"}}) {
      if (in_.accept(symbol)) return combined(opcode, left, operand(), false);
    }
    return left;
  }

  Type common_type(const Typed& a, const Typed& b, bool shifts) const {
    if (is_rust_) {
      if (!shifts && !a.is_bare && !b.is_bare && a.type != b.type) in_.fail("operands of one type");
      return !a.is_bare ? a.type : b.is_bare || shifts ? int_type : b.type;
    }
    const Type left = a.type.bits < 32 ? int_type : a.type;
    const Type right = shifts ? left : b.type.bits < 32 ? int_type : b.type;
    if (left.bits == right.bits) return {left.bits, left.is_signed && right.is_signed};
    return left.bits > right.bits ? left : right;
  }

  Typed combined(std::string_view name, const Typed& left, const Typed& right, bool wraps) {
    const bool shifts = name.starts_with("sh");
    const Type type = common_type(left, right, shifts);
    const Value a = converted(settled(left, type), type).value;
    const Value b = converted(settled(right, type), type).value;
    const std::string sign = type.is_signed ? "s" : "u";
    if (name == "eq" || name == "lt")
      return {ir::comparison(name == "eq" ? "eq" : sign + "lt", a, b), {1, false}};
    if (name == "xor") {
      if (const auto choice = as_choice(a, b).or_else([&] { return as_choice(b, a); }))
        return {*choice, type};
    }
    const std::string opcode = name == "shr"                    ? (type.is_signed ? "ashr" : "lshr")
                               : name == "div" || name == "rem" ? sign + std::string(name)
                                                                : std::string(name);
    // A product of two extended halves cannot overflow.
    const auto is_half = [&](Value v) { return v == v.low(64).extend(128, type.is_signed); };
    wraps |= (!is_rust_ && !type.is_signed) ||
             (type.bits == 128 && name == "mul" && is_half(a) && is_half(b));
    std::vector<std::string_view> flags;
    if (!wraps && is_one_of(name, {"add", "sub", "mul"})) flags = {type.is_signed ? "nsw" : "nuw"};
    const ir::Computed computed = ir::arithmetic(opcode, flags, a, b, shifts ? right.value : b);
    for (const auto& [avoided, failure] : computed.hazards) {
      if (avoided.known() != 1) circuit_.obligations.push_back({avoided.term, failure});
    }
    return {computed.value, type};
  }

  Circuit& circuit_;
  bool is_rust_;
  Scanner in_{""};
  std::map<std::string, Typed> names_;
};

}  // namespace

Circuit read_arithmetic(std::span<const std::string> statements,
                        std::span<const std::string> results, const Problem& problem,
                        bool is_rust) {
  Circuit circuit;
  Reader reader(circuit, problem.type, is_rust);
  for (const std::string& statement : statements) reader.declare(statement);
  for (const std::string& result : results)
    circuit.results.push_back(reader.result(result, problem.result));
  circuit.shrink();
  return circuit;
}

}  // namespace byconst
