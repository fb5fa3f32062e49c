// One statement of a Unit as instructions, with the place that it jumps to.
#pragma once

#include <optional>
#include <string>

#include "read/assembly/unit.hpp"

namespace byconst::assembly {

struct Parsed {
  Program program;                    // the value of a label operand means nothing yet
  std::size_t length = 1;             // in statements
  std::optional<std::size_t> target;  // a statement, or one past the last
  std::string target_name;            // where it lies in no statement

  bool falls_through() const;
};

// Throws Error.
Parsed parse_statement(const Unit& unit, std::size_t index);
std::optional<Parsed> try_statement(const Unit& unit, std::size_t index);

// An object may have no lines, and then the instruction is quoted.
Origin origin_of(const Unit& unit, std::size_t index);

}  // namespace byconst::assembly
