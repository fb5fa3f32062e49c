#include "tables/values.hpp"

#include <fmt/format.h>
#include <tbb/global_control.h>
#include <tbb/parallel_pipeline.h>

#include <algorithm>

#include "core/error.hpp"
#include "tables/table.hpp"

namespace byconst {
namespace {

constexpr int most_values_bits = 40;
// Rows differ a thousandfold in time, so threads need room to run ahead of a slow one.
constexpr std::size_t pieces_for_each_thread = 16;

Range parse_item(std::string_view item) {
  if (item.contains("..")) return parse_range(item);
  try {
    return parse_range(fmt::format("{0}..{0}", item));
  } catch (const Error&) {
    throw Error(fmt::format(
        "--for takes numbers of up to 64 bits and ranges, such as 3,7,10..20; '{}' is neither",
        item));
  }
}

}  // namespace

std::vector<Range> parse_values(std::string_view text) {
  std::vector<Range> values;
  Int128 count = 0;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    values.push_back(parse_item(text.substr(start, end - start)));
    count += values.back().hi - values.back().lo + 1;
    start = end + 1;
  }
  if (count > Int128{1} << most_values_bits) {
    throw Error(fmt::format("--for {} has {} values, and a table has at most 2^{} rows", text,
                            decimal(count), most_values_bits));
  }
  return values;
}

std::uint64_t count_values(const std::vector<Range>& values) {
  std::uint64_t count = 0;
  for (const Range& range : values) count += static_cast<std::uint64_t>(range.hi - range.lo + 1);
  return count;
}

Range ValueCursor::take(Int128 count) {
  const Range piece{peek(), std::min(peek() + count - 1, (*values_)[range_].hi)};
  taken_ += count;
  if (piece.hi == (*values_)[range_].hi) {
    ++range_;
    taken_ = 0;
  }
  return piece;
}

void run_in_order(const std::function<Work()>& next) {
  const auto take = [&](tbb::flow_control& control) {
    Work work = next();
    if (!work) control.stop();
    return work;
  };
  const auto perform = [](const Work& work) -> Delivery {
    try {
      return work();
    } catch (...) {
      return [error = std::current_exception()] { std::rethrow_exception(error); };
    }
  };
  const std::size_t threads =
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
  tbb::parallel_pipeline(
      threads * pieces_for_each_thread,
      tbb::make_filter<void, Work>(tbb::filter_mode::serial_in_order, take) &
          tbb::make_filter<Work, Delivery>(tbb::filter_mode::parallel, perform) &
          tbb::make_filter<Delivery, void>(tbb::filter_mode::serial_in_order,
                                           [](const Delivery& deliver) { deliver(); }));
}

}  // namespace byconst
