#include "tests/emit/samples.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <algorithm>
#include <map>

#include "emit/names.hpp"
#include "library/generate.hpp"
#include "solve/solve.hpp"
#include "tests/support/questions.hpp"

namespace byconst::test {
namespace {

Problem problem_of(const char* spec, const char* type, const char* result = nullptr,
                   const char* range = nullptr) {
  return make_problem(parse_spec(spec), parse_type(type),
                      parse_type(result != nullptr ? result : type),
                      range != nullptr ? std::optional(parse_range(range)) : std::nullopt);
}

std::vector<Problem> sample_problems() {
  return {
      problem_of("x", "i8", "i64"),
      problem_of("x * 45", "u32"),
      problem_of("x * -31", "i64"),
      problem_of("x / 1000", "u8"),
      problem_of("x / 7", "u32"),
      problem_of("x / -100", "i16"),
      problem_of("mod(x, 360)", "i32", "u16"),
      problem_of("x % 25 == 0", "u32", "u8"),
      problem_of("exact(x / 12)", "i32"),
      problem_of("x * 9 / 5 + 320", "i32", "i16", "-550..1500"),
      problem_of("x / 10, x % 10", "u16"),
      problem_of("x * 23, x * 81, x * 99", "u32"),
      problem_of("x / 1000, x % 1000", "u64"),
      problem_of("x / 60", "i64"),
      problem_of("x / 2", "i16"),
      problem_of("x / 2", "i64"),
      problem_of("x % 8 != 0", "i32"),
      problem_of("x % 3221225473", "u32"),
  };
}

}  // namespace

std::vector<const Cpu*> sample_cpus() {
  std::vector<const Cpu*> cpus;
  for (const char* name :
       {"arm1176", "cortex-m0", "cortex-m4", "cortex-a53", "rv32i", "sifive-u74", "zen3"}) {
    cpus.push_back(&find_cpu(name));
  }
  return cpus;
}

std::vector<Helper> helpers_for(const Cpu& cpu, std::span<const Problem> problems) {
  Manifest manifest{.cpus = {&cpu}};
  for (const Problem& problem : problems) {
    std::string name = fmt::format("{}_{}", cpu.name, manifest.helpers.size());
    std::ranges::replace(name, '-', '_');
    manifest.helpers.push_back({name, problem, {}, name});
  }
  return solve_helpers(manifest);
}

std::vector<Helper> random_helpers(const Cpu& cpu, int count, std::uint64_t seed) {
  const std::vector<Question> questions = random_questions(count, seed);
  std::vector<Helper> helpers(count);
  tbb::parallel_for(0, count, [&](int i) {
    try {
      helpers[i] = {fmt::format("f{}", i),
                    {solve(questions[i].problem(), cpu, questions[i].settings)}};
    } catch (const Error&) {
      helpers[i] = {};  // its results do not fit
    }
  });
  std::erase_if(helpers, [](const Helper& helper) { return helper.solutions.empty(); });
  return helpers;
}

const std::vector<Helper>& sample_helpers(const Cpu& cpu) {
  static std::map<const Cpu*, std::vector<Helper>> solved;
  if (!solved.contains(&cpu)) solved[&cpu] = helpers_for(cpu, sample_problems());
  return solved[&cpu];
}

std::string call_of(const Helper& helper, const std::string& argument, std::size_t result) {
  const std::string call = fmt::format("{}({})", helper.name, argument);
  return helper.problem().spec.results.size() == 1
             ? call
             : call + "." + field_names(helper.problem().spec, Language::c)[result];
}

}  // namespace byconst::test
