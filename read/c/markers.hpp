// A preprocessor's output, line by line, with where each line came from.
#pragma once

#include <functional>
#include <string>
#include <string_view>

namespace byconst::c {

struct OutputLine {
  std::string_view text;
  const std::string& file;
  int number = 0;
  bool is_system = false;
  bool is_marker = false;  // then the rest is of the line after it
  bool returns = false;    // a marker of the end of an include
};

void each_line(std::string_view output, const std::function<void(const OutputLine&)>& visit);

// Stands in a header that was not found.
inline constexpr std::string_view missing_mark = "#pragma byconst missing ";

// Of the output of -dD, whose files are named from `directory`. Throws LineError for a condition
// after a missing header that asks for a name which nothing has defined.
void require_independence(std::string_view output, const std::string& directory);

}  // namespace byconst::c
