#include "bench/careful_c.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/bounds.hpp"
#include "machine/definition.hpp"
#include "search/fields.hpp"

namespace byconst {
namespace {

using Kind = SpecNode::Kind;

// Here a Type may also be wider than 64 bits.
std::string type_name(Type type) {
  if (type.bits <= 64) return type.c_name();
  const std::string sign = type.is_signed ? "" : "unsigned ";
  return sign + (type.bits == 128 ? "__int128" : fmt::format("_BitInt({})", type.bits));
}

bool fits(const Interval& values, Type type) {
  const BigInt end = power_of_two(type.bits - (type.is_signed ? 1 : 0));
  return Interval{type.is_signed ? -end : BigInt(0), end - 1}.holds(values);
}

// The type in which C does arithmetic on a value.
Type promoted(Type type) { return type.bits < 32 ? Type{32, true} : type; }

struct Expression {
  std::string text;
  Type type;
  bool is_atom = false;  // needs no brackets as an operand

  std::string operand() const { return is_atom ? text : "(" + text + ")"; }
};

Expression converted(const Expression& value, Type type) {
  if (value.type == type) return value;
  return {fmt::format("({}){}", type_name(type), value.operand()), type, true};
}

class Writer {
 public:
  Writer(const Problem& problem, const Isa& isa, const DivisorText& divisor_text)
      : problem_(problem), spec_(problem.spec), widest_(2 * isa.word_bits), hide_(divisor_text) {}

  CBody write() {
    values_.resize(spec_.nodes.size());
    const std::vector<int> uses = spec_.uses();
    values_[0] = {"x", problem_.type, true};
    for (std::size_t index = 1; index < problem_.spec.nodes.size(); ++index) {
      const Expression value = node(problem_.spec.nodes[index]);
      values_[index] = uses[index] > 1 ? named(value) : value;
    }
    for (const SpecResult& result : spec_.results) {
      const Type type = problem_.result.bits < 32 ? Type{32, false} : problem_.result;
      const bool is_node = is_one_node(result.value);
      const Expression value =
          is_node ? values_[result.value.terms[0].first] : sum(result.value, type);
      body_.results.push_back(converted(value, problem_.result).text);
    }
    return body_;
  }

 private:
  static bool is_one_node(const Linear& linear) {
    return linear.terms.size() == 1 && linear == Linear::of(linear.terms[0].first);
  }

  Interval bounds(const Linear& linear) const {
    return SpecBounds(spec_, problem_.range).of(linear);
  }

  Expression named(const Expression& value) {
    if (value.text.find_first_of(" (") == std::string::npos) return value;
    const std::string name = fmt::format("t{}", ++names_);
    body_.statements +=
        fmt::format("  const {} {} = {};\n", type_name(value.type), name, value.text);
    return {name, value.type, true};
  }

  // The narrowest that holds the values and `also`. Past the widest of the CPU, it is a _BitInt.
  Type type_for(const Interval& values, const BigInt& also) const {
    Type type{32, values.lo < 0};
    while (!fits(values, type) || !fits({also, also}, type)) type.bits *= 2;
    if (type.bits > widest_ && type.bits == 128) ++type.bits;
    return type;
  }

  bool overflows_on_the_way(const Linear& linear, Type type) const {
    Linear partial;
    for (const auto& [node, coefficient] : linear.terms) {
      const Linear term = Linear::of(node) * abs(coefficient);
      partial = partial + Linear::of(node) * coefficient;
      if (!fits(bounds(term), type) || !fits(bounds(partial), type)) return true;
      if (!fits({0, abs(coefficient)}, type)) return true;
    }
    return !fits(bounds(linear), type) || !fits({0, abs(linear.constant)}, type);
  }

  // The value modulo 2^bits. What could overflow a signed type is worked out unsigned.
  Expression sum(const Linear& linear, Type type) const {
    if (is_one_node(linear)) return converted(values_[linear.terms[0].first], type);
    if (type.is_signed && overflows_on_the_way(linear, type)) {
      return converted(sum(linear, {type.bits, false}), type);
    }
    std::string text;
    const auto append = [&](const BigInt& coefficient, const std::string& factor) {
      const std::string size = c_literal(abs(coefficient) % power_of_two(type.bits), type);
      if (coefficient < 0) text += text.empty() ? "-" : " - ";
      if (coefficient >= 0 && !text.empty()) text += " + ";
      text += factor.empty() ? size : abs(coefficient) == 1 ? factor : factor + " * " + size;
    };
    Linear rest = linear;
    if (const auto fields = take_fields(spec_, rest)) {
      const Type wide{std::max(type.bits, type_for({0, fields->mask}, 0).bits), false};
      const Expression masked{
          sum(fields->source, wide).operand() + " & " + c_literal(fields->mask, wide), wide};
      append(fields->sign, converted(masked, type).operand());
    }
    for (const auto& [node, coefficient] : rest.terms) {
      append(coefficient, converted(values_[node], type).operand());
    }
    if (linear.constant != 0 || text.empty()) append(linear.constant, "");
    return {text, type};
  }

