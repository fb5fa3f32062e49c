#include "read/c/markers.hpp"

#include <fmt/format.h>

#include <charconv>
#include <climits>
#include <filesystem>
#include <map>
#include <set>

#include "read/assembly/lines.hpp"
#include "read/assembly/names.hpp"
#include "read/build.hpp"
#include "system/files.hpp"

namespace byconst::c {
namespace {

constexpr auto npos = std::string_view::npos;

using Conditions = std::map<int, std::string>;  // by line

// All but an include guard.
Conditions conditions_in(const std::string& path) {
  Conditions all;
  std::vector<std::string> directives;
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return all;
  std::string* open = nullptr;
  for (const assembly::Line& line : assembly::split_lines(read_text(path))) {
    Scanner in(line.text);
    const std::string_view code = in.rest().substr(0, in.rest().find("//"));
    if (open != nullptr) open->append(" ").append(code);
    if (!code.ends_with('\\')) open = nullptr;
    if (!in.accept("#")) continue;
    const std::string_view word = in.word();
    const bool is_guard =
        directives.size() == 1 && all.size() == 1 && word == "define" &&
        directives[0] == fmt::format("ifndef {}", in.rest().substr(0, in.rest().find(" /")));
    if (is_guard && open == nullptr) all.clear();
    directives.push_back(fmt::format("{} {}", word, in.peek_word()));
    if (word.starts_with("if") || word.starts_with("elif")) {
      std::string& text = all[line.origin.line] =
          code.substr(std::min(code.size(), code.find(word) + word.size()));
      open = code.ends_with('\\') ? &text : nullptr;
    }
  }
  for (auto& [line, text] : all) {
    for (std::size_t at = 0; (at = text.find("/*")) != npos;)
      text.erase(at, std::min(text.find("*/", at), text.size()) - at);
  }
  return all;
}

class Checker {
 public:
  explicit Checker(std::string directory) : directory_(std::move(directory)) {}

  void follow(const OutputLine& line) {
    if (line.returns) pass(current_, INT_MAX);
    current_ = line.is_system ? "" : line.file;
    pass(current_, line.number);
    Scanner in(line.text);
    if (line.text.starts_with(missing_mark) && header_.empty())
      header_ = line.text.substr(missing_mark.size());
    const bool defines = in.accept("#define");
    if (defines || in.accept("#undef")) {
      const std::string name(in.word());
      macros_[name] = in.peek() == '(' && line.text.contains(name + '(') ? "" : in.rest();
    }
  }

 private:
  // The conditions before a line have been decided.
  void pass(const std::string& file, int line) {
    if (file.empty()) return;
    const auto [place, is_new] = waiting_.try_emplace(file);
    Conditions& waiting = place->second;
    if (is_new) waiting = conditions_in(std::filesystem::path(directory_) / file);
    for (; !waiting.empty() && waiting.begin()->first < line; waiting.erase(waiting.begin())) {
      std::set<std::string> seen;
      if (!header_.empty())
        require_known(waiting.begin()->second, origin_in(file, waiting.begin()->first), seen);
    }
  }

  void require_known(std::string_view condition, const Origin& origin,
                     std::set<std::string>& seen) const {
    assembly::replace_names(
        condition, "", [&](std::string_view word) -> std::optional<std::string> {
          // No header says which compiler or language this is.
          if ((!is_letter(word[0]) && word[0] != '_') || !seen.emplace(word).second ||
              is_one_of(word, {"defined", "__cplusplus", "__clang__", "_MSC_VER", "__ICCARM__",
                               "__CC_ARM", "__ASSEMBLER__"})) {
            return std::nullopt;
          }
          const auto macro = macros_.find(std::string(word));
          if (macro == macros_.end()) {
            throw LineError(
                origin, fmt::format("{} was not found, and may define the {} that this condition "
                                    "asks for; name its folder with -I",
                                    quote(header_), quote(word)));
          }
          require_known(macro->second, origin, seen);
          return std::nullopt;
        });
  }

  std::string directory_;
  std::string current_;
  std::string header_;  // the first that is missing
  std::map<std::string, Conditions> waiting_;
  std::map<std::string, std::string> macros_;
};

}  // namespace

void each_line(std::string_view output, const std::function<void(const OutputLine&)>& visit) {
  std::string file;
  int number = 1;
  bool is_system = false;
  while (!output.empty()) {
    const std::string_view text = output.substr(0, output.find('\n'));
    output.remove_prefix(std::min(output.size(), text.size() + 1));
    const std::size_t open = text.find('"');
    const std::size_t close = text.rfind('"');
    if (!text.starts_with("# ") || open == close || !is_digit(text[2])) {
      visit({text, file, number++, is_system});
      continue;
    }
    std::from_chars(text.data() + 2, text.end(), number);
    file.clear();
    for (std::size_t i = open + 1; i < close; ++i) file += text[text[i] == '\\' ? ++i : i];
    // GCC also marks what a system header's macro expands to, in the user's own file.
    is_system = text.find('3', close) != npos;
    visit({text, file, number, is_system, true, text.find('2', close) != npos});
  }
}

void require_independence(std::string_view output, const std::string& directory) {
  Checker checker(directory);
  each_line(output, [&](const OutputLine& line) { checker.follow(line); });
}

}  // namespace byconst::c
