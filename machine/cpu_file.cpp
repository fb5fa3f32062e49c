#include "machine/cpu_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <cctype>
#include <ranges>

#include "core/error.hpp"
#include "core/toml.hpp"
#include "machine/definition.hpp"

namespace byconst {
namespace {

constexpr int format_version = 1;
constexpr int max_cycles = 1000;

constexpr auto built_in_files = std::to_array<BuiltInCpuFile>({
#include "cpu_files.inc"
});

constexpr auto bases =
    std::to_array<std::string_view>({"manual", "measured", "compiler", "estimate", "generic"});

// A class that a file leaves out costs the same as `like`.
struct TimingClass {
  std::string_view name;
  Timing like;
};

// In the order of Timing.
constexpr std::array<TimingClass, timing_class_count> timing_classes = {{
    {"move", Timing::alu},
    {"constant", Timing::alu},
    {"alu", Timing::alu},
    {"logic", Timing::alu},
    {"shift", Timing::alu},
    {"bit_field", Timing::shift},
    {"bit_insert", Timing::bit_field},
    {"shift_double", Timing::shift_by_register},
    {"shift_by_register", Timing::shift},
    {"alu_shifted", Timing::alu},
    {"alu_shifted_little", Timing::alu_shifted},
    {"logic_shifted", Timing::alu_shifted},
    {"address", Timing::alu},
    {"select", Timing::alu},
    {"if_then", Timing::alu},
    {"multiply_halfword", Timing::multiply},
    {"multiply", Timing::alu},
    {"multiply_add", Timing::multiply},
    {"multiply_long", Timing::multiply},
    {"multiply_long_add", Timing::multiply_long},
    {"multiply_high", Timing::multiply_long},
    {"multiply64", Timing::multiply},
    {"multiply_add64", Timing::multiply64},
    {"multiply_high64", Timing::multiply64},
    {"divide", Timing::alu},
    {"divide64", Timing::divide},
    {"load", Timing::alu},
    {"store", Timing::alu},
    {"load_multiple", Timing::load},
    {"store_multiple", Timing::store},
    {"branch", Timing::alu},
    {"call", Timing::branch},
}};

[[noreturn]] void fail(const toml::node& node, const std::string& message) {
  const toml::source_region& where = node.source();
  throw Error(where.path ? *where.path : "", static_cast<int>(where.begin.line), message);
}

void allow_keys(const toml::table& table, const std::vector<std::string_view>& keys) {
  for (const auto& [key, value] : table) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    fail(value, fmt::format("unknown key '{}'; use one of {}", key.str(), fmt::join(keys, ", ")));
  }
}

const toml::node& required(const toml::table& table, std::string_view key) {
  const toml::node* node = table.get(key);
  if (node == nullptr) fail(table, fmt::format("'{}' is missing", key));
  return *node;
}

const toml::table& table_of(const toml::node& node) {
  if (!node.is_table()) fail(node, "expected a table");
  return *node.as_table();
}

std::string text_of(const toml::node& node) {
  if (!node.is_string()) fail(node, "expected text in quotes");
  return node.as_string()->get();
}

// Text made of letters, digits and `punctuation`.
std::string word_of(const toml::node& node, std::string_view punctuation) {
  std::string word = text_of(node);
  const auto is_allowed = [&](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || punctuation.contains(c);
  };
  if (word.empty() || !std::ranges::all_of(word, is_allowed)) {
    fail(node, fmt::format("expected A to Z, digits and any of {}", punctuation));
  }
  return word;
}

int number_of(const toml::node& node, int least, int most) {
  const std::int64_t value = node.is_integer() ? node.as_integer()->get() : -1;
  if (value < least || value > most) {
    fail(node, fmt::format("expected a whole number from {} to {}", least, most));
  }
  return static_cast<int>(value);
}

int number_or(const toml::table& table, std::string_view key, int fallback) {
  return table.contains(key) ? number_of(*table.get(key), 0, max_cycles) : fallback;
}

bool boolean_or(const toml::table& table, std::string_view key, bool fallback) {
  const toml::node* node = table.get(key);
  if (node != nullptr && !node->is_boolean()) fail(*node, "expected true or false");
  return node != nullptr ? node->as_boolean()->get() : fallback;
}

std::size_t choice_of(const toml::node& node, std::span<const std::string_view> choices) {
  const std::string text = text_of(node);
  const auto found = std::ranges::find(choices, text);
  if (found == choices.end()) {
    fail(node, fmt::format("'{}' is not one of {}", text, fmt::join(choices, ", ")));
  }
  return found - choices.begin();
}

template <typename Items, typename Name>
std::size_t named_item(const toml::node& node, const Items& items, Name name) {
  return choice_of(node, items | std::views::transform(name) | std::ranges::to<std::vector>());
}

const toml::array& list_of(const toml::node& node) {
  if (!node.is_array()) fail(node, "expected a list in square brackets");
  return *node.as_array();
}

// A file and the built-in files that it builds on, nearest first.
class Layers {
 public:
  Layers(std::string_view text, const std::string& path) {
    add(text, path);
    while (const toml::node* base = files_.back().get("base")) {
      const BuiltInCpuFile& file =
          built_in_files[named_item(*base, built_in_files, &BuiltInCpuFile::name)];
      add(file.text, std::string(file.name) + ".toml");
    }
  }

