#include "machine/cpu.hpp"

#include "core/error.hpp"
#include "machine/cpu_file.hpp"
#include "system/files.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

template <typename Action>
std::string error_of(Action action) {
  try {
    action();
  } catch (const Error& error) {
    return error.what();
  }
  return "no error";
}

TEST_CASE("every built-in CPU file reads, under its own name, and says what its figures rest on") {
  for (const BuiltInCpuFile& file : built_in_cpu_files()) {
    const Cpu& cpu = find_cpu(file.name);
    CHECK(cpu.name == file.name);
    for (const std::string& alias : cpu.aliases) CHECK(&find_cpu(alias) == &cpu);
    for (auto at = file.text.find("latency ="); at != std::string_view::npos;
         at = file.text.find("latency =", at + 1)) {
      CHECK(file.text.find("basis =", at) < file.text.find('\n', at));
    }
  }
}

TEST_CASE("a CPU is found by a compiler's name for it, in any letter case") {
  CHECK(find_cpu("arm1176jzf-s").name == "arm1176");
  CHECK(find_cpu("znver3").name == "zen3");
  CHECK(find_cpu("Cortex-M0.small-multiply").name == "cortex-m0-smallmul");
  CHECK(find_cpu("host").file == find_cpu(find_cpu("host").name).file);
}

TEST_CASE("an unknown CPU gets the nearest name") {
  const std::vector<std::pair<std::string, std::string>> cases = {{"cortex-m44", "cortex-m4"},
                                                                  {"m7", "cortex-m7"},
                                                                  {"skylak", "skylake"},
                                                                  {"cortexm0", "cortex-m0"},
                                                                  {"rv32imc", "rv32im"}};
  for (const auto& [typed, nearest] : cases) {
    const std::string& name = typed;
    CHECK(error_of([&] { find_cpu(name); }).contains("'" + nearest + "'"));
  }
}

TEST_CASE("time that depends on data is marked, and ranked on its worst case") {
  const ClassTiming& umull = find_cpu("cortex-m3").timing(Timing::multiply_long);
  CHECK((umull.data_dependent && umull.latency == 5 && umull.spread == 2));
  CHECK_FALSE(find_cpu("cortex-m4").timing(Timing::multiply_long).data_dependent);
  CHECK_FALSE(find_cpu("cortex-m0-smallmul").timing(Timing::multiply).data_dependent);
  for (const char* name : {"cortex-m4", "cortex-m7", "cortex-a53", "rv32im", "zen3", "skylake"}) {
    CHECK(find_cpu(name).timing(Timing::divide64).data_dependent);
  }
}

TEST_CASE("a user's file builds on a built-in one, however it was saved") {
  const TemporaryFolder folder;
  const Cpu& cpu = find_cpu(folder.write("mine.toml",
                                         "\xEF\xBB\xBF"
                                         "format = 1\r\nname = 'mine'\r\nbase = 'rv32im'\r\n\r\n"
                                         "[timing]\r\n\tmultiply = { latency = 3 }\r\n"));
  CHECK(cpu.name == "mine");
  CHECK(cpu.isa == find_cpu("rv32im").isa);
  CHECK(cpu.timing(Timing::multiply_high).latency == 3);
  CHECK(cpu.timing(Timing::load).latency == 2);
  CHECK(cpu.spelling.flags == find_cpu("rv32im").spelling.flags);
}

TEST_CASE("a bad CPU file is refused at its line") {
  const std::string start = "format = 1\nname = 'mine'\nbase = 'cortex-m0'\n";
  const std::vector<std::pair<std::string, std::string>> cases = {
      {"", "f:1: a CPU file starts with 'format = 1'"},
      {"format = 2", "f:1: this format needs a newer byconst"},
      {"format = 1\nname = ", "f:2: not a valid CPU file"},
      {"format = 1\nname = 'a */ b'", "f:2: expected A to Z"},
      {"format = 1\nname = 'a'\nfamily = 'avr'", "f:3: 'avr' is not one of"},
      {"format = 1\nname = 'a'\nfamily = 'thumb1'\ntiming.alu.latency = 1",
       "f:1: [timing] needs a line like multiply"},
      {start + "features = ['zba']", "f:4: thumb1 has no feature 'zba'"},
      {start + "short_forward_branches = true", "f:4: 'short_forward_branches' is not for thumb1"},
      {start + "issue_width = 0", "f:4: expected a whole number from 1"},
      {start + "[timing]\nmultipy = { latency = 1 }", "f:5: unknown key 'multipy'"},
      {start + "[timing]\nalu = { latency = -1 }", "f:5: expected a whole number from 0"},
      {start + "[timing]\nalu = { latency = [5, 3] }", "f:5: expected a whole number from 5"},
      {start + "[timing]\nalu = { issue = 1 }", "f:5: 'latency' is missing"},
      {start + "[toolchain]\nflags = ['-fplugin=a.so']", "f:5: expected a flag that starts with"},
  };
  for (const auto& [text, message] : cases) {
    const std::string& file = text;
    CHECK(error_of([&] { parse_cpu_file(file, "f"); }).substr(0, message.size()) == message);
  }
}

}  // namespace
}  // namespace byconst
