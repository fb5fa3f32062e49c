// The programs that build and run code for a CPU, each with the flags that select that CPU.
// Running a command whose program is missing is an Error that names the Debian package.
// Each function throws Error for `adders`, which is no machine.
#pragma once

#include <string>
#include <vector>

#include "machine/definition.hpp"

namespace byconst {

using CommandLine = std::vector<std::string>;

const Toolchain& toolchain_of(const Cpu& cpu);

// Each family that has tools, with none of its features.
std::vector<const Isa*> real_sets();

CommandLine operator+(CommandLine command, const CommandLine& more);

bool has_flag(const CommandLine& command, std::string_view start);

// GNU's.
CommandLine assembler_command(const Cpu& cpu);
CommandLine objdump_command(const Cpu& cpu);
CommandLine linker_command(const Cpu& cpu);
CommandLine gcc_command(const Cpu& cpu);

// GNU's where they are installed, else LLVM's.
CommandLine any_objdump_command(const Cpu& cpu);
CommandLine any_linker_command(const Cpu& cpu);

// Adds those of the CPU's `flags` that a compiler's command does not settle itself.
void add_cpu_flags(const Cpu& cpu, const CommandLine& flags, bool is_clang, CommandLine& command);

// The newest Clang on PATH, be it `clang` or `clang-NN`.
std::string newest_clang();
std::string clang_target_flag(const Cpu& cpu);
CommandLine clang_command(const Cpu& cpu);

// qemu-user, as a model that lacks what the CPU lacks where QEMU has one.
CommandLine qemu_command(const Cpu& cpu);

// Whether this machine has the CPU's family of instructions.
bool is_native(const Cpu& cpu);

// The path of the runtime library that a GCC links with these flags, or that the CPU's GCC does.
std::string libgcc_path(CommandLine gcc);
std::string libgcc_path(const Cpu& cpu);

}  // namespace byconst
