#include "verify/diagnose.hpp"

#include <algorithm>
#include <random>

#include "core/bounds.hpp"
#include "verify/run_all.hpp"

namespace byconst {
namespace {

constexpr std::int64_t quick_run = 50'000'000;  // in the units of Runner::cost(); about one proof
constexpr int most_undecided = 3;
constexpr int most_error_proofs = 150;

Int128 magnitude(Int128 x) { return x < 0 ? -x : x; }

// Bisects one side of 0, by magnitude.
class Side {
 public:
  Side(Problem problem, const Circuit& circuit, ProofOptions options, const Runner* runner,
       int sign)
      : problem_(std::move(problem)),
        circuit_(&circuit),
        options_(std::move(options)),
        runner_(runner),
        sign_(sign) {
    const Range& range = problem_.range;
    from_ = sign > 0 ? std::max<Int128>(range.lo, 0) : std::max<Int128>(-range.hi, 1);
    to_ = sign > 0 ? range.hi : -range.lo;
    options_.smt2 = nullptr;
  }

  void note(const Witness& witness) {
    if ((witness.x < 0) != (sign_ < 0)) return;
    failure_ = witness;
    to_ = magnitude(witness.x) - 1;
  }

  void search() {
    if (from_ <= to_) probe(std::min(to_, from_ + run_length() / 8));
    Int128 longest = to_;
    for (int undecided = 0; from_ <= to_ && undecided < most_undecided;) {
      const Int128 end = std::min(next_end(), from_ + longest);
      if (probe(end)) continue;
      ++undecided;
      longest = (end - from_) / 16;
      if (!failure_) break;
    }
  }

  Int128 first_unproved() const { return from_; }
  bool is_settled() const { return from_ > to_; }
  const std::optional<Witness>& failure() const { return failure_; }

 private:
  Int128 run_length() const { return runner_ != nullptr ? quick_run / runner_->cost() : 0; }

  // Halves the number of bits in doubt, and then the number of inputs.
  Int128 next_end() const {
    if (!failure_ || to_ - from_ < run_length()) return to_;
    const int spread = bit_length(static_cast<Uint128>(to_ / (from_ + 1)));
    return spread > 2 ? (from_ + 1) << spread / 2 : from_ + (to_ - from_) / 2;
  }

  // Decides the magnitudes up to `end`, if it can.
  bool probe(Int128 end) {
    problem_.range = sign_ > 0 ? Range{from_, end} : Range{-end, -from_};
    if (end - from_ < run_length()) {
      const std::optional<Int128> x = runner_->first_failure(problem_.range, sign_ > 0);
      if (x) note({*x});
      from_ = x ? magnitude(*x) : end + 1;
      return true;
    }
    const Proof proof = prove(problem_, *circuit_, options_);
    if (proof.verdict == Verdict::wrong) note({*proof.failing_input, proof.unknowns});
    if (proof.verdict == Verdict::proved) from_ = end + 1;
    return proof.verdict != Verdict::unknown;
  }

  Problem problem_;
  const Circuit* circuit_;
  ProofOptions options_;
  const Runner* runner_;
  int sign_;
  Int128 from_ = 0;  // all below is right
  Int128 to_ = 0;    // the next, if any, fails
  std::optional<Witness> failure_;
};

std::vector<std::string> unknowns_that_matter(const Claim& claim, const Witness& failure) {
  const std::vector<std::string>& names = claim.circuit->graph.unknown_names();
  const Trial original = try_input(claim, failure);
  std::mt19937_64 random;
  std::vector<std::string> found;
  for (std::size_t i = 0; i < names.size(); ++i) {
    Witness changed = failure;
    changed.unknowns.resize(names.size());
    const Uint128 was = changed.unknowns[i];
    const auto matters = [&](Uint128 value) {
      changed.unknowns[i] = value;
      const Trial trial = try_input(claim, changed);
      return trial.got != original.got || trial.broken != original.broken;
    };
    if (std::ranges::any_of(std::array<Uint128, 5>{0, ~was, was ^ 1, random(), random()}, matters))
      found.push_back(names[i]);
  }
  return found;
}

// The worst error of one sign: claims that the worst so far is the limit, and when that is refuted
// overshoots by a growing stride, then bisects.
class ErrorSearch {
 public:
  ErrorSearch(const Problem& problem, const Circuit& circuit, int sign)
      : claim_{problem, &circuit}, sign_(sign) {
    const SpecBounds bounds(problem.spec, problem.range);
    for (const SpecResult& result : problem.spec.results) {
      const Interval values = result.wraps ? Interval{} : bounds.of(result.value);
      limit_ = std::max({limit_, abs(values.lo), abs(values.hi)});
    }
    limit_ += power_of_two(problem.result.bits);
  }

