// An asm statement, built by the real assembler with registers of our choice and run. It yields the
// values on which the rest of the source may have undefined behaviour; what the statement does in
// the registers that the compiler chooses is judged from the compiler's own object.
#pragma once

#include <map>
#include <string>

#include "read/assembly/function.hpp"
#include "read/ir/objects.hpp"

namespace byconst::ir {

struct AsmStatement {
  std::string text;         // with LLVM's $0 and ${0:w}
  std::string constraints;  // "=r,0,r,~{cc}"
  bool is_intel = false;
  std::vector<int> output_bits;
  Values inputs;
};

class InlineAssembler {
 public:
  InlineAssembler(const Cpu& cpu, Build build) : cpu_(&cpu), build_(std::move(build)) {}

  // Throws Error for an operand in memory, and for what an assembly file would be refused for.
  Values run(const AsmStatement& statement, Circuit& circuit, const Path& path,
             const Origin& origin);

 private:
  const Cpu* cpu_;
  Build build_;
  std::map<std::string, assembly::Function> built_;  // by text
};

}  // namespace byconst::ir
