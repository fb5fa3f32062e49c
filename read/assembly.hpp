// Reads the assembly that people hand us (whole files, fragments, listings) and ELF objects, in any
// of the notations in docs/assembly.md.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/term.hpp"
#include "core/type.hpp"
#include "machine/cpu.hpp"
#include "machine/instruction.hpp"
#include "read/build.hpp"

namespace byconst {

struct AssemblyRequest {
  const Cpu* cpu = nullptr;  // if null, the text has to tell
  Type type;
  Type result;
  int result_count = 1;
  std::string function;  // needed if the file has several
  // Registers, low word first ("r0,r1") or as high:low ("edx:eax"); empty for the convention's.
  std::string in;
  std::string out;
  Build build;
  std::string syntax;     // as --syntax gives it, or empty
  std::string semicolon;  // "comment", "separator" or empty
  bool constant_time = false;
  bool is_test = false;         // its 1 or 0 may be in the low byte alone
  bool stores_results = false;  // to the array, however few they are
  bool is_ours = false;         // plain instructions as we print them, which need no assembler
  std::vector<Int128> inputs;   // loops are unrolled as far as these take them
  std::vector<Origin> origins;  // if any, where each line of the file that was compiled came from
};

struct AssemblyCode {
  Circuit circuit;  // unknowns are named for people: "r4", "the carry flag", "[sp+8]"
  const Cpu* cpu = nullptr;
  // For costing: all that can run, without the final return. None if it has a loop or a call.
  std::optional<Program> program;
  std::string function;                // empty if the code has no label
  std::vector<std::string> clobbered;  // callee-saved registers that a whole function changes
  std::string assembler;               // empty if no assembler ran
  std::vector<std::string> routines;   // of the runtime library, taken on trust
};

// A file that is assembled once, however many of its functions are read. Safe on several threads.
class AssemblyFile {
 public:
  struct Input;

  // `bytes` is the file as it is on disk, and `name` is for messages.
  AssemblyFile(const std::string& name, std::string_view bytes);

  // Throws Error, naming the line, for what it does not understand; if only some inputs reach that,
  // it becomes an Obligation. The build and the syntax must be the same in every request.
  AssemblyCode read(const AssemblyRequest& request) const;

 private:
  std::shared_ptr<Input> input_;
};

inline AssemblyCode read_assembly(const std::string& name, std::string_view bytes,
                                  const AssemblyRequest& request) {
  return AssemblyFile(name, bytes).read(request);
}

bool is_object_file(std::string_view bytes);

}  // namespace byconst
