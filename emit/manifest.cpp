#include "emit/manifest.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <optional>

#include "core/error.hpp"
#include "emit/manifest_file.hpp"
#include "emit/names.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

const std::map<std::string, Language> language_of_extension = {{".h", Language::c},
                                                               {".c", Language::c},
                                                               {".rs", Language::rust},
                                                               {".s", Language::assembly},
                                                               {".S", Language::assembly}};

// Calls `action`, and says where its Error comes from.
auto blaming(const std::string& origin, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(origin + ": " + error.what());
  }
}

template <typename Parse>
auto read(const SettingMap& settings, const std::string& key, const Parse& parse)
    -> std::optional<decltype(parse(std::string{}))> {
  if (!settings.contains(key)) return std::nullopt;
  const Setting& setting = settings.at(key);
  return blaming(setting.origin, [&] { return parse(setting.values.back()); });
}

bool is_on(const SettingMap& settings, const std::string& key) {
  return settings.contains(key) && settings.at(key).values.back() != "false";
}

std::int64_t parse_effort(const std::string& text) {
  const BigInt effort = parse_integer(text);
  if (effort < 1 || effort > max_effort) {
    throw Error(fmt::format("expected a whole number from 1 to {}", max_effort));
  }
  return static_cast<std::int64_t>(effort);
}

std::string trimmed(const std::string& text) {
  const std::size_t start = std::min(text.find_first_not_of(" \t"), text.size());
  return text.substr(start, text.find_last_not_of(" \t") + 1 - start);
}

HelperEntry entry_of(const std::string& definition) {
  const std::size_t equals = definition.find('=');
  if (equals == std::string::npos || definition[equals + 1] == '=' ||
      definition.find_first_of("!%<>") < equals) {
    throw Error(fmt::format(
        "'{0}' is not NAME=SPEC; write it as 'f={0}', or name a manifest with --from", definition));
  }
  const std::string name = trimmed(definition.substr(0, equals));
  return {name, name, {{"spec", {{definition.substr(equals + 1)}, name}}}};
}

HelperRequest request_of(HelperEntry entry, const SettingMap& defaults) {
  SettingMap& own = entry.settings;
  own.insert(defaults.begin(), defaults.end());
  Spec spec = *read(own, "spec", [](const std::string& text) { return parse_spec(text); });
  const Type type = read(own, "type", parse_type).value_or(Type{});
  const std::optional<Type> result = read(own, "result", parse_type);
  const std::optional<Range> range = read(own, "range", parse_range);
  Problem problem = blaming(range ? own.at("range").origin : entry.origin,
                            [&] { return make_problem(std::move(spec), type, result, range); });
  blaming(own.at("spec").origin, [&] { require_results_fit(problem); });
  const Settings settings{.goal = read(own, "goal", parse_goal).value_or(Goal::speed),
                          .no_mul = is_on(own, "no-mul"),
                          .constant_time = is_on(own, "constant-time"),
                          .hoist = is_on(own, "hoist"),
                          .effort = read(own, "effort", parse_effort).value_or(default_effort)};
  return {entry.name, std::move(problem), settings, entry.origin};
}

std::vector<const Cpu*> cpus_of(const SettingMap& top) {
  if (!top.contains("target")) return {&find_cpu("host")};
  std::vector<const Cpu*> cpus;
  for (const std::string& name : top.at("target").values) {
    const Cpu* cpu = blaming(top.at("target").origin, [&] { return &find_cpu(name); });
    if (std::ranges::find(cpus, cpu) == cpus.end()) cpus.push_back(cpu);
  }
  return cpus;
}

SourceOptions options_of(const SettingMap& top, const ManifestInputs& inputs) {
  const auto implied =
      language_of_extension.find(std::filesystem::path(inputs.output_path).extension());
  const Language language =
      read(top, "format", parse_language)
          .value_or(implied == language_of_extension.end() ? Language::cpp : implied->second);
  const auto name_space = read(top, "namespace", [](const std::string& text) {
    check_namespace(text);
    return text;
  });
  if (inputs.options.contains("namespace") && language != Language::cpp) {
    throw Error("--namespace is for C++ only; add --format cpp");
  }
  if (is_on(top, "portable") && language == Language::assembly) {
    throw Error(top.at("portable").origin + ": assembly is never portable; use c, cpp or rust");
  }
  return {language, is_on(top, "portable"), name_space.value_or("")};
}

// Files go by their last names, so that the same input gives the same bytes wherever it lies.
std::string command_of(const ManifestInputs& inputs) {
  const auto last_name = [](const std::string& path) {
    return std::filesystem::path(path).filename().string();
  };
  std::vector<std::string> words{"byconst", "emit"};
  if (!inputs.path.empty()) words.insert(words.end(), {"--from", last_name(inputs.path)});
  words.append_range(inputs.definitions);
  for (const auto& [key, values] : inputs.options) {
    for (const std::string& value : values) {
      if (key == "format") continue;
      words.push_back("--" + key);
      if (!is_switch(key)) words.push_back(key == "target" ? last_name(value) : value);
    }
  }
  return command_text(words);
}

}  // namespace

Manifest read_manifest(const ManifestInputs& inputs) {
  ManifestFile file = inputs.path.empty() ? ManifestFile{} : read_manifest_file(inputs.path);
  for (const auto& [key, values] : inputs.options) file.top[key] = {values, "--" + key};
  for (const std::string& definition : inputs.definitions)
    file.helpers.push_back(entry_of(definition));
  if (file.helpers.empty()) {
    throw Error(
        inputs.path.empty()
            ? "nothing to emit; give helpers such as 'div10=x / 10', or --from FILE"
            : display_name(inputs.path) +
                  R"( lists no helpers; add [helpers], then lines such as div10 = "x / 10")");
  }
  if (file.helpers.size() > max_helpers) {
    throw Error(fmt::format("{} helpers are more than the limit of {}; split them",
                            file.helpers.size(), max_helpers));
  }

  Manifest manifest{{}, cpus_of(file.top), options_of(file.top, inputs)};
  manifest.options.command = command_of(inputs);
  Names names(manifest.options.language, manifest.options.name_space.empty());
  for (HelperEntry& entry : file.helpers) {
    const HelperRequest& request =
        manifest.helpers.emplace_back(request_of(std::move(entry), file.top));
    blaming(request.origin, [&] { names.claim(request.name, request.problem); });
  }
  return manifest;
}

}  // namespace byconst
