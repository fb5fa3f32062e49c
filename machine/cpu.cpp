#include "machine/cpu.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <numeric>

#include "core/error.hpp"
#include "machine/cpu_file.hpp"
#include "machine/family.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

// Each CPU is made once, when it is first asked for.
const Cpu& remembered(const std::string& key, const std::function<Cpu()>& make) {
  static std::recursive_mutex mutex;
  static std::map<std::string, Cpu> cpus;
  const std::scoped_lock lock(mutex);
  const auto found = cpus.find(key);
  return found != cpus.end() ? found->second : cpus.emplace(key, make()).first->second;
}

const Cpu& built_in_cpu(const BuiltInCpuFile& file) {
  const std::string name(file.name);
  return remembered(name, [&] { return parse_cpu_file(file.text, name + ".toml"); });
}

const Cpu& cpu_from_file(const std::string& path) {
  const std::string text = read_text(path);
  return remembered(path + '\n' + text, [&] { return parse_cpu_file(text, path); });
}

// Letters inserted, removed or replaced.
std::size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<std::size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    std::size_t diagonal = row[0]++;
    for (std::size_t i = 1; i < row.size(); ++i) {
      const std::size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

// A name that holds the text, as cortex-m4 holds m4, is nearer than any that does not.
std::string nearest_name(std::string_view text) {
  std::tuple<bool, std::size_t, std::string> nearest{true, edit_distance(text, "host"), "host"};
  for (const Cpu* cpu : known_cpus()) {
    std::vector<std::string> spellings = cpu->aliases;
    spellings.push_back(cpu->name);
    for (const std::string& spelling : spellings) {
      const bool is_apart = !spelling.contains(text);
      nearest = std::min(nearest, {is_apart, edit_distance(text, spelling), cpu->name});
    }
  }
  return std::get<std::string>(nearest);
}

Cpu nearest_to_host() {
  for (const Family* family : all_families()) {
    if (family->host != nullptr) return family->host();
  }
  throw Error("byconst knows no CPU like this machine's; name one with --target");
}

}  // namespace

const Cpu& find_cpu(std::string_view name_or_path) {
  std::string name(name_or_path);
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  if (name == "host" || name == "native") return remembered("host", nearest_to_host);
  for (const BuiltInCpuFile& file : built_in_cpu_files()) {
    if (file.name == name) return built_in_cpu(file);
  }
  for (const Cpu* cpu : known_cpus()) {
    if (std::ranges::find(cpu->aliases, name) != cpu->aliases.end()) return *cpu;
  }
  std::error_code ignored;
  if (name.ends_with(".toml") || name.contains('/') ||
      std::filesystem::is_regular_file(name_or_path, ignored)) {
    return cpu_from_file(std::string(name_or_path));
  }
  throw Error(fmt::format("unknown CPU '{}'; the nearest is '{}', and `byconst targets` lists all",
                          name_or_path, nearest_name(name)));
}

std::vector<const Cpu*> known_cpus() {
  std::vector<const Cpu*> cpus;
  for (const BuiltInCpuFile& file : built_in_cpu_files()) cpus.push_back(&built_in_cpu(file));
  std::ranges::sort(cpus, {}, &Cpu::name);
  return cpus;
}

}  // namespace byconst
