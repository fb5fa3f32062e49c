// The files in notations/ hold many small pastes, each under a line
//   ==== title | target or - | type | spec | options
// One is expected to be proved unless its options say `wrong` or end in `error=TEXT`.
#include <tbb/parallel_for.h>

#include <filesystem>
#include <sstream>

#include "core/error.hpp"
#include "read/assembly/lines.hpp"
#include "read/source.hpp"
#include "system/files.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

struct Paste {
  std::vector<std::string> fields;
  std::string text;

  std::string option(const std::string& name) const {
    const std::size_t at =
        fields.size() > 4 ? (' ' + fields[4]).find(' ' + name + '=') : std::string::npos;
    if (at == std::string::npos) return "";
    const std::string rest = fields[4].substr(at + name.size() + 1);
    return name == "error" ? rest : rest.substr(0, rest.find(' '));
  }
};

std::vector<Paste> all_pastes() {
  std::vector<Paste> pastes;
  for (const auto& entry : std::filesystem::directory_iterator("tests/isa/notations")) {
    if (entry.path().extension() != ".txt") continue;
    std::istringstream lines(read_text(entry.path()));
    for (std::string line; std::getline(lines, line);) {
      if (line.starts_with("==== ")) {
        const auto fields = assembly::split_list(std::string_view(line).substr(5), '|');
        pastes.push_back({{fields.begin(), fields.end()}});
      } else {
        pastes.back().text += line + '\n';
      }
    }
  }
  return pastes;
}

std::string replaced(const std::string& text, char from, const std::string& to) {
  std::string result;
  for (const char c : text) result += c == from ? to : std::string(1, c);
  return result;
}

std::string upper_case(std::string text) {
  for (char& c : text) c = c >= 'a' && c <= 'z' ? static_cast<char>(c - 'a' + 'A') : c;
  return text;
}

std::vector<std::pair<std::string, std::string>> as_people_save_it(const std::string& text) {
  return {{"as it is", text},
          {"CRLF and a BOM", "\xEF\xBB\xBF" + replaced(text, '\n', "\r\n")},
          {"upper case", upper_case(text)},
          {"spaces for tabs", replaced(text, '\t', "    ")},
          {"tabs for spaces", replaced(text, ' ', "\t")},
          {"no-break spaces", replaced(text, ' ', "\u00A0")},
          {"colours", replaced(text, ',', "\033[1;32m,\033[0m")},
          {"trailing spaces", replaced(text, '\n', " \n") + "\n\n"},
          {"no final newline", text.substr(0, text.size() - 1)}};
}

// What differs from the paste's expectations; empty if nothing does.
std::string fault(const Paste& paste, const std::string& text) {
  const Type type = parse_type(paste.fields[2]);
  const std::string result = paste.option("result");
  const std::string range = paste.option("range");
  const CodeFile file{.name = "tests/isa/notations/paste" + paste.option("ending"),
                      .bytes = text,
                      .cpu = paste.fields[1] == "-" ? nullptr : &find_cpu(paste.fields[1]),
                      .type = type,
                      .result = result.empty() ? std::nullopt : std::optional(parse_type(result)),
                      .function = paste.option("function"),
                      .in = paste.option("in"),
                      .out = paste.option("out"),
                      .syntax = paste.option("syntax"),
                      .semicolon = paste.option("semicolon")};
  const std::string error = paste.option("error");
  try {
    const Judgement found =
        judge(file, parse_spec(paste.fields[3]), range.empty() ? type.range() : parse_range(range));
    const Code& code = found.code;
    if (!error.empty()) return "it is not refused";
    if (!paste.option("target").empty() && code.cpu->name != paste.option("target")) {
      return code.cpu->name;
    }
    const std::string clobbered = code.clobbered.empty() ? "" : code.clobbered[0];
    if (clobbered != paste.option("clobbers")) return "it clobbers " + clobbered;
    const Verdict expected =
        paste.fields.back().ends_with("wrong") ? Verdict::wrong : Verdict::proved;
    return found.proof.verdict == expected ? "" : "another verdict";
  } catch (const Error& refusal) {
    const std::string message = refusal.what();
    return !error.empty() && message.contains(error) ? "" : message;
  }
}

TEST_CASE("each notation gets its verdict, however the file was saved") {
  const std::vector<Paste> pastes = all_pastes();
  REQUIRE(pastes.size() > 80);
  std::vector<std::string> faults(pastes.size());
  tbb::parallel_for(std::size_t{0}, pastes.size(), [&](std::size_t i) {
    for (const auto& [how, text] : as_people_save_it(pastes[i].text)) {
      if (how == "upper case" && pastes[i].option("case") == "matters") continue;
      const std::string found = fault(pastes[i], text);
      if (!found.empty() && faults[i].empty())
        faults[i] = pastes[i].fields[0] + ", " + how + ": " + found;
    }
  });
  for (const std::string& found : faults) {
    if (!found.empty()) FAIL_CHECK(found);
  }
}

TEST_CASE("a name in another letter case never hides a register") {
  const Paste paste{{"", "rv32i", "u32", "x * 9"}};
  CHECK(fault(paste, ".equ T1, 3\nslli t1, a0, T1\nadd a0, a0, t1\n").empty());
}

}  // namespace
}  // namespace byconst::test
