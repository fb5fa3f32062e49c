// Other ways to write a Spec, which may lead to cheaper code.
#pragma once

#include <vector>

#include "core/spec.hpp"

namespace byconst {

// The spec itself comes first.
std::vector<Spec> spec_variants(const Spec& spec, const Range& range);

}  // namespace byconst
