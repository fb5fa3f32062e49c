// A source text from which whatever does not compile is left out, so that only a function and what
// it reaches have to. It knows brackets and semicolons, and leaves the rest to the compiler.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "read/build.hpp"

namespace byconst::c {

enum class Language : std::uint8_t { c, cpp, rust };

struct SourceText {
  Language language = Language::c;
  std::string text;
  std::vector<Origin> origins;  // of each line; none if they are the user's own
  std::vector<bool> is_system;  // likewise

  bool is_users(const Origin& line) const;
};

struct Salvaged {
  RunResult result;  // of the run that succeeded
  std::vector<LineError>
      gaps;              // why each part is left out; a body calls `byconst_gap` with its index
  bool is_whole = true;  // none of them is the user's own
};

// Compiles the text with `ending` after it, again and again without what the errors lie in. If
// there has been a first run, `first` is its result. Throws LineError if that does not help.
Salvaged compile_what_can(SourceText source, const std::string& ending,
                          const std::function<RunResult(const std::string&)>& compile,
                          std::optional<RunResult> first = std::nullopt);

}  // namespace byconst::c
