// The form in which a Solution keeps its speed through a C or C++ compiler.
#pragma once

#include <optional>
#include <string>

#include "emit/arithmetic.hpp"
#include "machine/lift.hpp"
#include "machine/solution.hpp"

namespace byconst {

// Inline assembly; nothing where compilers make as good code of the arithmetic, which they can also
// vectorise and merge with the code around it.
std::optional<Body> tuned_body(const Solution& solution, const Lifted& lifted, Language language);

// A call to the function `name` of an assembly file.
struct AssemblyCall {
  std::string declarations;
  Body body;
};
AssemblyCall assembly_call(const Solution& solution, const std::string& name);

}  // namespace byconst
