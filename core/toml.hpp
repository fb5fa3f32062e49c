// What has to hold of a TOML text before toml++ sees it.
#pragma once

#include <string>
#include <string_view>

namespace byconst {

// toml++ recurses once for each part of a dotted key. Throws Error, naming the line, past 16 parts.
void require_short_keys(std::string_view text, const std::string& name);

}  // namespace byconst
