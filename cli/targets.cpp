#include <fmt/format.h>

#include "cli/command.hpp"
#include "machine/cpu.hpp"
#include "machine/family.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

std::string pipeline(const Cpu& cpu) {
  if (cpu.out_of_order) return "out of order";
  return cpu.issue_width == 1 ? "in order" : fmt::format("in order, {} wide", cpu.issue_width);
}

std::string list_of_cpus() {
  constexpr std::string_view line = "{:<20}{:<9}{:<18}{}\n";
  std::string text = fmt::format(line, "name", "family", "pipeline", "description");
  for (const Cpu* cpu : known_cpus()) {
    std::string summary = cpu->summary;
    if (!cpu->aliases.empty()) summary += fmt::format("; also {}", fmt::join(cpu->aliases, ", "));
    text += fmt::format(line, cpu->name, cpu->isa->family->name, pipeline(*cpu), summary);
  }
  const Cpu& host = find_cpu("host");
  return text + fmt::format(line, "host", host.isa->family->name, pipeline(host),
                            "This machine, priced as the nearest of these: " + host.name);
}

Exit run_targets(const Arguments& arguments) {
  const std::optional<std::string> name = arguments.find("CPU");
  print(name ? find_cpu(*name).file : list_of_cpus());
  return Exit::done;
}

}  // namespace

Command targets_command() {
  return {"targets",
          "List the known CPUs, or print the file of one",
          {"byconst targets", "byconst targets cortex-m4 > my-cpu.toml"},
          {{.name = "CPU", .help = "Print this CPU's file: its costs and their sources"}},
          run_targets};
}

}  // namespace byconst
