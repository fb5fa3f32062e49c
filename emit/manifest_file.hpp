// The syntax of a manifest: its keys and their values as text, each with its place in the file.
#pragma once

#include <map>
#include <string>
#include <vector>

namespace byconst {

struct Setting {
  std::vector<std::string>
      values;          // more than one only for `target`; a switch is "true" or "false"
  std::string origin;  // "helpers.toml:3: type", or "--type"
};

using SettingMap = std::map<std::string, Setting>;

struct HelperEntry {
  std::string name;
  std::string origin;
  SettingMap settings;
};

struct ManifestFile {
  SettingMap top;
  std::vector<HelperEntry> helpers;  // in the order written
};

// Throws Error for bad TOML, an unknown or misplaced key, a value of the wrong kind, or a later
// version. Paths of CPU files come back relative to the working directory.
ManifestFile read_manifest_file(const std::string& path);

// The keys that may stand at the top of a manifest; each is also an option of `emit`.
std::vector<std::string> top_keys();
// Whether a key is true or false.
bool is_switch(const std::string& key);

}  // namespace byconst
