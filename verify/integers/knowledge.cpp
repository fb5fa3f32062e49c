#include "verify/integers/knowledge.hpp"

#include <algorithm>

namespace byconst::integers {
namespace {

constexpr int many_variables = 10;

Linear without_constant(Linear form) {
  form.constant = 0;
  return form;
}

// With a positive last coefficient, so that a form has one slab.
Slab slab_of(const Bounds& bounds) {
  const BigInt& shift = bounds.form.constant;
  const Linear form = without_constant(bounds.form);
  if (form.terms.back().second > 0) {
    return {form, bounds.lo - shift, bounds.hi - shift, bounds.lo_fact, bounds.hi_fact};
  }
  return {form * -1, shift - bounds.hi, shift - bounds.lo, bounds.hi_fact, bounds.lo_fact};
}

// The form of a slab, with no common factor, that `form` is a multiple of, and that multiple.
std::pair<Linear, BigInt> primitive(const Linear& form) {
  const BigInt factor = content(form) * form.terms.back().second.sign();
  return {divided(without_constant(form), factor), factor};
}

}  // namespace

BigInt content(const Linear& form, BigInt start) {
  for (const auto& term : form.terms) {
    if (start == 1) break;
    start = gcd(start, term.second);
  }
  return abs(start);
}

Linear divided(Linear form, const BigInt& divisor) {
  if (divisor == 1) return form;
  form.constant = floor_div(form.constant, divisor);
  for (auto& term : form.terms) term.second /= divisor;
  return form;
}

Knowledge::Knowledge(const Interval& inputs, const std::vector<BigInt>& probes, Budget& budget)
    : budget_(&budget), samples_(inputs, probes) {
  polytope_.add_variable(slab_of(given(next_variable(), inputs.lo, inputs.hi)));
}

Linear Knowledge::add_free(const Interval& values) {
  Linear variable = next_variable();
  polytope_.add_variable(slab_of(given(variable, values.lo, values.hi)));
  samples_.add_free(values);
  return variable;
}

void Knowledge::add_defined(const Bounds& frame, Rule rule, const std::vector<Linear>& operands) {
  if (budget_->spent()) throw OutOfWork{};
  polytope_.add_variable(slab_of(frame), operands);
  samples_.add_defined(std::move(rule));
  budget_->spend(16 * samples_.points().size());
}

int Knowledge::record(Fact fact) {
  std::ranges::sort(fact.premises);
  fact.premises.erase(std::unique(fact.premises.begin(), fact.premises.end()), fact.premises.end());
  std::erase(fact.premises, -1);
  facts_.push_back(std::move(fact));
  return static_cast<int>(facts_.size()) - 1;
}

Bounds Knowledge::given(const Linear& form, const BigInt& lo, const BigInt& hi) {
  return {form, lo, hi, record({form - Linear{lo}, true}), record({Linear{hi} - form, true})};
}

Bounds Knowledge::derived(const Linear& form, const Interval& values,
                          const std::vector<int>& premises, const Cases& cases) {
  return {form, values.lo, values.hi, record({form - Linear{values.lo}, false, premises, cases}),
          record({Linear{values.hi} - form, false, premises, cases})};
}

void Knowledge::use(const Bounds& bounds) {
  if (!bounds.form.is_constant()) polytope_.add_cut(slab_of(bounds));
}

void Knowledge::assume_zero(const Linear& form) {
  use(given(form, 0, 0));
  assumptions_.push_back(form);
}

// No bound can be lower than a value that the form has `reached`, so the search stops there.
std::pair<BigInt, int> Knowledge::upper_bound(const Linear& form, const BigInt& reached) {
  Simplex simplex(polytope_, form, polytope_.cone({&form, 1}));
  simplex.lower(reached + 1, *budget_);
  const BigInt bound = std::max(simplex.bound(), reached);
  Fact fact{Linear{bound} - form};
  simplex.cite(fact.premises);
  const bool is_known =
      fact.premises.size() == 1 && facts_[fact.premises[0]].nonnegative == fact.nonnegative;
  return {bound, is_known ? fact.premises[0] : record(std::move(fact))};
}

Bounds Knowledge::estimate(const Linear& form) {
  if (form.is_constant()) return {form, form.constant, form.constant};
  const auto [unit, factor] = primitive(form);
  Bounds found{unit};
  if (const Slab* known = polytope_.find(unit)) {
    found = {unit, known->lo, known->hi, known->lo_fact, known->hi_fact};
  } else {
    const Interval seen = samples_.seen(unit);
    std::tie(found.hi, found.hi_fact) = upper_bound(unit, seen.hi);
    std::tie(found.lo, found.lo_fact) = upper_bound(unit * -1, -seen.lo);
    found.lo = -found.lo;
    use(found);
  }
  const BigInt lo = found.lo * factor + form.constant;
  const BigInt hi = found.hi * factor + form.constant;
  if (factor > 0) return {form, lo, hi, found.lo_fact, found.hi_fact};
  return {form, hi, lo, found.hi_fact, found.lo_fact};
}

Bounds Knowledge::bounds(const Linear& form) {
  Bounds found = estimate(form);
  if (form.is_constant()) return found;
  // Restated unless the facts say exactly this, so that Z3 checks what the caller is told.
  const auto need = [&](const Linear& claim, int premise) {
    const bool is_stated = facts_[premise].nonnegative * content(claim) == claim;
    facts_[is_stated ? premise : record({claim, false, {premise}})].needed = true;
  };
  need(form - Linear{found.lo}, found.lo_fact);
  need(Linear{found.hi} - form, found.hi_fact);
  return found;
}

bool Knowledge::refutes(const Linear& form, const Point& point) const {
  const auto kept = [&](const Linear& assumption) { return value_of(assumption, point) == 0; };
  return value_of(form, point) < 0 && std::ranges::all_of(assumptions_, kept);
}

const Point* Knowledge::counterexample(const Linear& form) const {
  const auto place = std::ranges::find_if(samples_.points(),
                                          [&](const Point& point) { return refutes(form, point); });
  return place == samples_.points().end() ? nullptr : &*place;
}

bool Knowledge::sample_near(const Linear& form, const Fractions& corner) {
  Point free;
  for (const BigInt& value : corner.numerators)
    free.push_back(floor_div(value, corner.denominator));
  for (int nudge = 0; nudge < 2; ++nudge, ++free[0]) {
    Point point = samples_.complete(free);
    budget_->spend(8 * point.size());
    if (!refutes(form, point)) continue;
    samples_.add(std::move(point));
    return true;
  }
  return false;
}

void Knowledge::sample_step(const Linear& stairs, const Linear& form, const Interval& values) {
  if (std::ranges::count(polytope_.cone({&form, 1}), true) < many_variables) return;
  if (const Bounds known = estimate(form); values.holds({known.lo, known.hi})) return;
  const std::vector<Point>& points = samples_.points();
  const auto is_level = [&](const Point& a, const Point& b) {
    return value_of(stairs, a) == value_of(stairs, b);
  };
  const Point& outermost =
      *std::ranges::max_element(points, {}, [](const Point& at) { return abs(at[0]); });
  const auto other =
      std::ranges::find_if(points, [&](const Point& at) { return !is_level(at, outermost); });
  if (other == points.end()) return;
  std::array<Point, 2> sides{outermost, *other};
  while (abs(sides[0][0] - sides[1][0]) > 1) {
    Point middle = samples_.complete({(sides[0][0] + sides[1][0]) / 2});
    budget_->spend(8 * middle.size());
    const BigInt value = value_of(form, middle);
    if (!values.holds({value, value})) return samples_.add(std::move(middle));
    sides[is_level(middle, sides[0]) ? 0 : 1] = std::move(middle);
  }
}

Answer Knowledge::prove(const Linear& form, std::int64_t work) {
  if (form.is_constant() && form.constant >= 0) return Answer::holds;
  if (counterexample(form) != nullptr) return Answer::fails;
  // The assumptions always take part, and so does the input, even in a constant.
  std::vector<Linear> involved = assumptions_;
  involved.push_back(form);
  involved.push_back(Linear::of(0));
  const Question question{form, polytope_.cone(involved),
                          [&](const Fractions& corner) { return sample_near(form, corner); }};

  Budget budget = budget_->lend(work);
  Fact fact{form};
  const Answer answer = decide(polytope_, switches_, question, budget, fact);
  budget_->take_back(budget);
  if (answer != Answer::holds) return answer;
  fact.needed = true;
  const int proved = record(std::move(fact));
  if (!form.is_constant() && assumptions_.empty()) {
    Bounds known = estimate(form);
    if (known.lo < 0) use({form, 0, known.hi, proved, known.hi_fact});
  }
  return answer;
}

Answer Knowledge::prove_within(const Linear& form, const Interval& values, std::int64_t work) {
  const Interval seen = samples_.seen(form);
  if (!values.holds(seen)) return Answer::fails;
  const Bounds known = estimate(form);
  if (values.holds({known.lo, known.hi})) {
    bounds(form);
    return Answer::holds;
  }
  const Answer lower = prove(form - Linear{values.lo}, work);
  return lower == Answer::holds ? prove(Linear{values.hi} - form, work) : lower;
}

}  // namespace byconst::integers
