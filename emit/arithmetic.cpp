#include "emit/arithmetic.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "emit/native_widths.hpp"

namespace byconst {
namespace {

// A longer expression gets a variable even if it is used once.
constexpr std::size_t max_inline_length = 44;

struct Operator {
  Op op;
  std::string_view symbol;
  bool is_signed = false;
  std::string_view rust_method;  // where the symbol would panic on overflow
};

constexpr auto operators = std::to_array<Operator>({
    {Op::add, "+", false, "wrapping_add"},
    {Op::sub, "-", false, "wrapping_sub"},
    {Op::mul, "*", false, "wrapping_mul"},
    {Op::udiv, "/"},
    {Op::sdiv, "/", true},
    {Op::urem, "%"},
    {Op::srem, "%", true},
    {Op::bit_and, "&"},
    {Op::bit_or, "|"},
    {Op::bit_xor, "^"},
    {Op::shl, "<<"},
    {Op::lshr, ">>"},
    {Op::ashr, ">>", true},
    {Op::eq, "=="},
    {Op::ult, "<"},
    {Op::slt, "<", true},
});

class Writer {
 public:
  Writer(const Circuit& native, Type input, Language language)
      : graph_(native.graph),
        input_(input),
        language_(language),
        uses_(graph_.size()),
        written_(graph_.size()) {
    for (const Term result : native.results) count_use(result);
  }

  Body write(const std::vector<Term>& results, Type type) {
    for (const Term result : results) body_.results.push_back(as(type, result).text);
    if (!reads_input_) {
      body_.statements.emplace_back(language_ == Language::rust ? "let _ = x;" : "(void)x;");
    }
    return body_;
  }

 private:
  void count_use(Term term) {
    if (uses_[term]++ > 0) return;
    for (int i = 0; i < arity(graph_[term].op); ++i) count_use(graph_[term].args[i]);
  }

  TypedText variable(const TypedText& value) {
    const std::string name = fmt::format("t{}", body_.statements.size() + 1);
    body_.statements.push_back(
        language_ == Language::rust
            ? fmt::format("let {} = {};", name, value.text)
            : fmt::format("const {} {} = {};", value.type.c_name(), name, value.text));
    return {name, value.type};
  }

  TypedText constant(Type type, Uint128 pattern) const {
    const Int128 value = type.wrap(pattern);
    if (type.is_signed) return {literal(language_, type, value), type, value >= 0};
    return {bit_pattern(value) + (language_ == Language::rust ? type.name() : "u"), type};
  }

  // The Term as a value of `type`, which is no wider.
  TypedText as(Type type, Term term) {
    const TermNode& node = graph_[term];
    if (node.op == Op::constant) return constant(type, node.value);
    if (node.op == Op::trunc && graph_.bits(node.args[0]) <= 64) return as(type, node.args[0]);
    if (!written_[term]) {
      const TypedText value = compose(node);
      const bool is_shared = uses_[term] > 1 && node.op != Op::input && node.bits > 1;
      written_[term] = is_shared ? variable(value) : value;
    }
    return cast(language_, type, *written_[term]);
  }

  TypedText operand(Type type, Term term) {
    const TypedText value = as(type, term);
    // In an operand, GCC looks through the cast of a narrow signed value and warns of its sign.
    const TermNode& node = graph_[term];
    const bool misleads = language_ != Language::rust && !type.is_signed && node.op == Op::sext &&
                          graph_.bits(node.args[0]) < 32 && uses_[term] == 1;
    return misleads || value.text.size() > max_inline_length ? variable(value) : value;
  }

  TypedText compose(const TermNode& node) {
    if (node.op == Op::input) {
      reads_input_ = true;
      return {"x", input_};
    }
    if (node.op == Op::trunc) return multiply_high(graph_[graph_[node.args[0]].args[0]]);
    if (arity(node.op) == 2) return binary(node);
    const Type from{graph_.bits(node.args[0]), node.op == Op::sext};
    return cast(language_, {node.bits, false}, as(from, node.args[0]));
  }

  TypedText binary(TermNode node) {
    const int bits = graph_.bits(node.args[0]);
    const TermNode& right = graph_[node.args[1]];
    const bool subtracts =
        node.op == Op::add && right.op == Op::constant && sign_extend(right.value, bits) < 0;
    const Operator& spelling =
        *std::ranges::find(operators, subtracts ? Op::sub : node.op, &Operator::op);
    const Type type{bits, spelling.is_signed};
    TypedText a = operand(type, node.args[0]);
    TypedText b = subtracts ? constant(type, -right.value) : operand(type, node.args[1]);
    if (node.op >= Op::shl && node.op <= Op::ashr) {
      if (right.op == Op::constant) b.text = decimal(static_cast<Int128>(right.value));
      // C gives a literal no more bits than it needs.
      if (graph_.is_constant(node.args[0])) a = variable(a);
    }
    if (node.bits == 1) {
      // Compilers warn about a comparison whose outcome they can see.
      for (TypedText* side : {&a, &b}) {
        if (side->text.find_first_of("( ") != std::string::npos) *side = variable(*side);
      }
    }
    if (language_ == Language::rust && !spelling.rust_method.empty()) {
      return {fmt::format("{}.{}({})", a.operand(), spelling.rust_method, b.text), type};
    }
    return {fmt::format("{} {} {}", a.operand(), spelling.symbol, b.operand()),
            node.bits == 1 ? Type{1, false} : type, false};
  }

  // Each factor is a 128-bit constant, or an extension of at most 64 bits.
  TypedText multiply_high(const TermNode& product) {
    const auto is_signed = [&](Term factor) {
      return graph_[factor].op == Op::sext || graph_[factor].value >> 64 != 0;
    };
    const Type type{64, is_signed(product.args[0]) || is_signed(product.args[1])};
    const auto factor = [&](Term term) {
      const TermNode& node = graph_[term];
      if (node.op == Op::constant) return constant(type, node.value);
      const Type from{graph_.bits(node.args[0]), node.op == Op::sext};
      return cast(language_, type, operand(from, node.args[0]));
    };
    TypedText a = factor(product.args[0]);
    TypedText b = factor(product.args[1]);
    if (language_ != Language::rust) {
      const auto name = type.is_signed ? signed_multiply_high_name : multiply_high_name;
      return {fmt::format("{}({}, {})", name, a.text, b.text), type};
    }
    const Type wide{128, type.is_signed};
    if (type.is_signed && graph_.is_constant(product.args[1])) b.text += type.name();
    const std::string whole = fmt::format("({} * {}) >> 64", cast(language_, wide, a).operand(),
                                          cast(language_, wide, b).operand());
    return cast(language_, type, {whole, wide, false});
  }

  const TermGraph& graph_;
  Type input_;
  Language language_;
  std::vector<int> uses_;
  std::vector<std::optional<TypedText>> written_;
  bool reads_input_ = false;
  Body body_;
};

}  // namespace

Body arithmetic_body(const Circuit& circuit, const Problem& problem, Language language) {
  const Circuit native = to_native_widths(circuit, problem.result);
  return Writer(native, problem.type, language).write(native.results, problem.result);
}

}  // namespace byconst
