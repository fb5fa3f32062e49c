// The routines of a compiler's runtime library that do arithmetic, each as one instruction that
// computes what its ABI document says and returns.
#pragma once

#include <optional>
#include <string_view>

#include "machine/isa.hpp"

namespace byconst {

std::optional<Instruction> runtime_routine(const Isa& isa, std::string_view name);

}  // namespace byconst
