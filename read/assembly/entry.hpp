// Which function of a Unit is meant.
#pragma once

#include <string>

#include "read/assembly/unit.hpp"

namespace byconst::assembly {

// `name` may be empty if only one function is not called by another. The label of code that has
// none is unnamed. Throws Error.
Label choose_entry(const Unit& unit, const std::string& name);

}  // namespace byconst::assembly
