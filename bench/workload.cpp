#include "bench/workload.hpp"

#include <algorithm>
#include <boost/algorithm/string.hpp>

#include "core/error.hpp"
#include "emit/manifest.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

using Cells = std::vector<std::string>;

// Spreadsheets put quotes around some cells.
Cells cells_of(const std::string& line) {
  Cells cells;
  boost::split(cells, line, boost::is_any_of("\t"));
  for (std::string& cell : cells) boost::trim_if(cell, boost::is_any_of(" \""));
  return cells;
}

bool is_header(const std::string& line) {
  return std::ranges::contains(cells_of(boost::to_lower_copy(line)), "spec");
}

bool is_blank_or_comment(const std::string& line) {
  const std::size_t start = line.find_first_not_of(" \t\"");
  return start == std::string::npos || line[start] == '#';
}

Task task_of(const WorkloadRow& row, const ProblemDefaults& defaults) {
  const auto has = [&](const char* column) { return row.cells.contains(column); };
  const auto cell = [&](const char* column) { return row.cells.at(column); };
  if (!has("spec")) throw Error("this row has no spec; are its columns split by tabs?");
  Task task = {make_problem(parse_spec(cell("spec")),
                            has("type") ? parse_type(cell("type")) : defaults.type.value_or(Type{}),
                            has("result") ? parse_type(cell("result")) : defaults.result,
                            has("range") ? parse_range(cell("range")) : defaults.range),
               has("c") ? cell("c") : ""};
  require_results_fit(task.problem);
  if (has("c") && task.problem.spec.results.size() > 1) {
    throw Error("the column c cannot give several results; leave it empty here");
  }
  return task;
}

std::vector<Task> tasks_of_manifest(const std::string& path, const ProblemDefaults& defaults) {
  ManifestInputs inputs{path};
  if (defaults.type) inputs.options["type"] = {defaults.type->name()};
  if (defaults.result) inputs.options["result"] = {defaults.result->name()};
  if (defaults.range) inputs.options["range"] = {defaults.range->text()};
  std::vector<Task> tasks;
  for (const HelperRequest& helper : read_manifest(inputs).helpers)
    tasks.push_back({helper.problem});
  return tasks;
}

}  // namespace

std::vector<WorkloadRow> read_rows(const std::string& path) {
  Cells lines;
  boost::split(lines, read_text(path), boost::is_any_of("\n\r"));
  std::ranges::replace_if(lines, is_blank_or_comment, "");
  // Whatever stands above a header is a title.
  const auto header_line = std::ranges::find_if(lines, is_header);
  const bool has_header = header_line != lines.end();
  const Cells header = has_header ? cells_of(boost::to_lower_copy(*header_line)) : Cells{"spec"};

  std::vector<WorkloadRow> rows;
  for (auto line = has_header ? header_line + 1 : lines.begin(); line != lines.end(); ++line) {
    if (line->empty()) continue;
    WorkloadRow& row = rows.emplace_back();
    row.line = static_cast<int>(line - lines.begin()) + 1;
    if (!has_header && boost::icontains(*line, "spec")) {
      throw Error(display_name(path), row.line, "the columns of a header must be split by tabs");
    }
    if (!has_header) std::ranges::replace(*line, '\t', ' ');
    const Cells cells = cells_of(*line);
    for (std::size_t i = 0; i < std::min(header.size(), cells.size()); ++i) {
      if (!cells[i].empty() && cells[i] != "-") row.cells[header[i]] = cells[i];
    }
  }
  if (rows.empty()) throw Error(display_name(path) + " lists no spec");
  return rows;
}

std::vector<Task> read_workload(const std::string& path, const ProblemDefaults& defaults) {
  if (boost::iends_with(path, ".toml")) return tasks_of_manifest(path, defaults);
  std::vector<Task> tasks;
  for (const WorkloadRow& row : read_rows(path)) {
    try {
      tasks.push_back(task_of(row, defaults));
    } catch (const Error& error) {
      throw Error(display_name(path), row.line, error.what());
    }
  }
  return tasks;
}

}  // namespace byconst
