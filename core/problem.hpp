// A spec with its types and range: all that decides whether a sequence is right.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "core/spec.hpp"
#include "core/type.hpp"

namespace byconst {

struct Problem {
  Spec spec;
  Type type;
  Type result;
  Range range;
};

// Reads "A..B"; throws Error if it is malformed or empty.
Range parse_range(std::string_view text);

// The result defaults to `type` and the range to all of it. Throws Error if the range is wider,
// or if the sides of a | may overlap on it.
Problem make_problem(Spec spec, Type type = {}, std::optional<Type> result = std::nullopt,
                     std::optional<Range> range = std::nullopt);

// What right code returns for `x`. Results that wrap are wrapped; the others are exact, and may
// lie outside the result type. Nothing if `x` breaks the promise of an exact().
std::optional<std::vector<BigInt>> expected(const Problem& problem, Int128 x);

// A result at `x` that lies outside the result type, if there is one.
std::optional<BigInt> misfit(const Problem& problem, Int128 x);

// Throws Error, naming `x` and the options that help, if there is one.
void require_fit_at(const Problem& problem, Int128 x);

// Throws Error, naming the input of least magnitude and the options that help, if a result that
// does not wrap leaves the result type.
void require_results_fit(const Problem& problem);

// The range without those inputs at its ends that plainly break the promise of an exact().
// Its ends cross if nothing is left.
Range promised_part(const Spec& spec, const Range& range);

// Inputs on which wrong code most often fails, then `random_count` seeded ones; all in the range
// and true to any exact(). They can refute a sequence, never prove one.
std::vector<Int128> probing_inputs(const Problem& problem, int random_count);

}  // namespace byconst
