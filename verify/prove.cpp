#include "verify/prove.hpp"

#include <algorithm>
#include <random>
#include <ranges>
#include <stdexcept>

#include "verify/claim.hpp"
#include "verify/integers/argue.hpp"
#include "verify/run_all.hpp"
#include "verify/z3.hpp"

namespace byconst {
namespace {

constexpr int random_inputs = 36;
constexpr int fewest_cases = 16;
constexpr Int128 largest_case = 1 << 20;
constexpr const char* by_algebra = "Z3, bit-vector algebra";

// At the default effort.
constexpr std::int64_t short_search = 8'000'000;  // in the units of integers::Budget
constexpr std::int64_t long_search = 64'000'000;
constexpr std::int64_t short_run = 1'000'000'000;  // in the units of Runner::cost()
constexpr std::int64_t long_run = 2'000'000'000'000;
constexpr Int128 most_inputs_run = Int128{1} << 32;

// A higher effort gives the prover more work; a lower one is meant for the search alone.
std::int64_t scaled(std::int64_t work, std::int64_t effort) {
  return work / default_effort * std::clamp<std::int64_t>(effort, default_effort, 1'000'000);
}

Proof proved(std::string method) { return {Verdict::proved, std::move(method)}; }

// Only the interpreter calls code wrong.
std::optional<Proof> refuted_by(const Claim& claim, Witness witness) {
  if (!claim.problem.range.contains(witness.x) || try_input(claim, witness).right)
    return std::nullopt;
  return Proof{Verdict::wrong, "", witness.x, std::move(witness.unknowns)};
}

std::optional<Proof> by_sampling(const Claim& claim) {
  std::mt19937_64 random;
  Witness witness{0, std::vector<Uint128>(claim.circuit->graph.unknown_names().size())};
  for (const Int128 x : claim.probes) {
    witness.x = x;
    for (Uint128& value : witness.unknowns) value = random() * (Uint128{1} << 64 | 1);
    if (auto proof = refuted_by(claim, witness)) return proof;
  }
  return std::nullopt;
}

// If not, the code and the spec became one and the same linear form.
bool has_steps(const integers::Facts& facts) {
  return std::ranges::any_of(facts,
                             [](const integers::Fact& fact) { return fact.needed && !fact.given; });
}

std::optional<Proof> by_integers(const Claim& claim, std::int64_t work, std::string* smt2) {
  integers::Argument argument = integers::argue(claim, work);
  if (argument.answer == integers::Answer::fails)
    return refuted_by(claim, std::move(argument.witness));
  if (argument.answer != integers::Answer::holds) return std::nullopt;
  if (std::ranges::none_of(argument.parts, has_steps)) {
    const std::optional<ClaimCircuit> check = claim_circuit(claim);
    return proved(check && z3_simplifies(*check) ? by_algebra
                                                 : "integer algebra, with no step left for Z3");
  }
  const auto is_confirmed = [&](const integers::Facts& facts) { return z3_confirms(facts, smt2); };
  if (!std::ranges::all_of(argument.parts, is_confirmed)) return std::nullopt;
  return proved("Z3, linear integer arithmetic");
}

std::optional<Proof> by_running(const Claim& claim, const ClaimCircuit& check, std::int64_t work) {
  const Range& range = claim.problem.range;
  const Int128 count = range.hi - range.lo + 1;
  const Runner runner(check);
  if (count > most_inputs_run || count * runner.cost() > work) return std::nullopt;
  if (const auto x = runner.first_failure(range)) return refuted_by(claim, {*x});
  if (runner.reads_unknowns() && Runner(regardless_of_unknowns(check)).first_failure(range)) {
    return std::nullopt;
  }
  return proved("running all " + decimal(count) + " inputs");
}

// The small inputs that a long chain of cases compares x with, if there is one.
std::optional<Range> special_inputs(const Problem& problem, const TermGraph& graph) {
  std::vector<Int128> found;
  for (Term term = 0; term < graph.size(); ++term) {
    const auto [a, b, unused] = graph[term].args;
    const Op op = graph[term].op;  // a CPU compares by subtracting
    if ((op != Op::eq && op != Op::sub && op != Op::add) || !graph.is_constant(b)) continue;
    const Term inner = arity(graph[a].op) == 1 ? graph[a].args[0] : a;
    const Int128 x = problem.type.wrap(op == Op::add ? -graph[b].value : graph[b].value);
    if (graph[inner].op == Op::input && problem.range.contains(x) &&
        Range{-largest_case, largest_case}.contains(x)) {
      found.push_back(x);
    }
  }
  if (std::ssize(found) < fewest_cases) return std::nullopt;
  return Range{std::ranges::min(found), std::ranges::max(found)};
}

// Runs those, and argues about the inputs on either side, where no case applies.
std::optional<Proof> by_cases(const Claim& claim, ProofOptions options) {
  const Range& range = claim.problem.range;
  const std::optional<Range> special = special_inputs(claim.problem, claim.circuit->graph);
  const std::optional<ClaimCircuit> check = special ? claim_circuit(claim) : std::nullopt;
  if (!check) return std::nullopt;
  Claim part = claim;
  part.problem.range = *special;
  std::optional<Proof> proof = by_running(part, *check, long_run);
  options.smt2 = nullptr;
  for (const Range side : {Range{range.lo, special->lo - 1}, Range{special->hi + 1, range.hi}}) {
    if (!proof || proof->verdict != Verdict::proved || side.lo > side.hi) continue;
    part.problem.range = side;
    const Proof beyond = prove(part.problem, *claim.circuit, options);
    proof = beyond.verdict == Verdict::proved ? proved(proof->method + ", then " + beyond.method)
                                              : beyond;
  }
  return proof;
}

}  // namespace

Proof prove(const Problem& problem, const Circuit& circuit, const ProofOptions& options) {
  if (circuit.results.size() != problem.spec.results.size()) {
    throw std::logic_error("a circuit must have one result for each result of the spec");
  }
  Claim claim{problem, &circuit, options.tolerance};
  if (z3_confirms_linear(claim, options.smt2)) return proved(by_algebra);

  claim.probes = probing_inputs(problem, random_inputs);
  std::optional<Proof> proof = by_sampling(claim);
  // An unrolled loop or a table is hard to argue about, and often has few inputs.
  const auto chooses = [&](Term term) { return circuit.graph[term].op == Op::select; };
  if (!proof &&
      std::ranges::count_if(std::views::iota(Term{0}, static_cast<Term>(circuit.graph.size())),
                            chooses) >= fewest_cases) {
    if (const auto check = claim_circuit(claim)) proof = by_running(claim, *check, short_run);
  }
  if (!proof) proof = by_cases(claim, options);
  for (const std::int64_t work : {short_search, long_search}) {
    if (proof || (work == long_search && !options.long_runs)) break;
    proof = by_integers(claim, scaled(work, options.effort), options.smt2);
  }
  if (proof && (options.smt2 == nullptr || !options.smt2->empty())) return *proof;

  if (const std::optional<ClaimCircuit> check = claim_circuit(claim)) {
    if (options.smt2 != nullptr) *options.smt2 = bit_vector_query(claim, *check);
    const std::int64_t work = scaled(options.long_runs ? long_run : short_run, options.effort);
    if (!proof) proof = by_running(claim, *check, work);
  }
  return proof.value_or(Proof{});
}

}  // namespace byconst
