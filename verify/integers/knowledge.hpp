// What is known of a program's variables, and the search for more. Whatever it reports as a bound
// or as true is recorded as a needed Fact, so a fault in the search cannot get past Z3.
#pragma once

#include <optional>
#include <vector>

#include "verify/integers/branch.hpp"
#include "verify/integers/samples.hpp"

namespace byconst::integers {

// lo <= form <= hi, by these facts.
struct Bounds {
  Linear form;
  BigInt lo;
  BigInt hi;
  int lo_fact = -1;
  int hi_fact = -1;
};

// Thrown when a variable is added after the budget is spent.
struct OutOfWork {};

class Knowledge {
 public:
  // Variable 0 ranges over `inputs`.
  Knowledge(const Interval& inputs, const std::vector<BigInt>& probes, Budget& budget);

  Linear next_variable() const { return Linear::of(polytope_.variable_count()); }
  Linear add_free(const Interval& values);
  // `frame` must hold next_variable(). `operands` are what else it depends on.
  void add_defined(const Bounds& frame, Rule rule, const std::vector<Linear>& operands = {});
  void add_switch(Switch choice) { switches_.push_back(std::move(choice)); }

  // Records bounds that are true by definition: the only way in for what Z3 does not check.
  Bounds given(const Linear& form, const BigInt& lo, const BigInt& hi);
  // Records bounds that follow from the premises.
  Bounds derived(const Linear& form, const Interval& values, const std::vector<int>& premises,
                 const Cases& cases = {});
  // Lets later searches use recorded bounds.
  void use(const Bounds& bounds);
  // From now on, only inputs that make `form` zero count.
  void assume_zero(const Linear& form);

  // The bounds that linear programming finds. They are used from now on, but are not yet needed.
  Bounds estimate(const Linear& form);
  // The same, for a caller who relies on them.
  Bounds bounds(const Linear& form);
  // Whether form >= 0 throughout, spending at most `work` on cases. If it fails, a sample shows it.
  Answer prove(const Linear& form, std::int64_t work);
  Answer prove_within(const Linear& form, const Interval& values, std::int64_t work);

  // Looks for a sample that takes `form` out of `values` just where `stairs` steps, which is where
  // a rare carry or a quotient's rare error shows. This is cheaper than cases among many variables.
  void sample_step(const Linear& stairs, const Linear& form, const Interval& values);

  // A sample that keeps the assumptions and makes `form` negative.
  const Point* counterexample(const Linear& form) const;

  Samples& samples() { return samples_; }
  Facts facts() && { return std::move(facts_); }

 private:
  int record(Fact fact);
  std::pair<BigInt, int> upper_bound(const Linear& form, const BigInt& reached);
  bool refutes(const Linear& form, const Point& point) const;
  bool sample_near(const Linear& form, const Fractions& corner);

  Budget* budget_;
  Facts facts_;
  Polytope polytope_;
  std::vector<Switch> switches_;
  std::vector<Linear> assumptions_;
  Samples samples_;
};

// The greatest common divisor of the coefficients and `start`.
BigInt content(const Linear& form, BigInt start = 0);

// Divides each coefficient, which must leave nothing over, and the constant, rounding down.
Linear divided(Linear form, const BigInt& divisor);

}  // namespace byconst::integers
