// The functions of the C library, which a helper's name may meet.
#pragma once

#include <string>
#include <string_view>

#include "core/type.hpp"

namespace byconst {

// The header that declares a function of this name; empty if none does.
std::string_view declaring_header(const std::string& name);

// Whether one takes just an integer like `type`, so that C++ cannot overload it.
bool has_library_twin(const std::string& name, Type type);

// Whether a space-separated list, with a space at each end, has the name.
bool lists(std::string_view words, const std::string& name);

}  // namespace byconst
