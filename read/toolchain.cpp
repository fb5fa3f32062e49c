#include "read/toolchain.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "core/error.hpp"
#include "machine/definition.hpp"
#include "system/process.hpp"

namespace byconst {
namespace {

std::string gnu_tool(const Cpu& cpu, const std::string& tool) {
  return is_native(cpu) ? tool : std::string(toolchain_of(cpu).gnu_prefix) + tool;
}

// The number that `text` starts with, or 0.
int leading_number(std::string_view text) {
  int number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

int newest_numbered_clang() {
  int newest = 0;
  const char* path = std::getenv("PATH");
  std::istringstream folders(path != nullptr ? path : "");
  for (std::string folder; std::getline(folders, folder, ':');) {
    std::error_code unreadable;
    for (const auto& entry : std::filesystem::directory_iterator(folder, unreadable)) {
      const std::string name = entry.path().filename();
      if (!name.starts_with("clang-")) continue;
      const int version = leading_number(name.substr(name.find('-') + 1));
      if (version > newest && find_program("clang-" + std::to_string(version))) newest = version;
    }
  }
  return newest;
}

std::string find_newest_clang() {
  const int version = newest_numbered_clang();
  if (version == 0) return "clang";
  const bool plain_is_newer =
      find_program("clang") && leading_number(run({"clang", "-dumpversion"}).out) > version;
  return plain_is_newer ? "clang" : "clang-" + std::to_string(version);
}

}  // namespace

const Toolchain& toolchain_of(const Cpu& cpu) {
  if (cpu.isa->is_model)
    throw Error(cpu.name + " is a model with no compiler or assembler; give --target a real CPU");
  return cpu.isa->definition->toolchain;
}

std::vector<const Isa*> real_sets() {
  std::vector<const Isa*> sets;
  for (const Family* family : all_families()) sets.push_back(&Isa::get(*family, 0));
  std::erase_if(sets, std::mem_fn(&Isa::is_model));
  return sets;
}

CommandLine operator+(CommandLine command, const CommandLine& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

bool has_flag(const CommandLine& command, std::string_view start) {
  return std::ranges::any_of(command, [&](const auto& word) { return word.starts_with(start); });
}

CommandLine assembler_command(const Cpu& cpu) {
  CommandLine command = {gnu_tool(cpu, "as")};
  if (!toolchain_of(cpu).assembler_takes_cpu_flags) return command;
  std::ranges::copy_if(cpu.spelling.flags, std::back_inserter(command), [&](const auto& flag) {
    return flag == cpu.isa->definition->notation.compact.flag || flag.starts_with("-mcpu=") ||
           flag.starts_with("-march=") || flag.starts_with("-mabi=");
  });
  return command;
}

CommandLine objdump_command(const Cpu& cpu) { return {gnu_tool(cpu, "objdump")}; }

CommandLine linker_command(const Cpu& cpu) {
  return CommandLine{gnu_tool(cpu, "ld")} + toolchain_of(cpu).linker_flags;
}

CommandLine gcc_command(const Cpu& cpu) {
  return CommandLine{gnu_tool(cpu, "gcc")} + cpu.spelling.gcc_flags;
}

CommandLine any_objdump_command(const Cpu& cpu) {
  if (find_program(gnu_tool(cpu, "objdump"))) return objdump_command(cpu);
  return CommandLine{"llvm-objdump"} + toolchain_of(cpu).llvm_objdump_flags;
}

CommandLine any_linker_command(const Cpu& cpu) {
  return find_program(gnu_tool(cpu, "ld")) ? linker_command(cpu) : CommandLine{"ld.lld"};
}

void add_cpu_flags(const Cpu& cpu, const CommandLine& flags, bool is_clang, CommandLine& command) {
  if (is_clang && !has_flag(command, "--target") && !has_flag(command, "-target")) {
    command.push_back(clang_target_flag(cpu));
  }
  const Notation& notation = cpu.isa->definition->notation;
  const bool names_cpu = has_flag(command, "-mcpu=") || has_flag(command, "-march=");
  for (const std::string& flag : flags) {
    const bool is_state = flag == notation.compact.flag || flag == notation.full.flag;
    const bool is_settled =
        is_state ? has_flag(command, notation.compact.flag) || has_flag(command, notation.full.flag)
                 : has_flag(command, flag.substr(0, flag.find('='))) ||
                       (names_cpu && !flag.starts_with("-mabi="));
    if (!is_settled) command.push_back(flag);
  }
}

std::string newest_clang() {
  static const std::string clang = find_newest_clang();
  return clang;
}

std::string clang_target_flag(const Cpu& cpu) {
  return "--target=" + std::string(toolchain_of(cpu).clang_triple);
}

CommandLine clang_command(const Cpu& cpu) {
  return CommandLine{newest_clang(), clang_target_flag(cpu)} + cpu.spelling.flags;
}

CommandLine qemu_command(const Cpu& cpu) {
  CommandLine command = {std::string(toolchain_of(cpu).qemu)};
  if (cpu.spelling.qemu_model.empty()) return command;
  return command + CommandLine{"-cpu", cpu.spelling.qemu_model};
}

bool is_native(const Cpu& cpu) { return cpu.isa->family->host != nullptr; }

std::string libgcc_path(const Cpu& cpu) { return libgcc_path(gcc_command(cpu)); }

std::string libgcc_path(CommandLine gcc) {
  // GCC 12 finds no library for an -march with named extensions, such as _zba.
  for (std::string& flag : gcc) {
    if (flag.starts_with("-march=rv")) flag.erase(std::min(flag.find('_'), flag.size()));
  }
  const std::string path = run_checked(gcc + CommandLine{"-print-libgcc-file-name"});
  return path.substr(0, path.find('\n'));
}

}  // namespace byconst
