// Rust: rustc shows a debug build as LLVM's text, and makes a release build's object.
#include <algorithm>
#include <array>

#include "read/assembly/unit.hpp"
#include "read/c/front.hpp"
#include "system/files.hpp"

namespace byconst::c {
namespace {

// Its modules are found from the working directory.
RunResult rustc(const CommandLine& command, const std::string& text, const std::string& beside) {
  return run(
      command + CommandLine{"--crate-type=lib", "--crate-name=input", "--cap-lints=allow",
                            "--error-format=short", "-Cpanic=abort", "-Ccodegen-units=1", "-"},
      {.input = text, .directory = beside});
}

// Integers mean the same on every CPU, so the host can stand in where Rust lacks the target.
const Cpu& add_target(const std::string& text, const CRequest& request, CommandLine& command) {
  const Cpu& cpu = *request.cpu;
  if (is_native(cpu) || has_flag(command, "--target")) return cpu;
  const std::string target(toolchain_of(cpu).rust_target);
  const TemporaryFolder folder;
  const CommandLine crossing = command + CommandLine{"--target=" + target};
  if (rustc(crossing + CommandLine{"--emit=metadata", "--out-dir", folder.path()}, "#![no_std]",
            folder.path())
          .status == 0) {
    command = crossing;
    return cpu;
  }
  const auto mentions = [&](const char* word) { return text.contains(word); };
  if (request.constant_time ||
      std::ranges::any_of(std::array{"size", "target_", "asm!", "c_", "mod "}, mentions)) {
    throw Error("this rustc cannot build for " + cpu.name + "; run: rustup target add " + target);
  }
  return find_cpu("host");
}

}  // namespace

Front open_rust(const std::string& text, const CRequest& request) {
  if (!request.build.flags.empty())
    throw Error("-I and -D are for C; give Rust's flags in --cc 'rustc ...'");
  CommandLine command =
      request.build.compiler.empty() ? CommandLine{"rustc"} : request.build.compiler;
  if (!has_flag(command, "--edition")) command.emplace_back("--edition=2021");
  Front front{.source = {Language::rust, text + '\n'},
              .function = request.function,
              .cpu = &add_target(text, request, command)};
  const bool is_bare = has_flag(command, "--target") && !text.contains("no_std");
  if (is_bare) front.source.text.insert(0, "#![no_std] ");
  const auto make = [beside = request.build.beside](const SourceText& source,
                                                    const std::string& ending,
                                                    const CommandLine& whole) {
    const TemporaryFolder folder;
    Salvaged made = compile_what_can(source, ending, [&](const std::string& changed) {
      return rustc(whole + CommandLine{"-o", folder.file("output")}, changed, beside);
    });
    made.result.out = read_bytes(folder.file("output"), assembly::largest_object);
    return made;
  };
  Salvaged shown =
      make(front.source, "",
           command + split_command("--emit=llvm-ir -Copt-level=0 -Cdebuginfo=2 -Clink-dead-code"));
  front.compiled = {std::move(shown.result.out), {}, std::move(shown.gaps)};
  front.provenance.command = command + CommandLine{"-Copt-level=3"};
  front.build = [make, release = front.provenance.command](
                    const SourceText& source, const std::string& entry, const CommandLine& more) {
    return make(source, entry, release + more + CommandLine{"--emit=obj", "-Cdebuginfo=1"})
        .result.out;
  };
  front.plainer = {"-Cno-vectorize-loops", "-Cno-vectorize-slp",
                   "-Cllvm-args=-min-jump-table-entries=100000"};
  return front;
}

}  // namespace byconst::c
