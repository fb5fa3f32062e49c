#include "verify/read/toolchain.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdlib>
#include <filesystem>
#include <sstream>

#include "core/error.hpp"
#include "core/process.hpp"

namespace byconst {
namespace {

struct FamilyTools {
  std::string_view gnu_prefix;
  std::string_view clang_triple;
  std::string_view qemu;
};

// In the order of Family.
constexpr auto tools_of_family = std::to_array<FamilyTools>({
    {"arm-none-eabi-", "arm-none-eabi", "qemu-arm"},
    {"arm-none-eabi-", "arm-none-eabi", "qemu-arm"},
    {"arm-none-eabi-", "arm-none-eabi", "qemu-arm"},
    {"aarch64-linux-gnu-", "aarch64-linux-gnu", "qemu-aarch64"},
    {"riscv64-unknown-elf-", "riscv32-unknown-elf", "qemu-riscv32"},
    {"riscv64-unknown-elf-", "riscv64-unknown-elf", "qemu-riscv64"},
    {"x86_64-linux-gnu-", "x86_64-linux-gnu", "qemu-x86_64"},
});

const FamilyTools& tools(const Cpu& cpu) {
  if (cpu.isa->family == Family::adders) {
    throw Error(cpu.name + " is a model with no compiler or assembler; give --target a real CPU");
  }
  return tools_of_family[static_cast<std::size_t>(cpu.isa->family)];
}

std::string gnu_tool(const Cpu& cpu, const std::string& tool) {
  return is_native(cpu) ? tool : std::string(tools(cpu).gnu_prefix) + tool;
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

CommandLine operator+(CommandLine command, const CommandLine& more) {
  command.insert(command.end(), more.begin(), more.end());
  return command;
}

bool has_flag(const CommandLine& command, std::string_view start) {
  return std::ranges::any_of(command, [&](const auto& word) { return word.starts_with(start); });
}

CommandLine assembler_command(const Cpu& cpu) {
  CommandLine command = {gnu_tool(cpu, "as")};
  // For x86, the assembler has other names for CPUs than the compilers do.
  if (cpu.isa->family == Family::x86_64) return command;
  std::ranges::copy_if(cpu.spelling.flags, std::back_inserter(command), [](const auto& flag) {
    return flag == "-mthumb" || flag.starts_with("-mcpu=") || flag.starts_with("-march=") ||
           flag.starts_with("-mabi=");
  });
  return command;
}

CommandLine objdump_command(const Cpu& cpu) { return {gnu_tool(cpu, "objdump")}; }

CommandLine linker_command(const Cpu& cpu) {
  if (cpu.isa->family == Family::rv32) return {gnu_tool(cpu, "ld"), "-melf32lriscv"};
  return {gnu_tool(cpu, "ld")};
}

CommandLine gcc_command(const Cpu& cpu) {
  return CommandLine{gnu_tool(cpu, "gcc")} + cpu.spelling.gcc_flags;
}

CommandLine any_objdump_command(const Cpu& cpu) {
  if (find_program(gnu_tool(cpu, "objdump"))) return objdump_command(cpu);
  if (cpu.isa->is_riscv()) return {"llvm-objdump", "--mattr=+m,+a,+c,+zba"};
  return {"llvm-objdump"};
}

CommandLine any_linker_command(const Cpu& cpu) {
  return find_program(gnu_tool(cpu, "ld")) ? linker_command(cpu) : CommandLine{"ld.lld"};
}

void add_cpu_flags(const Cpu& cpu, const CommandLine& flags, bool is_clang, CommandLine& command) {
  if (is_clang && !has_flag(command, "--target") && !has_flag(command, "-target")) {
    command.push_back(clang_target_flag(cpu));
  }
  const bool names_cpu = has_flag(command, "-mcpu=") || has_flag(command, "-march=");
  for (const std::string& flag : flags) {
    const bool is_state = flag == "-mthumb" || flag == "-marm";
    const bool is_settled = is_state ? has_flag(command, "-mthumb") || has_flag(command, "-marm")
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
  return "--target=" + std::string(tools(cpu).clang_triple);
}

CommandLine clang_command(const Cpu& cpu) {
  return CommandLine{newest_clang(), clang_target_flag(cpu)} + cpu.spelling.flags;
}

CommandLine qemu_command(const Cpu& cpu) {
  CommandLine command = {std::string(tools(cpu).qemu)};
  if (cpu.spelling.qemu_model.empty()) return command;
  return command + CommandLine{"-cpu", cpu.spelling.qemu_model};
}

bool is_native([[maybe_unused]] const Cpu& cpu) {
#if defined(__x86_64__)
  return cpu.isa->family == Family::x86_64;
#elif defined(__aarch64__)
  return cpu.isa->family == Family::aarch64;
#else
  return false;
#endif
}

std::string libgcc_path(const Cpu& cpu) { return libgcc_path(gcc_command(cpu)); }

std::string libgcc_path(CommandLine gcc) {
  // GCC 12 finds no library for a RISC-V -march with named extensions, such as rv32im_zba.
  for (std::string& flag : gcc) {
    if (flag.starts_with("-march=rv")) flag.erase(std::min(flag.find('_'), flag.size()));
  }
  const std::string path = run_checked(gcc + CommandLine{"-print-libgcc-file-name"});
  return path.substr(0, path.find('\n'));
}

}  // namespace byconst
