// The meaning of a spec's operators: each folds its operands into Linear forms, and adds the nodes
// that it needs. Every function throws Error, pointing at the token.
#pragma once

#include <map>
#include <optional>

#include "core/real.hpp"
#include "core/spec_tokens.hpp"

namespace byconst {

// numerator / denominator + the sum of real * node, where node -1 stands for 1. Outside a rounding
// function the denominator is 1 and there are no reals.
struct Subexpression {
  Linear numerator;
  BigInt denominator = 1;
  bool must_fit = false;       // x has met more than sums and products on the way here
  bool is_test = false;        // it is 1 or 0
  std::vector<Linear> fields;  // if there are any, it is their sum, and they share no bit
  std::map<int, Real> reals;

  bool is_constant() const {
    return numerator.is_constant() && (reals.empty() || reals.rbegin()->first < 0);
  }
};

class SpecAlgebra {
 public:
  using Part = Subexpression;

  // Without the range of x, what depends on it is left unsettled.
  SpecAlgebra(std::string_view text, const std::optional<Range>& range)
      : text_(text), range_(range) {
    spec.nodes.emplace_back();
  }

  [[noreturn]] void fail(const SpecToken& where, const std::string& message) const;
  Part checked(const SpecToken& where, Part value) const;
  const Linear& whole(const SpecToken& op, const Part& value) const;

  Part sum(const SpecToken& op, const Part& left, const Part& right, int sign = 1) const;
  Part product(const SpecToken& op, Part left, Part right) const;
  Part ratio(const SpecToken& op, const Part& left, const Part& right) const;  // exact
  Part rounded(const SpecToken& where, const Part& raw, Rounding rounding);
  Part remainder(const SpecToken& op, const Part& left, const Part& right, Rounding rounding);

  Part is_zero(const SpecToken& op, const Part& value);
  Part is_negative(const SpecToken& op, const Part& value) {
    return test(by_sign(op, value, {{1}}, {}));
  }
  Part opposite(const SpecToken& op, const Part& value);
  Part truth(const SpecToken& op, const Part& value) {
    return value.is_test ? value : opposite(op, opposite(op, value));
  }
  Part by_sign(const SpecToken& op, const Part& tested, const Part& if_negative,
               const Part& otherwise);
  Part choice(const SpecToken& op, const Part& condition, const Part& if_true,
              const Part& if_false);
  static Part test(Part value);

  Part masked(const SpecToken& op, Part left, Part right);
  Part joined(const SpecToken& op, const Part& left, const Part& right);

  Part function_of(const SpecToken& name, const Part& constant) const;  // sqrt, ln, log2, log10

  Spec spec;

 private:
  const Linear& numerator_of(const SpecToken& op, const Part& value) const;
  Part without_reals(const SpecToken& where, const Part& value, Rounding rounding);
  Linear node(const SpecToken& where, const SpecNode& wanted);
  std::optional<Interval> bounds(const Linear& linear);

  std::string_view text_;
  std::optional<Range> range_;
};

}  // namespace byconst
