// Rust's `const fn` can hold no inline assembly, so these helpers are always arithmetic. They use
// only `core`, and so suit `no_std` crates.
#include <fmt/format.h>

#include <algorithm>

#include "emit/conditions.hpp"
#include "emit/lifted.hpp"
#include "emit/names.hpp"
#include "emit/writers.hpp"

namespace byconst {
namespace {

constexpr Language rust = Language::rust;

// Several results are a tuple, unless the spec names one: then a struct has these fields.
std::vector<std::string> fields_of(const Helper& helper) {
  const Spec& spec = helper.problem().spec;
  const bool is_tuple = std::ranges::all_of(spec.results, &std::string::empty, &SpecResult::name);
  return is_tuple || spec.results.size() == 1 ? std::vector<std::string>{}
                                              : field_names(spec, rust);
}

std::string results_struct(const Helper& helper) {
  std::string fields;
  for (const std::string& name : fields_of(helper))
    fields += fmt::format("    pub {}: {},\n", name, helper.problem().result.name());
  if (fields.empty()) return "";
  return fmt::format(
      "/// The results of [`{}`].\n#[allow(dead_code, missing_docs, non_camel_case_types, "
      "non_snake_case)]\n"
      "#[derive(Clone, Copy, Debug, PartialEq, Eq)]\npub struct {} {{\n{}}}\n\n",
      helper.name, results_name(helper.name), fields);
}

std::string block(const Helper& helper, const Body& body, int spaces) {
  std::vector<std::string> lines = body.statements;
  std::vector<std::string> fields = fields_of(helper);
  for (std::size_t i = 0; i < fields.size(); ++i) fields[i] += ": " + body.results[i];
  lines.push_back(body.results.size() == 1 ? body.results[0]
                  : fields.empty()         ? fmt::format("({})", fmt::join(body.results, ", "))
                                           : fmt::format("{} {{ {} }}", results_name(helper.name),
                                                         fmt::join(fields, ", ")));
  return indented(lines, spaces);
}

std::string function_body(const Helper& helper, std::span<const CpuChoice> choices) {
  const Body& fallback = helper.fallback;
  const auto body_of = [&](const CpuChoice& choice) {
    return helper.arithmetic[choice.index].value_or(fallback);
  };
  while (!choices.empty() && body_of(choices.back()) == fallback) {
    choices = choices.first(choices.size() - 1);
  }
  if (choices.empty()) return block(helper, fallback, 4);
  std::string text = "    ";
  for (const CpuChoice& choice : choices) {
    text += fmt::format("if cfg!({}) {{\n{}    }} else ", choice.condition,
                        block(helper, body_of(choice), 8));
  }
  return text + fmt::format("{{\n{}    }}\n", block(helper, fallback, 8));
}

std::string limits(const Helper& helper) {
  const Problem& problem = helper.problem();
  if (problem.range == problem.type.range()) return "";
  std::string text;
  for (const auto& [end, value] : {std::pair{"min", problem.range.lo}, {"max", problem.range.hi}}) {
    text += fmt::format(
        "/// An end of the range of [`{}`].\n#[allow(dead_code)]\npub const {}: {} = {};\n",
        helper.name, limit_name(helper.name, end, rust), problem.type.name(), decimal(value));
  }
  return text + "\n";
}

std::string function(const Helper& helper, std::span<const CpuChoice> choices) {
  const Problem& problem = helper.problem();
  const std::vector<std::string> types(result_count(problem), problem.result.name());
  const std::string returned = types.size() == 1 ? types[0]
                               : !fields_of(helper).empty()
                                   ? results_name(helper.name)
                                   : fmt::format("({})", fmt::join(types, ", "));
  const std::vector<std::string> tests = range_tests(helper, rust);
  return fmt::format(
      "{}{}#[allow(dead_code, non_snake_case)]\n#[inline]\npub const fn {}(x: {}) -> {} "
      "{{\n{}{}}}\n",
      limits(helper) + results_struct(helper), comment_on(helper, helper.solutions, "/// "),
      helper.name, problem.type.name(), returned,
      tests.empty() ? "" : fmt::format("    debug_assert!({});\n", fmt::join(tests, " && ")),
      function_body(helper, choices));
}

}  // namespace

std::string rust_module(std::span<const Helper> helpers, const SourceOptions& options) {
  const std::vector<CpuChoice> choices = cpu_choices(cpus_of(helpers), rust);
  std::string text = fmt::format("// {}\n", notice(options));
  for (const Helper& helper : helpers) text += "\n" + function(helper, choices);
  return text;
}

}  // namespace byconst
