// The main() of each program in programs/.
#pragma once

#include <cstdio>
#include <exception>

#include "system/cleanup.hpp"

namespace byconst {

int program_main(const auto& body) {
  try {
    clean_up_on_signals();
    body();
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 2;
  }
}

}  // namespace byconst
