#include "tables/header_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>

namespace byconst {
namespace {

constexpr std::size_t line_width = 100;

constexpr std::string_view row_in_one_run = R"(
/* The row of a key, or -1 if the table has none. */
{function} int32_t {name}_row({key} key) {
  const {distance} place = {to_distance}(key) - {to_distance}({first_key});
  return place <= {last_row}u ? {to_row}(place) : -1;
}
)";

constexpr std::string_view row_in_several_runs = R"(
/* The row of a key, or -1 if the table has none. The keys come in runs without gaps. */
{function} int32_t {name}_row({key} key) {
  uint32_t run = 0;
  for (uint32_t left = {runs}; left > 1; left -= left / 2) {
    if ({name}_run_keys[run + left / 2] <= key) run += left / 2;
  }
  const {distance} place = {to_distance}(key) - {to_distance}({name}_run_keys[run]);
  const uint32_t first = {name}_run_rows[run];
  const uint32_t end = {name}_run_rows[run + 1];
  return place < end - first ? {to_row}(first + place) : -1;
}
)";

}  // namespace

HeaderText::HeaderText(Language language, std::string name)
    : language_(language), name_(std::move(name)) {
  define("name", name_);
  define("function", language == Language::cpp ? "constexpr" : "static inline");
}

void HeaderText::define(const std::string& word, std::string text) {
  words_.emplace_back('{' + word + '}', std::move(text));
}

void HeaderText::define_type(const std::string& word, Type type) {
  define(word, type.c_name());
  define("to_" + word, language_ == Language::cpp ? "static_cast<" + type.c_name() + ">"
                                                  : "(" + type.c_name() + ")");
}

void HeaderText::append(std::string_view text) {
  std::string filled(text);
  for (const auto& [word, meaning] : words_) boost::replace_all(filled, word, meaning);
  body_ += filled;
}

void HeaderText::append_list(std::string_view suffix, Type type,
                             std::span<const std::string> items) {
  body_ += fmt::format("\n{} {} {}_{}[{}] = {{",
                       language_ == Language::cpp ? "inline constexpr" : "static const",
                       type.c_name(), name_, suffix, items.size());
  std::size_t column = line_width;
  for (const std::string& item : items) {
    if (column + item.size() + 2 > line_width) {
      body_ += "\n ";
      column = 1;
    }
    body_ += ' ' + item + ',';
    column += item.size() + 2;
  }
  body_ += "\n};\n";
}

void HeaderText::append_array(std::string_view suffix, std::span<const std::uint64_t> values) {
  const auto bits = static_cast<unsigned>(bit_length(std::ranges::max(values)));
  const Type type{static_cast<int>(std::bit_ceil(std::max(bits, 8U))), false};
  std::vector<std::string> items;
  for (const std::uint64_t value : values) {
    items.push_back(type.bits > 16 ? fmt::format("{:#x}", value) : std::to_string(value));
  }
  append_list(suffix, type, items);
}

void HeaderText::append_row_finder(std::span<const Int128> keys, Type type) {
  std::vector<std::string> run_keys;
  std::vector<std::uint64_t> run_rows;
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (row > 0 && keys[row] == keys[row - 1] + 1) continue;
    run_keys.push_back(literal(Language::c, type, keys[row]));
    run_rows.push_back(row);
  }
  run_rows.push_back(keys.size());
  define_type("key", type);
  define_type("distance", {std::max(type.bits, 32), false});
  define_type("row", {32, true});
  define("first_key", run_keys.front());
  define("last_row", std::to_string(keys.size() - 1));
  define("runs", std::to_string(run_keys.size()));
  if (run_keys.size() > 1) {
    append_list("run_keys", type, run_keys);
    append_array("run_rows", run_rows);
  }
  append(run_keys.size() > 1 ? row_in_several_runs : row_in_one_run);
}

std::string HeaderText::finish(std::string_view comment) const {
  return fmt::format("/* Written by byconst; do not edit.\n * {} */\n{}",
                     boost::replace_all_copy(std::string(comment), "\n", "\n * "), guarded(body_));
}

}  // namespace byconst
