#include <array>

#include "read/assembly.hpp"
#include "tests/fuzz/fuzz.hpp"

// Our own reader alone, for the CPU and the syntax that the length picks.
void parse(std::string_view text) {
  using namespace byconst;
  constexpr std::array names = {"arm1176", "cortex-m0",  "cortex-m4", "cortex-a53",
                                "rv32im",  "sifive-u74", "zen3"};
  constexpr std::array syntaxes = {"gnu", "armasm", "nasm", "masm"};
  const AssemblyFile file("input.s", text);
  if (is_object_file(text)) return;  // the rest of one is the linker's to read
  file.read({.cpu = &find_cpu(names.at(text.size() % names.size())),
             .syntax = syntaxes.at(text.size() % syntaxes.size()),
             .is_ours = true});
}