  WorstError search(const Witness& start, std::int64_t effort) {
    observe(start);
    for (const Int128 x : probing_inputs(claim_.problem, 300)) observe({x});
    BigInt ceiling = limit_;
    BigInt stride = 0;
    for (int proofs = 0; *reached_ < ceiling && proofs < most_error_proofs; ++proofs) {
      const BigInt trial = *reached_ + std::min(stride, (ceiling - *reached_) / 2);
      const Tolerance tolerance = sign_ > 0 ? Tolerance{limit_, trial} : Tolerance{trial, limit_};
      const Proof proof = prove(claim_.problem, *claim_.circuit, {effort, false, tolerance});
      if (proof.verdict == Verdict::unknown) break;
      if (proof.verdict == Verdict::proved) ceiling = trial;
      if (proof.verdict == Verdict::wrong) observe({*proof.failing_input, proof.unknowns});
      stride = 4 * stride + 1;
    }
    return {*reached_ * sign_, x_, *reached_ >= ceiling};
  }

 private:
  void observe(const Witness& witness) {
    const Trial trial = try_input(claim_, witness);
    for (std::size_t i = 0; i < trial.got.size(); ++i) {
      const BigInt error = (trial.got[i] - trial.expected[i]) * sign_;
      if (reached_ && error <= *reached_) continue;
      reached_ = error;
      x_ = witness.x;
    }
  }

  Claim claim_;
  int sign_;
  BigInt limit_;  // no error is as large
  std::optional<BigInt> reached_;
  Int128 x_ = 0;
};

// Just the values, in the result type.
Circuit bare(Circuit circuit, Type result) {
  circuit.obligations.clear();
  for (Term& term : circuit.results) term = circuit.graph.resize(Op::trunc, term, result.bits);
  return circuit;
}

}  // namespace

Extent find_extent(const Problem& problem, const Circuit& circuit, const ProofOptions& options,
                   const std::optional<Witness>& known) {
  std::optional<Runner> runner;
  if (const auto check = claim_circuit({problem, &circuit, options.tolerance}))
    runner.emplace(*check);
  const Runner* usable = runner && !runner->reads_unknowns() ? &*runner : nullptr;
  Side above(problem, circuit, options, usable, 1);
  Side below(problem, circuit, options, usable, -1);
  Extent extent;
  for (Side* side : {&above, &below}) {
    if (known) side->note(*known);
    side->search();
    extent.is_exact &= side->is_settled();
    const std::optional<Witness>& failure = side->failure();
    if (failure && (!extent.failure || magnitude(failure->x) < magnitude(extent.failure->x)))
      extent.failure = failure;
  }
  const Range right{std::max(problem.range.lo, 1 - below.first_unproved()),
                    std::min(problem.range.hi, above.first_unproved() - 1)};
  if (right.contains(std::clamp<Int128>(0, problem.range.lo, problem.range.hi)))
    extent.right = right;
  return extent;
}

Diagnosis diagnose(const Problem& problem, const Circuit& circuit, const ProofOptions& options,
                   const Proof& proof) {
  Diagnosis diagnosis{
      find_extent(problem, circuit, options, Witness{*proof.failing_input, proof.unknowns})};
  const Witness& failure = *diagnosis.extent.failure;
  const Claim claim{problem, &circuit, options.tolerance};
  const Trial trial = try_input(claim, failure);
  diagnosis.result = trial.first_wrong.value_or(0);
  diagnosis.got = trial.got.at(diagnosis.result);
  diagnosis.expected = trial.expected.at(diagnosis.result);
  diagnosis.fits = problem.result.wrap(low_bits(diagnosis.expected, 64)) == diagnosis.expected;
  if (trial.broken != nullptr) diagnosis.broken = *trial.broken;
  diagnosis.unset = unknowns_that_matter(claim, failure);
  if (options.tolerance.modulus != 0 || diagnosis.broken || !diagnosis.unset.empty() ||
      !circuit.is_wholly_read())
    return diagnosis;
  const Circuit values = bare(circuit, problem.result);
  for (const int sign : {-1, 1}) {
    diagnosis.worst.push_back(ErrorSearch(problem, values, sign).search(failure, options.effort));
  }
  return diagnosis;
}

}  // namespace byconst
