// Bad input and faults: one message, nothing on standard output, and no partial or stray file.
#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "core/error.hpp"
#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

using Names = std::vector<std::string>;

bool holds(const std::string& text, std::string_view part) { return text.contains(part); }

void check_refusal(const RunResult& result, std::string_view cause) {
  INFO(result.err);
  CHECK(result.status == 2);
  CHECK(result.out.empty());
  CHECK(result.err.starts_with("byconst: error: "));
  CHECK(result.err.rfind("byconst: ") == 0);
  CHECK(holds(result.err, cause));
}

// Enough work to be in the middle of when a signal comes.
std::string long_manifest() {
  std::string text = "target = 'rv32i'\ntype = 'u64'\n[helpers]\n";
  for (int i = 0; i < 5000; ++i) text += fmt::format("f{0} = 'x / {0}'\n", 1'000'003 + 2 * i);
  return text;
}

}  // namespace

TEST_CASE("bad input gets exit 2 and one message, within 4 GiB") {
  const auto [command, cause] = GENERATE(table<std::string, std::string>({
      {"find 'x / 0'", "zero"},
      {"find 'x / 3' --target cortex-m44", "cortex-m4"},
      {"find 'x / 3' --range 9..1", "empty"},
      {"find 'x / 3' --type u8 --range 0..256", "too wide"},
      {"find 'x / / 3'", "^"},
      {"find x / 3", "in quotes"},
      {"find", "SPEC"},
      {"", "no command"},
      {"fnid 'x / 3'", "unknown command 'fnid'"},
      {"find 'x / 3' --fast", "unknown option --fast"},
      {"find 'x / 3' --format pdf", "--format"},
      {"find 'x / 3' --type u8 --type u16", "--type"},
      {"find 'x / 3' --jobs 0", "--jobs"},
      {"find 'x / 3' --effort lots", "--effort"},
      {"find 'x / 3' --format c --name 'f(){}'", "not an identifier"},
      {"find 'x / 3' -o .", "is a directory"},
      {"find 'x / 3' -o missing/f.txt", "No such file"},
      {"find 'x / 3' >/dev/full", "No space left"},
      {"emit", "nothing to emit"},
      {"emit 'x % 3 == 0'", "NAME=SPEC"},
      {"emit 'f=x / 3' --check", "-o FILE"},
      {"emit 'f=x / 3' --header f.h", "--format asm"},
      {"emit 'f=x / 3' -o f.S --header ./f.S", "named twice"},
      {"emit --from .", "is a directory"},
      {"emit --from missing.toml", "No such file"},
      {"emit --from /dev/zero", "limit"},
      {"emit --from /bin/sh", "binary"},
  }));
  INFO(command);
  const Workplace place;
  // A sanitizer's own maps take terabytes of address space.
  const bool sanitized = holds(compiler_flags(), "-fsanitize");
  check_refusal(place.shell((sanitized ? "byconst " : "ulimit -v 4194304; byconst ") + command),
                cause);
  CHECK(place.names().empty());
}

TEST_CASE("a failed emit leaves the old file whole") {
  const Workplace place;
  place.write("out.h", "old");
  place.write("m.toml", "[helpers]\nf = 'x / 3'\ng = 'x / 0'\n");
  SECTION("on a mistake") {
    check_refusal(place.shell("byconst emit --from m.toml -o out.h"), "m.toml:3: helpers.g");
  }
  SECTION("on a full disk") {
    check_refusal(place.shell("ulimit -f 0; byconst emit 'f=x / 3' -o out.h"),
                  "cannot write out.h");
  }
  SECTION("if the header cannot be written") {
    check_refusal(place.shell("byconst emit 'f=x / 3' --format asm -o out.h --header /dev/full"),
                  "No space");
  }
  SECTION("if the output is the manifest") {
    check_refusal(place.shell("byconst emit --from - -o . 'f=x' </dev/null"), "is a directory");
    place.write("m.toml", "[helpers]\nf = 'x / 3'\n");
    check_refusal(place.shell("byconst emit --from m.toml -o ./m.toml"), "overwritten");
  }
  CHECK(place.read("out.h") == "old");
  CHECK(place.names() == Names{"m.toml", "out.h"});
}

TEST_CASE("a signal leaves the old file and nothing else") {
  const int stop = GENERATE(SIGINT, SIGTERM, SIGHUP);
  const Workplace place;
  place.write("out.h", "old");
  place.write("m.toml", long_manifest());
  // With job control on, a background job does not ignore Ctrl-C.
  const RunResult result = place.shell(
      fmt::format("set -m; byconst emit --from m.toml -o out.h & until readlink /proc/$!/fd/* "
                  "| grep -q \"^$PWD/[#.]\"; do sleep 0.01; done\n"
                  "set +m; kill -{} $!; wait $!",
                  stop));
  CHECK(result.status == 128 + stop);
  CHECK(place.read("out.h") == "old");
  CHECK(place.names() == Names{"m.toml", "out.h"});
}

TEST_CASE("a closed pipe ends the program quietly") {
  const RunResult result = Workplace().shell("exec 3> >(true); wait $!; byconst find 'x * 3' >&3");
  CHECK(result.status == 128 + SIGPIPE);
  CHECK(result.err.empty());
}

TEST_CASE("output follows a link and keeps the file's mode") {
  const Workplace place;
  const RunResult result = place.shell(
      "echo old >real.h; chmod 640 real.h; ln -s real.h link.h\n"
      "byconst emit 'f=x * 8' -o link.h; stat -c '%F %a' link.h real.h");
  CHECK(result.out == "symbolic link 777\nregular file 640\n");
  CHECK(holds(place.read("real.h"), "f(uint32_t x)"));
}

TEST_CASE("a child's streams and status come back") {
  const std::string large(1 << 20, 'a');
  const RunResult result = run({"sh", "-c", "cat; echo oops >&2; exit 7"}, {.input = large});
  CHECK(result.status == 7);
  CHECK(result.out == large);
  CHECK(result.err == "oops\n");
  CHECK_THROWS_WITH(run_checked({"sh", "-c", "echo oops >&2; exit 7"}),
                    "sh failed with status 7:\noops");
  CHECK_THROWS_WITH(run({"clang-99"}),
                    "clang-99 was not found; on Debian, install the package clang-99");
}

TEST_CASE("a hanging child is stopped, and its temporary files go with it") {
  const Workplace place;
  const std::vector<std::string> command{"sh", "-c", "mktemp >\"$0\"; sleep 100 & wait",
                                         place.file("made")};
  CHECK_THROWS_WITH(run(command, {.time_limit = std::chrono::seconds(1)}),
                    "sh did not finish within 1 s, and was stopped");
  CHECK(place.shell("test -s made && ! test -e \"$(cat made)\"").status == 0);
}

TEST_CASE("commands split at spaces outside quotes, and nothing expands") {
  CHECK(split_command(R"(cc  -D'A=b c' "$HOME" a\ b '')") ==
        Names{"cc", "-DA=b c", "$HOME", "a b", ""});
  CHECK_THROWS_AS(split_command("cc 'open"), Error);
}

}  // namespace byconst::test
