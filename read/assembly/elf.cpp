#include "read/assembly/elf.hpp"

#include <elf.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "core/error.hpp"

namespace byconst::assembly {

Elf::Elf(std::string bytes) : bytes_(std::move(bytes)) {
  if (!bytes_.starts_with(ELFMAG)) {
    throw Error(
        "only ELF objects are read; for an archive or another format, paste its disassembly");
  }
  if (part(EI_DATA, 1)[0] != ELFDATA2LSB) throw Error("big-endian code is not read");
  is_wide = bytes_[EI_CLASS] == ELFCLASS64;
  is_wide ? read<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym>() : read<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym>();
}

std::string_view Elf::part(std::uint64_t offset, std::uint64_t size) const {
  if (offset > bytes_.size() || size > bytes_.size() - offset) {
    throw Error("the ELF file is cut short");
  }
  return std::string_view(bytes_).substr(offset, size);
}

std::string Elf::name_at(std::size_t table, std::uint64_t offset) const {
  if (table >= sections.size() || offset > sections[table].size)
    throw Error("the ELF file is damaged");
  const std::string_view rest = contents(sections[table]).substr(offset);
  return std::string(rest.substr(0, rest.find('\0')));
}

template <class Record>
Record Elf::get(std::uint64_t offset) const {
  std::array<char, sizeof(Record)> raw{};
  std::ranges::copy(part(offset, raw.size()), raw.begin());
  return std::bit_cast<Record>(raw);
}

template <class Record, class Change>
void Elf::edit(std::uint64_t offset, const Change& change) {
  auto record = get<Record>(offset);
  change(record);
  std::memcpy(&bytes_[offset], &record, sizeof record);
}

template <class Header, class SectionHeader, class Entry>
void Elf::read() {
  const auto header = get<Header>(0);
  is_relocatable = header.e_type == ET_REL;
  machine = header.e_machine;
  headers_ = header.e_shoff;
  names_ = header.e_shstrndx;
  if (header.e_shnum == 0) throw Error("it has no sections, or more than 65279");
  const auto header_of = [&](std::size_t i) {
    return get<SectionHeader>(headers_ + i * sizeof(SectionHeader));
  };
  for (std::size_t i = 0; i < header.e_shnum; ++i) {
    const SectionHeader one = header_of(i);
    sections.push_back({"", one.sh_type, one.sh_flags, one.sh_addr, one.sh_offset, one.sh_size,
                        one.sh_addralign, one.sh_link, one.sh_info});
  }
  for (std::size_t i = 0; i < sections.size(); ++i) {
    sections[i].name = name_at(names_, header_of(i).sh_name);
  }
  auto table = std::ranges::find(sections, SHT_SYMTAB, &Section::type);
  if (table == sections.end()) table = std::ranges::find(sections, SHT_DYNSYM, &Section::type);
  if (table == sections.end()) return;
  for (std::uint64_t at = sizeof(Entry); at + sizeof(Entry) <= table->size; at += sizeof(Entry)) {
    const auto one = get<Entry>(table->offset + at);
    symbols.push_back({name_at(table->link, one.st_name), one.st_value, ELF32_ST_TYPE(one.st_info),
                       ELF32_ST_BIND(one.st_info), one.st_shndx, table->offset + at});
  }
}

void Elf::define_function(const Symbol& symbol, std::uint64_t address) {
  const auto change = [&](auto& entry) {
    entry.st_shndx = SHN_ABS;
    entry.st_value = address;
    entry.st_info = ELF32_ST_INFO(STB_GLOBAL, STT_FUNC);
  };
  is_wide ? edit<Elf64_Sym>(symbol.entry, change) : edit<Elf32_Sym>(symbol.entry, change);
}

// The table of names moves to the end of the file, where it can grow.
void Elf::rename_sections(const std::vector<std::pair<std::size_t, std::string>>& names) {
  const auto edit_header = [&](std::size_t index, const auto& change) {
    is_wide ? edit<Elf64_Shdr>(headers_ + index * sizeof(Elf64_Shdr), change)
            : edit<Elf32_Shdr>(headers_ + index * sizeof(Elf32_Shdr), change);
  };
  std::string table(contents(sections[names_]));
  for (const auto& [index, name] : names) {
    edit_header(index, [&](auto& header) { header.sh_name = table.size(); });
    table += name + '\0';
  }
  edit_header(names_, [&](auto& header) {
    header.sh_offset = bytes_.size();
    header.sh_size = table.size();
  });
  bytes_ += table;
}

}  // namespace byconst::assembly
