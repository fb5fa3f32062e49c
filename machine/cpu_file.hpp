// Reads CPU files (docs/cpus.md). Whatever it accepts can be priced, and is safe to pass to a
// compiler or to write into source code.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "machine/cpu.hpp"

namespace byconst {

struct BuiltInCpuFile {
  std::string_view name;
  std::string_view text;
};

// The files of machine/cpus/.
std::span<const BuiltInCpuFile> built_in_cpu_files();

// Throws Error, naming `path` and the line.
Cpu parse_cpu_file(std::string_view text, const std::string& path);

}  // namespace byconst