  const toml::table& top() const { return files_.front(); }

  // The nearest file that has `key`, or else the top one.
  const toml::table& with(std::string_view key) const {
    const auto found = std::ranges::find_if(files_, [&](auto& file) { return file.contains(key); });
    return found != files_.end() ? *found : top();
  }

  // The value of `key` in the nearest [section] that has it.
  const toml::node* find(std::string_view section, std::string_view key) const {
    for (const toml::table& file : files_) {
      if (const toml::node* node = file[section][key].node()) return node;
    }
    return nullptr;
  }

 private:
  void add(std::string_view text, const std::string& path) {
    require_short_keys(text, path);
    try {
      files_.push_back(toml::parse(text, path));
    } catch (const toml::parse_error& error) {
      throw Error(path, static_cast<int>(error.source().begin.line),
                  "not a valid CPU file: " + std::string(error.description()));
    }
  }

  std::vector<toml::table> files_;
};

void check_layout(const toml::table& file) {
  if (!file.contains("format")) fail(file, "a CPU file starts with 'format = 1'");
  if (number_of(*file.get("format"), 1, max_cycles) > format_version) {
    fail(*file.get("format"), "this format needs a newer byconst");
  }
  allow_keys(file, {"format", "name", "aliases", "summary", "base", "family", "features",
                    "out_of_order", "issue_width", "binds_ports", "short_forward_branches",
                    "toolchain", "sources", "timing"});
  if (const toml::node* toolchain = file.get("toolchain")) {
    allow_keys(table_of(*toolchain), {"flags", "gcc_flags", "macros", "qemu"});
  }
  if (const toml::node* timing = file.get("timing")) {
    std::vector<std::string_view> names(timing_classes.size());
    std::ranges::transform(timing_classes, names.begin(), &TimingClass::name);
    allow_keys(table_of(*timing), names);
  }
}

const Isa& read_isa(const Layers& layers) {
  const toml::node& name = required(layers.with("family"), "family");
  const Family& family = *all_families()[named_item(name, all_families(), &Family::name)];
  unsigned features = 0;
  if (const toml::node* list = layers.with("features").get("features")) {
    for (const toml::node& item : list_of(*list)) {
      const auto found = std::ranges::find(family.features, text_of(item), &Feature::name);
      if (found == family.features.end())
        fail(item, fmt::format("{} has no feature '{}'", family.name, text_of(item)));
      features |= 1U << (found - family.features.begin());
    }
  }
  return Isa::get(family, features);
}

bool read_short_forward_branches(const Layers& layers, const Isa& isa) {
  constexpr std::string_view key = "short_forward_branches";
  const toml::table& file = layers.with(key);
  if (!boolean_or(file, key, false)) return false;
  if (!isa.definition->abilities.selects_by_branch)
    fail(required(file, key), fmt::format("'{}' is not for {}", key, isa.family->name));
  return true;
}

// Only machine options, so that a CPU file cannot make a compiler load or write anything.
std::vector<std::string> read_flags(const toml::node* list) {
  std::vector<std::string> flags;
  if (list == nullptr) return flags;
  for (const toml::node& item : list_of(*list)) {
    flags.push_back(word_of(item, "-=_.+"));
    if (!flags.back().starts_with("-m")) fail(item, "expected a flag that starts with -m");
  }
  return flags;
}

std::string read_condition(const toml::node& macros) {
  std::vector<std::string> tests;
  for (const toml::node& item : list_of(macros)) {
    const std::string macro = word_of(item, "_!");
    const std::size_t negated = macro.front() == '!' ? 1 : 0;
    if (macro.size() == negated || macro.find('!', negated) != std::string::npos) {
      fail(item, "expected NAME or !NAME");
    }
    tests.push_back(macro.substr(0, negated) + "defined(" + macro.substr(negated) + ")");
  }
  return fmt::format("{}", fmt::join(tests, " && "));
}

CpuSpelling read_spelling(const Layers& layers) {
  CpuSpelling spelling;
  spelling.flags = read_flags(layers.find("toolchain", "flags"));
  // A file's own `flags` outrank the `gcc_flags` of its base.
  const bool has_own_flags = static_cast<bool>(layers.top()["toolchain"]["flags"]);
  spelling.gcc_flags = read_flags(has_own_flags ? layers.top()["toolchain"]["gcc_flags"].node()
                                                : layers.find("toolchain", "gcc_flags"));
  if (spelling.gcc_flags.empty()) spelling.gcc_flags = spelling.flags;
  if (const toml::node* macros = layers.find("toolchain", "macros")) {
    spelling.condition = read_condition(*macros);
  }
  if (const toml::node* qemu = layers.find("toolchain", "qemu")) {
    spelling.qemu_model = word_of(*qemu, "-=,_");
  }
  return spelling;
}

// Units are numbered from 1 as they appear.
int read_unit(const toml::node& node, std::vector<std::string>& units) {
  const std::string name = text_of(node);
  if (std::ranges::find(units, name) == units.end()) units.push_back(name);
  if (units.size() >= max_units) fail(node, fmt::format("more than {} units", max_units - 1));
  return static_cast<int>(std::ranges::find(units, name) - units.begin()) + 1;
}

void read_latency(const toml::node& node, ClassTiming& timing) {
  const toml::array* range = node.as_array();
  if (range == nullptr) {
    timing.latency = number_of(node, 0, max_cycles);
    return;
  }
  if (range->size() != 2) fail(node, "expected a number or [least, most]");
  const int least = number_of((*range)[0], 1, max_cycles);
  timing.latency = number_of((*range)[1], least, max_cycles);
  timing.spread = timing.latency - least;
}

ClassTiming read_class(const toml::table& row, const Layers& layers,
                       std::vector<std::string>& units) {
  allow_keys(row, {"latency", "issue", "high", "early", "late", "unit", "ports", "busy", "taken",
                   "registers_per_cycle", "data_dependent", "basis", "source"});
  ClassTiming timing;
  read_latency(required(row, "latency"), timing);
  timing.issue = number_or(row, "issue", timing.latency);
  timing.high_latency = number_or(row, "high", timing.latency);
  timing.early = number_or(row, "early", 0);
  timing.late = number_or(row, "late", 0);
  if (const toml::node* ports = row.get("ports")) timing.ports = number_of(*ports, 1, 16);
  timing.busy = number_or(row, "busy", 1);
  timing.taken = number_or(row, "taken", 0);
  timing.registers_per_cycle = number_or(row, "registers_per_cycle", 0);
  timing.data_dependent = boolean_or(row, "data_dependent", false) || timing.spread > 0;
  if (const toml::node* unit = row.get("unit")) timing.unit = read_unit(*unit, units);
  if (const toml::node* basis = row.get("basis")) choice_of(*basis, bases);
  const toml::node* source = row.get("source");
  if (source != nullptr && layers.find("sources", text_of(*source)) == nullptr) {
    fail(*source, fmt::format("'{}' is not a key of [sources]", text_of(*source)));
  }
  return timing;
}

// Guessing one of these from another class would rank sequences wrongly.
std::vector<std::string_view> needed_classes(const Isa& isa) {
  const Abilities& can = isa.definition->abilities;
  std::vector<std::string_view> names = {"alu"};
  if (can.multiplies) names.emplace_back("multiply");
  if (can.divides) names.emplace_back("divide");
  return names;
}

void read_timing(const Layers& layers, Cpu& cpu) {
  for (const std::string_view name : needed_classes(*cpu.isa)) {
    if (layers.find("timing", name) != nullptr) continue;
    fail(layers.top(), fmt::format("[timing] needs a line like {} = {{ latency = 1 }}", name));
  }
  std::vector<std::string> units;
  for (std::size_t index = 0; index < timing_class_count; ++index) {
    const TimingClass* given = &timing_classes[index];
    while (layers.find("timing", given->name) == nullptr) {
      given = &timing_classes[static_cast<std::size_t>(given->like)];
    }
    cpu.classes[index] = read_class(table_of(*layers.find("timing", given->name)), layers, units);
  }
}

}  // namespace

std::span<const BuiltInCpuFile> built_in_cpu_files() { return built_in_files; }

Cpu parse_cpu_file(std::string_view text, const std::string& path) {
  const Layers layers(text, path);
  const toml::table& file = layers.top();
  check_layout(file);

  Cpu cpu;
  cpu.file = text;
  cpu.name = word_of(required(file, "name"), "-_.+");
  if (const toml::node* summary = file.get("summary")) cpu.summary = text_of(*summary);
  if (const toml::node* aliases = file.get("aliases")) {
    for (const toml::node& alias : list_of(*aliases)) cpu.aliases.push_back(word_of(alias, "-_.+"));
  }
  cpu.isa = &read_isa(layers);
  cpu.out_of_order = boolean_or(layers.with("out_of_order"), "out_of_order", false);
  if (const toml::node* width = layers.with("issue_width").get("issue_width")) {
    cpu.issue_width = number_of(*width, 1, 16);
  }
  cpu.binds_ports = boolean_or(layers.with("binds_ports"), "binds_ports", false);
  cpu.short_forward_branches = read_short_forward_branches(layers, *cpu.isa);
  cpu.spelling = read_spelling(layers);
  read_timing(layers, cpu);
  return cpu;
}

}  // namespace byconst
