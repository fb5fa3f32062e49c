// The passes that turn a file into bare statements: split_lines, read_listing, strip_comments and
// expand_macros, in that order. Each keeps the line numbers, and throws LineError.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "machine/parse.hpp"
#include "machine/parse/scanner.hpp"
#include "read/build.hpp"

namespace byconst::assembly {

// What a listing says about a line.
struct Listed {
  std::int64_t address = 0;
  std::vector<std::uint8_t> bytes;
  std::string target;      // the <symbol> that it shows beside an address
  std::string relocation;  // the symbol that the linker has yet to fill in
  bool is_writable = false;
};

struct Line {
  Origin origin;
  std::string text;
  std::optional<Listed> listed;
  bool is_label = false;  // then `text` is the name
};
using Lines = std::vector<Line>;

// Drops what pasting adds: code fences, a column of line numbers, no-break spaces, colours.
Lines split_lines(std::string_view text);

// If the lines are a disassembler's, moves their addresses and bytes to `listed`, drops their
// headings and returns true.
bool read_listing(Lines& lines);
// One line of objdump's; nothing unless it has an address.
std::optional<Line> read_listed_line(std::string_view text);

// The assembler that a directive shows the lines to be for, if one does.
std::optional<Dialect> stated_dialect(const Isa& isa, const Lines& lines);

bool is_preprocessor_line(std::string_view text);

// Leaves no empty line. If `keeps_semicolons`, what follows one is taken to be code.
Lines strip_comments(const Isa& isa, Lines lines, bool keeps_semicolons);

// Of lines that have kept theirs: the first on which a statement may follow a semicolon, and
// whether any of them is set apart from the code as comments are.
struct Semicolons {
  std::optional<Origin> before_code;
  bool is_set_apart = false;
};
Semicolons find_semicolons(const Isa& isa, const Lines& lines);

// One statement or one label to a line, with macros, conditionals, includes and names resolved.
Lines expand_macros(const Isa& isa, Dialect dialect, const Lines& lines, const Build& build);

// Splits at each `separator` outside brackets and strings; gives nothing for an empty text.
std::vector<std::string_view> split_list(std::string_view text, char separator = ',');

// The first two words in lower case, which tell what kind of line it is.
std::pair<std::string, std::string> leading_words(std::string_view text);

}  // namespace byconst::assembly
