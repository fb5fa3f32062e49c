// C or C++ as the user's own compiler preprocesses it, so that both its macros and its types hold.
#pragma once

#include <string>
#include <vector>

#include "read/c/text.hpp"

namespace byconst::c {

struct Preprocessed {
  Driver driver;
  SourceText source;
  int int_bits = 0;
  CommandLine dialect;               // flags that give Clang the driver's language and types
  std::string name;                  // of the function, after any macro has renamed it
  std::string macro_call;            // if it is a macro with a parameter, what that makes of `x`
  std::vector<std::string> missing;  // headers that were passed over
};

// `prelude` goes before the file. Throws LineError.
Preprocessed preprocess(const Cpu& cpu, const Build& build, const std::string& path,
                        Language language, const std::string& function, const std::string& prelude);

}  // namespace byconst::c
