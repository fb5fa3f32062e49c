// Where code that people wrote takes its argument and leaves its results.
#pragma once

#include "read/assembly.hpp"
#include "read/assembly/function.hpp"

namespace byconst::assembly {

// The calling convention, but for what the request says; the part of the stack that it gives the
// function goes into its surroundings. Throws Error for a bad --in or --out.
Signature find_places(const Unit& unit, Function& function, const AssemblyRequest& request);

bool returns(const Program& program);

}  // namespace byconst::assembly
