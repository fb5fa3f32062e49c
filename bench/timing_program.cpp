#include "bench/timing_program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "bench/templates.hpp"
#include "bench/trace.hpp"
#include "core/error.hpp"
#include "emit/lifted.hpp"
#include "emit/report.hpp"
#include "library/generate.hpp"
#include "read/toolchain.hpp"

namespace byconst {
namespace {

using Values = std::map<std::string, std::string>;

constexpr const char* helper_name = "helper";
constexpr int inputs_on_bare_metal = 64;
constexpr int inputs_on_linux = 1024;

std::string literal_list(const std::vector<BigInt>& values, Type type) {
  constexpr std::size_t per_line = 4;
  std::string text;
  for (std::size_t i = 0; i < values.size(); ++i) {
    text += (i % per_line == 0 ? "\n    " : " ") + c_literal(values[i], type) + ",";
  }
  return text + "\n";
}

// Exactly `count` inputs and their results, in an order that a branch predictor does not learn.
Values test_vectors(const Problem& problem, int count) {
  constexpr std::size_t prime_stride = 7919;
  const std::vector<Sample> samples = sample_inputs(problem, count);
  if (samples.empty()) throw Error("no input in the range keeps the promise of exact()");
  std::vector<BigInt> inputs;
  std::vector<BigInt> results;
  for (int i = 0; i < count; ++i) {
    const Int128 x = samples[i * prime_stride % samples.size()].x;
    inputs.emplace_back(x);
    std::ranges::copy(expected(problem, x).value(), std::back_inserter(results));
  }
  return {{"input_count", std::to_string(count)},
          {"inputs", literal_list(inputs, problem.type)},
          {"expected", literal_list(results, problem.result)}};
}

// run_NAME() for each body, and run_nothing(), whose time is the overhead.
std::string functions_text(const Problem& problem, const std::string& specifiers,
                           std::map<std::string, CBody> bodies) {
  bodies["nothing"].results.assign(result_count(problem), "(" + problem.result.c_name() + ")x");
  std::string text;
  for (const auto& [name, body] : bodies) {
    text += specifiers + " " + storing_function(problem, "run_" + name, body) + "\n";
  }
  return text;
}

Values linux_values(const Solution& solution, std::map<std::string, CBody> bodies) {
  bool divides = false;
  for (const auto& [name, variable] :
       {std::pair{"divide", "hidden_divisor"}, {"libdivide", "libdivide_divisor"}}) {
    const std::string holder = variable;
    bodies[name] = careful_body(solution.problem, *solution.cpu->isa,
                                [&](const std::string& type, const std::string& literal) {
                                  divides = true;
                                  return fmt::format("{}<{}, {}>", holder, type, literal);
                                });
  }
  const std::string specifiers = "inline __attribute__((always_inline))";
  const std::string libdivide =
      storing_function(solution.problem, "run_libdivide", bodies.extract("libdivide").mapped());
  Values values = test_vectors(solution.problem, inputs_on_linux);
  values["divides"] = divides ? "1" : "0";
  values["functions"] =
      fmt::format("{}#ifdef WITH_LIBDIVIDE\n{} {}#endif\n",
                  functions_text(solution.problem, specifiers, bodies), specifiers, libdivide);
  return values;
}

}  // namespace

std::string_view default_counter(const Cpu& cpu) { return toolchain_of(cpu).counters.front(); }

std::string timing_program(const Solution& solution, std::string_view counter) {
  const Cpu& cpu = *solution.cpu;
  const Problem& problem = solution.problem;
  if (!std::ranges::contains(toolchain_of(cpu).counters, counter)) {
    throw Error(fmt::format("{} cannot be timed by {}; use --counter {}", cpu.name, counter,
                            fmt::join(toolchain_of(cpu).counters, " or ")));
  }
  const std::map<std::string, CBody> bodies = {{"byconst", helper_body(problem)},
                                               {"compiler", careful_body(problem, *cpu.isa)}};
  Values values = {{"title", problem_text(problem)},
                   {"cpu", cpu.name},
                   {"flags", fmt::format("{}", fmt::join(cpu.spelling.flags, " "))},
                   {"helper", helper_source(solution)},
                   {"argument", problem.type.c_name()},
                   {"result", problem.result.c_name()},
                   {"result_count", std::to_string(result_count(problem))},
                   {"predicted", std::to_string(solution.cost.cycles)}};
  if (counter == "linux") {
    values.merge(linux_values(solution, bodies));
    return fill_template("linux", values);
  }
  values.merge(test_vectors(problem, inputs_on_bare_metal));
  values["counter"] = fill_template(counter, {});
  values["functions"] = functions_text(problem, "static __attribute__((noinline))", bodies);
  return fill_template("board", values);
}

std::string helper_source(const Solution& solution) {
  return "#ifndef NDEBUG\n#define NDEBUG /* the helper's range check is not to be timed "
         "*/\n#endif\n" +
         source_file(std::array{Helper{helper_name, {solution}}}, {Language::c});
}

CBody helper_body(const Problem& problem) {
  const std::string call = fmt::format("{}(x)", helper_name);
  if (result_count(problem) == 1) return {"", {call}};
  CBody body = {fmt::format("  const __typeof__({0}) all = {0};\n", call)};
  for (int i = 0; i < result_count(problem); ++i)
    body.results.push_back(fmt::format("all.value{}", i));
  return body;
}

}  // namespace byconst
