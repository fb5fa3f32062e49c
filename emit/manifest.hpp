// What to generate: helpers, CPUs and a language, from a TOML manifest, a command line or both.
// Every mistake is an Error that names the file, line and key, or the option.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/problem.hpp"
#include "core/settings.hpp"
#include "emit/source.hpp"
#include "machine/cpu.hpp"

namespace byconst {

inline constexpr std::size_t max_helpers = 10'000;

struct HelperRequest {
  std::string name;
  Problem problem;
  Settings settings;
  std::string origin;  // opens a message about it: "helpers.toml:12: helpers.div10"
};

struct Manifest {
  std::vector<HelperRequest> helpers;  // at least one, in the order written
  std::vector<const Cpu*> cpus;        // at least one
  SourceOptions options;
};

struct ManifestInputs {
  std::string path;                      // of a manifest; may be empty
  std::vector<std::string> definitions;  // more helpers, as NAME=SPEC
  // By key, such as "type" or "no-mul". They outrank the top of the manifest, but not a helper.
  std::map<std::string, std::vector<std::string>> options;
  std::string output_path;  // its extension gives the language, if nothing else does
};

Manifest read_manifest(const ManifestInputs& inputs);

}  // namespace byconst
