#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iomanip>

#include "cli/problem_options.hpp"
#include "cli/verify_report.hpp"
#include "core/error.hpp"
#include "solve/solve.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

// An expression in x may stand where the file does, unless it could be a file's name.
bool is_expression(const std::string& text) {
  std::error_code ignored;
  // A decimal point has a digit beside it, and the ending of a name starts with a letter.
  const std::size_t dot = text.rfind('.');
  const bool has_ending = dot != std::string::npos &&
                          std::isalpha(static_cast<unsigned char>(text[dot + 1])) != 0 &&
                          text.substr(dot, 2) != ".f";
  if (std::filesystem::exists(text, ignored) || has_ending) return false;
  const bool has_operator = text.find_first_of("*+%<>&|^?(") != std::string::npos;
  const bool has_no_name = text.find_first_not_of("x0123456789uUlLf. -/") == std::string::npos;
  return text.contains('x') && (has_operator || has_no_name);
}

Build read_build(const Arguments& arguments) {
  Build build;
  if (const auto folder = arguments.find("-p"))
    build = recorded_build(*folder, arguments.text("FILE"));
  if (const auto command = arguments.find("--cc")) {
    const CommandLine given = split_command(*command);
    if (given.empty()) throw Error("--cc is empty; give it a compiler's command");
    // It takes the place of the recorded compiler, and keeps that one's flags.
    const auto is_flag = [](const std::string& word) { return word.starts_with('-'); };
    build.compiler =
        given + CommandLine(std::ranges::find_if(build.compiler, is_flag), build.compiler.end());
  }
  for (const std::string& folder : arguments.all("-I")) {
    build.flags.push_back("-I" + std::filesystem::absolute(folder.empty() ? "." : folder).string());
  }
  for (const std::string option : {"-U", "-D"}) {
    for (const std::string& macro : arguments.all(option)) {
      if (macro.empty()) throw Error(option + " needs the name of a macro");
      build.flags.push_back(option + macro);
    }
  }
  return build;
}

CodeFile read_source(const Arguments& arguments) {
  const std::string file = arguments.text("FILE");
  const std::string language = arguments.text("--language", "auto");
  CodeFile source{
      .cpu = arguments.has("--target") ? &read_cpu(arguments) : nullptr,
      .type = read_type(arguments, "--type"),
      .result = read_type(arguments, "--result"),
      .function = arguments.text("--function"),
      .in = arguments.text("--in"),
      .out = arguments.text("--out"),
      .build = read_build(arguments),
      .syntax = arguments.text("--syntax") == "auto" ? "" : arguments.text("--syntax"),
      .semicolon = arguments.text("--semicolon") == "auto" ? "" : arguments.text("--semicolon"),
      .constant_time = arguments.has("--constant-time")};
  if (arguments.has("--expr") || is_expression(file)) {
    source.name = "<expression>";
    source.bytes = file;
    source.notation = SourceKind::expression;
    return source;
  }
  source.name = display_name(file);
  source.bytes = read_bytes(file);
  source.notation = language == "auto"   ? notation_of(file, source.bytes)
                    : language == "c"    ? SourceKind::c
                    : language == "cpp"  ? SourceKind::cpp
                    : language == "rust" ? SourceKind::rust
                                         : SourceKind::assembly;
  return source;
}

BigInt read_at_least(const Arguments& arguments, const std::string& option, int least) {
  if (!arguments.has(option)) return 0;
  if (!arguments.has("SPEC")) throw Error(option + " needs a SPEC to compare with");
  const Error refusal(fmt::format("{} takes a whole number from {} up, not '{}'", option, least,
                                  arguments.text(option)));
  BigInt value;
  try {
    value = parse_integer(arguments.text(option));
  } catch (const Error&) {
    throw Error(refusal);
  }
  if (value < least) throw Error(refusal);
  return value;
}

// Ours, if it is cheaper or theirs is wrong. A problem may have no answer, such as one whose
// results do not fit, and the verdict stands without one.
std::optional<Solution> better_sequence(const Verification& found, const Settings& settings) {
  try {
    Solution ours = solve(*found.problem, *found.code.cpu, settings);
    const auto goal_of = [&](const Cost& cost) { return ranking(cost, settings.goal)[0]; };
    if (found.diagnosis || goal_of(ours.cost) < goal_of(*found.cost)) return ours;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const Undecided&) {
    return std::nullopt;
  }
  return std::nullopt;
}

