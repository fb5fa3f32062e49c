// The C compilers that byconst is compared with, each set up for one CPU.
#pragma once

#include <string>
#include <vector>

#include "core/settings.hpp"
#include "read/toolchain.hpp"

namespace byconst {

struct Compiler {
  CommandLine command;
  std::string version;  // the first line of --version
  std::string name;     // "GCC 12.2.1"
  bool is_clang = false;
  std::string runtime;  // the path of the libgcc that its code is linked with, if there is one

  std::string command_text() const;
};

struct Compilers {
  std::vector<Compiler> found;
  std::vector<std::string> missing;  // for each, a sentence that names the package to install
};

// A user's commands, with the CPU's flags and -O2 (-Os for size) added to one that names no CPU or
// level. With no commands, GCC and the newest Clang. Throws Error if a command is missing, or if
// both defaults are.
Compilers find_compilers(const Cpu& cpu, const std::vector<std::string>& commands = {},
                         Goal goal = Goal::speed);

// Leaves out, saying why, those that lack a type which the source needs. Throws Error if all do.
Compilers able_to_compile(Compilers compilers, const std::string& source);

// Compiles `source` to `object`, freestanding and with none of a distribution's hardening.
void compile(const Compiler& compiler, const std::string& source, const std::string& object);

}  // namespace byconst
