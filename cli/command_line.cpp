#include "cli/command_line.hpp"

#include <fmt/format.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "core/error.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

// A spec may open with a minus, as "-x / 3" does. A space in front hides it from the parser.
bool is_negated_spec(const std::string& word) {
  return word.size() > 1 && word[0] == '-' && word[1] != '-' &&
         (word[1] == 'x' || word.find_first_of(" (*") != std::string::npos);
}

std::string unhidden(const std::string& word) {
  return word.starts_with(" -") ? word.substr(1) : word;
}

std::string last_name(const Option& option) {
  return option.name.substr(option.name.find(',') + 1);
}

void declare(CLI::App& parser, const Option& option) {
  const bool is_positional = !option.name.starts_with('-');
  std::string help = option.help;
  if (!is_positional && option.value_name.empty()) {
    parser.add_flag(option.name, std::as_const(help))->disable_flag_override();
    return;
  }
  if (!option.choices.empty()) {
    help += fmt::format(": {} (default: {})", fmt::join(option.choices, " "), option.choices[0]);
  }
  CLI::Option* const declared = parser.add_option(option.name, CLI::callback_t{}, help);
  declared->type_name(option.value_name)->required(option.required);
  if (option.repeats) declared->expected(1, -1)->allow_extra_args(is_positional)->take_all();
}

std::vector<std::string> values_of(const CLI::App& parser, const Option& option) {
  const std::string name = last_name(option);
  std::vector<std::string> values = parser.get_option(name)->results();
  std::ranges::transform(values, values.begin(), unhidden);
  if (values.size() > 1 && !option.repeats && !option.value_name.empty()) {
    throw Error(name + " is given more than once");
  }
  if (option.choices.empty()) return values;
  if (values.empty()) return {option.choices.front()};
  if (std::ranges::find(option.choices, values.back()) == option.choices.end()) {
    throw Error(fmt::format("{} takes one of {}, not '{}'", name, fmt::join(option.choices, ", "),
                            values.back()));
  }
  return values;
}

Arguments arguments_of(const CLI::App& parser, const Command& command) {
  std::vector<std::string> extras = parser.remaining();
  std::erase(extras, "--");
  if (!extras.empty()) {
    if (extras[0].starts_with("--")) {
      throw Error(fmt::format("unknown option {}; `byconst {} --help` lists them", extras[0],
                              command.name));
    }
    throw Error(fmt::format("unexpected argument '{}'; put a spec in quotes, as in 'x / 10'",
                            unhidden(extras[0])));
  }
  std::map<std::string, std::vector<std::string>> given;
  for (const Option& option : command.options) {
    auto values = values_of(parser, option);
    if (!values.empty()) given.emplace(last_name(option), std::move(values));
  }
  return Arguments(std::move(given));
}

std::optional<Invocation> parse_command(const Command& command, std::vector<std::string> words) {
  CLI::App parser(command.summary, "byconst " + command.name);
  parser.allow_extras();
  parser.footer(fmt::format("Examples:\n  {}", fmt::join(command.examples, "\n  ")));
  for (const Option& option : command.options) declare(parser, option);
  for (std::string& word : words) {
    if (is_negated_spec(word)) word.insert(0, 1, ' ');
  }
  std::ranges::reverse(words);  // as CLI11 takes them
  try {
    parser.parse(std::move(words));
  } catch (const CLI::CallForHelp&) {
    print(parser.help());
    return std::nullopt;
  } catch (const CLI::ParseError& error) {
    throw Error(fmt::format("{}; see `byconst {} --help`", error.what(), command.name));
  }
  return Invocation{&command, arguments_of(parser, command)};
}

std::string overview(std::span<const Command> commands) {
  std::string text = BYCONST_DESCRIPTION "\nUsage: byconst COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) {
    text += fmt::format("  {:<9}{}\n", command.name, command.summary);
  }
  text += "\nExamples:\n";
  for (const Command& command : commands) text += fmt::format("  {}\n", command.examples.front());
  return text + "\n`byconst COMMAND --help` lists a command's options.\n";
}

}  // namespace

std::optional<Invocation> parse_command_line(std::span<const Command> commands,
                                             std::vector<std::string> words) {
  if (words.size() == 2 && words[0] == "help") words = {words[1], "--help"};
  const std::string first = words.empty() ? "" : words.front();
  if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
    print(first == "--version" ? "byconst " BYCONST_VERSION "\n" : overview(commands));
    return std::nullopt;
  }
  std::vector<std::string_view> names;
  for (const Command& command : commands) {
    if (command.name == first) return parse_command(command, {words.begin() + 1, words.end()});
    names.emplace_back(command.name);
  }
  throw Error(fmt::format("{}; start with one of {}, or with --help",
                          words.empty() ? "no command given" : "unknown command '" + first + "'",
                          fmt::join(names, ", ")));
}

}  // namespace byconst
