#include "tests/support/emulator.hpp"

#include <fmt/format.h>

#include "machine/family.hpp"
#include "system/process.hpp"

namespace byconst::test {
namespace {

bool is_arm(const Cpu& cpu) { return cpu.isa->family->architecture == "Arm"; }

std::vector<MachineState> assemble_and_run(const Cpu& cpu, const std::string& source,
                                           const std::vector<std::string>& names,
                                           const std::vector<MachineCall>& calls) {
  if (names.empty()) return {};
  const TemporaryFolder folder;
  const std::string object = folder.file("batch.o");
  run_checked(assembler_command(cpu) + CommandLine{folder.write("batch.s", source), "-o", object});
  return Harness(cpu, {object}, names).run(calls);
}

std::string first_fault(const AssemblyAnswer& answer, const std::vector<Int128>& inputs,
                        const FunctionRun& run) {
  if (!run.kept_registers) return "spoils a callee-saved register or sp";
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const std::vector<BigInt> right =
        expected(answer.problem, inputs[i]).value_or(std::vector<BigInt>{});
    for (std::size_t k = 0; k < right.size(); ++k) {
      if (right[k] == BigInt(run.results[i][k])) continue;
      return fmt::format("gives {} for x = {}, not {}", decimal(run.results[i][k]),
                         decimal(inputs[i]), right[k].str());
    }
  }
  return "";
}

}  // namespace

std::vector<FunctionRun> run_functions(const Cpu& cpu,
                                       std::span<const AssemblyFunction> functions) {
  std::string source;
  std::vector<std::string> names;
  std::vector<MachineCall> calls;
  for (const AssemblyFunction& function : functions) {
    source += ".text\n" + function.source + "\n";
    for (const Int128 x : function.inputs) {
      calls.push_back({names.size(), entry_state(cpu, function.type, x, calls.size())});
    }
    names.push_back(function.name);
  }
  const std::vector<MachineState> states = assemble_and_run(cpu, source, names, calls);

  std::vector<FunctionRun> runs(functions.size());
  for (std::size_t i = 0; i < calls.size(); ++i) {
    FunctionRun& run = runs[calls[i].function];
    run.results.push_back(returned_values(cpu, functions[calls[i].function].type, states[i]));
    run.kept_registers &= keeps_callers_registers(cpu, calls[i].state, states[i]);
  }
  return runs;
}

std::vector<std::string> find_faults(const Cpu& cpu, std::span<const AssemblyAnswer> answers,
                                     int random_inputs) {
  std::vector<AssemblyFunction> functions;
  for (const auto& [name, source, problem] : answers) {
    const int count = static_cast<int>(problem.spec.results.size());
    functions.push_back({name,
                         source,
                         {problem.type, problem.result, count},
                         probing_inputs(problem, random_inputs)});
  }
  const std::vector<FunctionRun> runs = run_functions(cpu, functions);

  std::vector<std::string> faults;
  for (std::size_t i = 0; i < answers.size(); ++i) {
    const std::string fault = first_fault(answers[i], functions[i].inputs, runs[i]);
    if (fault.empty()) continue;
    const Problem& problem = answers[i].problem;
    faults.push_back(fmt::format("{} ({} {} on {}) {}", problem.spec.text, problem.type.name(),
                                 problem.range.text(), cpu.name, fault));
  }
  return faults;
}

std::vector<std::vector<MachineState>> run_snippets(const Cpu& cpu,
                                                    std::span<const Snippet> snippets,
                                                    const std::string& preamble) {
  std::string source = (is_arm(cpu) ? ".syntax unified\n" : "") + preamble + "\n";
  std::vector<std::string> names;
  std::vector<MachineCall> calls;
  for (const Snippet& snippet : snippets) {
    for (const MachineState& state : snippet.states) calls.push_back({names.size(), state});
    names.push_back(fmt::format("snippet_{}", names.size()));
    source +=
        fmt::format(".global {0}\n.type {0}, %function\n.balign 4\n{0}:\n{1}\n{2}\n", names.back(),
                    snippet.instructions, is_arm(cpu) ? "bx lr\n.ltorg" : "ret");
  }
  const std::vector<MachineState> states = assemble_and_run(cpu, source, names, calls);

  std::vector<std::vector<MachineState>> results(snippets.size());
  for (std::size_t i = 0; i < calls.size(); ++i) results[calls[i].function].push_back(states[i]);
  return results;
}

}  // namespace byconst::test
