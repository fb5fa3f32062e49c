// Times the prover on byconst's own answers, beside the baseline: the same claim given to the `z3`
// program as one query on bit-vectors.
#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>
#include <ctime>

#include "bench/program_main.hpp"
#include "core/error.hpp"
#include "emit/lifted.hpp"
#include "solve/solve.hpp"
#include "system/process.hpp"
#include "verify/z3.hpp"

namespace byconst {
namespace {

constexpr int repeats = 9;
constexpr int baseline_seconds = 5;

struct Row {
  const char* cpu;
  const char* type;
  const char* spec;
};

constexpr std::array<Row, 12> rows{{
    {"rv32i", "u32", "x * 1000"},
    {"cortex-m0", "u16", "x / 10"},
    {"cortex-m4", "u32", "x / 10"},
    {"cortex-m4", "u32", "x % 25 == 0"},
    {"cortex-m0", "u32", "x / 1000"},
    {"rv32i", "i32", "x / 1000"},
    {"rv32i", "u32", "x % 3329"},
    {"zen3", "i64", "x / 1000000"},
    {"cortex-m4", "u64", "x / 1000"},
    {"cortex-m0", "u64", "x / 1000000000"},
    {"rv32i", "u64", "x % 1000000007"},
    {"rv32i", "i64", "x / 1000000"},
}};

// Of CPU time, ours and our children's, which other work on the machine disturbs least.
template <class Job>
double milliseconds(Job job) {
  const auto now = [] {
    rusage children{};
    getrusage(RUSAGE_CHILDREN, &children);
    const auto of = [](const timeval& time) { return 1e3 * time.tv_sec + 1e-3 * time.tv_usec; };
    return 1e3 * std::clock() / CLOCKS_PER_SEC + of(children.ru_utime) + of(children.ru_stime);
  };
  const double start = now();
  job();
  return now() - start;
}

double time_prover(const Problem& problem, const Circuit& circuit) {
  std::array<double, repeats> times{};
  for (double& time : times) {
    time = milliseconds([&] {
      if (prove(problem, circuit).verdict != Verdict::proved)
        throw Error("an answer is not proved");
    });
  }
  std::ranges::sort(times);
  return times[repeats / 2];
}

std::string time_baseline(const Problem& problem, const Circuit& circuit) {
  const Claim claim{problem, &circuit};
  const std::string query = bit_vector_query(claim, claim_circuit(claim).value());
  std::string answer;
  const double time = milliseconds([&] {
    answer = run({"prlimit", fmt::format("--cpu={}", baseline_seconds), "z3", "-in"}, {query}).out;
  });
  return answer.starts_with("unsat") ? fmt::format("{:.0f}", time)
                                     : fmt::format("over {}", 1000 * baseline_seconds);
}

void print_table() {
  fmt::print(
      "| CPU | Type | Spec | Instructions | Prover, ms | Bit-vectors, ms "
      "|\n|---|---|---|--:|--:|--:|\n");
  for (const auto& [cpu, type, spec] : rows) {
    const Problem problem = make_problem(parse_spec(spec), parse_type(type));
    const Solution solution = solve(problem, find_cpu(cpu));
    const Circuit circuit = lift(solution).circuit;
    fmt::print("| {} | {} | `{}` | {} | {:.2f} | {} |\n", cpu, type, spec, solution.cost.length,
               time_prover(problem, circuit), time_baseline(problem, circuit));
  }
}

}  // namespace
}  // namespace byconst

int main() { return byconst::program_main(byconst::print_table); }
