// What a generated file promises about where it builds: constant time, one choice for a header and
// its assembly, and the protections of the program that links it.
#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "library/generate.hpp"
#include "read/source.hpp"
#include "system/process.hpp"
#include "tests/emit/wrappers.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

using Options = std::map<std::string, std::vector<std::string>>;

struct Files {
  std::string source;
  std::string header;  // of assembly
};

Files generate(const std::vector<std::string>& definitions, const Options& options) {
  Manifest manifest = read_manifest({.definitions = definitions, .options = options});
  const std::vector<Helper> helpers = solve_helpers(manifest);
  manifest.options.has_header = manifest.cpus.size() > 1;
  return {source_file(helpers, manifest.options), assembly_header(helpers)};
}

// "stops", or the verdict on the compiled call's values and time.
std::string outcome_on(const char* cpu, const std::string& header, const std::string& flags = "") {
  const std::string source = header + "uint64_t call(uint64_t x) { return f(x); }\n";
  CodeFile file{"<stdin>", source, SourceKind::c, &find_cpu(cpu)};
  file.function = "call";
  file.build.flags = split_command(flags);
  file.constant_time = true;
  try {
    return judge(file, parse_spec("x / 1000"), std::nullopt).proof.verdict == Verdict::proved
               ? "keeps"
               : "breaks";
  } catch (const Error& error) {
    return std::string(error.what()).contains("constant time cannot be promised") ? "stops"
                                                                                  : error.what();
  }
}

TEST_CASE("a constant-time header keeps its promise or stops the build") {
  const auto header = [](const std::vector<std::string>& cpus, const char* format = "c") {
    const Files files = generate(
        {"f=x / 1000"},
        {{"target", cpus}, {"type", {"u64"}}, {"constant-time", {"true"}}, {"format", {format}}});
    return std::string_view(format) == "asm" ? files.header : files.source;
  };
  const std::string m4 = header({"cortex-m4"});
  CHECK(outcome_on("cortex-m4", m4) == "keeps");
  CHECK(outcome_on("cortex-m3", m4) == "stops");
  CHECK(outcome_on("cortex-m0", m4) == "stops");
  CHECK(outcome_on("zen3", m4) == "stops");
  CHECK(outcome_on("cortex-m4", m4, "-mcpu=cortex-m33") == "stops");
  CHECK(outcome_on("cortex-m4", m4, "-mcpu=cortex-m33 -DBYCONST_CPU_CORTEX_M4") == "keeps");
  CHECK(outcome_on("cortex-m3", m4, "-DBYCONST_ALLOW_VARIABLE_TIME") == "breaks");
  CHECK(outcome_on("cortex-m3", header({"cortex-m4"}, "asm")) == "stops");
  CHECK(outcome_on("cortex-a53", header({"neoverse-n1"})) == "stops");
  for (const std::string& both :
       {header({"neoverse-n1", "cortex-a53"}), header({"cortex-a53", "neoverse-n1"})}) {
    CHECK(outcome_on("cortex-a53", both) == "keeps");
    CHECK(outcome_on("neoverse-n1", both) == "keeps");
  }
  CHECK_THROWS_WITH(header({"cortex-m4"}, "rust"), Catch::Contains("Rust cannot promise"));
  CHECK_THROWS_WITH(generate({"f=x / 3"}, {{"constant-time", {"true"}}, {"portable", {"true"}}}),
                    Catch::Contains("cannot promise"));
}

TEST_CASE("an assembly file defines a helper just where its header calls it") {
  const Files files = generate(
      {"f=x / 1000"},
      {{"target", {"cortex-m0", "arm1176", "rv32im", "cortex-a53", "zen3"}}, {"format", {"asm"}}});
  const auto [flags, is_called] = GENERATE(table<std::string, bool>({
      {"--target=arm-none-eabi -mcpu=arm1176jzf-s -mthumb", true},
      {"--target=arm-none-eabi -mcpu=cortex-a9 -marm", true},
      {"--target=arm-none-eabi -mcpu=cortex-r5 -mthumb", false},
      {"--target=riscv32 -march=rv32i", false},
      {"--target=riscv32 -march=rv32em -mabi=ilp32e", true},
      {"--target=arm64-apple-macos", false},
      {"--target=x86_64-apple-macos", false},
      {"--target=x86_64-w64-mingw32", false},
      {"--target=x86_64-linux-gnu -masm=intel", true},
  }));
  INFO(flags);
  const TemporaryFolder folder;
  const CommandLine clang =
      CommandLine{newest_clang(), "-ffreestanding", "-O1"} + split_command(flags);
  const std::string caller = compiled(folder, "a.o", clang + CommandLine{"-xc"},
                                      files.header + "unsigned g(unsigned x) { return f(x); }");
  const std::string callee =
      compiled(folder, "b.o", clang + CommandLine{"-xassembler-with-cpp"}, files.source);
  CHECK(run_checked({"llvm-nm", caller}).contains(" U f\n") == is_called);
  CHECK(run_checked({"llvm-nm", callee}).contains(" T f\n") == is_called);
  CHECK(!run({"llvm-readelf", "-A", callee}).out.contains("Microcontroller"));
}

