// What LLVM's integer instructions and intrinsics compute, and when C leaves that undefined.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/value.hpp"

namespace byconst::ir {

struct Hazard {
  Value avoided;
  std::string failure;
};

struct Computed {
  Value value;
  std::vector<Hazard> hazards;
};

bool is_arithmetic(std::string_view opcode);
// `count` is b as the source had it, which for a shift may be wider.
Computed arithmetic(std::string_view opcode, const std::vector<std::string_view>& flags, Value a,
                    Value b, Value count);

Value comparison(std::string_view predicate, Value a, Value b);

// Converts as C does.
Value converted(Value value, bool is_signed, int bits);

// The results of a function that has no body, if it is one whose meaning is known.
std::optional<std::vector<Value>> built_in(std::string_view name,
                                           const std::vector<Value>& arguments,
                                           std::vector<Hazard>& hazards);

}  // namespace byconst::ir
