#include "read/assembly/object.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <set>

#include "machine/definition.hpp"
#include "system/files.hpp"

namespace byconst::assembly {
namespace {

constexpr auto npos = std::string_view::npos;

bool is_loaded(const Elf::Section& section) {
  return (section.flags & SHF_ALLOC) != 0 && (section.flags & SHF_TLS) == 0 && section.size > 0 &&
         (section.type == SHT_PROGBITS || section.type == SHT_NOBITS) &&
         section.name != ".eh_frame";
}

// Arm's $a, $t and $d say what lies at an address.
bool is_mapping(const Elf::Symbol& symbol) { return symbol.name.starts_with('$'); }

// Whatever another file defines becomes a function just below the code. A weak name may be defined
// by none, as it is in the second layout.
std::string link(const Cpu& cpu, Elf elf, int layout, const TemporaryFolder& folder) {
  const auto is_compact = [](const Elf::Symbol& symbol) { return symbol.name.starts_with("$t"); };
  const int compact_bit = std::ranges::any_of(elf.symbols, is_compact) ? 1 : 0;
  std::uint64_t address = layout == 0 ? 0x41'1238 : 0x72'C450;
  for (const Elf::Symbol& symbol : elf.symbols) {
    if (symbol.section != SHN_UNDEF || symbol.type == STT_TLS || symbol.binding == STB_LOCAL ||
        symbol.name == "_GLOBAL_OFFSET_TABLE_" || (symbol.binding == STB_WEAK && layout == 1)) {
      continue;
    }
    address += 8;
    elf.define_function(symbol, address + compact_bit);
  }
  std::vector<std::pair<std::size_t, std::string>> names;
  std::string script;
  for (std::size_t i = 0; i < elf.sections.size(); ++i) {
    const Elf::Section& section = elf.sections[i];
    if (!is_loaded(section)) continue;
    const std::uint64_t alignment = std::max<std::uint64_t>(section.alignment, 8);
    address = (address + 24 + 16 * layout + alignment) / alignment * alignment;
    const bool is_constant = section.name.starts_with(".data.rel.ro");
    names.emplace_back(i, fmt::format(".{}{}", is_constant ? "constant" : "part", i));
    script += fmt::format("{0} {1:#x} : {{ *({0}) }}\n", names.back().second, address);
    address += section.size;
  }
  elf.rename_sections(names);
  folder.write("object", elf.bytes());
  folder.write("script", fmt::format("SECTIONS {{\n{}. = {:#x};\n.got : {{ *(.got) }}\n"
                                     "/DISCARD/ : {{ *(.eh_frame .ARM.exidx* .note*) }}\n}}\n",
                                     script, address + 64));
  const RunResult result =
      run(any_linker_command(cpu) + CommandLine{"object", "-o", "linked", "-T", "script", "-e", "0",
                                                "--no-relax", "--unresolved-symbols=ignore-all"},
          {.directory = folder.path()});
  if (result.status != 0) throw Error("it does not link: " + std::string(trimmed(result.err)));
  return read_bytes(folder.file("linked"), largest_object);
}

// `FILE:LINE`, which LLVM starts with a semicolon and GNU may end with a discriminator.
std::optional<Origin> source_line(std::string_view text) {
  if (text.starts_with("; ")) text.remove_prefix(2);
  text = text.substr(0, text.find(" (discriminator"));
  const std::size_t colon = text.rfind(':');
  int line = 0;
  const auto [end, problem] = std::from_chars(text.data() + colon + 1, text.end(), line);
  if (colon == npos || problem != std::errc{} || end != text.end()) return std::nullopt;
  return origin_in(text.substr(0, colon), line);
}

Lines disassemble(const Cpu& cpu, const TemporaryFolder& folder, const CommandLine& options) {
  const std::string listing =
      run_checked(any_objdump_command(cpu) + options + CommandLine{"-dzw", "linked"},
                  {.directory = folder.path()});
  Lines lines;
  Origin origin;
  for (const Line& raw : split_lines(listing)) {
    std::optional<Line> line = read_listed_line(raw.text);
    if (!line) {
      origin =
          raw.text.starts_with("Disassembly") ? Origin{} : source_line(raw.text).value_or(origin);
    } else if (!line->listed->bytes.empty()) {
      line->origin = origin;
      lines.push_back(std::move(*line));
    }
  }
  return strip_comments(*cpu.isa, std::move(lines), false);
}

// Where there are two encodings, a function's address and the mapping symbols say which it is.
void add_symbols(const Elf& elf, Unit& unit) {
  const bool has_two = unit.isa->definition->notation.encoding != Encoding::unstated;
  std::map<std::int64_t, Encoding> states;
  for (const Elf::Symbol& symbol : elf.symbols) {
    const bool is_function = symbol.type == STT_FUNC;
    const auto address = static_cast<std::int64_t>(
        has_two && is_function ? symbol.value & ~std::uint64_t{1} : symbol.value);
    if (symbol.section == SHN_ABS && is_function) unit.externals[address] = symbol.name;
    if (symbol.section == SHN_UNDEF || symbol.section >= elf.sections.size() ||
        !is_loaded(elf.sections[symbol.section]) || symbol.type == STT_SECTION) {
      continue;
    }
    if (is_mapping(symbol)) {
      if (has_two && !symbol.name.starts_with("$d")) {
        states[address] = symbol.name.starts_with("$t") ? Encoding::compact : Encoding::full;
      }
    } else if (const auto index = unit.statement_at(address, 0)) {
      unit.statements[*index].is_labelled = true;
      unit.add_label({symbol.name, *index, address, is_function || symbol.binding != STB_LOCAL});
    }
  }
  for (Statement& statement : unit.statements) {
    const auto after = states.upper_bound(statement.address);
    if (after != states.begin()) statement.state = std::prev(after)->second;
  }
}

}  // namespace

std::string_view architecture_of(const Elf& elf) {
  for (const Isa* isa : real_sets()) {
    if (isa->definition->toolchain.elf_machine == elf.machine &&
        (isa->pointer_bits() == 64) == elf.is_wide)
      return isa->family->architecture;
  }
  throw Error("it is for an instruction set that byconst does not know");
}

Unit read_object(const Cpu& cpu, const Elf& elf, int layout) {
  const auto shared = std::make_shared<const TemporaryFolder>();
  const TemporaryFolder& folder = *shared;
  const Elf linked = elf.is_relocatable ? Elf(link(cpu, elf, layout, folder)) : elf;
  if (!elf.is_relocatable) folder.write("linked", elf.bytes());
  Unit unit{.isa = cpu.isa, .is_object = true};
  // To find each line, objdump looks through all the symbols.
  const bool is_large = linked.symbols.size() > 2000;
  Lines lines = disassemble(cpu, folder, is_large ? CommandLine{} : CommandLine{"-l"});
  if (is_large) {
    unit.lines_between = [&cpu, shared](std::int64_t first, std::int64_t last) {
      std::map<std::int64_t, Origin> origins;
      for (const Line& line : disassemble(cpu, *shared,
                                          {"-l", fmt::format("--start-address={:#x}", first),
                                           fmt::format("--stop-address={:#x}", last + 16)})) {
        origins[line.listed.value().address] = line.origin;
      }
      return origins;
    };
  }
  const Encoding state = cpu.isa->definition->notation.encoding != Encoding::unstated
                             ? listed_state(lines)
                             : Encoding::unstated;
  for (Line& line : lines) {
    const std::int64_t address = line.listed->address;
    const bool is_data = line.text.starts_with('.');
    unit.add_statement(
        {.line = std::move(line), .address = address, .is_data = is_data, .state = state});
  }
  add_symbols(linked, unit);
  for (const Elf::Section& section : linked.sections) {
    const bool is_filled_once =
        elf.is_relocatable && (section.name == ".got" || section.name.starts_with(".constant"));
    if (is_loaded(section) && section.type == SHT_PROGBITS &&
        ((section.flags & SHF_WRITE) == 0 || is_filled_once)) {
      unit.constants.add(static_cast<std::int64_t>(section.address), linked.contents(section));
    }
  }
  unit.has_addresses =
      elf.is_relocatable && std::ranges::any_of(elf.sections, [&](const auto& one) {
        return (one.type == SHT_REL || one.type == SHT_RELA) && one.info < elf.sections.size() &&
               is_loaded(elf.sections[one.info]);
      });
  return unit;
}

}  // namespace byconst::assembly
