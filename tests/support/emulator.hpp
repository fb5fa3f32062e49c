// The judge of emitted code: the real assembler, then qemu-user or this machine. One call
// assembles, links and runs once, so give it many functions at a time. All throw Error with the
// assembler's message, or with the name of a function that faults.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/problem.hpp"
#include "read/harness.hpp"

namespace byconst::test {

// The sources of one batch are joined, so their names and labels must differ.
struct AssemblyFunction {
  std::string name;
  std::string source;  // a whole GNU assembler file that makes `name` global
  FunctionType type;
  std::vector<Int128> inputs;
};

struct FunctionRun {
  std::vector<std::vector<Int128>> results;  // for each input; see returned_values()
  bool kept_registers = true;                // sp and the callee-saved ones, on every input
};

// Scratch registers, flags and the unspecified bits of the argument hold junk.
std::vector<FunctionRun> run_functions(const Cpu& cpu, std::span<const AssemblyFunction> functions);

struct AssemblyAnswer {
  std::string name;
  std::string source;
  Problem problem;
};

// One line for each function that differs from exact arithmetic on probing_inputs(), or that
// spoils its caller's registers.
std::vector<std::string> find_faults(const Cpu& cpu, std::span<const AssemblyAnswer> answers,
                                     int random_inputs = 50);

// Bare instructions, one to a line, in Arm's unified or x86's AT&T syntax unless `preamble` says
// otherwise. They must leave sp and the link register as they were.
struct Snippet {
  std::string instructions;
  std::vector<MachineState> states;
};

// For each snippet, the state that follows from each of its states.
std::vector<std::vector<MachineState>> run_snippets(const Cpu& cpu,
                                                    std::span<const Snippet> snippets,
                                                    const std::string& preamble = "");

}  // namespace byconst::test
