#include "verify/read/assembly/object.hpp"

#include <algorithm>

#include "core/files.hpp"
#include "core/process.hpp"
#include "verify/read/assembly/lines.hpp"
#include "verify/read/toolchain.hpp"

namespace byconst::assembly {
namespace {

// Offsets and values in an ELF header.
constexpr std::size_t class_offset = 4;
constexpr std::size_t order_offset = 5;
constexpr std::size_t type_offset = 16;
constexpr std::size_t machine_offset = 18;
constexpr int type_relocatable = 1;
constexpr int machine_arm = 40;
constexpr int machine_x86_64 = 62;
constexpr int machine_aarch64 = 183;
constexpr int machine_riscv = 243;

// Any CPU that the same tools serve.
const Cpu& cpu_for(std::string_view bytes) {
  if (!bytes.starts_with("\177ELF")) {
    throw Error(
        "only ELF objects are read; for an archive or another format, paste its disassembly");
  }
  if (bytes.size() <= machine_offset) throw Error("the ELF file is cut short");
  if (bytes[order_offset] != 1) throw Error("big-endian code is not read");
  switch (static_cast<unsigned char>(bytes[machine_offset])) {
    case machine_arm: return find_cpu("arm1176");
    case machine_x86_64: return find_cpu("zen3");
    case machine_aarch64: return find_cpu("cortex-a53");
    case machine_riscv: return find_cpu(bytes[class_offset] == 1 ? "rv32im" : "sifive-u74");
    default: throw Error("it is for none of Arm, AArch64, RISC-V and x86-64");
  }
}

// Whether it has a relocation other than those of branches and calls, or one to a local label,
// which a listing may not show.
bool needs_linking(const std::string& listing) {
  return std::ranges::any_of(split_lines(listing), [](const Line& line) {
    const auto has = [&](const char* part) { return line.text.find(part) != std::string::npos; };
    const auto harmless = {"CALL", "JUMP", "JAL", "BRANCH", "PLT32", "RELAX", "ALIGN", "V4BX"};
    return has(": R_") && (std::ranges::none_of(harmless, has) || has(" .L") || has(" .text+"));
  });
}

// Lines of `objdump -s`: an address, up to four groups of bytes, two spaces, and the same as text.
Constants read_dump(const std::string& dump) {
  Constants data;
  for (const Line& line : split_lines(dump)) {
    if (!line.text.starts_with(' ')) continue;
    Scanner in(std::string_view(line.text).substr(0, line.text.find("  ")));
    std::uint64_t address = std::stoull(std::string(in.word()), nullptr, 16);
    while (!in.at_end()) {
      data[address++] = static_cast<std::uint8_t>(std::stoi(std::string(in.take(2)), nullptr, 16));
    }
  }
  return data;
}

}  // namespace

Disassembly disassemble(std::string_view bytes) {
  const Cpu& cpu = cpu_for(bytes);
  const TemporaryFolder folder;
  folder.write("object", bytes);
  const RunOptions inside{.directory = folder.path()};
  const auto objdump = [&](const char* options, const std::string& file) {
    return objdump_command(cpu) + CommandLine{options, file};
  };
  std::string file = "object";
  Disassembly result{run_checked(objdump("-drz", file), inside)};
  if (bytes[type_offset] == type_relocatable) {
    if (!needs_linking(result.listing)) return result;
    // Linking gives the constants addresses. What it cannot find lies at 0, outside the code.
    file = "linked";
    run_checked(
        linker_command(cpu) + CommandLine{"object", "-o", file, "-e", "0", "--no-relax",
                                          "--noinhibit-exec", "--unresolved-symbols=ignore-all"},
        inside);
    result.listing = run_checked(objdump("-dz", file), inside);
  }
  const CommandLine sections = {"-j", ".rodata", "-j", ".srodata", "-j", ".sdata", "-j", ".data"};
  result.data = read_dump(run(objdump("-s", file) + sections, inside).out);
  return result;
}

}  // namespace byconst::assembly
