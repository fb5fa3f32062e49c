// One call of a function on x: in the interpreter, and as source for its own compiler.
#pragma once

#include "read/c/functions.hpp"
#include "read/ir/run.hpp"

namespace byconst::c {

// An integer that the function returns or stores.
struct Outcome {
  std::string name;
  Value value;
  Value is_set;
  Type type;
  std::size_t holder = 0;   // an index into the function's types
  std::int64_t offset = 0;  // in what that is or points to
};

// In the order of the function's types. Throws Error.
std::vector<Outcome> call(const ir::Module& module, const Candidate& callee, Value x, Type type,
                          ir::Interpreter& interpreter);

inline constexpr std::string_view entry_name = "byconst_entry";

// A function of that name, which takes x and an array, and stores the outcomes there as `result`.
std::string entry_source(Language language, const Candidate& callee, Type type, Type result,
                         const std::vector<Outcome>& outcomes);

// C's name for a type, which needs no header.
std::string builtin_name(Type type);

}  // namespace byconst::c
