// Reads a function of C, C++ or Rust twice: its source for undefined behaviour, and the object that
// the user's compiler makes of it for its results.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "core/term.hpp"
#include "core/type.hpp"
#include "machine/cpu.hpp"
#include "read/c/text.hpp"

namespace byconst {

// What a verdict is about.
struct Provenance {
  CommandLine command;  // that built the object; empty if none did
  int int_bits = 0;     // for C and C++
  std::vector<std::string> missing_headers;
  bool has_prelude = false;           // standard headers and types were supplied
  CommandLine added_flags;            // without which the object could not be read
  std::vector<std::string> routines;  // of the runtime library, taken on trust
  const Cpu* built_for = nullptr;     // if not the CPU that was asked for
};

struct CCode {
  Circuit circuit;
  std::string function;
  Type type;
  Type result;
  // A name for each result: "return", or its members, and then what is stored through pointers.
  std::vector<std::string> outputs;
  Provenance provenance;
  // Why the object could not be read, if so. The circuit is then the source's, which proves
  // nothing.
  std::string unread;
  bool shows_faults = true;
};

struct CRequest {
  const Cpu* cpu = nullptr;
  c::Language language = c::Language::c;
  Build build;
  std::string function;  // needed if several in the file could be meant
  // Where these differ from the function's own types, values are converted as C would.
  std::optional<Type> type;
  std::optional<Type> result;
  std::vector<std::string> outputs;  // the ones to keep, in order; empty for all
  bool constant_time = false;
  std::function<std::vector<Int128>(Type)> inputs;  // loops are unrolled as far as these take them
  // Given the source's circuit, the indexes of the results to keep.
  std::function<std::vector<std::size_t>(const CCode&)> pick;
};

// x is the one integer parameter or, if there is none, what the first pointer points to.
// Throws Error, naming the line, for what it does not understand.
CCode read_c(const std::string& name, const std::string& text, const CRequest& request);

}  // namespace byconst
