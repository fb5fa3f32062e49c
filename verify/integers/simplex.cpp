#include "verify/integers/simplex.hpp"

#include <algorithm>
#include <cmath>

namespace byconst::integers {
namespace {

constexpr double least_width = 1.0 / 1024;

// The units of work in one step on numbers of so many bits. Those of real divisions are far shorter
// than `usual_bits`; a long chain of wide products makes them grow without end.
std::size_t dearness(std::size_t bits) {
  constexpr std::size_t usual_bits = 1024;
  return std::max<std::size_t>(bits * bits / (usual_bits * usual_bits), 1);
}

// Narrows `common` to what also divides every one of `values`.
void narrow_divisor(BigInt& common, std::span<const BigInt> values) {
  for (const BigInt& value : values) {
    if (common == 1) return;
    if (value.is_zero()) continue;
    const BigInt rest = value % common;
    if (!rest.is_zero()) common = gcd(common, rest);
  }
}

void divide_all(std::span<BigInt> values, const BigInt& divisor) {
  if (divisor == 1) return;
  for (BigInt& value : values) {
    if (!value.is_zero()) value /= divisor;
  }
}

void reduce(Fractions& fractions) {
  BigInt common = fractions.denominator;
  narrow_divisor(common, fractions.numerators);
  divide_all(fractions.numerators, common);
  fractions.denominator /= common;
}

// scale * form in the coordinates of `frame`, whose i-th slab introduces variables[i].
template <class FrameAt>
std::vector<BigInt> in_frame(const Linear& form, const BigInt& scale,
                             const std::vector<int>& variables, FrameAt frame_at) {
  std::vector<BigInt> coordinates(variables.size());
  if (variables.empty()) return coordinates;
  std::vector<BigInt> left(variables.back() + 1);
  for (const auto& [variable, coefficient] : form.terms) left[variable] = coefficient * scale;
  for (std::size_t i = variables.size(); i-- > 0;) {
    if (left[variables[i]].is_zero()) continue;
    const auto& terms = frame_at(i).terms;
    coordinates[i] = left[variables[i]] / terms.back().second;
    for (std::size_t k = 0; k + 1 < terms.size(); ++k) {
      left[terms[k].first] -= coordinates[i] * terms[k].second;
    }
  }
  return coordinates;
}

std::vector<int> marked(const std::vector<bool>& marks) {
  std::vector<int> indices;
  for (std::size_t i = 0; i < marks.size(); ++i) {
    if (marks[i]) indices.push_back(static_cast<int>(i));
  }
  return indices;
}

}  // namespace

void Polytope::add_variable(Slab slab, const std::vector<Linear>& operands) {
  // The variable is (slab - rest) / lead, so its denominator is lead times that of the rest.
  Linear rest = slab.form;
  const BigInt lead = abs(rest.terms.back().second);
  rest.terms.pop_back();
  const BigInt scale = scales_.empty() ? 1 : scales_.back();
  const std::vector<int> variables = marked(cone({&rest, 1}));
  const auto frame_at = [&](std::size_t i) -> const Linear& { return frame_[variables[i]].form; };
  BigInt common = scale;
  narrow_divisor(common, in_frame(rest, scale, variables, frame_at));
  scales_.push_back(scale * (lead / gcd(lead, common)));
  frame_.push_back(std::move(slab));
  std::vector<int>& sources = sources_.emplace_back();
  for (const auto& term : rest.terms) sources.push_back(term.first);
  for (const Linear& operand : operands) {
    for (const auto& term : operand.terms) sources.push_back(term.first);
  }
}

const Slab* Polytope::find(const Linear& form) const {
  const Slab& introducing = frame_[form.terms.back().first];
  if (introducing.form.terms == form.terms) return &introducing;
  const auto same = [&](const Slab& cut) { return cut.form.terms == form.terms; };
  const auto place = std::ranges::find_if(cuts_, same);
  return place == cuts_.end() ? nullptr : &*place;
}

void Polytope::add_cut(Slab slab) {
  auto* known = const_cast<Slab*>(find(slab.form));
  if (known == nullptr) {
    cuts_.push_back(std::move(slab));
    return;
  }
  if (slab.lo > known->lo) std::tie(known->lo, known->lo_fact) = std::tie(slab.lo, slab.lo_fact);
  if (slab.hi < known->hi) std::tie(known->hi, known->hi_fact) = std::tie(slab.hi, slab.hi_fact);
}

std::vector<bool> Polytope::cone(std::span<const Linear> forms) const {
  std::vector<bool> marks(frame_.size());
  for (const Linear& form : forms) {
    for (const auto& term : form.terms) marks[term.first] = true;
  }
  for (std::size_t variable = marks.size(); variable-- > 0;) {
    if (!marks[variable]) continue;
    for (const int source : sources_[variable]) marks[source] = true;
  }
  return marks;
}

Simplex::Simplex(const Polytope& polytope, const Linear& objective, const std::vector<bool>& cone)
    : variables_(marked(cone)) {
  scale_ = &polytope.scales_[variables_.back()];
  for (const int variable : variables_) {
    columns_.push_back({slabs_.size()});
    slabs_.push_back(&polytope.frame_[variable]);
  }
  for (const Slab& cut : polytope.cuts_) {
    const auto inside = [&](const auto& term) { return cone[term.first]; };
    if (std::ranges::all_of(cut.form.terms, inside)) slabs_.push_back(&cut);
  }
  displaced_.resize(columns_.size());
  aim(objective);
}

void Simplex::aim(const Linear& objective) {
  constant_ = objective.constant;
  objective_ = express(objective);
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (!objective_.numerators[j].is_zero()) columns_[j].at_hi = objective_.numerators[j] > 0;
  }
}