  // A narrow x stays as it is: compilers narrow a division that C has promoted.
  Expression dividend(const Linear& operand, const BigInt& divisor) const {
    if (operand == Linear::of(0) && problem_.type.bits < 32 && divisor < power_of_two(31)) {
      return {"x", promoted(problem_.type), true};
    }
    return sum(operand, type_for(bounds(operand), divisor));
  }

  bool is_shift(const BigInt& d) const { return !hide_ && d == power_of_two(bit_length(d) - 1); }

  std::string divisor(const BigInt& value, Type type) const {
    const std::string literal = c_literal(value, type);
    return hide_ && type.bits <= 64 ? hide_(type_name(type), literal) : literal;
  }

  // `formula` is in {0}, the dividend; {1}, the divisor; and {2}, `other`.
  Expression apply(std::string_view formula, const SpecNode& node, const BigInt& other = 0) {
    Expression value = dividend(node.operand, node.divisor);
    if (formula.find("{0}") != formula.rfind("{0}")) value = named(value);
    return {fmt::format(fmt::runtime(formula), value.operand(), divisor(node.divisor, value.type),
                        c_literal(other, value.type)),
            value.type};
  }

  // Whether adding `margin` to the magnitude of the operand needs no wider type.
  bool has_room(const SpecNode& node, const BigInt& margin) const {
    const Interval values = bounds(node.operand);
    const Interval wider{values.lo < 0 ? values.lo - margin : values.lo, values.hi + margin};
    return fits(wider, dividend(node.operand, node.divisor).type);
  }

  Expression quotient(const SpecNode& node, bool may_be_negative) {
    const BigInt& d = node.divisor;
    if (node.rounding == Rounding::floor && may_be_negative) {
      return is_shift(d) ? apply(fmt::format("{{0}} >> {}", bit_length(d) - 1), node)
                         : apply("{0} / {1} - ({0} % {1} < 0)", node);
    }
    if (node.rounding == Rounding::ceil) {
      return !may_be_negative && has_room(node, d - 1) ? apply("({0} + {2}) / {1}", node, d - 1)
                                                       : apply("{0} / {1} + ({0} % {1} > 0)", node);
    }
    if (node.rounding != Rounding::nearest) return apply("{0} / {1}", node);
    if (has_room(node, d / 2)) {
      return apply(
          may_be_negative ? "({0} < 0 ? {0} - {2} : {0} + {2}) / {1}" : "({0} + {2}) / {1}", node,
          d / 2);
    }
    return apply(may_be_negative ? "{0} / {1} + ({0} % {1} >= {2}) - ({0} % {1} <= -{2})"
                                 : "{0} / {1} + ({0} % {1} >= {2})",
                 node, (d + 1) / 2);
  }

  Expression remainder(const SpecNode& node, bool may_be_negative) {
    const BigInt& d = node.divisor;
    if (node.rounding != Rounding::floor || !may_be_negative) return apply("{0} % {1}", node);
    if (is_shift(d)) return apply("{0} & {2}", node, d - 1);
    return apply("{0} % {1} + ({0} % {1} < 0 ? {2} : 0)", node, d);
  }

  // The spec has x / -7 as -x / 7, and -x can need a wider type than x.
  Expression quotient_by_negative(SpecNode node) {
    const Type type = type_of(node);
    node.operand = node.operand * -1;
    if (node.rounding == Rounding::floor || node.rounding == Rounding::ceil) {
      node.rounding = node.rounding == Rounding::floor ? Rounding::ceil : Rounding::floor;
    }
    const Expression value = dividend(node.operand, node.divisor);
    if (node.rounding == Rounding::trunc && value.type.is_signed && value.type.bits <= widest_) {
      return {value.operand() + " / " + divisor(-node.divisor, value.type), value.type};
    }
    return sum(add_node(node) * -1, type);
  }

