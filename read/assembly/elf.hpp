// The sections and symbols of a little-endian ELF file.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace byconst::assembly {

class Elf {
 public:
  struct Section {
    std::string name;
    std::uint32_t type = 0;
    std::uint64_t flags = 0;
    std::uint64_t address = 0;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t alignment = 0;
    std::uint32_t link = 0;
    std::uint32_t info = 0;
  };
  struct Symbol {
    std::string name;
    std::uint64_t value = 0;
    int type = 0;
    int binding = 0;
    std::size_t section = 0;
    std::uint64_t entry = 0;  // where it lies in the file
  };

  // Throws Error.
  explicit Elf(std::string bytes);

  const std::string& bytes() const { return bytes_; }
  std::string_view contents(const Section& section) const {
    return part(section.offset, section.size);
  }

  // These change the bytes alone, for a linker to read.
  void define_function(const Symbol& symbol, std::uint64_t address);
  void rename_sections(const std::vector<std::pair<std::size_t, std::string>>& names);

  bool is_wide = false;
  bool is_relocatable = false;
  int machine = 0;
  std::vector<Section> sections;
  std::vector<Symbol> symbols;

 private:
  std::string_view part(std::uint64_t offset, std::uint64_t size) const;
  std::string name_at(std::size_t table, std::uint64_t offset) const;
  template <class Record>
  Record get(std::uint64_t offset) const;
  template <class Record, class Change>
  void edit(std::uint64_t offset, const Change& change);
  template <class Header, class SectionHeader, class Entry>
  void read();

  std::string bytes_;
  std::uint64_t headers_ = 0;  // where those of the sections start
  std::size_t names_ = 0;      // the section that holds their names
};

}  // namespace byconst::assembly
