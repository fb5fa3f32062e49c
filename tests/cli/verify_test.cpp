// `verify` on files as people have them, through the program.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <sstream>

#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

using Catch::Contains;

TEST_CASE("each file from the field gets its verdict") {
  const std::string folder = "tests/cases/field";
  std::istringstream index(read_text(folder + "/index.tsv"));
  int rows = 0;
  for (std::string line; std::getline(index, line);) {
    std::array<std::string, 6> cells;
    std::istringstream row(line);
    for (std::string& cell : cells) std::getline(row, cell, '\t');
    const auto& [file, spec, options, verdict, first_bad, needs] = cells;
    if (needs != "-") continue;
    std::vector<std::string> command = {
        build_folder() + "/byconst", "verify", "--format", "json",
        file.ends_with(".txt") ? read_text(folder + '/' + file) : file};
    if (spec != "-") command.push_back(spec);
    if (options != "-") std::ranges::copy(split_command(options), std::back_inserter(command));
    const RunResult result = run(command, {.directory = folder});
    INFO(line << '\n' << result.out << result.err);
    ++rows;
    if (verdict == "not-proved" && result.status == 2) {
      CHECK_THAT(result.err, Catch::Matches("byconst: error: " + file + ":[0-9]+: .*\n"));
      continue;
    }
    REQUIRE(result.status == (verdict == "proved" ? 0 : 1));
    if (first_bad != "-")
      CHECK(nlohmann::json::parse(result.out)["counterexample"]["x"] == first_bad);
  }
  CHECK(rows == 53);
}

TEST_CASE("a recorded build gives the compiler, its flags and the CPU, and is left as it was") {
  const Workplace place;
  place.write("scale.c",
              "#include \"board.h\"\nunsigned f(unsigned x) { return x / RATE / BOARD; }\n");
  place.write("compile_commands.json", R"([{"directory": ".", "file": "scale.c", "command":
    "arm-none-eabi-gcc -mcpu=cortex-m0plus -mthumb -Os -Werror -DRATE=5 -I inc -MD -MF scale.d -o scale.o -c scale.c"}])");
  const RunResult result = place.shell(
      "mkdir inc; echo '#define BOARD 2' > inc/board.h; byconst verify scale.c 'x / 10' -p . "
      "--format json");
  const auto json = nlohmann::json::parse(result.out);
  CHECK(json["verdict"] == "proved");
  CHECK(json["target"] == "cortex-m0plus");
  CHECK(json["int_bits"] == 32);
  CHECK(json["trusted_routines"][0] == "__aeabi_uidiv");
  CHECK(place.names() == std::vector<std::string>{"compile_commands.json", "inc", "scale.c"});
  CHECK(place.shell("byconst verify scale.c 'x / 10' -p . -U RATE -D RATE=6").status == 1);
  CHECK_THAT(place.shell("touch other.c; byconst verify other.c x -p .").err,
             Contains("no command for other.c"));
}

TEST_CASE("the verdict is that of the compiler that is named") {
  const Workplace place;
  place.write("f.c", "int f(int x) {\n#ifdef __clang__\nx++;\n#endif\nreturn x; }\n");
  CHECK(place.shell("byconst verify f.c x --cc gcc").status == 0);
  CHECK(place.shell("byconst verify f.c x --cc clang").status == 1);
  place.write(
      "g.cpp",
      "#include <stdint.h>\nint g(uint8_t x) { return x * 2; }\nint g(int16_t x) { return x; }\n");
  CHECK(place.shell("byconst verify g.cpp x --function 'g(int16_t)'").status == 0);
  CHECK(place.shell("byconst verify g.cpp x --function 'g(unsigned char)'").status == 1);
  CHECK_THAT(place.shell("byconst verify g.cpp x --function g").err,
             Contains("g(uint8_t), g(int16_t)"));
  CHECK_THAT(place.shell("touch f.go; byconst verify f.go x").err, Contains("Go is not read"));
}

TEST_CASE("LLVM's tools serve where a CPU has none of GNU's") {
  const Workplace place;
  place.write("f.cpp",
              "#include <algorithm>\n#include <cstdint>\n"
              "std::uint32_t f(std::uint32_t x) { return std::min(x, x - 48) / 7; }\n");
  const std::string only_llvm =
      "mkdir -p bin; for tool in byconst clang ld.lld llvm-objdump; do "
      "ln -sf \"$(command -v $tool)\" bin; done; PATH=$PWD/bin; ";
  for (const char* cpu :
       {"arm1176", "cortex-m0", "cortex-m4", "cortex-a53", "rv32i", "sifive-u74", "zen3"}) {
    const RunResult result = place.shell(
        fmt::format("byconst emit 'f=x / 10' --target {0} --format asm -o f.S || exit; {1}"
                    "byconst verify f.cpp 'x % 48 / 7' --range 0..95 --target {0} && byconst "
                    "verify f.S 'x / 10' --target {0}",
                    cpu, only_llvm));
    INFO(cpu << result.out << result.err);
    CHECK(result.status == 0);
    CHECK_THAT(result.out, Contains("what clang -O2 builds"));
  }
}

TEST_CASE("the headers that emit writes are proved") {
  const Workplace place;
  for (const char* cpu :
       {"arm1176", "cortex-m0", "cortex-m4", "cortex-a53", "rv32im", "sifive-u74", "zen3"}) {
    for (const char* problem : {"'x / 1000' --type u64", "'x / 7, x % 7' --type i16", "'x * 45'"}) {
      const std::string script = fmt::format(
          "set -- {0}; spec=$1; shift; for format in c cpp; do "
          "byconst emit \"f=$spec\" \"$@\" --target {1} --format $format -o f.h && "
          "byconst verify f.h \"$spec\" \"$@\" --target {1} --function f --language $format || "
          "exit; done",
          problem, cpu);
      const RunResult result = place.shell(script);
      INFO(cpu << ' ' << problem << result.out << result.err);
      CHECK(result.status == 0);
    }
  }
}

}  // namespace
}  // namespace byconst::test
