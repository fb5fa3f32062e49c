#include "read/assembly/macro.hpp"

#include <algorithm>

#include "read/assembly/names.hpp"

namespace byconst::assembly {
namespace {

std::string_view unquoted(std::string_view text) {
  const bool is_quoted = text.size() > 1 && text.front() == '"' && text.back() == '"';
  return is_quoted ? text.substr(1, text.size() - 2) : text;
}

std::size_t index_of(const Macro& macro, std::string_view name) {
  const auto& all = macro.parameters;
  const auto exact = std::ranges::find(all, name, &Macro::Parameter::name);
  if (exact != all.end()) return exact - all.begin();
  return std::ranges::find(all, lower_case(name),
                           [](const auto& p) { return lower_case(p.name); }) -
         all.begin();
}

std::vector<std::string> bind(const Macro& macro, std::string_view text) {
  const std::vector<std::string_view> arguments = split_list(text);
  if (arguments.size() > macro.parameters.size())
    throw Error("the macro is given too many arguments");
  std::vector<std::string> values(macro.parameters.size());
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    values[i] = arguments[i] == "|" ? macro.parameters[i].fallback : unquoted(arguments[i]);
  }
  return values;
}

void replace_all(std::string& text, std::string_view from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace

std::vector<Macro::Parameter> read_parameters(std::string_view text) {
  std::vector<Macro::Parameter> parameters;
  for (Scanner in(text); in.accept(",") || !in.at_end();) {
    in.accept("$");
    if (in.peek_word().empty()) in.fail("a parameter");
    Macro::Parameter& parameter = parameters.emplace_back(Macro::Parameter{std::string(in.word())});
    if (in.accept(":") && !in.accept_word("req")) in.fail("REQ");
    if (in.accept("=")) parameter.fallback = unquoted(in.take(in.rest().find_first_of(", ")));
  }
  return parameters;
}

Lines instantiate(const Macro& macro, std::string_view arguments, int serial) {
  const std::vector<std::string> values = bind(macro, arguments);
  const Replacer value_of = [&](std::string_view name) -> std::optional<std::string> {
    const std::size_t index = index_of(macro, name);
    return index < values.size() ? std::optional(values[index]) : std::nullopt;
  };
  Lines lines = macro.body;
  for (Line& line : lines) {
    replace_all(line.text, "%%", "@" + std::to_string(serial) + "@");
    line.text = replace_names(line.text, macro.sigil, value_of);
  }
  return lines;
}

}  // namespace byconst::assembly
