#include "emit/formulas.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emit/language.hpp"

namespace byconst {
namespace {

constexpr std::size_t max_length = 40;

const std::map<Op, std::string_view> symbols = {
    {Op::mul, "*"},    {Op::udiv, "/"},    {Op::sdiv, "/"},    {Op::urem, "%"},  {Op::srem, "%"},
    {Op::bit_or, "|"}, {Op::bit_and, "&"}, {Op::bit_xor, "^"}, {Op::lshr, ">>"}, {Op::ashr, ">>"},
    {Op::eq, "=="},    {Op::ult, "<"},     {Op::slt, "<"}};

Interval values_of(int bits, bool is_signed) {
  const BigInt least = is_signed ? -power_of_two(bits - 1) : BigInt(0);
  return {least, least + power_of_two(bits) - 1};
}

std::string enclosed(const std::string& text) {
  return text.contains(' ') ? "(" + text + ")" : text;
}

// Only what is near zero reads as negative.
BigInt readable(const BigInt& number, int bits) {
  const Uint128 pattern = low_bits(number, bits);
  const Int128 value = sign_extend(pattern, bits);
  return value >= -static_cast<Int128>(low_mask(bits * 3 / 4)) ? BigInt(value) : BigInt(pattern);
}

}  // namespace

Formulas::Formulas(const TermGraph& graph, const Problem& problem, int word_bits,
                   std::map<Term, std::string> names)
    : graph_(graph),
      inputs_(interval_of(problem.range)),
      word_bits_(word_bits),
      names_(std::move(names)) {}

std::string Formulas::of(Term term) { return sum(reduced(term)).text; }

const Linear& Formulas::linear(Term term) {
  if (!linears_.contains(term)) linears_.emplace(term, expand(term));
  return linears_.at(term);
}

Linear Formulas::expand(Term term) {
  const TermNode& node = graph_[term];
  const auto [a, b, unused] = node.args;
  const Linear itself = Linear::of(static_cast<int>(term));
  if (node.op == Op::constant) return {node.value, {}};
  if (names_.contains(term) || half_of_x(term)) return itself;
  if (node.op == Op::trunc) return linear(a);
  if (arity(node.op) == 1) {
    const Linear inner = reduced(a);
    const Formula formula = sum(inner);
    const bool fits = !formula.text.empty() &&
                      values_of(graph_.bits(a), node.op == Op::sext).holds(formula.values);
    return fits ? inner : itself;
  }
  if (node.op == Op::add) return linear(a) + linear(b);
  if (node.op == Op::sub) return linear(a) - linear(b);
  if (arity(node.op) != 2 || !graph_.is_constant(b)) return itself;
  if (node.op == Op::mul) return linear(a) * graph_[b].value;
  if (node.op != Op::shl || graph_[b].value >= node.bits) return itself;
  return linear(a) * power_of_two(static_cast<int>(graph_[b].value));
}

// With the numbers that are printed.
Linear Formulas::reduced(Term term) {
  const int bits = graph_.bits(term);
  Linear printed{readable(linear(term).constant, bits)};
  for (const auto& [part, factor] : linear(term).terms) {
    printed = printed + Linear::of(part) * readable(factor, bits);
  }
  return printed;
}

Formulas::Formula Formulas::sum(const Linear& linear) {
  std::vector<std::string> parts;
  Interval values{linear.constant, linear.constant};
  for (const auto& [term, factor] : linear.terms) {
    const Formula& part = atom(term);
    if (part.text.empty() || (factor == 1 && linear.terms.size() == 1 && linear.constant == 0))
      return part;
    values = values + part.values * factor;
    const std::string count = abs(factor) == 1 ? "" : abs(factor).str();
    const bool needs_star = !count.empty() && !part.text.contains(' ') && part.text[0] != 'x';
    parts.push_back((factor < 0 ? "- " : "+ ") + count + (needs_star ? "*" : "") +
                    enclosed(part.text));
  }
  std::stable_partition(parts.begin(), parts.end(),
                        [](const std::string& part) { return part[0] == '+'; });
  if (linear.constant != 0 || parts.empty()) {
    parts.push_back((linear.constant < 0 ? "- " : "+ ") + abs(linear.constant).str());
  }
  parts[0] = (parts[0][0] == '-' ? "-" : "") + parts[0].substr(2);
  const std::string text = fmt::to_string(fmt::join(parts, " "));
  return {text.size() <= max_length ? text : "", values};
}

// The Term's very value, as a signed or an unsigned number.
Formulas::Formula Formulas::exact(Term term, bool is_signed) {
  const int bits = graph_.bits(term);
  if (graph_.is_constant(term)) {
    const BigInt value =
        is_signed ? BigInt(sign_extend(graph_[term].value, bits)) : BigInt(graph_[term].value);
    return {value < 0 ? value.str() : bit_pattern(graph_[term].value), {value, value}};
  }
  const Formula formula = sum(reduced(term));
  const Interval whole = values_of(bits, is_signed);
  if (formula.text.empty() || whole.holds(formula.values)) return formula;
  const bool is_bare =
      (formula.text[0] >= 'a' || formula.text[0] == '(') && !formula.text.contains(' ');
  return {fmt::format("({}{}){}", is_signed ? 'i' : 'u', bits,
                      is_bare ? formula.text : "(" + formula.text + ")"),
          whole};
}

std::optional<Formulas::Formula> Formulas::half_of_x(Term term) const {
  if (graph_[term].op != Op::trunc || graph_.bits(term) != word_bits_) return std::nullopt;
  const TermNode& whole = graph_[graph_[term].args[0]];
  if (whole.op == Op::input) return Formula{"x.lo", values_of(32, false)};
  if (whole.op != Op::lshr || graph_[whole.args[0]].op != Op::input ||
      graph_[whole.args[1]].value != 32) {
    return std::nullopt;
  }
  const BigInt word = power_of_two(32);
  return Formula{"x.hi", {floor_div(inputs_.lo, word), floor_div(inputs_.hi, word)}};
}

const Formulas::Formula& Formulas::atom(Term term) {
  if (atoms_.contains(term)) return atoms_.at(term);
  const TermNode& node = graph_[term];
  Formula formula;
  if (names_.contains(term)) {
    formula = {names_.at(term), values_of(node.bits, false)};
  } else if (node.op == Op::input) {
    formula = {"x", inputs_};
  } else if (const auto half = half_of_x(term)) {
    formula = *half;
  } else if (arity(node.op) == 1) {
    formula = exact(node.args[0], node.op == Op::sext);
  } else if (symbols.contains(node.op)) {
    formula = operation(node);
  }
  if (formula.text.size() > max_length) formula.text.clear();
  return atoms_[term] = formula;
}

Formulas::Formula Formulas::operation(const TermNode& node) {
  const Op op = node.op;
  const auto [left, right, unused] = node.args;
  const bool is_signed = op == Op::sdiv || op == Op::srem || op == Op::ashr || op == Op::slt;
  // The low bits of these come from the low bits alone.
  const bool is_modular = op == Op::mul || (op >= Op::bit_and && op <= Op::bit_xor);
  const auto side = [&](Term term) {
    return is_modular && !graph_.is_constant(term) ? sum(reduced(term)) : exact(term, is_signed);
  };
  const Formula a = side(left);
  const Formula b = side(right);
  const bool needs_constant = !is_modular && node.bits > 1;
  if (a.text.empty() || b.text.empty() ||
      (needs_constant && (b.values.width() != 0 || b.values.lo <= 0)))
    return {};
  const std::string text =
      fmt::format("{} {} {}", enclosed(a.text), symbols.at(op), enclosed(b.text));
  const BigInt most =
      std::max({abs(a.values.lo), abs(a.values.hi), abs(b.values.lo), abs(b.values.hi)});
  if (op >= Op::eq) return {text, {0, 1}};
  if (op == Op::lshr || op == Op::ashr) {
    const BigInt divisor = power_of_two(static_cast<int>(std::min<BigInt>(b.values.lo, 128)));
    return {text, {floor_div(a.values.lo, divisor), floor_div(a.values.hi, divisor)}};
  }
  if (op == Op::udiv || op == Op::sdiv)
    return {text, {a.values.lo / b.values.lo, a.values.hi / b.values.lo}};
  if (op == Op::urem || op == Op::srem)
    return {text, {a.values.lo < 0 ? 1 - b.values.lo : BigInt(0), b.values.lo - 1}};
  if (op == Op::bit_and && b.values.lo >= 0) return {text, {0, b.values.hi}};
  const BigInt limit = op == Op::mul ? BigInt(most * most) : power_of_two(bit_length(most)) - 1;
  return {text, {a.values.lo < 0 || b.values.lo < 0 ? -limit - 1 : BigInt(0), limit}};
}

}  // namespace byconst
