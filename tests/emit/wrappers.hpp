// Ordinary functions around helpers: compiled by the real compilers, and run in the emulator.
#pragma once

#include <set>
#include <span>
#include <string>
#include <vector>

#include "emit/source.hpp"
#include "read/toolchain.hpp"
#include "system/files.hpp"

namespace byconst::test {

// An ordinary function around one result of a helper.
struct Wrapper {
  std::string name;
  const Helper* helper;
  Problem problem;
};

struct Unit {
  std::string source;
  std::vector<Wrapper> wrappers;
};

Unit unit_of(const std::string& header, std::span<const Helper> helpers);

// Freestanding, with warnings as errors.
CommandLine compiler_for(const Cpu& cpu, bool is_gcc, const std::string& flags);

// The path of the object.
std::string compiled(const TemporaryFolder& folder, const std::string& name,
                     const CommandLine& compiler, const std::string& source);

// Those that differ from exact arithmetic. The objects are linked with libgcc alone.
std::set<std::string> wrong_wrappers(const Cpu& cpu, const Unit& unit, const CommandLine& objects);

}  // namespace byconst::test
