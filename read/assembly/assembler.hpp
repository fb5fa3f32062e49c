// Has the real preprocessor and assembler make an object of a text.
#pragma once

#include <string>

#include "read/assembly/elf.hpp"
#include "read/assembly/lines.hpp"

namespace byconst::assembly {

struct AssemblerInput {
  std::string text;
  bool is_preprocessed = false;  // by the C preprocessor
  std::string opening;           // directives that go before it
  bool is_fragment = false;      // then a name that a condition asks for must be defined
};

// Throws LineError with the tool's own message.
Elf assemble(const Cpu& cpu, const Driver& driver, const Build& build, const AssemblerInput& input);

// The text of lines, each on the line that it came from.
std::string text_of(const Lines& lines);

// What kernels keep in headers that nobody pastes, if the lines use any of it and include nothing.
std::string kernel_macros(const Isa& isa, const Lines& lines);

}  // namespace byconst::assembly
