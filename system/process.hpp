// Runs other programs from an argument list, never through a shell. Neither a child, nor its own
// children, nor their temporary files outlive the call, even on Ctrl-C. Safe on several threads.
#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace byconst {

struct RunOptions {
  std::string input;      // its standard input
  std::string directory;  // its working directory; ours if empty
  std::chrono::seconds time_limit{60};
  // For a program that bad input can make run wild: it gets 1 GiB of memory and 256 MiB a file, and
  // fails once it has printed 1 MiB of errors.
  bool is_confined = false;
};

struct RunResult {
  int status = 0;  // the exit status, or 128 plus the signal that ended it
  std::string out;
  std::string err;
};

// The path of an executable file: `name` itself if it has a slash, else the first on PATH.
std::optional<std::string> find_program(const std::string& name);

// The same, but a missing tool is an Error that names the Debian package to install.
std::string require_program(const std::string& name);

// Throws Error if the program is missing, passes its time limit or prints more than 256 MiB.
RunResult run(const std::vector<std::string>& arguments, const RunOptions& options = {});

// Its standard output. A status other than 0 is an Error too, which quotes the program's message.
std::string run_checked(const std::vector<std::string>& arguments, const RunOptions& options = {});

// Splits a user's command line at spaces, honouring quotes and backslashes; expands nothing.
std::vector<std::string> split_command(std::string_view command);

}  // namespace byconst
