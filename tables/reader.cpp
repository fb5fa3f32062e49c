#include "tables/reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/error.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

constexpr std::size_t most_bytes_in_record = 1 << 20;
constexpr std::uint64_t most_title_lines = 20;

struct HeadingField {
  const char* name;
  std::string SavedHeading::* member;
};
constexpr std::array<HeadingField, 7> heading_fields{{{"format", &SavedHeading::format},
                                                      {"spec", &SavedHeading::spec},
                                                      {"type", &SavedHeading::type},
                                                      {"result", &SavedHeading::result},
                                                      {"range", &SavedHeading::range},
                                                      {"target", &SavedHeading::target},
                                                      {"options", &SavedHeading::options}}};

[[noreturn]] void refuse(const std::string& name, std::string_view cause) {
  throw Error(fmt::format("{}: {}; --check reads what `byconst table --format csv` or `json` wrote",
                          name, cause));
}

class CsvReader {
 public:
  CsvReader(std::FILE* file, std::string name) : file_(file), name_(std::move(name)) {}

  void read(const RowVisitor& visit) {
    SavedHeading heading;
    while (next_record()) {
      // A title may come before the header, and files that were joined have one each.
      if (take_header()) continue;
      if (header_.empty() && line_ < most_title_lines) continue;
      if (header_.empty()) break;
      split(separator_);
      if (fields_.size() != header_.size()) {
        refuse(here(), fmt::format("{} fields, not {}", fields_.size(), header_.size()));
      }
      for (std::size_t i = 0; i < heading_fields.size(); ++i) {
        heading.*heading_fields[i].member = fields_[columns_[i + 3]];
      }
      visit(heading, {line_, fields_[columns_[0]], fields_[columns_[1]], fields_[columns_[2]]});
    }
    if (header_.empty())
      refuse(name_, line_ <= 1 && record_.empty() ? "the file is empty"
                                                  : "there are no columns 'length' and 'sequence'");
  }

 private:
  std::string here() const { return fmt::format("{}:{}", name_, line_); }

  std::size_t column(const char* name) const {
    const auto found = std::ranges::find_if(
        header_, [&](const std::string& title) { return strcasecmp(title.c_str(), name) == 0; });
    if (found == header_.end()) refuse(name_, fmt::format("there is no column '{}'", name));
    return found - header_.begin();
  }

  // Spreadsheets part cells by commas, semicolons or tabs, and the header shows which.
  bool take_header() {
    if (!record_.contains("ength") && !record_.contains("ENGTH")) return false;
    for (const char separator : {',', ';', '\t'}) {
      split(separator);
      if (std::ranges::none_of(
              fields_, [](const std::string& title) { return boost::iequals(title, "sequence"); }))
        continue;
      separator_ = separator;
      header_ = fields_;
      columns_ = {column("c"), column("length"), column("sequence")};
      for (const HeadingField& field : heading_fields) columns_.push_back(column(field.name));
      return true;
    }
    return false;
  }

  // Skips lines of empty cells; false at the end of the file.
  bool next_record() {
    while (std::feof(file_) == 0) {
      read_record();
      if (record_.find_first_not_of(" \t,;\"") != std::string::npos) return true;
    }
    return false;
  }

  void read_record() {
    ++line_;
    record_.clear();
    bool quoted = false;
    for (int next = 0; (next = getc_unlocked(file_)) != EOF;) {
      if (next == 0) refuse(here(), "this is binary data or UTF-16, not UTF-8 text");
      if (record_.size() == most_bytes_in_record) refuse(here(), "the line is over 1 MiB long");
      if (next == '\r' && !quoted) {
        if (const int after = getc_unlocked(file_); after != '\n') std::ungetc(after, file_);
        return;
      }
      if (next == '\n' && !quoted) return;
      if (next == '"') quoted = !quoted;
      record_ += static_cast<char>(next);
    }
    if (std::ferror(file_) != 0) refuse(name_, std::strerror(errno));
    if (quoted) refuse(here(), "the file ends inside a quoted field");
  }

  void split(char separator) {
    fields_.assign(1, "");
    bool quoted = false;
    char last = '\0';
    for (const char next : record_) {
      if (next == '"') quoted = !quoted;
      if (next == separator && !quoted) {
        fields_.emplace_back();
      } else if (next != '"' || (quoted && last == '"')) {
        fields_.back() += next;
      }
      last = next;
    }
    for (std::string& field : fields_) boost::trim(field);
  }

  std::FILE* file_;
  std::string name_;
  std::uint64_t line_ = 0;
  std::string record_;
  char separator_ = ',';
  std::vector<std::string> header_;
  std::vector<std::size_t>
      columns_;  // of c, the length, the sequence, and each field of the heading
  std::vector<std::string> fields_;
};

class JsonReader {
  using Json = nlohmann::json;

 public:
  explicit JsonReader(const RowVisitor& visit) : visit_(visit) {}

  void read(std::FILE* file, const std::string& name) {
    try {
      const Json table =
          Json::parse(file, [this](int depth, Json::parse_event_t event, const Json& value) {
            return keeps(depth, event, value);
          });
      for (const HeadingField& field : heading_fields) {
        heading_.*field.member = text_of(table.at(field.name));
      }
      for (const Json& row : table.at("rows")) take(row);
    } catch (const Json::exception& error) {
      refuse(name, error.what());
    }
  }

 private:
  static std::string text_of(const Json& value) {
    return value.is_string() ? value.get<std::string>() : value.dump();
  }

  // Rows are taken and dropped as they come, unless a tool has moved the heading behind them.
  bool keeps(int depth, Json::parse_event_t event, const Json& value) {
    if (depth == 1 && event == Json::parse_event_t::key) key_ = text_of(value);
    if (depth == 1 && event == Json::parse_event_t::value) {
      const auto* field = std::ranges::find(heading_fields, key_, &HeadingField::name);
      if (field != heading_fields.end()) heading_.*field->member = text_of(value);
    }
    if (depth != 2 || event != Json::parse_event_t::object_end || key_ != "rows") return true;
    const auto is_missing = [&](const HeadingField& field) {
      return (heading_.*field.member).empty();
    };
    if (std::ranges::any_of(heading_fields, is_missing)) return true;
    take(value);
    return false;
  }

  void take(const Json& row) {
    const auto instructions = row.at("instructions").get<std::vector<std::string>>();
    visit_(heading_, {++rows_, text_of(row.at("c")), text_of(row.at("length")),
                      fmt::to_string(fmt::join(instructions, ";"))});
  }

  const RowVisitor& visit_;
  SavedHeading heading_;
  std::string key_;
  std::uint64_t rows_ = 0;
};

}  // namespace

void read_table(const std::string& path, const RowVisitor& visit) {
  const File file = open_input(path);
  constexpr std::string_view skipped = "\xEF\xBB\xBF \t\r\n";  // a byte order mark, and spaces
  int first = std::getc(file.get());
  while (first != EOF && skipped.contains(static_cast<char>(first))) {
    first = std::getc(file.get());
  }
  std::ungetc(first, file.get());
  if (first == '{') {
    JsonReader(visit).read(file.get(), display_name(path));
  } else {
    CsvReader(file.get(), display_name(path)).read(visit);
  }
}

}  // namespace byconst
