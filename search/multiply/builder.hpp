// Writes a Chain step by step. Every step is one of the set's forms, and no multiple of x is
// computed twice. Shifts and signs stay pending in an Addend until something needs them done.
#pragma once

#include <boost/container/small_vector.hpp>
#include <span>

#include "search/multiply/chain.hpp"
#include "search/multiply/graph.hpp"

namespace byconst {

// The coefficient that a step gives, before it is reduced, from those of the earlier values.
template <typename Values>
auto step_value(const ShiftAdd& step, const Values& values) {
  return (values[step.left.source] << step.left.shift) * step.left.sign +
         (values[step.right.source] << step.right.shift) * step.right.sign;
}

// The steps that cost something.
int chain_length(const StepForms& forms, const Chain& chain);

class ChainBuilder {
 public:
  explicit ChainBuilder(const StepForms& forms) : forms_(&forms) {}

  // a + b, with as much of the shift pending as they share, but at most `most_pending`. The pending
  // sign is `wished_sign` if that is no dearer.
  Addend add(Addend a, Addend b, int wished_sign = 1, int most_pending = 64);

  // Whether add() takes a single step.
  bool adds_in_one_step(const Addend& a, const Addend& b) const;

  // The value that holds the addend with nothing pending.
  int settle(Addend addend);

  // Runs a chain of one output on the value `input`, and returns the value that holds the result.
  int append(const Chain& chain, int input = 0);

  // The chain of the steps that these values need.
  Chain finish(std::span<const int> outputs) const;

  std::span<const Uint128> values() const { return {values_.data(), values_.size()}; }
  int length() const { return length_; }

 private:
  int emit(const ShiftAdd& step);
  Addend shifted(const Addend& addend);
  int sign_in_one_step(const Addend& plain, const Addend& other, int wished_sign) const;

  const StepForms* forms_;
  boost::container::small_vector<ShiftAdd, 24> steps_;
  boost::container::small_vector<Uint128, 24> values_{1};
  int length_ = 0;
};

}  // namespace byconst
