#include "read/assembly/entry.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "read/assembly/directives.hpp"
#include "read/assembly/statement.hpp"

namespace byconst::assembly {
namespace {

using Entries = std::map<std::size_t, Label>;  // by statement

bool is_code(const Unit& unit, std::size_t index) {
  return index < unit.statements.size() && !unit.statements[index].is_data;
}

// A function starts at a label that is declared, or that nothing else leads to.
Entries find_entries(const Unit& unit) {
  Entries entries;
  for (const Label& label : unit.labels) {
    if (!is_code(unit, label.statement) || (is_local_label(label.name) && !label.is_declared)) {
      continue;
    }
    if (label.is_declared || !entries.contains(label.statement)) entries[label.statement] = label;
  }
  std::set<std::size_t> reached;
  std::set<std::size_t> called;
  std::optional<std::size_t> first;
  bool arrives = false;
  for (std::size_t index = 0; index < unit.statements.size(); ++index) {
    if (!is_code(unit, index)) continue;
    if (!first) first = index;
    if (arrives) reached.insert(index);
    const auto parsed = try_statement(unit, index);
    if (parsed && mnemonic(parsed->program.back()) == "nop" && !entries.contains(index)) {
      continue;  // padding
    }
    arrives = parsed ? parsed->falls_through() : index == first || arrives;
    if (parsed && parsed->target) {
      (flow(parsed->program.back()) == Flow::call ? called : reached).insert(*parsed->target);
    }
  }
  std::erase_if(entries, [&](const auto& entry) {
    return entry.first != first && reached.contains(entry.first) && !entry.second.is_declared;
  });
  // In an object, bytes before the first symbol may be a table.
  const bool has_declared = std::ranges::any_of(unit.labels, &Label::is_declared);
  if (first && !(unit.is_object && has_declared)) {
    const auto label = std::ranges::find(unit.labels, *first, &Label::statement);
    entries.try_emplace(*first, label != unit.labels.end() ? *label : Label{"", *first});
  }
  Entries tops = entries;
  std::erase_if(tops, [&](const auto& entry) { return called.contains(entry.first); });
  if (std::ranges::any_of(tops, [](const auto& entry) { return entry.second.is_declared; })) {
    std::erase_if(tops,
                  [&](const auto& entry) { return unit.is_object && !entry.second.is_declared; });
  }
  return tops.empty() ? entries : tops;
}

std::string list_of(const Entries& entries) {
  constexpr int most_shown = 10;
  std::string text;
  int count = 0;
  for (const auto& [index, label] : entries) {
    if (++count > most_shown) {
      return fmt::format("{} and {} more", text, entries.size() - most_shown);
    }
    text += fmt::format("{}{}", text.empty() ? "" : ", ",
                        label.name.empty() ? "code with no label" : quote(label.name));
  }
  return text;
}

// How well a label answers to a name: as it is, in another case, or demangled, mangled or prefixed.
int likeness(const std::string& label, const std::string& name) {
  if (label == name) return 3;
  if (lower_case(label) == lower_case(name)) return 2;
  std::string_view plain = std::string_view(label).substr(0, label.find_first_of("(<@"));
  plain.remove_prefix(plain.find_last_of(" :") + 1);
  const bool is_mangled =
      label.find("_Z") < 2 && label.contains(std::to_string(name.size()) + name);
  const bool is_alike = lower_case(plain) == lower_case(name) || label == '_' + name ||
                        label.starts_with('?' + name + '@');
  return is_alike || is_mangled ? 1 : 0;
}

}  // namespace

Label choose_entry(const Unit& unit, const std::string& name) {
  Entries entries;
  for (int wanted = 3; wanted > 0 && entries.empty() && !name.empty(); --wanted) {
    for (const Label& label : unit.labels) {
      if (label.statement < unit.statements.size() && likeness(label.name, name) == wanted) {
        entries[label.statement] = label;
      }
    }
  }
  const bool is_found = !entries.empty();
  if (!is_found) entries = find_entries(unit);
  if (entries.empty()) throw Error("there is no instruction in it");
  if (!name.empty() && !is_found) {
    throw Error(fmt::format("there is no function {}; it has {}", quote(name), list_of(entries)));
  }
  const Label& first = entries.begin()->second;
  if (entries.size() == 1) return first;
  try {
    if (first.name.empty()) parse_statement(unit, first.statement);
  } catch (const Error& error) {
    throw LineError(origin_of(unit, first.statement), error.what());
  }
  throw Error(
      fmt::format("it has several functions; choose one with --function: {}", list_of(entries)));
}

}  // namespace byconst::assembly