// `--smt2 FILE SPEC` is an easy slip, and FILE is then no input that we know of.
void require_only_queries(const std::string& path) {
  std::error_code ignored;
  if (path == "-" || path.starts_with("/dev/") || !std::filesystem::is_regular_file(path, ignored))
    return;
  std::ifstream file(path);
  std::string word;
  bool has_comments = false;
  while (file >> std::setw(20) >> word && word[0] == ';') {
    has_comments = true;
    file.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }
  const auto starts = [&](const char* command) { return word.starts_with(command); };
  if (file.is_open() && word.empty() && !has_comments) return;
  if (std::ranges::any_of(
          std::array{"(set-", "(declare-", "(define-", "(assert", "(push", "(reset"}, starts))
    return;
  throw Error("--smt2 would overwrite " + path +
              ", which is not SMT-LIB; name its output before FILE");
}

Exit run_verify(const Arguments& arguments) {
  const Settings settings = read_settings(arguments);
  const std::optional<Range> range = read_range(arguments);
  const BigInt error = read_at_least(arguments, "--max-error", 0);
  const Tolerance tolerance{error, error, read_at_least(arguments, "--congruent-mod", 2)};
  std::optional<Spec> spec;
  if (arguments.has("SPEC")) spec = parse_spec(arguments.text("SPEC"));
  const std::optional<std::string> smt2_path = arguments.find("--smt2");
  std::optional<Output> smt2;
  if (smt2_path) {
    require_only_queries(*smt2_path);
    smt2.emplace(*smt2_path);
  }
  std::string queries;
  const ProofOptions options{
      .effort = settings.effort, .tolerance = tolerance, .smt2 = smt2_path ? &queries : nullptr};
  Verification found{judge(read_source(arguments), spec, range, options), !spec, tolerance,
                     settings.constant_time};
  const Code& code = found.code;
  const Verdict verdict = found.proof.verdict;
  if (code.program) found.cost = price(*code.cpu, *code.program);
  if (code.program && found.problem) found.better = better_sequence(found, settings);

  if (smt2 && found.problem) {
    smt2->write(queries);
    smt2->commit();
  }
  print(arguments.text("--format") == "json" ? verification_json(found) : verification_text(found));
  if (verdict == Verdict::unknown) return Exit::undecided;
  return verdict == Verdict::proved ? Exit::done : Exit::wrong;
}

}  // namespace

Command verify_command() {
  return {
      "verify",
      "Prove or refute hand-written assembly, C, C++ or Rust",
      {"byconst verify div10.s 'x / 10' --target arm1176",
       "byconst verify scale.c 'x * 100 / 256' --max-error 1", "byconst verify '(x * 205) >> 11'"},
      with_problem_options({
          {.name = "FILE",
           .help =
               "Assembly, a listing, an object file, C, C++ or Rust; - for standard input; or a C "
               "expression in x",
           .required = true},
          {.name = "SPEC", .help = "What it should compute (default: guess it, then prove that)"},
          {"--function", "NAME",
           "The function, template or macro to verify, if the file has several"},
          {"--in", "REG", "Register that holds x (default: the calling convention's)"},
          {"--out", "REG", "Register that holds the result; for C, 'return' or a pointer's name"},
          {"--cc", "COMMAND",
           "The compiler and its flags (default: the CPU's GCC at -O2, else Clang)"},
          {.name = "-I",
           .value_name = "DIR",
           .help = "A folder of includes; repeats",
           .repeats = true},
          {.name = "-D",
           .value_name = "NAME[=VALUE]",
           .help = "Define a macro; repeats",
           .repeats = true},
          {.name = "-U",
           .value_name = "NAME",
           .help = "Undefine a macro; repeats",
           .repeats = true},
          {"-p", "BUILD_DIR", "Take the compiler and its flags from compile_commands.json there"},
          {.name = "--syntax",
           .value_name = "SYNTAX",
           .help = "Of assembly that can be read in two ways",
           .choices = {"auto", "gnu", "cpp", "unified", "divided", "armasm", "nasm", "masm"}},
          {.name = "--semicolon",
           .value_name = "MEANING",
           .help = "What ; is in assembly",
           .choices = {"auto", "comment", "separator"}},
          {"--max-error", "N", "Accept results that are off by at most N"},
          {"--congruent-mod", "M", "Accept results that are right modulo M"},
          {"--smt2", "FILE", "Write the solver's queries to this file"},
          {"-e,--expr", "", "FILE is a C expression in x, whatever it looks like"},
          {.name = "--language",
           .value_name = "LANGUAGE",
           .help = "Of the file",
           .choices = {"auto", "asm", "c", "cpp", "rust"}},
          {.name = "--format",
           .value_name = "FORMAT",
           .help = "Output",
           .choices = {"text", "json"}},
      }),
      run_verify};
}

}  // namespace byconst