TEST_CASE("an assembly file keeps CET, BTI and PAC on, and is plain without them") {
  const auto [cpu, flag, features, pad] =
      GENERATE(table<std::string, std::string, std::string, std::string>(
          {{"zen3", "-fcf-protection", "IBT, SHSTK", "endbr64"},
           {"cortex-a53", "-mbranch-protection=standard", "BTI, PAC", "bti"}}));
  const Cpu& own = find_cpu(cpu);
  const TemporaryFolder folder;
  const auto shown = [&](const std::vector<std::string>& cpus, const CommandLine& flags) {
    const std::string source =
        generate({"f=x / 7"}, {{"target", cpus}, {"format", {"asm"}}}).source;
    const std::string object = compiled(folder, "f.o", gcc_command(own) + flags, source);
    return run_checked({"readelf", "-n", object}) +
           run_checked(objdump_command(own) + CommandLine{"-d", object});
  };
  const CommandLine protecting{flag, "-xassembler-with-cpp"};
  for (const std::string& text :
       {shown({cpu}, protecting), shown({"cortex-m0", cpu}, protecting)}) {
    CHECK_THAT(text, Catch::Contains(features) && Catch::Contains('\t' + pad));
  }
  CHECK_THAT(shown({"cortex-m0", "rv32i"}, protecting), Catch::Contains(features));
  CHECK_THAT(shown({cpu}, {"-xassembler"}),
             !Catch::Contains(features) && !Catch::Contains('\t' + pad));
}

TEST_CASE("a helper may have the name of a library function, unless the two cannot meet") {
  const std::vector<std::string> helpers = {"div=x / 10", "round=x / 8 * 8", "remainder=x % 7"};
  const std::string calls =
      "#include <stdlib.h>\n#include <math.h>\nint main(void) { return div(99u) + round(9u) + "
      "remainder(8u) - 18; }";
  for (const auto& [format, compiler] : {std::pair{"c", "gcc -xc"}, {"cpp", "g++ -xc++"}}) {
    const TemporaryFolder folder;
    run_checked(
        split_command(compiler) + CommandLine{"-Wall", "-Werror", "-", "-o", folder.file("main")},
        {.input = generate(helpers, {{"format", {format}}}).source + calls});
    CHECK(run({folder.file("main")}).status == 0);
  }
  CHECK_THROWS_WITH(generate(helpers, {{"format", {"asm"}}}), Catch::Contains("<stdlib.h>"));
  CHECK_THROWS_WITH(generate({"abs=x / 2"}, {{"type", {"i32"}}}), Catch::Contains("--namespace"));
  CHECK_NOTHROW(generate({"abs=x / 2"}, {{"type", {"i32"}}, {"namespace", {"app"}}}));
}

TEST_CASE("a header opens with its command, and has nothing for a reviewer to strike out") {
  const std::string text =
      generate({"a=x / 10", "b=x / 1000, x % 1000"}, {{"target", {"cortex-m0"}}, {"type", {"u64"}}})
          .source;
  CHECK(
      text.starts_with("// Generated by `byconst emit 'a=x / 10' 'b=x / 1000, x % 1000' --target "
                       "cortex-m0 --type u64`;"));
  CHECK(!text.contains("volatile"));
  CHECK(!text.contains("BYCONST_UNUSED const "));
  CHECK(command_text(std::vector<std::string>{"a*/b\n\\"}) == "'a* /b  '");
}

}  // namespace
}  // namespace byconst::test
