// No command loses a file, and what it writes is true.
#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

using Catch::Contains;

TEST_CASE("no command replaces a file that it reads, by any path") {
  const Workplace place;
  const std::map<std::string, std::string> files = {
      {"chip.toml", "format = 1\nname = \"chip\"\nbase = \"cortex-m0\"\n"},
      {"m.toml", "target = \"chip.toml\"\n[helpers]\nf = \"x / 10\"\n"},
      {"v.c", "unsigned f(unsigned x) { return x / 10; }\n"},
      {"v.asm", "; only a comment\n"}};
  for (const auto& [name, text] : files) place.write(name, text);
  REQUIRE(place.shell("ln -s chip.toml soft && ln chip.toml hard && byconst emit --from m.toml")
              .status == 0);
  for (const char* command :
       {"verify --smt2 v.c 'x / 10'", "verify v.c 'x / 10' --smt2 v.asm",
        "verify v.c 'x / 10' --target chip.toml --smt2 chip.toml",
        "find 'x / 10' --target chip.toml -o soft",
        "table 'x / c' --for 3 --target chip.toml -o hard",
        "bench 'x / 10' --target chip.toml -o ./chip.toml", "emit --from m.toml -o chip.toml",
        "emit --from m.toml -o f.S --header chip.toml", "emit --from m.toml -o f.S --header ./f.S",
        "compare --from m.toml -o m.toml", "emit --from - -o m.toml < m.toml"}) {
    const RunResult result = place.shell(std::string("byconst ") + command);
    INFO(command);
    CHECK(result.status == 2);
    CHECK_THAT(result.err, Contains("overwrit") || Contains("named twice"));
    for (const auto& [name, text] : files) REQUIRE(place.read(name) == text);
  }
  CHECK(place
            .shell("for i in 1 2; do byconst verify v.c 'x / 10' --smt2 q || exit; byconst verify "
                   "v.c 'x / 9' --smt2 q; done")
            .status == 1);
}

TEST_CASE("an open descriptor is written where it stands") {
  const Workplace place;
  for (const char* output : {"/dev/stderr 2>> log", "/dev/fd/1 >> log", "/proc/self/fd/7 7>> log",
                             "/dev/stdout >> log"}) {
    place.write("log", "kept\n");
    CHECK(place.shell(std::string("byconst find 'x * 3' -o ") + output).status == 0);
    CHECK_THAT(place.read("log"), Catch::StartsWith("kept\nx * 3 for u32"));
  }
}

TEST_CASE("no signal leaves a draft") {
  const Workplace place;
  for (const char* signal : {"USR1", "ALRM", "XCPU", "ABRT", "SEGV", "RTMIN", "KILL"}) {
    const RunResult result =
        place.shell(fmt::format("ulimit -c 0; timeout --preserve-status -s {} 0.2 byconst table 'x "
                                "/ c' --for 1..1e9 --target rv32i -o t.csv",
                                signal));
    INFO(signal);
    CHECK(result.status > 128);
    CHECK(place.names().empty());
  }
}

TEST_CASE("lookup headers that differ never share a guard") {
  const Workplace place;
  const RunResult result = place.shell(
      "for type in u16 u32; do byconst table 'x / c' --for 1..20 --type $type --format c -o "
      "$type.h || exit; done; "
      "gcc -fsyntax-only -include u16.h -include u16.h -xc /dev/null && echo once && "
      "gcc -fsyntax-only -include u16.h -include u32.h -xc /dev/null");
  CHECK(result.out == "once\n");
  CHECK_THAT(result.err, Contains("redefinition") || Contains("conflicting"));
  CHECK(place.shell("byconst table 'x / c' --for 3 --format c --constant-time").status == 2);
}

