#include "verify/guess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <map>
#include <set>

#include "core/bounds.hpp"
#include "verify/diagnose.hpp"

namespace byconst {
namespace {

constexpr int dense_inputs = 2048;
constexpr int steps_sampled = 16;
constexpr int fewest_inputs = 16;
constexpr std::size_t ideas_proved = 5;
constexpr int beyond_chance = 8;  // periods
constexpr int most_slopes_tried = 80;

// Specs that agree on the inputs above 0, plainest first.
struct Idea {
  std::vector<std::string> spellings;
  BigInt period;                // after which the pattern of its values repeats
  bool is_restatement = false;  // it may just spell out the code's own multiply and shift
  Int128 reach = 0;             // how many inputs, from the first on, it is right for
  bool is_whole = false;

  // A chance agreement lasts for a period or two, so the number of periods is the evidence. Of the
  // ideas that have it, the one that holds furthest is best.
  std::tuple<bool, Int128, BigInt> merit() const {
    return {!is_restatement && (is_whole || reach >= beyond_chance * period), reach, -period};
  }
};

struct Fraction {
  BigInt above;
  BigInt below;  // 0 for infinity

  bool operator<(const Fraction& other) const { return above * other.below < other.above * below; }
};

// The fraction of least denominator that lies strictly between two.
Fraction plainest_between(const Fraction& least, const Fraction& most) {
  const BigInt whole = floor_div(least.above, least.below);
  if (Fraction{whole + 1, 1} < most) return {whole + 1, 1};
  const Fraction rest = plainest_between({most.below, most.above - whole * most.below},
                                         {least.below, least.above - whole * least.below});
  return {whole * rest.above + rest.below, rest.above};
}

std::string affine(const BigInt& a, const BigInt& b) {
  const std::string product = a == 1 ? "x" : "x * " + a.str();
  return b == 0 ? product : fmt::format("{} {} {}", product, b < 0 ? '-' : '+', abs(b).str());
}

std::string bracketed(const BigInt& a, const BigInt& b) {
  return b == 0 ? affine(a, b) : "(" + affine(a, b) + ")";
}

// For one result.
class Guesser {
 public:
  Guesser(Problem problem, Circuit circuit, ProofOptions options)
      : problem_(std::move(problem)),
        circuit_(std::move(circuit)),
        options_(std::move(options)),
        first_(std::clamp<Int128>(0, problem_.range.lo, problem_.range.hi)),
        last_(problem_.range.hi) {
    if (last_ < 0) first_ = problem_.range.lo;
    for (Int128 offset = 0; offset < last_ - first_;
         offset += offset < dense_inputs ? 1 : offset / 7)
      at(first_ + offset);
    at(last_);
  }

  std::optional<std::string> guess(bool must_be_whole) {
    propose_product();
    propose_quotients();
    propose_remainder();
    propose_test();
    const auto better = [](const Idea& a, const Idea& b) { return a.merit() > b.merit(); };
    const auto is_partial = [&](const Idea& idea) { return must_be_whole && !idea.is_whole; };
    std::erase_if(ideas_, is_partial);
    std::ranges::stable_sort(ideas_, better);
    ideas_.resize(std::min(ideas_.size(), ideas_proved));
    for (Idea& idea : ideas_) confirm(idea);
    std::erase_if(ideas_,
                  [](const Idea& idea) { return !idea.is_whole && idea.reach < fewest_inputs; });
    std::erase_if(ideas_, is_partial);
    if (ideas_.empty()) return must_be_whole ? fit_quotient() : std::nullopt;
    return std::ranges::min(ideas_, better).spellings[0];
  }

 private:
  BigInt value(Int128 x) const {
    return problem_.result.wrap(evaluate(circuit_.graph, x)[circuit_.results[0]]);
  }

  const BigInt& at(Int128 x) {
    const auto known = samples_.find(x);
    return known != samples_.end() ? known->second : samples_[x] = value(x);
  }

  Problem with(const std::string& spec) const {
    return {parse_spec(spec), problem_.type, problem_.result, problem_.range};
  }

  // Where value - slope * x next changes, supposing that it moves one way.
  std::optional<Int128> step_after(Int128 x, int slope) {
    const auto level = [&](Int128 y) { return value(y) - slope * BigInt(y); };
    const BigInt start = level(x);
    Int128 beyond = x;
    for (Int128 stride = 1; level(beyond) == start; stride *= 2) {
      if (beyond == last_) return std::nullopt;
      x = beyond;
      beyond = std::min(last_, x + stride);
    }
    while (beyond - x > 1) {
      const Int128 middle = x + (beyond - x) / 2;
      (level(middle) == start ? x : beyond) = middle;
    }
    at(x);
    at(beyond);
    return beyond;
  }

