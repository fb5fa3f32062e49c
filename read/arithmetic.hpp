// Reads back the plain arithmetic that byconst prints, by the rules of its language, so that what
// is proved is the text itself.
#pragma once

#include <span>
#include <string>

#include "core/problem.hpp"
#include "core/term.hpp"

namespace byconst {

// Declarations of constants, then an expression in `x` for each result; C and C++ have an int of 32
// bits. Throws Error for any other form, and for what would not compile.
Circuit read_arithmetic(std::span<const std::string> statements,
                        std::span<const std::string> results, const Problem& problem, bool is_rust);

}  // namespace byconst