TEST_CASE("optimal is said only within a class that holds the answer") {
  const Workplace place;
  const auto found = [&](const char* arguments) {
    return nlohmann::json::parse(
        place.shell(fmt::format("byconst find {} --target rv32i --format json", arguments)).out);
  };
  const auto test = found("'x % 3 == 0' --range 0..5");
  CHECK((test["optimal"] == false || test["length"] <= 3));
  CHECK(found("'x * 1374' --range 0..1")["length"] == 2);
  CHECK(found("'x * 1374' --range 0..2")["optimal"] == false);
  CHECK(found("'x * 1374'")["class"] == "sequences of adds, subtracts and left shifts");
  for (const char* format : {"text", "csv", "json", "csv --summary"}) {
    CHECK_THAT(
        place
            .shell(fmt::format("byconst table 'x * c' --for 45 --target rv32i --format {}", format))
            .out,
        Contains("sequences of adds, subtracts and left shifts"));
  }
  CHECK(found("'x * 1000' --range 0..5000000")["wraps_from"] == std::vector{"4294968"});
  CHECK(found("'x * 3' --type i8 --range=-100..100")["wraps_from"] == std::vector{"43", "-43"});
  CHECK(!found("'x * 1000' --range 0..4294967").contains("wraps_from"));
}

TEST_CASE("a saved table is checked as a spreadsheet saves it, and must have rows") {
  const Workplace place;
  const std::string header =
      "c;length;cycles;bytes;optimal;sequence;lower_bound;spec;type;result;range;target;options;"
      "format\r\n";
  const std::string row =
      "5;2;2;8;TRUE;\"slli a1, a0, 2; add a0, a0, a1\";2;x * c;u32;u32;;rv32i; --goal speed;1\r\n";
  place.write("semi.csv", "sep=;\r\nMy table;;\r\n" + header + row + ";;;\r\n");
  place.write("none.csv", header);
  CHECK(place.shell("byconst table --check semi.csv").out == "1 proved, 0 wrong, 0 undecided\n");
  CHECK(place.shell("sed 's/; add/@ add/; s/;/\\t/g; s/@/;/' semi.csv | byconst table --check -")
            .status == 0);
  CHECK(place.shell("sed 's/^5/6/' semi.csv | byconst table --check -").status == 1);
  CHECK_THAT(place.shell("byconst table --check none.csv").err, Contains("no rows"));
}

TEST_CASE("a limit admits what it names, and refuses more without a crash") {
  const Workplace place;
  const auto nested = [](int depth) {
    return fmt::format("byconst find '{}x{}'", std::string(depth, '('), std::string(depth, ')'));
  };
  CHECK(place.shell(nested(64)).status == 0);
  CHECK_THAT(place.shell(nested(65)).err, Contains("64 deep"));
  std::string key;
  for (int i = 0; i < 30'000; ++i) key += "a.";
  for (const std::string& line :
       {key + "a = 1", '[' + key + "a]", "b = {c = '''\n''', " + key + "a = 1}"}) {
    place.write("deep.toml", line);
    CHECK_THAT(place.shell("byconst emit --from deep.toml").err, Contains("16 parts"));
    CHECK_THAT(place.shell("byconst find x --target deep.toml").err, Contains("16 parts"));
  }
}

TEST_CASE("named results are the fields of a struct in each language, keywords too") {
  const Workplace place;
  place.write("use.c",
              "#include \"t.h\"\nint main(void) { t_results r = t(3725); return r.Hour * 100 + "
              "r.if_ * 10 + r.value2; }\n");
  place.write("use.rs",
              "include!(\"t.rs\");\nfn main() { let r = t(3725); std::process::exit((r.Hour * 100 "
              "+ r.if_ * 10 + r.value2) as i32) }\n");
  const std::string emit = "byconst emit 't=m = x / 60; Hour = m / 60, if = m % 60, x % 60' ";
  for (const char* use :
       {"-o t.h && gcc use.c", "--format cpp -o t.h && g++ -xc++ use.c",
        "-o t.rs && rustc use.rs -o a.out", "-o t.S --header t.h && gcc use.c t.S"}) {
    INFO(use);
    CHECK(place.shell(emit + use + " && ./a.out").status == 125);
  }
}

}  // namespace
}  // namespace byconst::test