  // Whether the operand is a * v + b, with a v that can reach the divisor.
  bool can_split(const SpecNode& node) const {
    if (node.operand.terms.size() != 1 || is_one_node(node.operand)) return false;
    const Interval values = bounds(Linear::of(node.operand.terms[0].first));
    return std::max(values.hi, -values.lo) >= node.divisor;
  }

  // Compilers divide an __int128 by calling a routine, so it is the last resort but for a shift.
  bool is_too_wide(const SpecNode& node, const Interval& operand) const {
    const int bits = type_for(operand, node.divisor).bits;
    const BigInt part = node.operand.terms[0].second * node.divisor;
    return bits > widest_ || (bits > 64 && !is_shift(node.divisor) && bit_length(part) < 63);
  }

  // With v = q * d + r, (a * v + b) / d = a * q + (a * r + b) / d, and the remainders are equal.
  // That holds for rounding down or up, and for any rounding if b = 0, as the parts share a sign.
  Linear split(SpecNode node) {
    const auto [v, a] = node.operand.terms[0];
    const Linear r = add_node({Kind::remainder, Linear::of(v), node.divisor, Rounding::trunc});
    node.operand = r * a + Linear{node.operand.constant};
    if (node.kind == Kind::remainder) return add_node(node);
    const Linear q = add_node({Kind::quotient, Linear::of(v), node.divisor, Rounding::trunc});
    return q * a + add_node(node);
  }

  // For an operand too wide for any type. The roundings that split() cannot take are symmetric,
  // f(-n) = -f(n), and round down for n >= 0 once half the divisor is added for `nearest`.
  Expression in_parts(const SpecNode& node, const Interval& operand) {
    const auto [v, a] = node.operand.terms[0];
    const BigInt& b = node.operand.constant;
    const Type type = type_of(node);
    values_[v] = named(values_[v]);
    if (b == 0 || node.rounding == Rounding::floor || node.rounding == Rounding::ceil) {
      return sum(split(node), type);
    }
    const Linear half{node.rounding == Rounding::nearest ? node.divisor / 2 : 0};
    const auto with_sign = [&](int sign) {
      return sum(split({node.kind, node.operand * sign + half, node.divisor}) * sign, type);
    };
    if (operand.lo >= 0 || operand.hi < 0) return with_sign(operand.lo >= 0 ? 1 : -1);
    const BigInt edge = a > 0 ? ceil_div(-b, a) : floor_div(-b, a);
    const Expression if_negative = with_sign(-1);
    const Expression if_positive = with_sign(1);
    return {
        fmt::format("{} {} {} ? {} : {}", values_[v].text, a > 0 ? '<' : '>',
                    c_literal(edge, promoted(values_[v].type)), if_negative.text, if_positive.text),
        type};
  }

  Linear add_node(const SpecNode& extra) {
    const Expression value = node(extra);
    spec_.nodes.push_back(extra);
    values_.push_back(value);
    return Linear::of(static_cast<int>(values_.size()) - 1);
  }

  Type type_of(const SpecNode& node) const {
    Spec with_node = spec_;
    with_node.nodes.push_back(node);
    const Linear value = Linear::of(static_cast<int>(spec_.nodes.size()));
    return type_for(SpecBounds(with_node, problem_.range).of(value), 0);
  }

  // A comparison of the operand's two sides, where its constant is one of them.
  Expression choice(const SpecNode& node) const {
    const bool is_turned = node.operand.terms.back().second < 0;
    const Linear varying = (node.operand - Linear{node.operand.constant}) * (is_turned ? -1 : 1);
    const BigInt bound = node.operand.constant * (is_turned ? 1 : -1);
    const Expression left = sum(varying, type_for(hull(bounds(varying), {bound, bound}), 0));
    const Type type = type_for(hull(bounds(node.arms[0]), bounds(node.arms[1])), 0);
    return {fmt::format("{} {} {} ? {} : {}", left.operand(), is_turned ? '>' : '<',
                        sum({bound}, left.type).operand(), sum(node.arms[0], type).operand(),
                        sum(node.arms[1], type).operand()),
            type};
  }

