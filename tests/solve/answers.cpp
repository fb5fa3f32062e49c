#include "tests/solve/answers.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

#include "core/error.hpp"
#include "machine/assembly.hpp"
#include "solve/solve.hpp"
#include "tests/support/emulator.hpp"

namespace byconst::test {
namespace {

// A refusal has cause if the input that it names gives a value outside the result type.
bool has_cause(const Problem& problem, const std::string& message) {
  const std::string opening = "at x = ";
  if (!message.starts_with(opening)) return probing_inputs(problem, 100).empty();
  const BigInt x =
      parse_integer(message.substr(opening.size(), message.find(',') - opening.size()));
  return misfit(problem, static_cast<Int128>(x)).has_value();
}

std::string broken_setting(const Solution& solution) {
  if (!solution.faults.empty()) return solution.faults.front();
  const auto multiplies = [](const Instruction& instruction) {
    return is_multiply_or_divide(effects(instruction).timing);
  };
  if (solution.settings.no_mul && std::ranges::any_of(solution.program, multiplies))
    return "multiplies";
  if (solution.settings.constant_time && !is_constant_time(*solution.cpu, solution.program))
    return "is not constant time";
  return "";
}

}  // namespace

Solution answer(const Question& question) {
  return solve(question.problem(), find_cpu(question.cpu), question.settings);
}

std::vector<std::string> faults_in_answers(const std::vector<Question>& questions, int* answered) {
  std::vector<std::optional<Solution>> solutions(questions.size());
  std::vector<std::string> failures(questions.size());
  tbb::parallel_for(std::size_t{0}, questions.size(), [&](std::size_t i) {
    try {
      solutions[i] = answer(questions[i]);
      failures[i] = broken_setting(*solutions[i]);
    } catch (const Error& refusal) {
      if (!has_cause(questions[i].problem(), refusal.what())) failures[i] = refusal.what();
    } catch (const std::exception& failure) {
      failures[i] = failure.what();
    }
  });

  std::vector<std::string> faults;
  std::map<std::string, std::vector<AssemblyAnswer>> batches;
  for (std::size_t i = 0; i < questions.size(); ++i) {
    if (!failures[i].empty()) faults.push_back(questions[i].command() + ": " + failures[i]);
    const std::optional<int>& most = questions[i].most_cycles;
    if (most && (!solutions[i] || solutions[i]->cost.cycles > *most))
      faults.push_back(fmt::format("{}: no answer in {} cycles", questions[i].command(), *most));
    if (!solutions[i]) continue;
    const std::string name = fmt::format("f{}", i);
    batches[questions[i].cpu].push_back(
        {name, assembly_file(*solutions[i]->cpu->isa, solutions[i]->program, name),
         solutions[i]->problem});
    if (answered != nullptr) ++*answered;
  }
  for (const auto& [cpu, batch] : batches) {
    for (const std::string& fault : find_faults(find_cpu(cpu), batch))
      faults.push_back(cpu + ": " + fault);
  }
  return faults;
}

std::vector<std::string> faults_against(std::span<const Goalpost> goalposts) {
  std::vector<Question> questions;
  for (const Goalpost& goalpost : goalposts) {
    questions.push_back({.cpu = goalpost.cpu,
                         .spec = goalpost.spec,
                         .type = parse_type(goalpost.type),
                         .most_cycles = goalpost.cycles});
  }
  return faults_in_answers(questions);
}

}  // namespace byconst::test
