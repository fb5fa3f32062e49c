// The instruction sets. Each folder of `sets` has a function families(), which lists its own.
#pragma once

#include <span>
#include <string_view>

#include "machine/cpu.hpp"

namespace byconst {

// How the preprocessor of C, and Rust's cfg, ask for something. Empty if they cannot.
struct MacroTest {
  std::string_view c;
  std::string_view rust;
};

// An optional part of a family. The first is bit 0 of Isa::features.
struct Feature {
  std::string_view name;  // in CPU files
  MacroTest test;         // none if it changes only sizes
};

struct Family {
  std::string_view name;          // in CPU files
  std::string_view architecture;  // families that share an assembler and object files share this
  MacroTest test;
  std::span<const Feature> features;
  void (*define)(Definition& set);  // given set.isa.family and set.isa.features
  // The CPU most like this machine, less any feature that it lacks. Null on other machines.
  Cpu (*host)() = nullptr;
};

std::span<const Family* const> all_families();

// Throws std::out_of_range for a name that there is not.
const Isa& find_isa(std::string_view family, std::initializer_list<std::string_view> features = {});

}  // namespace byconst
