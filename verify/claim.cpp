#include "verify/claim.hpp"

#include <algorithm>

#include "core/bounds.hpp"

namespace byconst {
namespace {

bool tolerates(const Tolerance& tolerance, const BigInt& error) {
  const BigInt lifted = error + tolerance.below;
  const BigInt offset = tolerance.modulus == 0 ? lifted : floor_mod(lifted, tolerance.modulus);
  return offset >= 0 && offset <= tolerance.below + tolerance.above;
}

// A width in which the spec and the error can be worked out as signed numbers, rounding included.
int exact_width(const Claim& claim) {
  const Problem& problem = claim.problem;
  const Tolerance& tolerance = claim.tolerance;
  const SpecBounds bounds(problem.spec, problem.range);
  int bits = 0;
  const auto hold = [&](const BigInt& value) { bits = std::max(bits, bit_length(value)); };
  const auto hold_all = [&](const Linear& linear) {
    const Interval values = bounds.of(linear);
    hold(values.lo);
    hold(values.hi);
  };
  for (const SpecNode& node : problem.spec.nodes) {
    hold_all(node.operand);
    hold(node.divisor);
  }
  for (const SpecResult& result : problem.spec.results) {
    if (!result.wraps) hold_all(result.value);
  }
  if (!tolerance.is_exact()) {
    hold(tolerance.below + tolerance.above + tolerance.modulus + low_mask(problem.result.bits));
  }
  return std::max({bits + 3, problem.type.bits, problem.result.bits});
}

class CheckBuilder {
 public:
  CheckBuilder(const Claim& claim, int bits)
      : claim_(&claim),
        graph_(claim.circuit->graph),
        bits_(bits),
        promised_(graph_.constant(1, 1)) {}

  ClaimCircuit build() && {
    const Problem& problem = claim_->problem;
    for (const SpecNode& node : problem.spec.nodes) {
      const bool is_input = node.kind == SpecNode::Kind::input;
      nodes_.push_back(is_input ? fit(graph_.input(problem.type.bits), problem.type, bits_)
                                : translate(node));
    }
    Term right = graph_.constant(1, 1);
    for (const Obligation& obligation : claim_->circuit->obligations) {
      right = both(right, obligation.holds);
    }
    for (std::size_t i = 0; i < problem.spec.results.size(); ++i) {
      right = both(right, compare(claim_->circuit->results[i], problem.spec.results[i]));
    }
    right = graph_.select(promised_, right, graph_.constant(1, 1));
    return {std::move(graph_), right};
  }

 private:
  Term number(const BigInt& value) { return graph_.constant(low_bits(value, bits_), bits_); }
  Term apply(Op op, Term a, const BigInt& b) { return graph_.apply(op, a, number(b)); }
  Term both(Term a, Term b) { return graph_.apply(Op::bit_and, a, b); }

  // The low bits of `term` as a value of `type`, extended to `bits`.
  Term fit(Term term, Type type, int bits) {
    const Term narrow = graph_.resize(Op::trunc, term, type.bits);
    return graph_.resize(type.is_signed ? Op::sext : Op::zext, narrow, bits);
  }

  Term sum(const Linear& linear) {
    Term total = number(linear.constant);
    for (const auto& [node, coefficient] : linear.terms) {
      total = graph_.apply(Op::add, total, apply(Op::mul, nodes_[node], coefficient));
    }
    return total;
  }

  // Divides the magnitude, with a bias that depends on the sign.
  Term quotient(Term value, const BigInt& divisor, Rounding rounding) {
    const BigInt middle = rounding == Rounding::nearest ? divisor / 2 : 0;
    const BigInt up = rounding == Rounding::ceil ? divisor - 1 : middle;
    const BigInt down = rounding == Rounding::floor ? divisor - 1 : middle;
    const Term negative = apply(Op::slt, value, 0);
    const Term biased = graph_.select(negative, graph_.apply(Op::sub, number(down), value),
                                      apply(Op::add, value, up));
    const Term magnitude = apply(Op::udiv, biased, divisor);
    return graph_.select(negative, graph_.apply(Op::sub, number(0), magnitude), magnitude);
  }

  Term leftover(Term value, const BigInt& divisor, Rounding rounding) {
    const Term whole = apply(Op::mul, quotient(value, divisor, rounding), divisor);
    return graph_.apply(Op::sub, value, whole);
  }

