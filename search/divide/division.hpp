// The one problem that the division search solves, and the two kinds of answer that a step can
// give.
#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "search/arithmetic.hpp"
#include "search/estimator.hpp"

namespace byconst {

// For v in `range`:   quotient = floor((a * v + b + (v < 0 ? bias : 0)) / d)
//                    remainder = a * v + b - d * quotient
// The bias turns floor into C's truncation (d - 1) or into rounding away from zero (-1).
struct Division {
  BigInt a = 1;
  BigInt b;
  BigInt d = 1;
  BigInt bias;
  Interval range;
  bool wants_quotient = true;
  bool wants_remainder = false;
  bool exact = false;        // only the v that leave no remainder count
  bool accumulated = false;  // the quotient will be added to something, so its sign is free
  bool negated = false;      // the step before takes minus the quotient, which this one prices
  bool first_stage = true;   // no estimate has come before, so a deep search is worth its time

  BigInt loaded;  // if not 0, a multiplier that the step before has left in a register

  BigInt quotient_at(const BigInt& v) const;
  Interval quotients() const;
  Interval remainders() const;
  // Whether a is positive and b is below d, as most steps need.
  bool is_reduced() const { return a > 0 && b >= 0 && b < d; }
  bool is_plain() const { return is_reduced() && a == 1 && bias == 0; }
  bool truncates() const { return bias == d - 1; }
  bool operator<(const Division& other) const;
};

// floor(a * 2^exponent / d)
BigInt scaled_ratio(const Division& division, int exponent);
// The greatest exponent for which that has at most `bits` bits.
int exponent_for(const Division& division, int bits);

// A part that was not wanted may be missing.
struct Parts {
  Sum quotient;
  Sum remainder;
};

using Build = std::function<Parts(Arithmetic&, const Number& v)>;

struct Plan {
  Score score = 0;
  std::vector<std::string_view> methods;
  Build build;
  bool certain = true;  // false if only samples speak for it, so that it must not crowd out others
};

// A step that leaves a simpler division, which `rest` builds.
using Reduce = std::function<Parts(Arithmetic&, const Number& v, const Build& rest)>;

class Planner;

// What a step sees: a division, and where to put what it has to offer.
class Stage {
 public:
  Stage(Planner& owner, const Division& problem);

  // `method` may be empty for a step that is only algebra.
  void finish(std::string_view method, Build build, bool certain = true);
  void reduce(std::string_view method, Division next, Reduce build);

  int words(const Interval& range) const { return machine.words_for(bits_for(range)); }

  Planner& planner;
  Estimator& rough;
  SearchContext& context;
  const Hardware& machine;
  const Division division;
  const Interval quotients;

 private:
  friend class Planner;

  struct Reduction {
    std::string_view method;
    Division next;
    Reduce build;
    Score score = 0;    // of the step alone
    Score outlook = 0;  // with a guess at the rest
  };

  Score score(const Build& build) const;

  std::vector<Plan> plans_;
  std::vector<Reduction> reductions_;  // not yet followed to an end
  std::vector<bool> steps_run_;
  Score searched_below_ = 0;
  bool open_ = false;
};

}  // namespace byconst
