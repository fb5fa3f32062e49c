// Bounds on the parts of a spec over a range of x. They always hold; they are tight for a part that
// is monotonic in x.
#pragma once

#include <vector>

#include "core/spec.hpp"

namespace byconst {

struct Interval {
  BigInt lo;
  BigInt hi;

  bool holds(const Interval& inner) const { return lo <= inner.lo && inner.hi <= hi; }
  BigInt width() const { return hi - lo; }
  bool operator==(const Interval&) const = default;
};
Interval operator+(const Interval& a, const Interval& b);
Interval operator+(const Interval& a, const BigInt& offset);
Interval operator*(const Interval& a, const BigInt& factor);
Interval meet(const Interval& a, const Interval& b);
Interval hull(const Interval& a, const Interval& b);
Interval interval_of(const Range& range);

class SpecBounds {
 public:
  SpecBounds(const Spec& spec, const Range& range);

  Interval of(const Linear& linear) const;

 private:
  Interval of_choice(const SpecNode& node, const Interval& operand) const;
  Interval term_by_term(const Linear& linear) const;

  const Spec* spec_;
  std::vector<Interval> values_;     // of each node
  std::vector<Interval> quotients_;  // of each node's operand by its divisor
  std::vector<Interval> leftovers_;  // operand - divisor * quotient
};

}  // namespace byconst
