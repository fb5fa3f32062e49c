// How the user builds a file: with which compiler and flags, and where its includes lie.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "read/toolchain.hpp"
#include "system/process.hpp"

namespace byconst {

// A compiler's driver, with all its flags for one CPU.
struct Driver {
  CommandLine command;
  bool is_clang = false;
  std::string directory;  // in which it runs

  // In a time that no real file needs.
  RunResult run(const CommandLine& arguments, bool is_confined = false) const;
};

struct Build {
  CommandLine compiler;      // with its own flags; empty for the CPU's usual ones
  CommandLine flags;         // -I and -D
  std::string directory;     // from which `compiler` runs, if not ours
  std::string beside = ".";  // the folder of the user's file

  // Of each flag such as -D, in either of its spellings.
  std::vector<std::string> values_of(std::string_view flag) const;
  std::vector<std::string> include_folders() const;

  // The user's or else, of the CPU's GCC and Clang, those that are installed.
  std::vector<Driver> drivers(const Cpu& cpu) const;
  // The built-in CPU that the compiler's name and flags select. Null if they name none.
  const Cpu* cpu() const;
};

// The command that `compile_commands.json` in `folder` has for a file, or for the nearest to a
// header, without what names or writes files. Throws Error.
Build recorded_build(const std::string& folder, const std::string& file);

// What the tools are told that the user's file is called, but for its ending.
inline constexpr std::string_view copy_name = "byconst-input";

// A file and line as a tool gives them.
Origin origin_in(std::string_view file, int line);

// A line of the copy as the line that it came from, if `origins` has that.
Origin traced(const Origin& origin, const std::vector<Origin>& origins);

// Those lines of a tool's report that are `FILE:LINE[:COLUMN]: KIND: MESSAGE`.
struct Complaint {
  Origin origin;
  int column = 0;
  std::string kind;  // "error", "warning" or "note"
  std::string message;
};
std::vector<Complaint> complaints_in(std::string_view report);
LineError first_error(std::string_view report);

}  // namespace byconst
