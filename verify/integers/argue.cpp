#include "verify/integers/argue.hpp"

#include <algorithm>

#include "verify/integers/words.hpp"

namespace byconst::integers {
namespace {

constexpr int most_splits = 3;
constexpr int guesses_affordable = 32;  // that come to nothing
constexpr std::size_t most_probes = 14;

// x as a form in variable 0. Under exact((±x + b) / d), that variable counts the multiples.
Linear input_form(const Spec& spec) {
  for (const SpecNode& node : spec.nodes) {
    for (const int sign : {1, -1}) {
      const Linear operand = node.operand * sign;
      if (node.rounding == Rounding::exact && operand.terms == Linear::of(0).terms)
        return Linear::of(0) * node.divisor - Linear{floor_mod(operand.constant, node.divisor)};
    }
  }
  return Linear::of(0);
}

// A claim on one part of the range, as forms that must not be negative.
class Goals {
 public:
  Goals(const Claim& claim, Arithmetic& arithmetic, const Linear& x, bool spec_first)
      : claim_(&claim), arithmetic_(&arithmetic), words_(claim.circuit->graph, arithmetic, x) {
    const Spec& spec = claim.problem.spec;
    if (spec_first) {
      translate(spec, x);
      arithmetic.favour_existing_variables();
    }
    for (const Obligation& obligation : claim.circuit->obligations) {
      goals_.push_back(words_.value(obligation.holds) - Linear{1});
    }
    for (const Term result : claim.circuit->results) words_.congruent(result);
    arithmetic.try_harder();
    if (!spec_first) translate(spec, x);
    for (std::size_t i = 0; i < spec.results.size(); ++i) {
      compare(claim.circuit->results[i], spec.results[i]);
    }
  }

  Answer prove(std::int64_t work, const Linear& x, Witness& witness) {
    Knowledge& known = arithmetic_->knowledge();
    for (const Linear& leftover : promises_) {
      if (leftover != Linear{}) known.assume_zero(leftover);
    }
    const auto is_refuted = [&](const Linear& goal) {
      return known.counterexample(goal) != nullptr;
    };
    std::stable_partition(goals_.begin(), goals_.end(), is_refuted);
    for (const Linear& goal : goals_) {
      const Answer answer = known.prove(goal, work);
      if (answer == Answer::fails) witness = witness_at(*known.counterexample(goal), x);
      if (answer != Answer::holds) return answer;
    }
    return Answer::holds;
  }

 private:
  Linear substitute(const Linear& over_nodes) const {
    Linear form{over_nodes.constant};
    for (const auto& [node, coefficient] : over_nodes.terms)
      form = form + nodes_[node] * coefficient;
    return form;
  }

  void translate(const Spec& spec, const Linear& x) {
    for (const SpecNode& node : spec.nodes) {
      nodes_.push_back(node.kind == SpecNode::Kind::input ? x : translate(node));
    }
  }

  Linear translate(const SpecNode& node) {
    const Linear operand = substitute(node.operand);
    if (node.kind == SpecNode::Kind::is_zero) {
      const Linear at_most_zero = arithmetic_->is_negative(operand - Linear{1});
      return at_most_zero - arithmetic_->is_negative(operand);
    }
    if (node.kind == SpecNode::Kind::choice) {
      return substitute(node.arms[1]) +
             arithmetic_->product(arithmetic_->is_negative(operand),
                                  substitute(node.arms[0] - node.arms[1]));
    }
    Linear quotient = arithmetic_->rounded(operand, node.divisor, node.rounding);
    Linear leftover = operand - quotient * node.divisor;
    if (node.rounding == Rounding::exact) promises_.push_back(leftover);
    return node.kind == SpecNode::Kind::quotient ? quotient : leftover;
  }

  void require_within(const Linear& form, const BigInt& lo, const BigInt& hi) {
    goals_.push_back(form - Linear{lo});
    goals_.push_back(Linear{hi} - form);
  }

  void require_congruent(const Linear& a, const Linear& b, int bits) {
    goals_.push_back(arithmetic_->residue(a - b, power_of_two(bits)) * -1);
  }

