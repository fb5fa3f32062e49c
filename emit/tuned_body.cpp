#include "emit/tuned_body.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emit/dataflow.hpp"
#include "emit/inline_assembly.hpp"
#include "emit/lifted.hpp"
#include "machine/definition.hpp"

namespace byconst {
namespace {

// Compilers rewrite chains of shifts and adds, and for the smaller cores they rewrite multiplies by
// constants too. They leave alone one plain instruction, and on the large cores one multiply
// with its shift.
bool compilers_keep(const Solution& solution, std::span<const FlowStep> steps) {
  std::vector<Timing> work;
  for (const FlowStep& step : steps) {
    if (step.skip != nullptr) return false;
    const Timing timing = effects(*step.instruction).timing;
    if (step.kind == FlowStep::Kind::compute && timing != Timing::move) work.push_back(timing);
  }
  const auto multiplies = std::ranges::count_if(work, is_multiply_or_divide);
  if (work.size() <= 1 && multiplies == 0) return true;
  if (!solution.cpu->isa->definition->inline_assembly.compilers_keep_multiplies) return false;
  if (solution.settings.goal != Goal::speed) return false;
  const bool accumulates = std::ranges::contains(work, Timing::multiply_long_add);
  return multiplies == 1 && !accumulates &&
         std::ranges::count_if(work, is_plain_shift) == std::ssize(work) - 1;
}

}  // namespace

std::optional<Body> tuned_body(const Solution& solution, const Lifted& lifted, Language language) {
  if (solution.cpu->isa->is_model) return std::nullopt;
  const auto steps = essential_steps(solution, lifted, TakeOut::constants);
  if (!steps || (!solution.settings.constant_time && compilers_keep(solution, *steps)))
    return std::nullopt;
  return inline_assembly_body(solution, lifted, language);
}

// Two results come back in the two return registers, which C knows as one 64-bit number on a 32-bit
// CPU and as a struct of two on a 64-bit one.
AssemblyCall assembly_call(const Solution& solution, const std::string& name) {
  const Problem& problem = solution.problem;
  const std::string function = "byconst_assembly_" + name;
  const std::string result = problem.result.c_name();
  const auto declared = [&](const std::string& returned, const std::string& more_parameters = "") {
    return fmt::format("{} {}({} x{}) __asm__(\"{}\");\n", returned, function,
                       problem.type.c_name(), more_parameters, name);
  };
  const auto pair_in = [&](const std::string& type, const char* first, const char* second) {
    return Body{{fmt::format("const {} pair = {}(x);", type, function)},
                {fmt::format("({}){}", result, first), fmt::format("({}){}", result, second)}};
  };
  const int count = result_count(problem);
  if (count == 1) return {declared(result), {{}, {function + "(x)"}}};
  if (signature_of(solution).result_array.exists()) {
    Body body{{fmt::format("{} results[{}];", result, count), function + "(x, results);"}};
    for (int i = 0; i < count; ++i) body.results.push_back(fmt::format("results[{}]", i));
    return {declared("void", ", " + result + "* results"), body};
  }
  if (solution.cpu->isa->word_bits == 32) {
    return {declared("uint64_t"), pair_in("uint64_t", "pair", "(pair >> 32)")};
  }
  const std::string pair = "struct byconst_pair_" + name;
  return {pair + " { uint64_t first, second; };\n" + declared(pair),
          pair_in(pair, "pair.first", "pair.second")};
}

}  // namespace byconst
