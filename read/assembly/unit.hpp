// A file laid out in memory: its statements, its labels and its constants. Instructions are still
// text, so that one which never runs is never refused.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "machine/constants.hpp"
#include "machine/definition.hpp"
#include "read/assembly/lines.hpp"

namespace byconst::assembly {

inline constexpr std::size_t largest_object = std::size_t{64} << 20;

struct Statement {
  Line line;
  std::int64_t address = 0;  // of data, and of an instruction that is listed
  int section = 0;           // an object's listing starts each section at 0 again
  int scope = 0;             // of local labels
  bool is_data = false;
  bool is_labelled = false;
  Encoding state = Encoding::unstated;
  bool is_divided = false;  // Thumb as it was written before unified syntax
};

struct Label {
  std::string name;
  std::size_t statement = 0;  // the next one
  std::int64_t address = 0;
  bool is_declared = false;  // as a function, or as global
  int scope = 0;
};

struct Unit {
  const Isa* isa = nullptr;
  Dialect dialect = Dialect::gnu;
  bool is_object = false;
  bool has_addresses = false;   // that a linker or we chose, and which its code may hold
  bool has_procedures = false;  // MASM's PROC
  std::vector<Statement> statements;
  std::vector<Label> labels;
  std::map<std::int64_t, std::string> externals;  // what other files define, by address
  // Set if statements lack their lines: gives those from one address to another.
  std::function<std::map<std::int64_t, Origin>(std::int64_t, std::int64_t)> lines_between;
  Constants constants;  // but for those that a listing shows

  void add_statement(Statement statement);
  void add_label(Label label);

  // What a name means at a statement: `1f`, `.done`, `Table`. Throws Error if several labels fit.
  const Label* find_label(std::string_view name, std::size_t from) const;
  std::optional<std::size_t> statement_at(std::int64_t address, int section) const;
  // All but its branch_target.
  LineContext context(std::size_t index) const;
  // Of a statement of data; fewer than it has if one of them cannot be computed.
  std::string bytes_of(std::size_t index) const;

  std::map<std::string, std::vector<std::size_t>> labels_by_name;  // in lower case
  std::map<std::pair<int, std::int64_t>, std::size_t> statements_by_address;
};

Encoding listed_state(const Lines& lines);

// Our own reading of statements that expand_macros() gave. Data lies in islands, each as large as
// is certain, wherever `layout` puts them. Throws LineError for a directive that is not understood.
Unit lay_out(const Isa& isa, Dialect dialect, const Lines& lines, bool is_divided, int layout);

}  // namespace byconst::assembly
