#include "tables/lookup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/error.hpp"
#include "emit/names.hpp"
#include "tables/header_text.hpp"
#include "tables/rows.hpp"

namespace byconst {
namespace {

constexpr int most_rows_bits = 21;

// Rising, and each value once.
std::vector<Range> merged(std::vector<Range> ranges) {
  std::ranges::sort(ranges, {}, &Range::lo);
  std::vector<Range> apart;
  for (const Range& range : ranges) {
    if (apart.empty() || range.lo > apart.back().hi) apart.push_back(range);
    apart.back().hi = std::max(apart.back().hi, range.hi);
  }
  return apart;
}

}  // namespace

std::string lookup_header(const TableRequest& request, Language language,
                          const std::optional<std::string>& name) {
  const PlainSpec kind = plain_spec(request.heading.spec);
  if (kind == PlainSpec::other) {
    throw Error(fmt::format(
        "C and C++ tables are for x * c, x / c and x % c; for '{}', use --format csv or json, or "
        "`byconst emit`",
        request.heading.spec));
  }
  if (request.heading.settings.constant_time) {
    throw Error(
        "a C or C++ table cannot promise constant time; use `byconst emit` for each constant");
  }
  TableRequest sorted = request;
  sorted.values = merged(request.values);
  if (count_values(sorted.values) > 1U << most_rows_bits) {
    throw Error(fmt::format("a C or C++ table has at most 2^{} rows; use --format csv, or split it",
                            most_rows_bits));
  }
  check_request(sorted);
  constexpr std::array default_names{"multiply", "divide", "modulo"};
  const std::string table_name = name.value_or(default_names.at(static_cast<std::size_t>(kind)));
  Names(language).claim(table_name, sorted.heading.problem(1));
  HeaderText header(language, table_name);
  return header.finish(kind == PlainSpec::product ? append_chains(header, sorted)
                                                  : append_magic_numbers(header, sorted));
}

}  // namespace byconst
