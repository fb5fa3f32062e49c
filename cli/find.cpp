#include "cli/command.hpp"
#include "cli/problem_options.hpp"
#include "emit/names.hpp"
#include "emit/report.hpp"
#include "library/generate.hpp"
#include "solve/solve.hpp"
#include "system/files.hpp"
#include "system/progress.hpp"

namespace byconst {
namespace {

Solution search(const Problem& problem, const Arguments& arguments) {
  const Progress progress("searching");
  return solve(problem, read_cpu(arguments), read_settings(arguments));
}

std::string answer(const Arguments& arguments) {
  const Problem problem = read_problem(arguments, parse_spec(arguments.text("SPEC")));
  const std::string format = arguments.text("--format");
  if (format == "json") return solution_json_text(search(problem, arguments));
  if (format == "text") {
    return solution_text(search(problem, arguments), arguments.text("--target", "host") == "host");
  }
  const Language language = parse_language(format);
  const std::string name = arguments.text("--name", "f");
  Names(language).claim(name, problem);
  const Solution solution = search(problem, arguments);
  std::vector<std::string> words{"byconst", "find", problem.spec.text, "--target",
                                 solution.cpu->name};
  for (const std::string option :
       {"--type", "--result", "--range", "--goal", "--effort", "--format", "--name"}) {
    if (arguments.has(option)) words.insert(words.end(), {option, arguments.text(option)});
  }
  for (const std::string option : {"--no-mul", "--constant-time", "--hoist"}) {
    if (arguments.has(option)) words.push_back(option);
  }
  return source_file(std::array{Helper{name, {solution}}},
                     {.language = language, .command = command_text(words)});
}

Exit run_find(const Arguments& arguments) {
  Output output(arguments.text("--output"));
  output.write(answer(arguments));
  output.commit();
  return Exit::done;
}

}  // namespace

Command find_command() {
  return {"find",
          "Find and prove the best sequence for one problem",
          {"byconst find 'x / 1000' --target cortex-m0",
           "byconst find 'x * 3300 / 4095' --range 0..4095 --target rv32i --format c --name "
           "millivolts"},
          with_problem_options({
              {.name = "SPEC", .help = "Arithmetic on x, such as 'x / 10'", .required = true},
              {.name = "--format",
               .value_name = "FORMAT",
               .help = "What to print",
               .choices = {"text", "json", "asm", "c", "cpp", "rust"}},
              {"--name", "NAME", "The function's name, for asm, c, cpp and rust (default: f)"},
              {"-o,--output", "FILE", "Write here instead of to standard output"},
          }),
          run_find};
}

}  // namespace byconst
