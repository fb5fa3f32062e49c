// Every CPU's helpers, compiled for this machine, against exact arithmetic.
#include <fmt/format.h>

#include <csignal>

#include "emit/lifted.hpp"
#include "library/generate.hpp"
#include "read/toolchain.hpp"
#include "system/files.hpp"
#include "system/process.hpp"
#include "tests/emit/samples.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

constexpr int random_inputs = 30;

std::uint64_t pattern_of(const BigInt& value) {
  return static_cast<std::uint64_t>(low_bits(value, 64));
}

// A program's statements that print each helper's results, and what they must print.
struct Vectors {
  std::string statements;
  std::string output;
};

void add_vectors(const Helper& helper, Language language, Vectors& vectors) {
  const Problem& problem = helper.problem();
  std::vector<std::string> inputs;
  for (const Int128 x : probing_inputs(problem, random_inputs)) {
    inputs.push_back(literal(language, problem.type, x));
    for (const std::vector<BigInt> values = expected(problem, x).value();
         const BigInt& value : values) {
      vectors.output += fmt::format("{}\n", pattern_of(value));
    }
  }
  std::string prints;
  for (int i = 0; i < result_count(problem); ++i) {
    const std::string field = result_count(problem) == 1 ? "" : fmt::format(".{}", i);
    prints += language == Language::rust
                  ? fmt::format(R"(println!("{{}}", {}(*x){} as u64);)", helper.name, field)
                  : fmt::format("show((uint64_t){});", call_of(helper, "xs[i]", i));
  }
  vectors.statements +=
      language == Language::rust
          ? fmt::format("for x in &[{}] {{ {} }}\n", fmt::join(inputs, ", "), prints)
          : fmt::format(
                "{{ static volatile {} xs[] = {{{}}}; for (int i = 0; i < {}; ++i) {{ {} }} }}\n",
                problem.type.c_name(), fmt::join(inputs, ", "), inputs.size(), prints);
}

// One file for each CPU, all in one translation unit.
struct Project {
  explicit Project(const SourceOptions& options) {
    Vectors vectors;
    std::string includes;
    for (const Cpu* cpu : sample_cpus()) {
      const std::vector<Helper>& helpers = sample_helpers(*cpu);
      const std::string path = folder.write(cpu->name, source_file(helpers, options));
      includes += options.language == Language::rust
                      ? fmt::format("include!({:?});\n", path)
                      : fmt::format("#include {0:?}\n#include {0:?}\n", path);
      for (const Helper& helper : helpers) add_vectors(helper, options.language, vectors);
    }
    output = vectors.output;
    source =
        options.language == Language::rust
            ? fmt::format("#![no_std]\n#[macro_use] extern crate std;\n{}fn main() {{\n{}}}\n",
                          includes, vectors.statements)
            : fmt::format(
                  "{}#include <inttypes.h>\n#include <stdio.h>\n"
                  "static void show(uint64_t v) {{ printf(\"%\" PRIu64 \"\\n\", v); }}\n"
                  "int main(void) {{\n{}{}}}\n",
                  includes,
                  options.name_space.empty() ? "" : "using namespace " + options.name_space + ";\n",
                  vectors.statements);
  }

  bool passes(const CommandLine& compiler) const {
    run_checked(compiler + CommandLine{"-", "-o", folder.file("main")}, {.input = source});
    return run_checked({folder.file("main")}) == output;
  }

  TemporaryFolder folder;
  std::string source;
  std::string output;
};

const CommandLine strict = split_command(
    "-Wall -Wextra -Wconversion -Wsign-conversion -Wpedantic -Wshadow -Wundef -Werror");

int status_of_c(const std::string& source, const std::string& flags) {
  const TemporaryFolder folder;
  run_checked(split_command("gcc -xc - " + flags) + CommandLine{"-o", folder.file("main")},
              {.input = source});
  return run({folder.file("main")}).status;
}

}  // namespace

TEST_CASE("C helpers are right, defined and free of warnings") {
  const Project project({Language::c});
  for (const char* compiler :
       {"gcc -O0 -fsanitize=undefined -fno-sanitize-recover -U__SIZEOF_INT128__",
        "gcc -O3 -ffast-math -march=native", "clang -O1 -march=native"}) {
    INFO(compiler);
    CHECK(project.passes(split_command(compiler) + strict + CommandLine{"-std=c99", "-xc"}));
  }
}

TEST_CASE("C++ helpers are too, and pass their static_asserts") {
  const Project project({.language = Language::cpp, .name_space = "app::math"});
  for (const char* compiler : {"g++ -std=c++14 -O1", "clang++ -std=c++14 -O0 -U__SIZEOF_INT128__",
                               "clang++ -std=c++20 -Os"}) {
    INFO(compiler);
    CHECK(project.passes(split_command(compiler) + strict + CommandLine{"-xc++"}));
  }
}

TEST_CASE("portable helpers hold no assembly") {
  const SourceOptions options{.language = Language::c, .portable = true};
  CHECK(!source_file(sample_helpers(find_cpu("cortex-m0")), options).contains("asm"));
  CHECK(Project(options).passes(split_command("gcc -O1 -xc")));
}

TEST_CASE("Rust helpers pass the same vectors") {
  CHECK(Project({Language::rust}).passes(split_command("rustc --edition 2021 -D warnings")));
}

TEST_CASE("a limited range is asserted unless NDEBUG, even when freestanding") {
  const Problem problem = make_problem(parse_spec("x / 10"), {}, {}, Range{0, 99});
  const std::string header =
      source_file(helpers_for(find_cpu("rv32i"), {&problem, 1}), {Language::c});
  const auto calling = [&](const char* x) {
    return header + fmt::format("int main(void) {{ rv32i_0({}); return 0; }}", x);
  };
  CHECK(status_of_c(calling("RV32I_0_MAX"), "-ffreestanding") == 0);
  CHECK(status_of_c(calling("RV32I_0_MAX + 1"), "-ffreestanding") > 128);
  CHECK(status_of_c(calling("RV32I_0_MAX + 1"), "-DNDEBUG") == 0);
}

}  // namespace byconst::test
