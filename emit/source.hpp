// Files of helpers in C, C++, Rust and assembly. The same Solutions always give the same bytes.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "emit/arithmetic.hpp"
#include "machine/solution.hpp"

namespace byconst {

struct Helper {
  std::string name;
  std::vector<Solution> solutions;  // one for each CPU, in the same order in every Helper
  // In the language that is written: for each CPU, unless that one could not be proved.
  std::vector<std::optional<Body>> arithmetic;
  Body fallback;  // for any other machine

  const Problem& problem() const { return solutions.front().problem; }
};

struct SourceOptions {
  Language language = Language::cpp;
  bool portable = false;    // plain arithmetic only
  std::string name_space;   // for C++
  bool has_header = false;  // of an assembly file
  std::string command;      // that makes the file
};

// The names must have passed names.hpp, and the arithmetic must be proved: see
// library/generate.hpp. Throws Error for assembly on `adders`, and for constant time that the
// format cannot promise.
std::string write_source(std::span<const Helper> helpers, const SourceOptions& options);

// The C header that goes with an assembly file. On other machines it defines the helpers itself.
std::string write_header(std::span<const Helper> helpers, const SourceOptions& options);

// Words as a shell would take them, fit for a comment.
std::string command_text(std::span<const std::string> words);

}  // namespace byconst
