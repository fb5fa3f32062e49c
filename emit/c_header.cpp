// A helper is plain arithmetic, right everywhere and in constant expressions. On a CPU for which
// compilers would spoil that, it hands a run-time x to a function that holds the exact sequence.
#include <fmt/format.h>

#include <algorithm>
#include <boost/crc.hpp>
#include <set>

#include "emit/c_support.hpp"
#include "emit/conditions.hpp"
#include "emit/lifted.hpp"
#include "emit/names.hpp"
#include "emit/tuned_body.hpp"
#include "emit/writers.hpp"

namespace byconst {
namespace {

constexpr std::string_view target_macro = "BYCONST_TARGET";

std::string target_test(std::size_t cpu_index) {
  return fmt::format("{} == {}", target_macro, cpu_index + 1);
}

class HelperWriter {
 public:
  HelperWriter(const Helper& helper, const SourceOptions& options)
      : helper_(helper),
        problem_(helper.problem()),
        options_(options),
        language_(options.language == Language::cpp ? Language::cpp : Language::c),
        returned_(result_count(problem_) == 1 ? problem_.result.c_name()
                                              : results_name(helper.name)) {
    for (std::size_t index = 0; index < helper.solutions.size(); ++index) add_cpu(index);
  }

  std::string text() const {
    return limits() + results_struct() + tuned_functions_ + function() + boundary_checks();
  }

 private:
  bool is_cpp() const { return language_ == Language::cpp; }
  bool calls_assembly() const { return options_.language == Language::assembly; }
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
      lines.push_back(fmt::format("const {} all = {{{}}};", returned_, list));
      lines.emplace_back("return all;");
    }
    return indented(lines, 2);
  }

  void add_cpu(std::size_t index) {
    const Solution& solution = helper_.solutions[index];
    const Lifted lifted = lift(solution);
    arithmetic_.push_back(arithmetic_body(lifted.circuit, problem_, language_));
    std::string test =
        target_test(index) + feature_tests(solution) + " && defined(BYCONST_IS_CONSTANT)";
    if (calls_assembly()) {
      const AssemblyCall call = assembly_call(solution, helper_.name);
      add_tuned(test + " && defined(__ELF__) && !defined(__ARMEB__)", call.declarations, call.body);
    } else if (const auto body =
                   options_.portable ? std::nullopt : tuned_body(solution, lifted, language_)) {
      add_tuned(test, "", *body);
    } else {
      plain_cpus_.push_back(index);
    }
  }

  void add_tuned(const std::string& test, const std::string& declarations, const Body& body) {
    tuned_tests_.push_back(test);
    tuned_functions_ +=
        fmt::format("#if {}\n{}BYCONST_INLINE static inline {} {{\n{}}}\n#endif\n\n", test,
                    declarations, signature(tuned_name()), statements(body));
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
    return text + "\n";
  }

  std::string results_struct() const {
    if (result_count(problem_) == 1) return "";
    std::string fields;
    for (int i = 0; i < result_count(problem_); ++i) {
      fields += fmt::format("  {} value{};\n", problem_.result.c_name(), i);
    }
    return is_cpp() ? fmt::format("struct {} {{\n{}}};\n\n", returned_, fields)
                    : fmt::format("typedef struct {{\n{}}} {};\n\n", fields, returned_);
  }

  std::string dispatch() const {
    if (tuned_tests_.empty()) return "";
    const std::string any = tuned_tests_.size() == 1
                                ? tuned_tests_[0]
                                : fmt::format("({})", fmt::join(tuned_tests_, ") || \\\n    ("));
    return fmt::format("#if {}\n  if (!BYCONST_IS_CONSTANT(x)) return {}(x);\n#endif\n", any,
                       tuned_name());
  }

  std::string arithmetic() const {
    const Body& fallback = arithmetic_[shortest(arithmetic_)];
    std::string text;
    for (const std::size_t index : plain_cpus_) {
      if (arithmetic_[index] == fallback) continue;
      text += fmt::format("#{} {}\n{}", text.empty() ? "if" : "elif", target_test(index),
                          statements(arithmetic_[index]));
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
    if (!tests.empty()) text += fmt::format("  BYCONST_ASSERT({});\n", fmt::join(tests, " && "));
    return text + dispatch() + arithmetic() + "}\n";
  }

  std::string boundary_checks() const {
    if (!is_cpp()) return "";
    const std::vector<Int128> inputs = telling_inputs(problem_, 0);
    if (inputs.empty()) return "";
    std::string text;
    for (const Int128 x : std::set{std::ranges::min(inputs), std::ranges::max(inputs)}) {
      const std::vector<BigInt> values = expected(problem_, x).value();
      const std::string call =
          fmt::format("{}({})", helper_.name, literal(language_, problem_.type, x));
      for (std::size_t i = 0; i < values.size(); ++i) {
        text += fmt::format("static_assert({}{} == {}, \"\");\n", call,
                            values.size() == 1 ? "" : fmt::format(".value{}", i),
                            literal(language_, problem_.result, static_cast<Int128>(values[i])));
      }
    }
    return text;
  }

  const Helper& helper_;
  const Problem& problem_;
  const SourceOptions& options_;
  Language language_;
  std::string returned_;
  std::vector<Body> arithmetic_;         // for each CPU
  std::vector<std::size_t> plain_cpus_;  // those that run their arithmetic
  std::vector<std::string> tuned_tests_;
  std::string tuned_functions_;
};

// Defines the target's number around code that asks for it.
std::string with_target(const std::string& code, const std::vector<const Cpu*>& cpus) {
  if (!code.contains(target_macro)) return code;
  std::string text;
  for (const CpuChoice& choice : cpu_choices(cpus, Language::c)) {
    text += fmt::format("#{} {}\n#define {} {}  // {}\n", text.empty() ? "if" : "elif",
                        choice.condition, target_macro, choice.index + 1, cpus[choice.index]->name);
  }
  return fmt::format("\n{0}#else\n#define {1} 0\n#endif\n{2}\n#undef {1}\n", text, target_macro,
                     code);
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

std::string c_header(std::span<const Helper> helpers, const SourceOptions& options) {
  std::string code;
  for (const Helper& helper : helpers) code += "\n" + HelperWriter(helper, options).text();
  if (options.language == Language::cpp) code = in_namespace(code, options.name_space);
  code = support_for(code, options.language) + with_target(code, cpus_of(helpers));

  // By its content, so that the guard is the same wherever the file is written.
  boost::crc_32_type checksum;
  checksum.process_bytes(code.data(), code.size());
  return fmt::format(
      "// {0}\n#ifndef BYCONST_{1:08X}_H\n#define BYCONST_{1:08X}_H\n\n#include "
      "<stdint.h>\n{2}\n#endif\n",
      generated_notice, checksum.checksum(), code);
}

}  // namespace byconst
