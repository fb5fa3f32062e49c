#include "tables/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/problem_options.hpp"
#include "core/error.hpp"
#include "tables/lookup.hpp"
#include "tables/saved.hpp"

namespace byconst {
namespace {

TableRequest read_request(const Arguments& arguments) {
  if (!arguments.has("SPEC") || !arguments.has("--for")) {
    throw Error("a table needs a spec and the values of c, as in: table 'x * c' --for 1..100");
  }
  const Problem inputs = read_problem(arguments, parse_spec("x"));
  const Cpu& cpu = read_cpu(arguments);
  TableHeading heading{arguments.text("SPEC"),
                       inputs.type,
                       inputs.result,
                       inputs.range,
                       arguments.text("--target", "host"),
                       read_settings(arguments)};
  std::ranges::replace_if(heading.spec, [](unsigned char c) { return std::isspace(c) != 0; }, ' ');
  if (heading.target == "host") heading.target = cpu.name;
  if (cpu.isa->is_model) heading.settings.goal = Goal::length;
  return {heading, parse_values(arguments.text("--for")),
          arguments.integer("--max-cost", 0, INT32_MAX)};
}

void refuse_options(const Arguments& arguments, std::initializer_list<const char*> options,
                    std::string_view with) {
  for (const char* option : options) {
    if (arguments.has(option)) throw Error(fmt::format("{} does not go with {}", option, with));
  }
}

Exit run_check(const Arguments& arguments) {
  refuse_options(arguments,
                 {"SPEC", "--for", "--output", "--type", "--result", "--range", "--max-cost",
                  "--summary", "--name"},
                 "--check, which reads all that it needs from the table");
  const TableCheck check = check_table(arguments.text("--check"), arguments.find("--target"),
                                       read_settings(arguments).effort);
  std::string text;
  for (const std::string& fault : check.faults) text += fault + '\n';
  print(text + fmt::format("{} proved, {} wrong, {} undecided\n", check.proved, check.wrong,
                           check.undecided));
  if (check.wrong != 0) return Exit::wrong;
  return check.undecided != 0 ? Exit::undecided : Exit::done;
}

Exit run_table(const Arguments& arguments) {
  if (arguments.has("--check")) return run_check(arguments);
  const TableRequest request = read_request(arguments);
  const std::string format = arguments.text("--format", "text");
  const std::map<std::string, TableFormat> listings{
      {"text", TableFormat::text}, {"csv", TableFormat::csv}, {"json", TableFormat::json}};
  const bool is_listing = listings.contains(format);
  refuse_options(arguments, {is_listing ? "--name" : "--summary"}, "--format " + format);
  Output output(arguments.text("--output"));
  if (is_listing) {
    write_table(request, listings.at(format), arguments.has("--summary"), output);
  } else {
    output.write(lookup_header(request, parse_language(format), arguments.find("--name")));
  }
  output.commit();
  return Exit::done;
}

}  // namespace

Command table_command() {
  return {"table",
          "One proved row for each value of c in a spec",
          {"byconst table 'x * c' --for 1..100 --target arm1176 --goal length --no-mul",
           "byconst table 'x / c' --for 3,7,10..20 --target cortex-m0 --format csv -o div.csv",
           "byconst table --check div.csv",
           "byconst table 'x / c' --for 1..255 --format cpp -o divide.hpp"},
          with_problem_options({
              {.name = "SPEC", .help = "Arithmetic on x and c, such as 'x / c'"},
              {"--for", "VALUES", "Values of c: A..B, or a list such as 3,7,10..20"},
              {.name = "--format",
               .value_name = "FORMAT",
               .help = "Output",
               .choices = {"text", "csv", "json", "c", "cpp"}},
              {"-o,--output", "FILE", "Write to FILE, which changes only once the table is whole"},
              {"--max-cost", "N", "Keep only rows that cost at most N in the unit of the goal"},
              {"--summary", "", "Print only the count and the first constant at each cost"},
              {"--name", "NAME",
               "Of a C or C++ table's function (default: multiply, divide or modulo)"},
              {"--check", "FILE", "Prove every row of a saved CSV or JSON table again"},
          }),
          run_table};
}

}  // namespace byconst
