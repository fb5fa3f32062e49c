// Writes tables as text, CSV and JSON. Each format is an opening, a line for each row and a
// closing.
#include "tables/table.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "machine/assembly.hpp"
#include "tables/rows.hpp"

namespace byconst {
namespace {

struct Tally {
  std::uint64_t count = 0;
  std::uint64_t optimal = 0;
  Int128 first = 0;
  std::set<std::string> classes;  // of the optimal rows

  std::string class_text() const { return fmt::to_string(fmt::join(classes, ", or ")); }
};

// By cost.
struct Summary : std::map<int, Tally> {
  void add(int cost, const Tally& later) {
    Tally& tally = try_emplace(cost, Tally{0, 0, later.first}).first->second;
    tally.count += later.count;
    tally.optimal += later.optimal;
    tally.classes.insert(later.classes.begin(), later.classes.end());
  }
};

std::string_view cost_name(Goal goal) {
  constexpr std::array names = {"cycles", "bytes", "length"};
  return names.at(static_cast<std::size_t>(goal));
}

std::string options_of(const Settings& settings) {
  std::string text = fmt::format("--goal {}", goal_name(settings.goal));
  if (settings.no_mul) text += " --no-mul";
  if (settings.constant_time) text += " --constant-time";
  if (settings.hoist) text += " --hoist";
  if (settings.effort != default_effort) text += fmt::format(" --effort {}", settings.effort);
  return text;
}

// Instructions are our own ASCII, without quotes or backslashes, so no format need escape them.
void append_sequence(std::string& text, const Isa& isa, const Program& program,
                     std::string_view separator) {
  fmt::format_to(std::back_inserter(text), "{}",
                 fmt::join(assembly_lines(isa, program), separator));
}

// A spreadsheet would run a cell that starts like a formula, unless a space comes first.
std::string csv_field(std::string_view text) {
  std::string field = text.find_first_of("=+-@") == 0 ? " " : "";
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  return field.find_first_of(",\"\r\n") == std::string::npos ? field : '"' + field + '"';
}

std::string json_string(const std::string& text) {
  return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

class Writer {
 public:
  explicit Writer(const TableRequest& request)
      : heading(request.heading), cpu(find_cpu(heading.target)) {}
  Writer(const Writer&) = delete;
  Writer& operator=(const Writer&) = delete;
  virtual ~Writer() = default;

  virtual std::string opening(bool has_rows) const = 0;
  virtual void append_row(std::string& text, const TableRow& row) const = 0;
  virtual std::string closing(bool has_rows, const Summary& summary) const = 0;
  virtual std::string_view between_rows() const { return ""; }

  const TableHeading& heading;
  const Cpu& cpu;
};

class TextWriter : public Writer {
 public:
  explicit TextWriter(const TableRequest& request) : Writer(request) {
    for (const Range& range : request.values) {
      width_ = std::max({width_, decimal(range.lo).size(), decimal(range.hi).size()});
    }
  }

  std::string opening(bool has_rows) const override {
    std::string text = fmt::format("{} on {}", heading.spec, cpu.name);
    if (!cpu.isa->is_model) {
      text += ": x is " + heading.type.name();
      if (heading.range != heading.type.range()) text += " in " + heading.range.text();
      if (heading.result != heading.type) text += ", the result is " + heading.result.name();
      text += ", " + options_of(heading.settings);
    }
    text += "; every row proved\n";
    if (!has_rows) return text;
    return text + fmt::format("\n{:>{}}  length  cycles  bytes  optimal  sequence\n", "c", width_);
  }

  void append_row(std::string& text, const TableRow& row) const override {
    fmt::format_to(std::back_inserter(text), "{:>{}}  {:6}  {:6}  {:5}  {:7}  ", row.c, width_,
                   row.cost.length, row.cost.cycles, row.cost.bytes, row.optimal ? "yes" : "-");
    append_sequence(text, *cpu.isa, row.program, "; ");
    if (row.program.empty()) text += "(none)";
    text += '\n';
  }

  std::string closing(bool /*has_rows*/, const Summary& summary) const override {
    constexpr std::string_view line = "{:>6}  {:>10}  {:>10}  {}\n";
    std::string text =
        '\n' + fmt::format(line, cost_name(heading.settings.goal), "rows", "optimal", "first c");
    std::set<std::string> classes;
    for (const auto& [cost, tally] : summary) {
      text += fmt::format(line, cost, tally.count, tally.optimal, tally.first);
      classes.insert(tally.classes.begin(), tally.classes.end());
    }
    return classes.empty()
               ? text
               : text + fmt::format("\noptimal is among {}\n", fmt::join(classes, ", or among "));
  }

 private:
  std::size_t width_ = 1;
};

// Every row repeats the heading, so that rows of several files can be joined and sorted freely.
class CsvWriter : public Writer {
 public:
  explicit CsvWriter(const TableRequest& request)
      : Writer(request),
        ending_(fmt::format(
            ",{},{},{},{},{},{},{},", csv_field(heading.spec), heading.type.name(),
            heading.result.name(),
            heading.range == heading.type.range() ? "" : csv_field(heading.range.text()),
            csv_field(heading.target), csv_field(options_of(heading.settings)),
            table_format_version)) {}

  std::string opening(bool has_rows) const override {
    if (!has_rows)
      return fmt::format("{},rows,optimal,first,class\n", cost_name(heading.settings.goal));
    return "c,length,cycles,bytes,optimal,sequence,lower_bound,spec,type,result,range,target,"
           "options,format,class\n";
  }

  void append_row(std::string& text, const TableRow& row) const override {
    text += fmt::format(FMT_COMPILE("{},{},{},{},{},\""), row.c, row.cost.length, row.cost.cycles,
                        row.cost.bytes, row.optimal);
    append_sequence(text, *cpu.isa, row.program, "; ");
    text += fmt::format(FMT_COMPILE("\",{}"), row.lower_bound);
    text += ending_;
    text += csv_field(row.program_class);
    text += '\n';
  }

  std::string closing(bool has_rows, const Summary& summary) const override {
    std::string text;
    if (has_rows) return text;
    for (const auto& [cost, tally] : summary) {
      text += fmt::format("{},{},{},{},{}\n", cost, tally.count, tally.optimal, tally.first,
                          csv_field(tally.class_text()));
    }
    return text;
  }

 private:
  std::string ending_;
};

class JsonWriter : public Writer {
 public:
  using Writer::Writer;

  std::string opening(bool has_rows) const override {
    return fmt::format(
        "{{\"format\": {}, \"spec\": {}, \"type\": \"{}\", \"result\": \"{}\", \"range\": \"{}\", "
        "\"target\": {}, \"options\": \"{}\",{}",
        table_format_version, json_string(heading.spec), heading.type.name(), heading.result.name(),
        heading.range.text(), json_string(heading.target), options_of(heading.settings),
        has_rows ? "\n\"rows\": [" : "");
  }

  void append_row(std::string& text, const TableRow& row) const override {
    const std::string_view quote = row.program.empty() ? "" : "\"";
    fmt::format_to(
        std::back_inserter(text),
        "\n{{\"c\": {}, \"length\": {}, \"cycles\": {}, \"bytes\": {}, \"proved\": true, "
        "\"optimal\": {}, \"lower_bound\": {}, \"class\": \"{}\", \"instructions\": [{}",
        json_integer(row.c), row.cost.length, row.cost.cycles, row.cost.bytes, row.optimal,
        row.lower_bound, row.program_class, quote);
    append_sequence(text, *cpu.isa, row.program, "\", \"");
    text += quote;
    text += "]}";
  }

  std::string closing(bool has_rows, const Summary& summary) const override {
    std::vector<std::string> lines;
    for (const auto& [cost, tally] : summary) {
      lines.push_back(fmt::format(
          "\n{{\"{}\": {}, \"rows\": {}, \"optimal\": {}, \"first\": {}, \"class\": \"{}\"}}",
          cost_name(heading.settings.goal), cost, tally.count, tally.optimal,
          json_integer(tally.first), tally.class_text()));
    }
    return fmt::format("{}\n\"summary\": [{}]}}\n", has_rows ? "]," : "", fmt::join(lines, ","));
  }

  std::string_view between_rows() const override { return ","; }

 private:
  // Many readers round a number past 2^53, so those are strings.
  static std::string json_integer(Int128 value) {
    constexpr Int128 limit = Int128{1} << 53;
    return -limit <= value && value <= limit ? decimal(value) : '"' + decimal(value) + '"';
  }
};

std::unique_ptr<Writer> make_writer(const TableRequest& request, TableFormat format) {
  if (format == TableFormat::csv) return std::make_unique<CsvWriter>(request);
  if (format == TableFormat::json) return std::make_unique<JsonWriter>(request);
  return std::make_unique<TextWriter>(request);
}

}  // namespace

void write_table(const TableRequest& request, TableFormat format, bool summary_only,
                 Output& output) {
  check_request(request);
  const std::unique_ptr<const Writer> writer = make_writer(request, format);
  // The opening waits for the first row, so that a table that cannot start prints nothing.
  std::string pending = writer->opening(!summary_only);
  Summary summary;
  Pieces(request).for_each([&](const Pieces::Piece& piece) -> Delivery {
    std::string text;
    Summary part;
    for (Int128 c = piece.values.lo; c <= piece.values.hi; ++c) {
      const std::optional<TableRow> row = make_row(request, writer->cpu, piece.atlas, c);
      if (!row) continue;
      const int cost = goal_cost(request.heading, row->cost);
      part.add(cost, {1, row->optimal ? 1U : 0U, c});
      if (row->optimal) part[cost].classes.insert(row->program_class);
      if (summary_only) continue;
      if (!text.empty()) text += writer->between_rows();
      writer->append_row(text, *row);
    }
    return [&, text = std::move(text), part = std::move(part)] {
      for (const auto& [cost, tally] : part) summary.add(cost, tally);
      if (text.empty()) return;
      output.write(std::exchange(pending, writer->between_rows()));
      output.write(text);
    };
  });
  if (summary_only || summary.empty()) output.write(pending);
  output.write(writer->closing(!summary_only, summary));
}

}  // namespace byconst
