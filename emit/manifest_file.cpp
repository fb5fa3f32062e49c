#include "emit/manifest_file.hpp"

#include <fmt/format.h>
#include <toml++/toml.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/error.hpp"
#include "core/toml.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

constexpr int manifest_version = 1;
constexpr std::size_t max_manifest_bytes = std::size_t{4} << 20;

enum class Kind { text, number, on_or_off, range, cpus };

struct Key {
  std::string_view name;
  Kind kind;
  bool at_top;
  bool in_helper;
};

constexpr auto keys = std::to_array<Key>({
    {"spec", Kind::text, false, true},
    {"type", Kind::text, true, true},
    {"result", Kind::text, true, true},
    {"range", Kind::range, true, true},
    {"goal", Kind::text, true, true},
    {"no-mul", Kind::on_or_off, true, true},
    {"constant-time", Kind::on_or_off, true, true},
    {"hoist", Kind::on_or_off, true, true},
    {"effort", Kind::number, true, true},
    {"target", Kind::cpus, true, false},
    {"format", Kind::text, true, false},
    {"namespace", Kind::text, true, false},
    {"portable", Kind::on_or_off, true, false},
});

// In the order of Kind.
constexpr auto expectations = std::to_array<std::string_view>(
    {"text in quotes", "a whole number", "true or false", R"(a range in quotes, such as "0..4095")",
     "a CPU in quotes, or a list of them"});

std::vector<std::string> key_names(bool Key::* place) {
  std::vector<std::string> names;
  for (const Key& key : keys) {
    if (key.*place) names.emplace_back(key.name);
  }
  return names;
}

// Nothing if the value is not of that kind.
std::vector<std::string> values_of(const toml::node& node, Kind kind) {
  if (kind == Kind::on_or_off) {
    if (!node.is_boolean()) return {};
    return {node.as_boolean()->get() ? "true" : "false"};
  }
  if (node.is_string()) return {node.as_string()->get()};
  if (kind == Kind::number && node.is_integer()) return {std::to_string(node.as_integer()->get())};
  if (!node.is_array() || (kind != Kind::range && kind != Kind::cpus)) return {};
  std::vector<std::string> items;
  for (const toml::node& item : *node.as_array()) {
    if (item.is_array()) return {};
    const auto values = values_of(item, kind == Kind::range ? Kind::number : Kind::text);
    if (values.empty()) return {};
    items.push_back(values[0]);
  }
  if (kind == Kind::cpus) return items;
  return items.size() == 2 ? std::vector{items[0] + ".." + items[1]} : std::vector<std::string>{};
}

class Reader {
 public:
  explicit Reader(const std::string& path) : path_(path) {}

  ManifestFile read() const {
    const toml::table document = parse();
    if (const toml::node* version = document.get("version")) check_version(*version);
    ManifestFile file;
    for (const auto& [key, node] : document) {
      if (key == "helpers") {
        file.helpers = helpers(node);
      } else if (key != "version") {
        add(file.top, "", std::string(key.str()), node);
      }
    }
    if (file.top.contains("target")) anchor_cpu_files(file.top["target"].values);
    return file;
  }

 private:
  toml::table parse() const {
    const std::string text = read_text(path_, max_manifest_bytes);
    require_short_keys(text, display_name(path_));
    try {
      return toml::parse(text);
    } catch (const toml::parse_error& error) {
      const int line = static_cast<int>(error.source().begin.line);
      throw Error(display_name(path_), line,
                  fmt::format("{}{}", key_on_line(text, line), error.description()));
    }
  }

  // "key: ", if the line sets one.
  static std::string key_on_line(std::string_view text, int line) {
    for (int skipped = 1; skipped < line; ++skipped) text.remove_prefix(text.find('\n') + 1);
    text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
    const std::size_t end = text.find_first_of("=\n");
    if (end > 80 || text[end] != '=') return "";
    return std::string(text.substr(0, text.find_first_of(" \t="))) + ": ";
  }

  std::string origin(const toml::node& node, const std::string& key) const {
    return fmt::format("{}:{}: {}", display_name(path_), node.source().begin.line, key);
  }

  void check_version(const toml::node& node) const {
    if (node.value_exact<std::int64_t>() == manifest_version) return;
    throw Error(fmt::format("{}: this byconst reads only version = {}", origin(node, "version"),
                            manifest_version));
  }

  // `prefix` is empty at the top.
  void add(SettingMap& settings, const std::string& prefix, std::string name,
           const toml::node& node) const {
    const std::string where = origin(node, prefix + name);
    const auto place = prefix.empty() ? &Key::at_top : &Key::in_helper;
    const std::string as_written = name;
    std::ranges::replace(name, '_', '-');
    if (name == "targets") name = "target";
    const auto* const key = std::ranges::find(keys, name, &Key::name);
    if (key == keys.end() && prefix.empty() && node.is_table()) {
      throw Error(
          fmt::format("{}: unknown table; for a helper, write [helpers.{}]", where, as_written));
    }
    if (key == keys.end() || !(key->*place)) {
      throw Error(fmt::format("{}: unknown key; {} takes {}{}", where,
                              prefix.empty() ? "the top of a manifest" : "a helper",
                              fmt::join(key_names(place), ", "),
                              prefix.empty() ? ", version and [helpers]" : ""));
    }
    const Setting setting{values_of(node, key->kind), where};
    if (setting.values.empty()) {
      throw Error(fmt::format("{}: expected {}", where,
                              expectations.at(static_cast<std::size_t>(key->kind))));
    }
    if (!settings.emplace(name, setting).second) throw Error(where + ": this is set twice");
  }

  HelperEntry helper(const std::string& name, const toml::node& node) const {
    HelperEntry entry{name, origin(node, "helpers." + name)};
    if (node.is_string()) {
      entry.settings["spec"] = {{node.as_string()->get()}, entry.origin};
      return entry;
    }
    if (!node.is_table()) throw Error(entry.origin + ": expected a spec in quotes, or a table");
    for (const auto& [key, value] : *node.as_table()) {
      add(entry.settings, "helpers." + name + ".", std::string(key.str()), value);
    }
    if (!entry.settings.contains("spec")) {
      throw Error(entry.origin +
                  R"(: the key spec is missing; add a line such as spec = "x / 10")");
    }
    return entry;
  }

  std::vector<HelperEntry> helpers(const toml::node& node) const {
    if (!node.is_table()) {
      throw Error(origin(node, "helpers") +
                  R"(: expected [helpers], then lines such as div10 = "x / 10")");
    }
    std::map<std::pair<std::uint32_t, std::uint32_t>, HelperEntry> by_position;
    for (const auto& [key, value] : *node.as_table()) {
      const toml::source_position start = value.source().begin;
      by_position[{start.line, start.column}] = helper(std::string(key.str()), value);
    }
    std::vector<HelperEntry> entries;
    for (auto& [position, entry] : by_position) entries.push_back(std::move(entry));
    return entries;
  }

  void anchor_cpu_files(std::vector<std::string>& targets) const {
    for (std::string& target : targets) {
      if (!target.ends_with(".toml") && !target.contains('/')) continue;
      target = std::filesystem::path(path_).parent_path() / target;
    }
  }

  const std::string& path_;
};

}  // namespace

ManifestFile read_manifest_file(const std::string& path) { return Reader(path).read(); }

bool is_switch(const std::string& key) {
  const auto* const found = std::ranges::find(keys, key, &Key::name);
  return found != keys.end() && found->kind == Kind::on_or_off;
}

std::vector<std::string> top_keys() { return key_names(&Key::at_top); }

}  // namespace byconst