  void compare(Term result, const SpecResult& wanted) {
    const Type type = claim_->problem.result;
    const Tolerance& tolerance = claim_->tolerance;
    const int bits = claim_->circuit->graph.bits(result);
    const auto wrap = [&](const Linear& form) {
      return arithmetic_->residue(form, power_of_two(type.bits), type.range().lo);
    };
    const Linear& word = words_.congruent(result);
    const Linear exact = substitute(wanted.value);
    if (tolerance.is_exact()) {
      if (!wanted.wraps) require_within(exact, type.range().lo, type.range().hi);
      require_congruent(word, wanted.wraps && bits > type.bits ? wrap(exact) : exact, bits);
      return;
    }
    const Linear got = wrap(word);
    require_congruent(word, got, bits);
    Linear error = got - (wanted.wraps ? wrap(exact) : exact);
    if (tolerance.modulus != 0) {
      error = arithmetic_->residue(error, tolerance.modulus, -tolerance.below);
    }
    require_within(error, -tolerance.below, tolerance.above);
  }

  Witness witness_at(const Point& point, const Linear& x) const {
    Witness witness{static_cast<Int128>(value_of(x, point)),
                    std::vector<Uint128>(claim_->circuit->graph.unknown_names().size())};
    for (const auto& [index, variable] : words_.unknowns()) {
      witness.unknowns[index] = low_bits(value_of(variable, point), 128);
    }
    return witness;
  }

  const Claim* claim_;
  Arithmetic* arithmetic_;
  Words words_;
  std::vector<Linear> nodes_;
  std::vector<Linear> promises_;
  std::vector<Linear> goals_;
};

class Arguer {
 public:
  Arguer(const Claim& claim, std::int64_t work, bool spec_first)
      : claim_(&claim),
        x_(input_form(claim.problem.spec)),
        budget_(work),
        work_per_guess_(work / guesses_affordable),
        spec_first_(spec_first) {}

  Argument argue() {
    const Range& range = claim_->problem.range;
    const Interval inputs{ceil_div(range.lo - x_.constant, stride()),
                          floor_div(range.hi - x_.constant, stride())};
    // Apart, negative inputs and the others make sign masks constants.
    argument_.answer = split(inputs, ceil_div(-x_.constant, stride()), most_splits);
    return std::move(argument_);
  }

 private:
  const BigInt& stride() const { return x_.terms[0].second; }

  Answer split(const Interval& inputs, const BigInt& at, int splits_left) {
    const Answer upper = part({std::max(inputs.lo, at), inputs.hi}, splits_left);
    if (upper != Answer::holds) return upper;
    return part({inputs.lo, std::min(inputs.hi, at - 1)}, splits_left);
  }

  // The ends of the part, and a spread of the inputs beside the spec's steps.
  std::vector<BigInt> probes(const Interval& inputs) const {
    std::vector<BigInt> inside;
    for (const Int128 x : claim_->probes) {
      BigInt input = floor_div(x - x_.constant, stride());
      if (inputs.lo < input && input < inputs.hi) inside.push_back(std::move(input));
    }
    std::vector<BigInt> chosen{inputs.lo, inputs.hi};
    const std::size_t count = std::min(inside.size(), most_probes);
    for (std::size_t i = 0; i < count; ++i) chosen.push_back(inside[i * inside.size() / count]);
    return chosen;
  }

  Answer part(const Interval& inputs, int splits_left) {
    if (inputs.lo > inputs.hi) return Answer::holds;
    try {
      Knowledge knowledge(inputs, probes(inputs), budget_);
      Arithmetic arithmetic(knowledge, {work_per_guess_, splits_left > 0});
      Goals goals(*claim_, arithmetic, x_, spec_first_);
      const Answer answer = goals.prove(budget_.left(), x_, argument_.witness);
      argument_.parts.push_back(std::move(knowledge).facts());
      return answer;
    } catch (const SplitInputs& request) {
      return split(inputs, request.at, splits_left - 1);
    } catch (const OutOfWork&) {
      return Answer::open;
    }
  }

  const Claim* claim_;
  Linear x_;
  Budget budget_;
  std::int64_t work_per_guess_;
  bool spec_first_;
  Argument argument_;
};

}  // namespace

// With the program first, the spec's quotient is looked for among its values, once. With the spec
// first, each value of the program that equals one of the spec's is replaced by it, and how it was
// made is forgotten: that keeps the cost of a chain of divisions in step with their number.
Argument argue(const Claim& claim, std::int64_t work) {
  const std::vector<SpecNode>& nodes = claim.problem.spec.nodes;
  const auto is_another = [&](const SpecNode& node) {
    return node.divisor > 1 &&
           (node.divisor != nodes[1].divisor || node.operand != nodes[1].operand);
  };
  const auto further = std::ranges::count_if(nodes, is_another);
  if (further > 0) {
    Argument argument = Arguer(claim, work + work / 2 * further, true).argue();
    if (argument.answer != Answer::open) return argument;
  }
  return Arguer(claim, work, false).argue();
}

}  // namespace byconst::integers