const BigInt& Simplex::side(std::size_t column) const {
  const Slab& slab = *slabs_[columns_[column].slab];
  return columns_[column].at_hi ? slab.hi : slab.lo;
}

BigInt Simplex::weigh(const std::vector<BigInt>& row) const {
  BigInt sum;
  for (std::size_t j = 0; j < row.size(); ++j) {
    if (!row[j].is_zero()) sum += row[j] * side(j);
  }
  return sum;
}

BigInt Simplex::bound() const {
  return floor_div(weigh(objective_.numerators), objective_.denominator) + constant_;
}

Fractions Simplex::express(const Linear& form) const {
  const auto frame_at = [&](std::size_t i) -> const Linear& { return slabs_[i]->form; };
  Fractions framed{in_frame(form, *scale_, variables_, frame_at), *scale_};
  reduce(framed);
  if (std::ranges::all_of(displaced_, &std::vector<BigInt>::empty)) return framed;
  Fractions row{std::vector<BigInt>(columns_.size()), framed.denominator * denominator_};
  for (std::size_t i = 0; i < columns_.size(); ++i) {
    const BigInt& weight = framed.numerators[i];
    if (weight.is_zero()) continue;
    if (displaced_[i].empty()) row.numerators[i] += weight * denominator_;
    for (std::size_t j = 0; j < displaced_[i].size(); ++j) {
      if (!displaced_[i][j].is_zero()) row.numerators[j] += weight * displaced_[i][j];
    }
  }
  reduce(row);
  return row;
}

void Simplex::locate_corner() {
  Point& values = corner_.numerators;
  values.resize(variables_.back() + 1);
  corner_.denominator = *scale_ * denominator_;
  for (std::size_t i = 0; i < variables_.size(); ++i) {
    const auto& terms = slabs_[i]->form.terms;
    BigInt sum =
        displaced_[i].empty() ? side(i) * corner_.denominator : weigh(displaced_[i]) * *scale_;
    for (std::size_t k = 0; k + 1 < terms.size(); ++k) {
      sum -= terms[k].second * values[terms[k].first];
    }
    values[variables_[i]] = sum / terms.back().second;
  }
}

// The newest slab first: it sums up the older ones that led to it.
std::optional<Simplex::Column> Simplex::violated() const {
  for (std::size_t i = slabs_.size(); i-- > 0;) {
    if (i < displaced_.size() && displaced_[i].empty()) continue;
    const Slab& slab = *slabs_[i];
    const BigInt value = value_of(slab.form, corner_.numerators);
    if (value < slab.lo * corner_.denominator) return Column{i, false};
    if (value > slab.hi * corner_.denominator) return Column{i, true};
  }
  return std::nullopt;
}