  // Keeps the first of the spellings that fit the most samples, those below 0 too.
  void propose(Idea idea) {
    std::pair<Int128, Int128> best{-1, 0};
    std::string chosen;
    for (const std::string& spelling : idea.spellings) {
      const Problem problem = with(spelling);
      const auto wrong = std::ranges::find_if(samples_, [&](const auto& sample) {
        return expected(problem, sample.first)->at(0) != sample.second;
      });
      Int128 depth = 1;
      while (first_ - depth >= problem_.range.lo &&
             expected(problem, first_ - depth)->at(0) == value(first_ - depth))
        depth += 1 + depth / 7;
      const std::pair<Int128, Int128> reach{
          (wrong == samples_.end() ? last_ + 1 : wrong->first) - first_, depth};
      if (reach > best) std::tie(best, chosen) = std::tie(reach, spelling);
    }
    idea.spellings = {chosen};
    idea.reach = best.first;
    idea.is_whole = idea.reach > last_ - first_;
    ideas_.push_back(std::move(idea));
  }

  void confirm(Idea& idea) const {
    Problem problem = with(idea.spellings[0]);
    problem.range.lo = first_;
    const std::optional<Range> right = find_extent(problem, circuit_, options_).right;
    idea.reach = right ? right->hi - right->lo + 1 : 0;
    idea.is_whole = right == problem.range;
  }

  void propose_product() {
    if (first_ == last_) return;
    const int bits = problem_.result.bits;
    const auto plainest = [&](const BigInt& pattern) {
      const BigInt small = sign_extend(low_bits(pattern, bits), bits);
      const bool reads_negative = problem_.result.is_signed || bit_length(small) <= bits * 3 / 4;
      return reads_negative ? small : BigInt(low_bits(pattern, bits));
    };
    const BigInt a = plainest(at(first_ + 1) - at(first_));
    if (a != 0) propose({{affine(a, plainest(at(first_) - a * first_))}, 1, true});
  }

  // The slope is a convergent of the continued fraction of some long chord, or a binary fraction.
  void propose_quotients() {
    std::set<std::pair<BigInt, BigInt>> slopes;
    std::optional<Int128> step = step_after(first_, 0);
    const Int128 origin = step.value_or(first_);
    const auto add_convergents = [&](Int128 end) {
      std::array<BigInt, 2> a{0, 1};
      std::array<BigInt, 2> d{1, 0};
      const BigInt climb = at(end) - at(origin);
      for (BigInt rise = abs(climb), run = end - origin; run != 0;
           rise = std::exchange(run, rise % run)) {
        a = {a[1], rise / run * a[1] + a[0]};
        d = {d[1], rise / run * d[1] + d[0]};
        if (a[1] != 0 && d[1] > 1) slopes.emplace(a[1] * climb.sign(), d[1]);
      }
    };
    for (int i = 0; step && i < steps_sampled; ++i, step = step_after(*step, 0))
      add_convergents(*step);
    for (Int128 run = 1; origin + run < last_; run *= 2) add_convergents(origin + run);
    for (BigInt d = 2; d / 2 <= last_ - first_; d *= 2) {
      const BigInt below = floor_div((at(last_) - at(first_)) * d, last_ - first_);
      slopes.emplace(below % 2 != 0 ? below : below + 1, d);
    }
    add_convergents(last_);
    for (Int128 run = 64; run < last_ - first_; run *= 4) {
      const std::optional<Fraction> slope = fit_slope(first_ + run);
      if (!slope) break;
      if (slope->above != 0 && slope->below > 1) slopes.emplace(slope->above, slope->below);
    }
    if (origin > first_ + 1) slopes.emplace(1, origin);
    for (const auto& [a, d] : slopes) propose_quotient(a, d);
  }

  // Each sample confines the b of floor((a*x + b) / d) to an interval.
  void propose_quotient(const BigInt& a, const BigInt& d) {
    std::optional<Interval> b;
    Int128 reach = 0;
    for (const auto& [x, y] : samples_) {
      const BigInt least = y * d - a * x;
      if (b && (least > b->hi || least + d <= b->lo)) break;
      b = b ? Interval{std::max(b->lo, least), std::min(b->hi, least + d - 1)}
            : Interval{least, least + d - 1};
      reach = x - first_ + 1;
    }
    if (reach < 2 * d && reach <= last_ - first_) return;
    const std::string plain = a == -1 ? "x / -" + d.str() : affine(a, 0) + " / " + d.str();
    const std::string biased = bracketed(a, b->lo) + " / " + d.str();
    std::vector<std::string> spellings{plain};
    const BigInt whole = floor_div(b->hi, d);
    if (whole != 0) spellings.push_back(plain + affine(1, whole).substr(1));
    for (const char* rounding : {"floor", "round", "ceil"})
      spellings.push_back(fmt::format("{}({})", rounding, plain));
    spellings.insert(spellings.end(), {biased, "floor(" + biased + ")"});
    propose({spellings, d, abs(a) > 1 && d >= 64 && (d & (d - 1)) == 0});
  }

