#include "solve/solve.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include "core/error.hpp"
#include "machine/lift.hpp"
#include "search/search.hpp"
#include "solve/adders.hpp"
#include "verify/prove.hpp"

namespace byconst {
namespace {

// The prover may give up on so many candidates of each search. If that leaves nothing proved, it
// takes its time over a few.
constexpr int quick_attempts = 4;
constexpr int patient_attempts = 2;
constexpr std::int64_t patient_effort = 3 * default_effort;

// More effort never gives a worse answer, because it repeats the searches of less: the efforts are
// 1, the default, and each tenfold of that. The greatest comes first, as it usually wins.
std::vector<std::int64_t> efforts_up_to(std::int64_t effort) {
  std::vector<std::int64_t> efforts{1};
  for (std::int64_t at = default_effort; at <= effort; at *= 10)
    efforts.insert(efforts.begin(), at);
  return efforts;
}

Lifted lift_for(const Problem& problem, const Cpu& cpu, const Program& program) {
  const auto results = static_cast<int>(problem.spec.results.size());
  const Signature signature = cpu.isa->signature(problem.type, problem.result, results);
  return lift(*cpu.isa, program, signature, problem.type, problem.result, results);
}

Proof prove_program(const Problem& problem, const Lifted& lifted, const ProofOptions& options) {
  if (!lifted.clobbered.empty()) return {Verdict::wrong};
  Proof proof = prove(problem, lifted.circuit, options);
  if (proof.failing_input) require_fit_at(problem, *proof.failing_input);
  return proof;
}

struct Proved {
  Candidate* candidate = nullptr;
  std::string proof;
  Circuit circuit;
  std::vector<std::string> faults;
};

// Replaces `best` with the first of the candidates that is better and can be proved.
void prove_better(const Problem& problem, const Cpu& cpu, std::vector<Candidate>& candidates,
                  const ProofOptions& options, int most_undecided, Proved& best) {
  for (Candidate& candidate : candidates) {
    if (best.candidate != nullptr && candidate.code.rank >= best.candidate->code.rank) return;
    Lifted lifted = lift_for(problem, cpu, candidate.code.program);
    const Proof proof = prove_program(problem, lifted, options);
    if (proof.verdict == Verdict::proved)
      best = {&candidate, proof.method, std::move(lifted.circuit), best.faults};
    if (proof.verdict == Verdict::wrong && candidate.certain) {
      best.faults.push_back("a certain candidate is wrong: " + candidate.method);
    }
    if (proof.verdict == Verdict::unknown && --most_undecided == 0) return;
  }
}

// In the narrowest class that holds the answer.
Optimality optimality_of(Proved& best, Goal goal, const std::vector<LowerBound>& bounds) {
  const Cost& cost = best.candidate->code.cost;
  const int figure = ranking(cost, goal)[0];
  for (const auto& [least, kind] : bounds) {
    if (!kind->holds(best.circuit, cost.length)) continue;
    if (figure >= least) return {figure == least, least, std::string(kind->name)};
    best.faults.push_back(fmt::format("it undercuts the bound of {} among {}", least, kind->name));
  }
  return {false, 0, std::string(all_programs.name)};
}

}  // namespace

Solution solve(const Problem& problem, const Cpu& cpu, const Settings& settings) {
  if (cpu.isa->is_model) return solve_adders(problem, cpu, settings);
  require_results_fit(problem);
  const std::vector<std::int64_t> efforts = efforts_up_to(settings.effort);
  std::vector<SearchResult> found(efforts.size());
  tbb::parallel_for(std::size_t{0}, efforts.size(), [&](std::size_t level) {
    Settings at_level = settings;
    at_level.effort = efforts[level];
    found[level] = search(problem, cpu, at_level);
  });

  Proved best;
  for (std::size_t level = 0; level < efforts.size(); ++level) {
    prove_better(problem, cpu, found[level].candidates,
                 {std::max(efforts[level], default_effort), false}, quick_attempts, best);
  }
  if (best.candidate == nullptr) {
    prove_better(problem, cpu, found.back().candidates, {patient_effort, true}, patient_attempts,
                 best);
  }
  if (best.candidate == nullptr) {
    throw Undecided(fmt::format(
        "no sequence for {} could be proved within the budget: raise --effort", problem.spec.text));
  }
  Lowered& code = best.candidate->code;
  const Optimality optimality = optimality_of(best, settings.goal, found.front().bounds);
  return {problem,    &cpu,
          settings,   std::move(code.program),
          code.cost,  best.candidate->method,
          best.proof, optimality,
          best.faults};
}

}  // namespace byconst