// Moves the columns that cost the objective least across their slabs until the violation is gone,
// and trades the last of them for the violated slab. False if they cannot undo it. Bland's rule
// trades the first instead, and breaks ties in the order of violated(): it is slower, but cannot
// cycle.
bool Simplex::enter(const Column& entering, bool by_blands_rule) {
  const Slab& slab = *slabs_[entering.slab];
  const Fractions row = express(slab.form);
  const int sign = entering.at_hi ? 1 : -1;
  BigInt excess =
      sign * (weigh(row.numerators) - (entering.at_hi ? slab.hi : slab.lo) * row.denominator);

  std::vector<std::size_t> helpful;
  std::vector<BigInt> reach(columns_.size());
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const Slab& crossed = *slabs_[columns_[j].slab];
    if (sign * row.numerators[j].sign() != (columns_[j].at_hi ? 1 : -1)) continue;
    helpful.push_back(j);
    reach[j] = abs(row.numerators[j]) * (crossed.hi - crossed.lo);
  }
  const auto cheaper = [&](std::size_t a, std::size_t b) {
    const int order = abs(objective_.numerators[a] * row.numerators[b])
                          .compare(abs(objective_.numerators[b] * row.numerators[a]));
    if (order != 0) return order < 0;
    // On a tie, the column that can undo the most, so that the fewest others move.
    return by_blands_rule ? columns_[a].slab > columns_[b].slab : reach[a] > reach[b];
  };
  while (!helpful.empty()) {
    const auto cheapest = std::ranges::min_element(helpful, cheaper);
    const std::size_t j = *cheapest;
    excess -= reach[j];
    if (excess <= 0 || (by_blands_rule && !reach[j].is_zero())) {
      pivot(j, row);
      columns_[j] = entering;
      return true;
    }
    columns_[j].at_hi = !columns_[j].at_hi;
    helpful.erase(cheapest);
  }
  contradiction_ = {entering.at_hi ? slab.hi_fact : slab.lo_fact};
  cite_row(row, -sign, *contradiction_);
  return false;
}

void Simplex::pivot(std::size_t column, const Fractions& entering) {
  const int sign = entering.numerators[column].sign();
  const BigInt lead = abs(entering.numerators[column]);
  const auto substitute = [&](std::vector<BigInt>& row) {
    const BigInt weight = row[column] * sign;
    for (std::size_t j = 0; j < row.size(); ++j) {
      if (!row[j].is_zero()) row[j] *= lead;
      if (!weight.is_zero() && !entering.numerators[j].is_zero()) {
        row[j] -= weight * entering.numerators[j];
      }
    }
    row[column] = weight * entering.denominator;
  };
  substitute(objective_.numerators);
  objective_.denominator *= lead;
  reduce(objective_);

  if (displaced_[column].empty()) {
    displaced_[column].resize(columns_.size());
    displaced_[column][column] = denominator_;
  }
  denominator_ *= lead;
  BigInt common = denominator_;
  for (std::vector<BigInt>& row : displaced_) {
    if (row.empty()) continue;
    substitute(row);
    narrow_divisor(common, row);
  }
  for (std::vector<BigInt>& row : displaced_) divide_all(row, common);
  denominator_ /= common;
}

Simplex::Outcome Simplex::lower(const BigInt& target, Budget& budget, bool must_finish) {
  const std::size_t size = columns_.size();
  budget.spend(8 * size * dearness(bit_length(*scale_)));
  for (std::size_t pivots = 0;; ++pivots) {
    if (bound() < target) return Outcome::below;
    const bool may_be_cycling = pivots > 16 + 2 * size;
    if (budget.spent() || (may_be_cycling && !must_finish)) return Outcome::stalled;
    const auto kept = std::ranges::count_if(displaced_, &std::vector<BigInt>::empty);
    budget.spend((4 * slabs_.size() + size * (12 + 3 * (size - kept))) *
                 dearness(bit_length(*scale_) + bit_length(denominator_)));
    locate_corner();
    const auto entering = violated();
    if (!entering) return Outcome::optimal;
    if (!enter(*entering, may_be_cycling)) return Outcome::below;
  }
}

// The sides that bound sign * row from above.
void Simplex::cite_row(const Fractions& row, int sign, std::vector<int>& facts) const {
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    const Slab& slab = *slabs_[columns_[j].slab];
    const int direction = sign * row.numerators[j].sign();
    if (direction != 0) facts.push_back(direction > 0 ? slab.hi_fact : slab.lo_fact);
  }
}

void Simplex::cite(std::vector<int>& facts) const {
  if (contradiction_) {
    facts.insert(facts.end(), contradiction_->begin(), contradiction_->end());
  } else {
    cite_row(objective_, 1, facts);
  }
}

std::vector<double> Simplex::widths(const BigInt& target) const {
  std::vector<double> widths;
  widths.reserve(slabs_.size() + 1);
  for (const Slab* slab : slabs_) widths.push_back(static_cast<double>(slab->hi - slab->lo));
  const BigInt room = weigh(objective_.numerators) - (target - constant_) * objective_.denominator;
  const auto ratio = [](const BigInt& a, const BigInt& b) {
    return static_cast<double>(a * 1024 / b) / 1024;
  };
  for (std::size_t j = 0; j < columns_.size(); ++j) {
    if (objective_.numerators[j].is_zero()) continue;
    double& width = widths[columns_[j].slab];
    width = std::min(width, ratio(room, abs(objective_.numerators[j])));
  }
  widths.push_back(ratio(room, objective_.denominator));
  for (double& width : widths) width = std::max(width, least_width);
  return widths;
}

}  // namespace byconst::integers
