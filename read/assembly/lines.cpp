#include "read/assembly/lines.hpp"

#include <algorithm>

#include "machine/definition.hpp"

namespace byconst::assembly {
namespace {

// Editors and web pages put these in place of spaces and minus signs.
std::string with_plain_characters(std::string_view text) {
  std::string plain;
  for (bool in_string = false; !text.empty();) {
    if (text[0] == '"' && !plain.ends_with('\\')) in_string = !in_string;
    if (in_string || (text[0] >= ' ' && text[0] <= '~')) {
      plain += text[0];
      text.remove_prefix(1);
      continue;
    }
    std::size_t taken = 0;
    for (const auto& [fancy, simple] : {std::pair<std::string_view, const char*>{"\u00A0", " "},
                                        {"\t", " "},
                                        {"\u200B", ""},
                                        {"\u2212", "-"},
                                        {"\u2013", "-"}}) {
      if (!text.starts_with(fancy)) continue;
      plain += simple;
      taken = fancy.size();
    }
    if (text.starts_with("\033[")) taken = text.substr(0, 32).find('m') + 1;  // a terminal's colour
    if (taken == 0) plain += text[taken++];
    text.remove_prefix(taken);
  }
  return plain;
}

// The length of a number at the start of the line, with the spaces before it and any `|` after.
std::size_t number_column(std::string_view text) {
  const std::size_t start = text.find_first_not_of(' ');
  const std::size_t end = std::min(text.find_first_not_of("0123456789", start), text.size());
  if (end <= start || end - start > 5) return 0;
  const std::size_t next = text.find_first_not_of(' ', end);
  if (next != std::string_view::npos && text[next] == '|') return next + 1;
  return end == text.size() || is_space(text[end]) || text.substr(end, 2) == ". " ? end + 1 : 0;
}

void strip_line_numbers(Lines& lines) {
  int previous = -1;
  for (const Line& line : lines) {
    if (number_column(line.text) == 0 || std::stoi(line.text) <= previous) return;
    previous = std::stoi(line.text);
  }
  for (Line& line : lines) line.text.erase(0, number_column(line.text));
}

}  // namespace

Lines split_lines(std::string_view text) {
  Lines lines;
  for (int number = 1; !text.empty(); ++number) {
    const std::size_t end = std::min(text.find_first_of("\n\r"), text.size());
    std::string line = with_plain_characters(text.substr(0, end));
    const std::string_view content = trimmed(line);
    if (!content.empty() && !content.starts_with("```"))
      lines.push_back({{number}, std::move(line)});
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  strip_line_numbers(lines);
  return lines;
}

std::vector<std::string_view> split_list(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  if (trimmed(text).empty()) return parts;
  int depth = 0;
  bool in_string = false;
  std::size_t start = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) continue;
    if (c == '(' || c == '[' || c == '{') ++depth;
    if (c == ')' || c == ']' || c == '}') --depth;
    if (depth > 0 || (separator == ' ' ? !is_space(c) : c != separator)) continue;
    if (separator != ' ' || i > start) parts.push_back(trimmed(text.substr(start, i - start)));
    start = i + 1;
  }
  parts.push_back(trimmed(text.substr(start)));
  return parts;
}

std::pair<std::string, std::string> leading_words(std::string_view text) {
  Scanner in(text);
  std::string first = lower_case(in.until_space());
  return {std::move(first), lower_case(in.until_space())};
}

std::optional<Dialect> stated_dialect(const Isa& isa, const Lines& lines) {
  const auto has = [&](Dialect one) {
    return std::ranges::contains(isa.definition->notation.dialects, one);
  };
  std::optional<Dialect> stated;
  for (const Line& line : lines) {
    const auto [first, second] = leading_words(line.text);
    if (first.empty() || std::string_view(";#@/*").contains(first[0])) continue;
    const bool is_procedure =
        (second == "proc" && split_list(line.text, ' ').size() == 2) || line.text.contains(" PROC");
    const bool is_switch =
        first[0] != '.' && encoding_after(isa.definition->notation, first) == Encoding::compact;
    if (has(Dialect::armasm) &&
        (is_procedure || is_switch || is_one_of(second, {"equ", "rn", "dcd"}) ||
         is_one_of(first, {"area", "export", "code16", "code32", "dcd", "mend", "endp", "get"}))) {
      return Dialect::armasm;
    }
    if (has(Dialect::masm) && (is_procedure || first == ".code" || second == "macro"))
      return Dialect::masm;
    if (has(Dialect::nasm) &&
        (first[0] == '%' || is_one_of(first, {"section", "global", "bits", "[bits"}))) {
      return Dialect::nasm;
    }
    if (first.size() > 2 && first[0] == '.' && is_letter(first[1]) && !first.ends_with(':')) {
      stated = Dialect::gnu;
    }
    // GNU as would add the size to the address.
    const std::string lower = lower_case(line.text);
    if (has(Dialect::nasm) && !stated &&
        std::min(lower.find("word ["), lower.find("byte [")) < lower.find(';'))
      stated = Dialect::nasm;
  }
  return stated;
}

}  // namespace byconst::assembly
