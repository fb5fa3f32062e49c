// Tables: one proved row for each value of c in a spec. A row depends on nothing but its c, so the
// rows of separate ranges are those of the whole.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/problem.hpp"
#include "core/settings.hpp"
#include "machine/cpu.hpp"
#include "system/files.hpp"

namespace byconst {

// Stored in every CSV and JSON table. Later releases read all earlier versions.
inline constexpr int table_format_version = 1;

// What all the rows of a table have in common.
struct TableHeading {
  std::string spec;  // with the letter c
  Type type;
  Type result;
  Range range;
  std::string target;  // as find_cpu() takes it
  Settings settings;

  Problem problem(const BigInt& c) const;
};

struct TableRequest {
  TableHeading heading;
  std::vector<Range> values;    // of c, in the order of the rows
  std::optional<int> max_cost;  // in the unit of the goal; dearer rows are left out
};

// Reads "3,7,10..20". Throws Error if it is malformed, or holds over 2^40 values.
std::vector<Range> parse_values(std::string_view text);

std::uint64_t count_values(const std::vector<Range>& values);

enum class TableFormat { text, csv, json };

// Streams the rows, or with `summary_only` just counts them, in memory that does not grow with
// their number. Throws Error before writing anything if the spec is bad for some c; of more than
// 100,000 values, only the ends of each range and those near 0 are checked beforehand.
void write_table(const TableRequest& request, TableFormat format, bool summary_only,
                 Output& output);

}  // namespace byconst
