// A helper is plain arithmetic, right everywhere and in constant expressions. On a CPU for which
// compilers would spoil that, it hands a run-time x to a function that holds the exact sequence.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/error.hpp"
#include "emit/c_support.hpp"
#include "emit/conditions.hpp"
#include "emit/library_names.hpp"
#include "emit/lifted.hpp"
#include "emit/names.hpp"
#include "emit/tuned_body.hpp"
#include "emit/writers.hpp"
#include "machine/definition.hpp"

namespace byconst {
namespace {

// The functions that hold exact sequences, in groups that share a test.
class TunedFunctions {
 public:
  // Gives the macro that calls it wherever the test holds.
  std::string add(const std::string& test, const std::string& function) {
    auto group = std::ranges::find(groups_, test, &Group::test);
    if (group == groups_.end()) group = groups_.insert(group, {test});
    group->functions += function;
    return macro(group - groups_.begin());
  }

  // A build in which no test holds is stopped.
  void require_any(const std::vector<std::string>& tests, const std::string& message) {
    promises_.try_emplace(fmt::format("!({})", fmt::join(tests, ") && \\\n    !(")), message);
  }

  std::string around(const std::string& helpers) const {
    std::string before;
    std::string after;
    for (const auto& [broken, message] : promises_) {
      before +=
          fmt::format("\n#if !defined(BYCONST_ALLOW_VARIABLE_TIME) && {}\n#error \"{}\"\n#endif\n",
                      broken, message);
    }
    for (std::size_t i = 0; i < groups_.size(); ++i) {
      before += fmt::format(
          "\n#if {0}\n#define {1}(f) if (!BYCONST_IS_CONSTANT(x)) return f(x)\n{2}"
          "#else\n#define {1}(f) (void)0\n#endif\n",
          groups_[i].test, macro(i), groups_[i].functions);
      after += fmt::format("#undef {}\n", macro(i));
    }
    return before + helpers + after;
  }

 private:
  struct Group {
    std::string test;
    std::string functions;
  };
  static std::string macro(std::size_t index) { return fmt::format("BYCONST_TRY_{}", index + 1); }

  std::vector<Group> groups_;
  std::map<std::string, std::string> promises_;
};

class HelperWriter {
 public:
  HelperWriter(const Helper& helper, const SourceOptions& options, TunedFunctions& tuned)
      : helper_(helper),
        problem_(helper.problem()),
        options_(options),
        language_(options.language == Language::cpp ? Language::cpp : Language::c),
        returned_(result_count(problem_) == 1 ? problem_.result.c_name()
                                              : results_name(helper.name)) {
    const std::vector<const Cpu*> cpus = cpus_of({&helper, 1});
    for (std::size_t index = 0; index < cpus.size(); ++index) add_cpu(index, cpus, tuned);
    if (!is_constant_time()) return;
    std::vector<std::string> names;
    for (const Cpu* cpu : cpus) names.push_back(cpu_macro(*cpu));
    tuned.require_any(
        tests_,
        fmt::format(
            "constant time cannot be promised for this CPU or compiler. If it is a CPU that the "
            "file was made for, define {}; for tests, define BYCONST_ALLOW_VARIABLE_TIME",
            fmt::join(names, " or ")));
  }

  std::string declarations() const { return limits() + results_struct(); }
  std::string definition() const { return function() + boundary_checks(); }

 private:
  bool is_cpp() const { return language_ == Language::cpp; }
  bool calls_assembly() const { return options_.language == Language::assembly; }
  bool is_constant_time() const { return helper_.solutions[0].settings.constant_time; }
  std::string tuned_name() const { return "byconst_tuned_" + helper_.name; }

  std::string signature(const std::string& name) const {
    return fmt::format("{} {}({} x){}", returned_, name, problem_.type.c_name(),
                       is_cpp() ? " noexcept" : "");
  }

  std::string statements(const Body& body) const {
    std::vector<std::string> lines = body.statements;
    const std::string list = fmt::format("{}", fmt::join(body.results, ", "));
    if (body.results.size() == 1) {
      lines.push_back("return " + list + ";");
    } else if (is_cpp()) {
      lines.push_back("return {" + list + "};");
    } else {
      lines.push_back(fmt::format("return BYCONST_RESULTS({}, {});", returned_, list));
    }
    return indented(lines, 2);
  }

  void add_cpu(std::size_t index, std::span<const Cpu* const> cpus, TunedFunctions& tuned) {
    const Solution& solution = helper_.solutions[index];
    std::optional<AssemblyCall> call;
    if (calls_assembly()) {
      call = assembly_call(solution, helper_.name);
    } else if (const auto body = options_.portable
                                     ? std::nullopt
                                     : tuned_body(solution, lift(solution), language_)) {
      call = {"", *body};
    }
    if (!call && is_constant_time()) {
      throw Error(fmt::format(
          "{} is to take constant time, and its sequence for {} cannot be inline assembly; "
          "use --format asm with --header",
          helper_.name, solution.cpu->name));
    }
    if (!call) return plain_cpus_.push_back(index);
    tests_.push_back((calls_assembly() ? assembly_test : sequence_test)(solution, index, cpus) +
                     " && defined(BYCONST_IS_CONSTANT)");
    const std::string function =
        fmt::format("{}BYCONST_INLINE static inline {} {{\n{}}}\n", call->declarations,
                    signature(tuned_name()), statements(call->body));
    dispatch_ += fmt::format("  {}({});\n", tuned.add(tests_.back(), function), tuned_name());
  }

