// The options that `compare` and `bench` share.
#pragma once

#include "bench/measure.hpp"
#include "cli/command.hpp"

namespace byconst {

inline Option compiler_option() {
  return {.name = "--cc",
          .value_name = "COMMAND",
          .help = "A compiler and its flags; repeats (default: GCC and the newest Clang)",
          .repeats = true};
}

inline Option samples_option() {
  return {"--samples", "N",
          "Inputs on which to run code that branches or calls (default: " +
              std::to_string(default_samples) + ")"};
}

inline int read_samples(const Arguments& arguments) {
  constexpr int max_samples = 4096;
  return static_cast<int>(arguments.integer("--samples", 2, max_samples).value_or(default_samples));
}

}  // namespace byconst
