#include "tests/emit/wrappers.hpp"

#include <fmt/format.h>

#include "emit/lifted.hpp"
#include "read/harness.hpp"
#include "system/process.hpp"
#include "tests/emit/samples.hpp"

namespace byconst::test {

Unit unit_of(const std::string& header, std::span<const Helper> helpers) {
  Unit unit{header + "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"};
  for (const Helper& helper : helpers) {
    for (int i = 0; i < result_count(helper.problem()); ++i) {
      Wrapper wrapper{fmt::format("call_{}_{}", helper.name, i), &helper, helper.problem()};
      wrapper.problem.spec.results = {helper.problem().spec.results[i]};
      unit.source +=
          fmt::format("{} {}({} x) {{ return {}; }}\n", wrapper.problem.result.c_name(),
                      wrapper.name, wrapper.problem.type.c_name(), call_of(helper, "x", i));
      unit.wrappers.push_back(std::move(wrapper));
    }
  }
  unit.source += "#ifdef __cplusplus\n}\n#endif\n";
  return unit;
}

CommandLine compiler_for(const Cpu& cpu, bool is_gcc, const std::string& flags) {
  return (is_gcc ? gcc_command(cpu) : clang_command(cpu)) +
         split_command(
             "-ffreestanding -fno-pic -DNDEBUG -Wall -Wextra -Wconversion -Wpedantic -Werror " +
             flags);
}

std::set<std::string> wrong_wrappers(const Cpu& cpu, const Unit& unit, const CommandLine& objects) {
  std::vector<std::string> names;
  std::vector<MachineCall> calls;
  std::vector<Int128> inputs;
  for (const Wrapper& wrapper : unit.wrappers) {
    for (const Int128 x : probing_inputs(wrapper.problem, 20)) {
      calls.push_back(
          {names.size(),
           entry_state(cpu, {wrapper.problem.type, wrapper.problem.result}, x, calls.size())});
      inputs.push_back(x);
    }
    names.push_back(wrapper.name);
  }
  const std::vector<MachineState> states =
      Harness(cpu, objects + CommandLine{libgcc_path(cpu)}, names).run(calls);
  std::set<std::string> wrong;
  for (std::size_t i = 0; i < calls.size(); ++i) {
    const Wrapper& wrapper = unit.wrappers[calls[i].function];
    const Type result = wrapper.problem.result;
    const Int128 got =
        result.wrap(returned_values(cpu, {wrapper.problem.type, result}, states[i])[0]);
    if (got != expected(wrapper.problem, inputs[i])->front() ||
        !keeps_callers_registers(cpu, calls[i].state, states[i])) {
      wrong.insert(wrapper.name);
    }
  }
  return wrong;
}

std::string compiled(const TemporaryFolder& folder, const std::string& name,
                     const CommandLine& compiler, const std::string& source) {
  run_checked(compiler + CommandLine{"-c", "-", "-o", folder.file(name)}, {.input = source});
  return folder.file(name);
}

}  // namespace byconst::test
