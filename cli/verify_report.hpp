// What `verify` found, in words for people and in JSON for programs.
#pragma once

#include <optional>
#include <string>

#include "machine/solution.hpp"
#include "read/source.hpp"

namespace byconst {

struct Verification : Judgement {
  bool is_guessed = false;
  Tolerance tolerance;
  bool is_constant_time = false;
  std::optional<Cost> cost;        // of assembly
  std::optional<Solution> better;  // cheaper, or right where the assembly is wrong
};

std::string verification_text(const Verification& found);
std::string verification_json(const Verification& found);

}  // namespace byconst
