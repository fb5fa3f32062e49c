// Runs every ```console block of the manual and of the golden cases beside this file.
//
// A line "$ command" is followed by what it prints, errors included; a line "..." stands for any
// lines. The commands of a page share a new folder, in which the project's own folders can be seen.
// "$ cat FILE", for a file that is not there yet, makes it. With UPDATE_EXAMPLES set to the path of
// a page, or to "all", output that differs is written back into the page.
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <span>
#include <sstream>

#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

namespace fs = std::filesystem;
using Lines = std::vector<std::string>;

// Without the spaces that end a line, which editors drop from a page.
Lines lines_of(const std::string& text) {
  Lines lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    lines.push_back(line.erase(line.find_last_not_of(' ') + 1));
  }
  return lines;
}

std::string text_of(std::span<const std::string> lines) {
  return lines.empty() ? "" : fmt::format("{}\n", fmt::join(lines, "\n"));
}

bool matches(std::span<const std::string> shown, std::span<const std::string> printed) {
  if (shown.empty()) return printed.empty();
  if (shown[0] != "...") {
    return !printed.empty() && shown[0] == printed[0] &&
           matches(shown.subspan(1), printed.subspan(1));
  }
  for (std::size_t skipped = 0; skipped <= printed.size(); ++skipped) {
    if (matches(shown.subspan(1), printed.subspan(skipped))) return true;
  }
  return false;
}

struct Example {
  std::size_t line = 0;  // the index of its first line of output
  std::string command;
  Lines output;
};

std::vector<Example> examples_in(const Lines& page) {
  std::vector<Example> examples;
  bool in_block = false;
  for (std::size_t i = 0; i < page.size(); ++i) {
    if (page[i].starts_with("```")) {
      in_block = page[i] == "```console";
    } else if (in_block && page[i].starts_with("$ ")) {
      std::string command = page[i].substr(2);
      while (command.ends_with('\\')) command += "\n" + page.at(++i);
      examples.push_back({i + 1, command, {}});
    } else if (in_block && !examples.empty()) {
      examples.back().output.push_back(page[i]);
    }
  }
  return examples;
}

void show_project(const Workplace& place) {
  for (const char* name : {"bench", "docs", "examples", "tables", "target", "tests"}) {
    fs::create_directory_symlink(fs::absolute(name), place.file(name));
  }
  fs::create_directory_symlink(build_folder(), place.file("build"));
}

bool makes_file(const Workplace& place, const Example& example) {
  if (!example.command.starts_with("cat ")) return false;
  const std::string name = example.command.substr(4);
  if (name.find_first_of(" /") != std::string::npos || fs::exists(place.file(name))) return false;
  place.write(name, text_of(example.output));
  return true;
}

bool updates(const std::string& path) {
  const char* const wanted = std::getenv("UPDATE_EXAMPLES");
  return wanted != nullptr && (wanted == path || std::string_view(wanted) == "all");
}

void run_page(const std::string& path) {
  const Lines page = lines_of(read_text(path));
  const Workplace place;
  show_project(place);
  std::string updated;
  std::size_t copied = 0;
  int status = 0;
  for (const Example& example : examples_in(page)) {
    if (makes_file(place, example)) continue;
    const RunResult result =
        place.shell(fmt::format("exec 2>&1; (exit {}); {}", status, example.command));
    status = result.status;
    const bool agrees = matches(example.output, lines_of(result.out));
    if (!updates(path)) {
      INFO(fmt::format("{}:{}: $ {}\n{}", path, example.line, example.command, result.out));
      CHECK(agrees);
    } else if (!agrees) {
      updated += text_of(std::span(page).subspan(copied, example.line - copied)) +
                 text_of(lines_of(result.out));
      copied = example.line + example.output.size();
    }
  }
  if (copied != 0) std::ofstream(path) << updated << text_of(std::span(page).subspan(copied));
}

std::vector<std::string> pages() {
  std::vector<std::string> paths;
  if (fs::exists("README.md")) paths.emplace_back("README.md");
  for (const char* folder : {"docs", "examples", "tests/cli"}) {
    for (const auto& entry : fs::recursive_directory_iterator(folder)) {
      if (entry.path().extension() == ".md") paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

}  // namespace

TEST_CASE("a line of dots stands for any lines, and nothing else does") {
  CHECK(matches(Lines{"a", "...", "d"}, Lines{"a", "b", "c", "d"}));
  CHECK(matches(Lines{"a", "..."}, Lines{"a"}));
  CHECK_FALSE(matches(Lines{"a", "...", "c"}, Lines{"a", "b", "c", "d"}));
  CHECK_FALSE(matches(Lines{"a"}, Lines{"a", "b"}));
}

// One page: test_cli examples -c docs/find.md
TEST_CASE("examples") {
  for (const std::string& path : pages()) {
    DYNAMIC_SECTION(path) { run_page(path); }
  }
}

}  // namespace byconst::test