  std::string limits() const {
    if (problem_.range == problem_.type.range()) return "";
    std::string text;
    for (const auto& [end, value] :
         {std::pair{"min", problem_.range.lo}, {"max", problem_.range.hi}}) {
      const std::string name = limit_name(helper_.name, end, language_);
      const TypedText number{literal(language_, problem_.type, value), problem_.type, value >= 0};
      text += is_cpp() ? fmt::format("BYCONST_UNUSED constexpr {} {} = {};\n",
                                     problem_.type.c_name(), name, number.text)
                       : fmt::format("#define {} {}\n", name, number.operand());
    }
    return text;
  }

  std::string results_struct() const {
    if (result_count(problem_) == 1) return "";
    const std::vector<std::string> names = field_names(problem_.spec, language_);
    const std::string fields =
        fmt::format("{} {};", problem_.result.c_name(), fmt::join(names, ", "));
    return is_cpp() ? fmt::format("struct {} {{ {} }};\n", returned_, fields)
                    : fmt::format("typedef struct {{ {} }} {};\n", fields, returned_);
  }

  std::string arithmetic() const {
    const Body& fallback = helper_.fallback;
    std::string text;
    for (const std::size_t index : plain_cpus_) {
      const Body body = helper_.arithmetic[index].value_or(fallback);
      if (body == fallback) continue;
      text += fmt::format("#{} {}\n{}", text.empty() ? "if" : "elif", target_test(index),
                          statements(body));
    }
    return text.empty() ? statements(fallback)
                        : text + "#else\n" + statements(fallback) + "#endif\n";
  }

  // Internal linkage keeps files that are compiled with different flags from sharing one body.
  std::string function() const {
    const bool wants_speed = helper_.solutions.front().settings.goal != Goal::size;
    const std::string head =
        fmt::format("BYCONST_{} static {} {}", wants_speed ? "INLINE" : "UNUSED",
                    is_cpp() ? "constexpr" : "inline", signature(helper_.name));
    const std::vector<std::string> tests = range_tests(helper_, language_);
    std::string text;
    if (calls_assembly()) {  // the assembly file has the symbol of that name
      text = fmt::format("#ifdef __GNUC__\n{} __asm__(\"byconst_inline_{}\");\n#endif\n", head,
                         helper_.name);
    }
    text += comment_on(helper_, helper_.solutions, "// ") + head + " {\n";
    // An assertion would be a branch on x.
    if (!tests.empty() && !is_constant_time())
      text += fmt::format("  BYCONST_ASSERT({});\n", fmt::join(tests, " && "));
    return text + dispatch_ + arithmetic() + "}\n";
  }

  std::string boundary_checks() const {
    if (!is_cpp()) return "";
    const std::vector<Int128> inputs = probing_inputs(problem_, 0);
    if (inputs.empty()) return "";
    std::vector<std::string> checks;
    for (const Int128 x : std::set{std::ranges::min(inputs), std::ranges::max(inputs)}) {
      const std::vector<BigInt> values = expected(problem_, x).value();
      for (std::size_t i = 0; i < values.size(); ++i) {
        checks.push_back(
            fmt::format("{}({}){} == {}", helper_.name, literal(language_, problem_.type, x),
                        values.size() == 1 ? "" : "." + field_names(problem_.spec, language_)[i],
                        literal(language_, problem_.result, static_cast<Int128>(values[i]))));
      }
    }
    return indented(wrapped("static_assert(", checks, " &&", ", \"\");"), 0);
  }

  const Helper& helper_;
  const Problem& problem_;
  const SourceOptions& options_;
  Language language_;
  std::string returned_;
  std::vector<std::size_t> plain_cpus_;  // those that run their arithmetic
  std::vector<std::string> tests_;       // one for each of the others
  std::string dispatch_;
};

// C has no overloads, so a helper takes over the name of a library function, once that is declared.
std::string taken_name(const std::string& name) {
  const std::string_view header = declaring_header(name);
  if (header.empty()) return "";
  return fmt::format(
      "\n#ifndef __cplusplus\n#ifdef __has_include\n#if __has_include(<{1}>)\n#include "
      "<{1}>\n#endif\n#endif\n"
      "#undef {0}\n#define {0} byconst_own_{0}\n#endif\n",
      name, header);
}

// C++14 cannot open nested namespaces at once.
std::string in_namespace(const std::string& code, const std::string& name_space) {
  if (name_space.empty()) return code;
  const std::vector<std::string> parts = namespace_parts(name_space);
  return fmt::format("\nnamespace {} {{\n{}\n{}  // namespace {}\n",
                     fmt::join(parts, " { namespace "), code, std::string(parts.size(), '}'),
                     name_space);
}

}  // namespace

std::string write_header(std::span<const Helper> helpers, const SourceOptions& options) {
  TunedFunctions tuned;
  std::string names;
  std::string declarations;
  std::string definitions;
  for (const Helper& helper : helpers) {
    const HelperWriter writer(helper, options, tuned);
    if (options.language == Language::c) names += taken_name(helper.name);
    declarations += writer.declarations();
    definitions += "\n" + writer.definition();
  }
  std::string code = (declarations.empty() ? "" : "\n") + declarations + tuned.around(definitions);
  if (options.language == Language::cpp) code = in_namespace(code, options.name_space);
  return fmt::format("// {}\n", notice(options)) +
         guarded(names + support_for(code, options.language) +
                 with_target(code, cpus_of(helpers), options.language == Language::assembly));
}

}  // namespace byconst