  Term translate(const SpecNode& node) {
    const Term operand = sum(node.operand);
    if (node.kind == SpecNode::Kind::is_zero) {
      return graph_.resize(Op::zext, apply(Op::eq, operand, 0), bits_);
    }
    if (node.kind == SpecNode::Kind::choice) {
      const Term if_negative = sum(node.arms[0]);
      const Term otherwise = sum(node.arms[1]);
      return graph_.select(apply(Op::slt, operand, 0), if_negative, otherwise);
    }
    const Term rest = leftover(operand, node.divisor, node.rounding);
    if (node.rounding == Rounding::exact) promised_ = both(promised_, apply(Op::eq, rest, 0));
    if (node.kind == SpecNode::Kind::remainder) return rest;
    return quotient(operand, node.divisor, node.rounding);
  }

  Term compare(Term result, const SpecResult& wanted) {
    const Type type = claim_->problem.result;
    const Tolerance& tolerance = claim_->tolerance;
    const Term extended = graph_.apply(Op::eq, result, fit(result, type, graph_.bits(result)));
    const Term exact = sum(wanted.value);
    const Term expected = wanted.wraps ? fit(exact, type, bits_) : exact;
    const Term got = fit(result, type, bits_);
    if (tolerance.is_exact()) {
      // At the full width, a negative value has the pattern of a large unsigned one.
      const bool may_alias = !wanted.wraps && !type.is_signed && type.bits == bits_;
      const Term fits = may_alias ? graph_.apply(Op::slt, number(-1), exact) : extended;
      return both(both(extended, fits), graph_.apply(Op::eq, got, expected));
    }
    Term offset = apply(Op::add, graph_.apply(Op::sub, got, expected), tolerance.below);
    if (tolerance.modulus != 0) offset = leftover(offset, tolerance.modulus, Rounding::floor);
    return both(extended, apply(Op::ult, offset, tolerance.below + tolerance.above + 1));
  }

  const Claim* claim_;
  TermGraph graph_;
  int bits_;
  Term promised_;
  std::vector<Term> nodes_;
};

}  // namespace

Trial try_input(const Claim& claim, const Witness& witness) {
  Trial trial;
  auto wanted = expected(claim.problem, witness.x);
  if (!wanted) return trial;
  trial.expected = std::move(*wanted);
  const Circuit& circuit = *claim.circuit;
  const Type type = claim.problem.result;
  const std::vector<Uint128> values = evaluate(circuit.graph, witness.x, witness.unknowns);
  for (std::size_t i = 0; i < trial.expected.size(); ++i) {
    const Uint128 word = values[circuit.results[i]];
    const int bits = circuit.graph.bits(circuit.results[i]);
    const bool extended = (type.wrap(word) & low_mask(bits)) == word;
    trial.got.push_back(type.is_signed ? BigInt(sign_extend(word, bits)) : BigInt(word));
    if (trial.right &&
        !(extended && tolerates(claim.tolerance, trial.got[i] - trial.expected[i]))) {
      trial.right = false;
      trial.first_wrong = i;
    }
  }
  const auto fails = [&](const Obligation& obligation) { return values[obligation.holds] == 0; };
  const auto broken = std::ranges::find_if(circuit.obligations, fails);
  if (broken != circuit.obligations.end()) {
    trial.broken = &*broken;
    trial.right = false;
  }
  return trial;
}

ClaimCircuit regardless_of_unknowns(ClaimCircuit check) {
  TermGraph& graph = check.graph;
  std::vector<Term> is_sure;
  for (Term term = 0; term <= check.right; ++term) {
    const TermNode node = graph[term];
    Term sure = graph.constant(node.op == Op::unknown ? 0 : 1, 1);
    const auto [a, b, c] = node.args;
    if (node.op == Op::select) {
      sure = graph.apply(Op::bit_and, is_sure[a], graph.select(a, is_sure[b], is_sure[c]));
    }
    for (int i = 0; i < arity(node.op) && node.op != Op::select; ++i) {
      sure = graph.apply(Op::bit_and, sure, is_sure[node.args[i]]);
    }
    is_sure.push_back(sure);
  }
  check.right = graph.apply(Op::bit_and, check.right, is_sure.back());
  return check;
}

std::optional<ClaimCircuit> claim_circuit(const Claim& claim) {
  const int bits = exact_width(claim);
  if (bits > 128) return std::nullopt;
  return CheckBuilder(claim, bits).build();
}

}  // namespace byconst
