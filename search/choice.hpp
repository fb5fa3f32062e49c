// A value that depends on the sign of another: min, max, abs, comparisons and ?: all come to this.
#pragma once

#include "search/arithmetic.hpp"

namespace byconst {

// A sum, and bounds on it that may be tighter than those of its addends.
struct Bounded {
  Sum sum;
  Interval range;
};

struct Alternatives {
  Bounded tested;
  // tested = left - right, where neither has a negative addend; a constant joins the side that has
  // none.
  Bounded left;
  Bounded right;
  Bounded if_negative;
  Bounded otherwise;
  Bounded difference;  // if_negative - otherwise
  Interval range;      // of the value
  bool is_magnitude = false;
};

Sum build_choice(Arithmetic& math, const Alternatives& choice);

}  // namespace byconst