  Expression node(const SpecNode& node) {
    if (node.kind == Kind::choice) return choice(node);
    if (node.kind == Kind::is_zero) {
      return {dividend(node.operand, 0).operand() + " == 0", {32, true}};
    }
    const Interval values = bounds(node.operand);
    const bool is_negated = node.operand.constant <= 0 && node.operand.terms.size() == 1 &&
                            node.operand.terms[0].second < 0;
    if (node.kind == Kind::quotient && is_negated) return quotient_by_negative(node);
    if (can_split(node) && is_too_wide(node, values)) return in_parts(node, values);
    return node.kind == Kind::quotient ? quotient(node, values.lo < 0)
                                       : remainder(node, values.lo < 0);
  }

  const Problem& problem_;
  Spec spec_;  // with the nodes that rewriting adds
  int widest_;
  const DivisorText& hide_;
  std::vector<Expression> values_;  // of each node
  int names_ = 0;
  CBody body_;
};

std::string range_assumption(const Problem& problem) {
  const Range whole = problem.type.range();
  std::vector<std::string> tests;
  const Type type = promoted(problem.type);
  if (problem.range.lo > whole.lo) tests.push_back("x < " + c_literal(problem.range.lo, type));
  if (problem.range.hi < whole.hi) tests.push_back("x > " + c_literal(problem.range.hi, type));
  if (tests.empty()) return "";
  return fmt::format("  if ({}) __builtin_unreachable();\n", fmt::join(tests, " || "));
}

}  // namespace

std::string c_literal(const BigInt& value, Type type) {
  if (value == -power_of_two(type.bits - 1)) return "(" + c_literal(value + 1, type) + " - 1)";
  if (value < 0) return "-" + c_literal(-value, type);
  if (value >= power_of_two(63) && type.bits > 64) {
    return fmt::format("(({}){} << 32 | {})", type_name(type), c_literal(value >> 32, type),
                       BigInt(value % power_of_two(32)).str());
  }
  return value.str() + (value >= power_of_two(31) && !type.is_signed ? "u" : "");
}

CBody careful_body(const Problem& problem, const Isa& isa, const DivisorText& divisor_text) {
  CBody body = Writer(problem, isa, divisor_text).write();
  body.statements.insert(0, range_assumption(problem));
  return body;
}

CBody body_of_expression(const Problem& problem, const std::string& expression) {
  std::string statements;
  for (const char* name : {"u8", "i8", "u16", "i16", "u32", "i32", "u64", "i64"}) {
    if (!expression.contains(name)) continue;
    statements += fmt::format("  typedef {} {};\n", parse_type(name).c_name(), name);
  }
  const bool is_narrow = problem.result.bits < 32;
  return {statements + range_assumption(problem),
          {is_narrow ? converted({expression, promoted(problem.result)}, problem.result).text
                     : expression}};
}

std::string storing_function(const Problem& problem, const std::string& name, const CBody& body) {
  std::string text = fmt::format("void {}({} x, {}* out) {{\n{}", name, problem.type.c_name(),
                                 problem.result.c_name(), body.statements);
  for (std::size_t i = 0; i < body.results.size(); ++i) {
    text += fmt::format("  out[{}] = {};\n", i, body.results[i]);
  }
  return text + "}\n";
}

std::string c_function(const Problem& problem, const Isa& isa, const std::string& name,
                       const CBody& body) {
  const std::vector<std::string>& results = body.results;
  std::string returned = problem.result.c_name();
  std::string ending;
  if (results.size() == 1) {
    // Some conventions let a narrow result leave unextended, but byconst's never does.
    const bool may_skip = !isa.definition->convention.extends_results;
    if (may_skip && problem.result.bits < 32)
      returned = Type{32, problem.result.is_signed}.c_name();
    ending = fmt::format("  return {};\n", results[0]);
  } else if (isa.signature(problem.type, problem.result, results.size()).result_array.exists()) {
    return storing_function(problem, name, body);
  } else {
    // An integer of two words comes back in the two result registers, and packing it is free.
    const bool is_sign_extended = isa.definition->convention.signs_words;
    const Type held{std::max(problem.result.bits, 32), is_sign_extended};
    const std::string word = Type{isa.word_bits, false}.c_name();
    const std::string cast =
        held.c_name() == word ? "(" + word + ")" : fmt::format("({})({})", word, held.c_name());
    returned = type_name({2 * isa.word_bits, false});
    ending = fmt::format("  return {0}({1}) | ({2}){0}({3}) << {4};\n", cast, results[0], returned,
                         results[1], isa.word_bits);
  }
  return fmt::format("{} {}({} x) {{\n{}{}}}\n", returned, name, problem.type.c_name(),
                     body.statements, ending);
}

}  // namespace byconst
