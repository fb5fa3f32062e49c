// What a piece of code computes, when nobody has said: guessed from samples, then proved.
#pragma once

#include <optional>

#include "verify/prove.hpp"

namespace byconst {

// A spec for all of the circuit's results, which holds on the whole of `range`. With none given,
// the one that holds furthest around 0 and is no mere restatement: x / 10, not x * 205 / 2048.
std::optional<Problem> guess_problem(const Circuit& circuit, Type type, Type result,
                                     const std::optional<Range>& range,
                                     const ProofOptions& options);

}  // namespace byconst
