// Tests of a remainder that never compute it.
#pragma once

#include <vector>

#include "search/divide/division.hpp"

namespace byconst {

// Plans whose quotient is 1 where v is one of first, first + d, ..., last, and 0 on the rest of
// `range`.
std::vector<Plan> divisibility_plans(SearchContext& context, const Interval& range,
                                     const BigInt& first, const BigInt& last, const BigInt& d);

}  // namespace byconst
