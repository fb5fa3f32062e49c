// The ways in which a text may be meant. The real tools come first; our own reader is for listings
// and for notations that they reject.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <vector>

#include "read/assembly.hpp"
#include "read/assembly/unit.hpp"

namespace byconst::assembly {

struct Text {
  std::string name;
  std::string whole;
  Lines lines;
  bool is_listing = false;
};

struct Interpretation {
  std::string syntax;     // the value of --syntax that picks it
  std::string assembler;  // empty for our own reader
  std::function<Unit(int layout)> make_unit;
  std::array<std::optional<Unit>, 2> units;  // those that have been made
};

// At least one; a verdict needs them all to agree. Throws Error if no reader takes the text.
std::vector<Interpretation> interpretations(const Cpu& cpu, const Text& text,
                                            const AssemblyRequest& request);

}  // namespace byconst::assembly
