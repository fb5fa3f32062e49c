// Our own output, read back as anybody's would be: as it is, and with one operand changed.
#include <fmt/format.h>

#include <random>

#include "core/error.hpp"
#include "machine/assembly.hpp"
#include "machine/family.hpp"
#include "machine/row.hpp"
#include "solve/solve.hpp"
#include "tests/isa/workload.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/emulator.hpp"
#include "verify/prove.hpp"

namespace byconst::test {
namespace {

// Changes one register or number of an instruction that leaves memory alone, if it still assembles.
std::optional<Program> mutated(const Isa& isa, Program program, std::mt19937_64& random) {
  if (program.empty()) return std::nullopt;
  Instruction& instruction = program[random() % program.size()];
  const Effects all = effects(instruction);
  const bool uses_stack = std::ranges::contains(all.uses, isa.stack_pointer, &Use::reg);
  const bool may_trap = all.timing == Timing::divide || all.timing == Timing::divide64;
  if (instruction.operands.empty() || uses_stack || may_trap || all.timing == Timing::store) {
    return std::nullopt;
  }
  std::vector<Operand> operands(instruction.operands.begin(), instruction.operands.end());
  Operand& operand = operands[random() % operands.size()];
  const Operand original = operand;
  if (operand.kind == Operand::Kind::immediate || operand.kind == Operand::Kind::literal) {
    operand.value += random() % 2 == 0 ? 1 : -1;
  } else if (operand.amount != 0) {
    --operand.amount;
  } else if (operand.kind == Operand::Kind::reg) {
    operand.reg.number = isa.scratch[random() % 4];
  }
  const auto changed = isa.match(mnemonic(instruction), operands);
  if (!changed || operand == original) return std::nullopt;
  instruction.row = changed->row;
  instruction.operands = changed->operands;
  return program;
}

struct Mutant {
  const Task* task;
  Proof proof;
  bool has_unknowns;  // then the emulator's junk may happen to do no harm
};

// Where the ABI leaves the bits above a result unspecified, they are no part of the verdict.
bool is_right(const Cpu& cpu, const Problem& problem, Int128 x, Int128 got) {
  const bool is_loose = cpu.isa->family->name == "aarch64" || cpu.isa->family->name == "x86-64";
  return BigInt(is_loose ? problem.result.wrap(got) : got) == expected(problem, x).value().at(0);
}

TEST_CASE("what we print is proved, and with one change the verdict is the emulator's") {
  const std::vector<Task> tasks = everyday_tasks();
  std::mt19937_64 random(1);
  int still_right = 0;
  int wrong = 0;
  for (const char* name : one_cpu_of_each_set) {
    const Cpu& cpu = find_cpu(name);
    std::vector<AssemblyFunction> functions;
    std::vector<Mutant> mutants;
    for (const Task& task : tasks) {
      if (random() % 3 != 0) continue;
      const Problem& problem = task.problem;
      const Program program = solve(problem, cpu, {.effort = 10}).program;
      const AssemblyRequest request = request_for(cpu, problem);
      const AssemblyCode code =
          read_assembly("ours", assembly_file(*cpu.isa, program, "f"), request);
      INFO(name << ' ' << problem.type.name() << ' ' << problem.spec.text);
      CHECK(prove(problem, code.circuit).verdict == Verdict::proved);
      CHECK(code.clobbered.empty());

      for (int attempt = 0; attempt < 5; ++attempt) {
        const auto changed = mutated(*cpu.isa, program, random);
        if (!changed) continue;
        const std::string label = fmt::format("f{}", functions.size());
        const std::string source = assembly_file(*cpu.isa, *changed, label);
        const Circuit circuit = read_assembly("changed", source, request).circuit;
        if (cpu.isa->family->name == "x86-64" && !circuit.obligations.empty()) continue;  // traps
        mutants.push_back({&task, prove(problem, circuit), !circuit.graph.unknown_names().empty()});
        functions.push_back(
            {label, source, {problem.type, problem.result}, probing_inputs(problem, 20)});
        if (const auto x = mutants.back().proof.failing_input) functions.back().inputs = {*x};
      }
    }
    const std::vector<FunctionRun> runs = run_functions(cpu, functions);
    for (std::size_t i = 0; i < runs.size(); ++i) {
      const auto& [task, proof, has_unknowns] = mutants[i];
      bool agrees = true;
      for (std::size_t n = 0; n < functions[i].inputs.size(); ++n) {
        agrees &= is_right(cpu, task->problem, functions[i].inputs[n], runs[i].results[n].at(0));
      }
      INFO(name << ' ' << task->problem.type.name() << ' ' << task->problem.spec.text << '\n'
                << functions[i].source);
      CHECK(proof.verdict != Verdict::unknown);
      if (proof.verdict == Verdict::proved || !has_unknowns) {
        CHECK(agrees == (proof.verdict == Verdict::proved));
      }
      ++(proof.verdict == Verdict::proved ? still_right : wrong);
    }
  }
  CHECK(still_right > 0);
  CHECK(wrong > 100);
}

}  // namespace
}  // namespace byconst::test
