#include "core/term.hpp"

#include <algorithm>
#include <boost/container_hash/hash.hpp>
#include <optional>
#include <stdexcept>

namespace byconst {
namespace {

bool is_comparison(Op op) { return op == Op::eq || op == Op::ult || op == Op::slt; }

bool commutes(Op op) {
  return op == Op::add || op == Op::mul || op == Op::bit_and || op == Op::bit_or ||
         op == Op::bit_xor || op == Op::eq;
}

// An operation of one or two operands that are `bits` wide. The caller masks the result.
Uint128 compute(Op op, int bits, Uint128 a, Uint128 b) {
  const Int128 signed_a = sign_extend(a, bits);
  const Int128 signed_b = sign_extend(b, bits);
  const auto magnitude = [](Int128 v) { return v < 0 ? -static_cast<Uint128>(v) : v; };
  const auto width = static_cast<Uint128>(bits);
  switch (op) {
    case Op::add: return a + b;
    case Op::sub: return a - b;
    case Op::mul: return a * b;
    case Op::udiv: return b == 0 ? ~Uint128{0} : a / b;
    case Op::urem: return b == 0 ? a : a % b;
    case Op::sdiv: {
      const Uint128 quotient = compute(Op::udiv, bits, magnitude(signed_a), magnitude(signed_b));
      return (signed_a < 0) != (signed_b < 0) ? -quotient : quotient;
    }
    case Op::srem: {
      const Uint128 rest = compute(Op::urem, bits, magnitude(signed_a), magnitude(signed_b));
      return signed_a < 0 ? -rest : rest;
    }
    case Op::bit_and: return a & b;
    case Op::bit_or: return a | b;
    case Op::bit_xor: return a ^ b;
    case Op::shl: return b >= width ? 0 : a << b;
    case Op::lshr: return b >= width ? 0 : a >> b;
    case Op::ashr: return signed_a >> std::min(b, width - 1);
    case Op::sext: return signed_a;
    case Op::eq: return a == b ? 1 : 0;
    case Op::ult: return a < b ? 1 : 0;
    case Op::slt: return signed_a < signed_b ? 1 : 0;
    default: return a;  // zext and trunc
  }
}

// `a op b` where it is plainly `a` or `b`, for a constant `b`.
std::optional<Term> identity(Op op, Term a, Term b, Uint128 value, int bits) {
  const bool zero = value == 0;
  const bool ones = value == low_mask(bits);
  const bool is_shift = op == Op::shl || op == Op::lshr || op == Op::ashr;
  if (zero && (op == Op::add || op == Op::sub || op == Op::bit_or || op == Op::bit_xor)) return a;
  if ((zero && is_shift) || (ones && op == Op::bit_and) || (value == 1 && op == Op::mul)) return a;
  if ((zero && (op == Op::mul || op == Op::bit_and)) || (ones && op == Op::bit_or)) return b;
  return std::nullopt;
}

void require(bool widths_agree) {
  if (!widths_agree) throw std::logic_error("the widths of a Term's operands do not agree");
}

}  // namespace

int arity(Op op) {
  if (op <= Op::constant) return 0;
  if (op == Op::zext || op == Op::sext || op == Op::trunc) return 1;
  return op == Op::select ? 3 : 2;
}

std::size_t TermGraph::Hash::operator()(const TermNode& node) const {
  std::size_t seed = static_cast<std::size_t>(node.op) << 8 | node.bits;
  boost::hash_range(seed, node.args.begin(), node.args.end());
  boost::hash_combine(seed, static_cast<std::uint64_t>(node.value));
  return seed;
}

Term TermGraph::intern(const TermNode& node) {
  const auto [place, is_new] = index_.try_emplace(node, static_cast<Term>(nodes_.size()));
  if (is_new) nodes_.push_back(node);
  return place->second;
}

Term TermGraph::input(int bits) { return intern({Op::input, static_cast<std::uint8_t>(bits)}); }

Uint128 TermGraph::index_of(const std::string& unknown_name) {
  const auto [place, is_new] = unknown_indexes_.try_emplace(unknown_name, unknown_names_.size());
  if (is_new) unknown_names_.push_back(unknown_name);
  return place->second;
}

Term TermGraph::unknown(const std::string& name, int bits) {
  return intern({Op::unknown, static_cast<std::uint8_t>(bits), {}, index_of(name)});
}

Term TermGraph::address(const std::string& name, int bits) {
  return intern({Op::unknown, static_cast<std::uint8_t>(bits), {1, 0, 0}, index_of(name)});
}

Term TermGraph::constant(Uint128 value, int bits) {
  return intern({Op::constant, static_cast<std::uint8_t>(bits), {}, value & low_mask(bits)});
}

Term TermGraph::apply(Op op, Term a, Term b) {
  const int width = bits(a);
  require(width == bits(b));
  const int result_bits = is_comparison(op) ? 1 : width;
  if (is_constant(a) && is_constant(b)) {
    return constant(compute(op, width, nodes_[a].value, nodes_[b].value), result_bits);
  }
  if (commutes(op) && (is_constant(a) || (!is_constant(b) && b < a))) std::swap(a, b);
  if (is_constant(b)) {
    if (const auto same = identity(op, a, b, nodes_[b].value, width)) return *same;
  }
  if (a == b) {
    if (op == Op::bit_and || op == Op::bit_or) return a;
    if (op == Op::sub || op == Op::bit_xor || is_comparison(op)) {
      return constant(op == Op::eq ? 1 : 0, result_bits);
    }
  }
  return intern({op, static_cast<std::uint8_t>(result_bits), {a, b, 0}});
}

Term TermGraph::resize(Op op, Term a, int bits) {
  const TermNode node = nodes_[a];
  if (node.bits == bits) return a;
  require((op == Op::trunc) == (bits < node.bits));
  if (node.op == Op::constant) return constant(compute(op, node.bits, node.value, 0), bits);
  if (arity(node.op) == 1) {
    const Term inner = node.args[0];
    if (op == Op::trunc) return resize(bits < this->bits(inner) ? op : node.op, inner, bits);
    if (node.op == op || node.op == Op::zext) return resize(node.op, inner, bits);
  }
  return intern({op, static_cast<std::uint8_t>(bits), {a, 0, 0}});
}

Term TermGraph::select(Term condition, Term if_set, Term if_clear) {
  require(bits(condition) == 1 && bits(if_set) == bits(if_clear));
  if (is_constant(condition)) return nodes_[condition].value != 0 ? if_set : if_clear;
  if (if_set == if_clear) return if_set;
  return intern({Op::select, nodes_[if_set].bits, {condition, if_set, if_clear}});
}

std::vector<bool> TermGraph::reachable(std::span<const Term> roots) const {
  std::vector<bool> reached(nodes_.size());
  for (const Term root : roots) reached[root] = true;
  for (std::size_t term = nodes_.size(); term-- > 0;) {
    if (!reached[term]) continue;
    for (int i = 0; i < arity(nodes_[term].op); ++i) reached[nodes_[term].args[i]] = true;
  }
  return reached;
}

void TermGraph::take(const TermGraph& other, std::span<Term* const> roots) {
  std::vector<Term> terms;
  for (const Term* root : roots) terms.push_back(*root);
  const std::vector<bool> used = other.reachable(terms);
  std::vector<Term> copies(other.size());
  const auto copy = [&](const TermNode& node) {
    const auto [a, b, c] = node.args;
    if (node.op == Op::input) return input(node.bits);
    if (node.op == Op::unknown) return unknown(other.unknown_names_[node.value], node.bits);
    if (node.op == Op::constant) return constant(node.value, node.bits);
    if (node.op == Op::select) return select(copies[a], copies[b], copies[c]);
    if (arity(node.op) == 1) return resize(node.op, copies[a], node.bits);
    return apply(node.op, copies[a], copies[b]);
  };
  for (Term term = 0; term < copies.size(); ++term) {
    if (used[term]) copies[term] = copy(other[term]);
  }
  for (Term* root : roots) *root = copies[*root];
}

std::vector<Term*> Circuit::roots() {
  std::vector<Term*> all;
  for (Term& result : results) all.push_back(&result);
  for (Obligation& obligation : obligations) all.push_back(&obligation.holds);
  return all;
}

void Circuit::shrink(std::span<Term* const> others) {
  std::vector<Term*> all = roots();
  all.insert(all.end(), others.begin(), others.end());
  TermGraph kept;
  kept.take(graph, all);
  graph = std::move(kept);
}

bool Circuit::is_like(Circuit other) const {
  TermGraph(graph).take(other.graph, other.roots());
  return results == other.results && std::ranges::equal(obligations, other.obligations, {},
                                                        &Obligation::holds, &Obligation::holds);
}

bool Circuit::is_wholly_read() const {
  return std::ranges::all_of(
      obligations, [](const Obligation& one) { return one.kind == Obligation::Kind::fault; });
}

std::vector<Uint128> evaluate(const TermGraph& graph, Uint128 x,
                              std::span<const Uint128> unknowns) {
  std::vector<Uint128> values;
  evaluate_more(graph, x, unknowns, values);
  return values;
}

void evaluate_more(const TermGraph& graph, Uint128 x, std::span<const Uint128> unknowns,
                   std::vector<Uint128>& values) {
  auto term = static_cast<Term>(values.size());
  for (values.resize(graph.size()); term < graph.size(); ++term) {
    const TermNode& node = graph[term];
    const auto [a, b, c] = node.args;
    Uint128 value = 0;
    switch (node.op) {
      case Op::input: value = x; break;
      case Op::unknown: value = node.value < unknowns.size() ? unknowns[node.value] : 0; break;
      case Op::constant: value = node.value; break;
      case Op::select: value = values[values[a] != 0 ? b : c]; break;
      default: value = compute(node.op, graph.bits(a), values[a], values[b]);
    }
    values[term] = value & low_mask(node.bits);
  }
}

}  // namespace byconst
