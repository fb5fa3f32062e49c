// Hand-written or compiled code in any notation, from its text to a verdict.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/cpu.hpp"
#include "machine/instruction.hpp"
#include "read/c_source.hpp"
#include "verify/diagnose.hpp"

namespace byconst {

// Assembly takes in listings and object files. An expression is C, in x.
enum class SourceKind { assembly, c, cpp, rust, expression };

// By the file's ending or, failing that, by its text. Throws Error for another language.
SourceKind notation_of(const std::string& name, std::string_view bytes);

struct CodeFile {
  std::string name;  // for messages
  std::string bytes;
  SourceKind notation = SourceKind::assembly;
  const Cpu* cpu = nullptr;  // if null, what assembly shows itself to be for; the host for C
  std::optional<Type> type;  // by default u32, or that of the C parameter
  std::optional<Type> result;
  std::string function;
  std::string in;   // registers
  std::string out;  // registers, or the names of a C function's results
  Build build;
  std::string syntax;     // of assembly, as --syntax gives it
  std::string semicolon;  // likewise
  bool constant_time = false;
};

struct Code {
  Circuit circuit;
  Type type;
  Type result;
  const Cpu* cpu = nullptr;
  std::string function;
  std::vector<std::string> outputs;    // for C, the name of each result
  std::optional<Program> program;      // for assembly with no loop or call
  std::vector<std::string> clobbered;  // callee-saved registers that a whole function changes
  Provenance provenance;
  std::string unread;  // why the circuit can show a fault but prove nothing, if so
};

struct Judgement {
  Code code;
  std::optional<Problem> problem;  // none if no spec was given and none could be guessed
  Proof proof;
  std::optional<Diagnosis> diagnosis;  // if wrong
};

// Where a C function has more results than the spec, the ones that agree best with it are kept.
// Throws Error if an input in range reaches anything that was not understood.
Judgement judge(const CodeFile& source, const std::optional<Spec>& spec,
                const std::optional<Range>& range, const ProofOptions& options = {});

}  // namespace byconst
