#include "bench/compiler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/error.hpp"
#include "read/assembly.hpp"
#include "system/files.hpp"
#include "system/process.hpp"

namespace byconst {
namespace {

// "arm-none-eabi-gcc (15:12.2.rel1-1) 12.2.1 20221205" and "Debian clang version 14.0.6".
std::string short_name(const Compiler& compiler) {
  const std::string_view before = compiler.is_clang ? "version " : ") ";
  const std::size_t at = compiler.version.find(before);
  if (at == std::string::npos) return compiler.command.front();
  const std::string rest = compiler.version.substr(at + before.size());
  return (compiler.is_clang ? "Clang " : "GCC ") + rest.substr(0, rest.find_first_of(" -+"));
}

void add_missing_flags(const Cpu& cpu, Goal goal, Compiler& compiler) {
  CommandLine& command = compiler.command;
  add_cpu_flags(cpu, compiler.is_clang ? cpu.spelling.flags : cpu.spelling.gcc_flags,
                compiler.is_clang, command);
  if (has_flag(command, "-O")) return;
  command.emplace_back(goal == Goal::size ? "-Os" : "-O2");
  // GCC does so at these levels on every CPU, and Clang only on some.
  if (compiler.is_clang) command.emplace_back("-fomit-frame-pointer");
}

Compiler set_up(const Cpu& cpu, Goal goal, const CommandLine& command) {
  if (command.empty()) throw Error("--cc is empty; give it a compiler's command");
  Compiler compiler{command};
  const std::string banner = run_checked(command + CommandLine{"--version"});
  compiler.version = banner.substr(0, banner.find('\n'));
  compiler.is_clang = compiler.version.contains("clang");
  compiler.name = short_name(compiler);
  add_missing_flags(cpu, goal, compiler);
  const RunResult trial = run(compiler.command + CommandLine{"-E", "-x", "c", "/dev/null"});
  if (trial.status != 0) {
    throw Error(fmt::format("{} does not build for {}, as {} would:\n{}", compiler.command_text(),
                            cpu.name, gcc_command(cpu).front(),
                            trial.err.substr(0, trial.err.rfind('\n'))));
  }
  if (!compiler.is_clang) {
    compiler.runtime = libgcc_path(compiler.command);
  } else if (find_program(gcc_command(cpu).front())) {
    compiler.runtime = libgcc_path(cpu);
  }
  return compiler;
}

// Two commands for one compiler, such as -O2 and -Os, must not share a name.
void number_twins(std::vector<Compiler>& compilers) {
  const std::vector<Compiler> before = compilers;
  for (std::size_t i = 0; i < compilers.size(); ++i) {
    if (std::ranges::count(before, before[i].name, &Compiler::name) == 1) continue;
    compilers[i].name += fmt::format(" ({})", i + 1);
  }
}

}  // namespace

std::string Compiler::command_text() const { return fmt::format("{}", fmt::join(command, " ")); }

Compilers find_compilers(const Cpu& cpu, const std::vector<std::string>& commands, Goal goal) {
  const CommandLine defaults = {gcc_command(cpu).front(), newest_clang()};
  Compilers compilers;
  for (const std::string& command : commands) {
    compilers.found.push_back(set_up(cpu, goal, split_command(command)));
  }
  for (const std::string& program : commands.empty() ? defaults : CommandLine{}) {
    try {
      require_program(program);
    } catch (const Error& error) {
      compilers.missing.emplace_back(error.what());
      continue;
    }
    compilers.found.push_back(set_up(cpu, goal, {program}));
  }
  if (compilers.found.empty()) throw Error(fmt::format("{}", fmt::join(compilers.missing, "; ")));
  number_twins(compilers.found);
  return compilers;
}

void compile(const Compiler& compiler, const std::string& source, const std::string& object) {
  CommandLine command =
      compiler.command + CommandLine{"-ffreestanding",       "-fno-pic", "-fno-lto",
                                     "-fno-stack-protector", "-DNDEBUG", "-w"};
  // GCC would turn the second of two equal functions into a jump to the first.
  if (!compiler.is_clang) command.emplace_back("-fno-ipa-icf");
  run_checked(command + CommandLine{"-x", "c", "-c", "-", "-o", object},
              {.input = "#include <stdint.h>\n" + source});
  if (!std::filesystem::exists(object) || !is_object_file(read_bytes(object))) {
    throw Error(compiler.command_text() +
                " made no object file; --cc takes a C compiler, without -S or -E");
  }
}

Compilers able_to_compile(Compilers compilers, const std::string& source) {
  if (!source.contains("_BitInt")) return compilers;
  std::erase_if(compilers.found, [&](const Compiler& compiler) {
    const CommandLine check = compiler.command + CommandLine{"-fsyntax-only", "-x", "c", "-"};
    if (run(check, {.input = "unsigned _BitInt(256) wide;"}).status == 0) return false;
    compilers.missing.push_back(compiler.name + " has no integer type wide enough for the spec");
    return true;
  });
  if (compilers.found.empty()) throw Error(compilers.missing.back() + "; use Clang 16 or later");
  return compilers;
}

}  // namespace byconst
