// The two ways a command fails. `main` turns each into one message and its exit status.
#pragma once

#include <memory>
#include <stdexcept>
#include <string>

namespace byconst {

// Bad input or a missing tool (exit 2). The message names the cause and, where known, the fix.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  Error(const std::string& file, int line, const std::string& message)
      : std::runtime_error(file + ":" + std::to_string(line) + ": " + message) {}
};

// A line of the user's code.
struct Origin {
  int line = 0;
  std::shared_ptr<const std::string> file;  // none for the file that they named

  // "line 3", or "line 3 of board.h". Where no line is known, `file` may quote the code instead.
  std::string text() const {
    if (line == 0) return file ? *file : "an unknown line";
    return "line " + std::to_string(line) + (file ? " of " + *file : "");
  }
};

// An Error about one line. Whoever knows the name of the user's file adds it.
class LineError : public Error {
 public:
  LineError(Origin at, const std::string& message) : Error(message), origin(std::move(at)) {}

  Error in(const std::string& name) const {
    if (origin.line > 0) return {origin.file ? *origin.file : name, origin.line, what()};
    return Error(name + ": " + (origin.file ? *origin.file + ": " : "") + what());
  }

  Origin origin;
};

// The budget ran out before an answer was proved (exit 3).
class Undecided : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace byconst