  // The plainest slope that fits the samples up to `end`. Those that refute one become corners.
  std::optional<Fraction> fit_slope(Int128 end) {
    corners_.insert({first_, end});
    for (int tried = 0; tried < most_slopes_tried; ++tried) {
      std::optional<Fraction> least;
      std::optional<Fraction> most;
      for (const Int128 x : corners_) {
        for (auto next = corners_.upper_bound(x); next != corners_.end(); ++next) {
          const BigInt rise = at(*next) - at(x);
          const Fraction below{rise - 1, *next - x};
          const Fraction above{rise + 1, *next - x};
          if (!least || *least < below) least = below;
          if (!most || above < *most) most = above;
        }
      }
      if (!least || !most || !(*least < *most)) break;
      const Fraction slope = plainest_between(*least, *most);
      const auto height = [&](const auto& sample) -> BigInt {
        return sample.second * slope.below - slope.above * sample.first;
      };
      const auto [low, high] =
          std::ranges::minmax_element(samples_.begin(), samples_.upper_bound(end), {}, height);
      if (height(*high) - height(*low) < slope.below) return slope;
      corners_.insert({low->first, high->first});
    }
    return std::nullopt;
  }

  // For the whole range. Each input on which the prover finds a slope wrong becomes a sample.
  std::optional<std::string> fit_quotient() {
    for (int tried = 0; tried < most_slopes_tried; ++tried) {
      const std::optional<Fraction> slope = fit_slope(last_);
      if (!slope) break;
      propose_quotient(slope->above, slope->below);
      Problem problem = with(ideas_.back().spellings[0]);
      problem.range.lo = first_;
      const Proof proof = prove(problem, circuit_, options_);
      if (proof.verdict == Verdict::proved) return ideas_.back().spellings[0];
      if (!proof.failing_input || samples_.contains(*proof.failing_input)) break;
      at(*proof.failing_input);
    }
    return std::nullopt;
  }

  void propose_remainder() {
    const std::optional<Int128> drop = step_after(first_, 1);
    if (!drop) return;
    const BigInt d = at(*drop - 1) + 1;
    if (d < 2 || at(*drop) != 0) return;
    const BigInt b = floor_mod(-BigInt(*drop), d);
    propose({{bracketed(1, b) + " % " + d.str(), fmt::format("mod({}, {})", affine(1, b), d.str())},
             d});
  }

  // The rare value of a test may be too rare for samples, so the prover looks for it.
  void propose_test() {
    const auto is_bit = [](const auto& sample) { return sample.second == 0 || sample.second == 1; };
    if (last_ - first_ < 3 || !std::ranges::all_of(samples_, is_bit)) return;
    const bool usual = at(first_) + at(first_ + 1) + at(first_ + 2) > 1;
    Problem constant = with(usual ? "x * 0 + 1" : "x * 0");
    constant.range.lo = first_;
    std::vector<BigInt> rare;
    while (rare.size() < 2 && constant.range.lo <= last_) {
      const std::optional<Witness> found = find_extent(constant, circuit_, options_).failure;
      if (!found) return;
      rare.emplace_back(found->x);
      constant.range.lo = found->x + 1;
    }
    if (rare.size() < 2 || abs(rare[1] - rare[0]) < 2) return;
    const BigInt d = abs(rare[1] - rare[0]);
    const std::string test = (usual ? " != " : " == ") + floor_mod(rare[0], d).str();
    propose({{"x % " + d.str() + test, "mod(x, " + d.str() + ")" + test}, d});
  }

  Problem problem_;
  Circuit circuit_;
  ProofOptions options_;
  Int128 first_;
  Int128 last_;
  std::map<Int128, BigInt> samples_;
  std::set<Int128> corners_;
  std::vector<Idea> ideas_;
};

}  // namespace

std::optional<Problem> guess_problem(const Circuit& circuit, Type type, Type result,
                                     const std::optional<Range>& range,
                                     const ProofOptions& options) {
  Problem problem = make_problem(parse_spec("x"), type, result, range);
  ProofOptions brief = options;
  brief.long_runs = false;
  brief.smt2 = nullptr;
  std::vector<std::string> specs;
  for (const Term term : circuit.results) {
    const std::optional<std::string> spec =
        Guesser(problem, {circuit.graph, {term}, circuit.obligations}, brief)
            .guess(range.has_value());
    if (!spec) return std::nullopt;
    specs.push_back(*spec);
  }
  problem.spec = parse_spec(fmt::to_string(fmt::join(specs, ", ")));
  const std::optional<Range> right = find_extent(problem, circuit, options).right;
  if (!right || (range && right != range)) return std::nullopt;
  problem.range = *right;
  return problem;
}

}  // namespace byconst
