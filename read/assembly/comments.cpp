// Comments in every style: // and /* */ anywhere, and @ # ; wherever they cannot be code.
#include <algorithm>
#include <set>

#include "machine/definition.hpp"
#include "read/assembly/lines.hpp"

namespace byconst::assembly {
namespace {

constexpr auto npos = std::string_view::npos;

// `# if the value is odd` is prose; `# if A > 1` is not.
bool is_directive_line(std::string_view text, bool has_preprocessor) {
  Scanner in(text);
  if (!in.accept("#")) return false;
  const bool is_spaced = in.rest().data() != trimmed(text).data() + 1;
  const std::string word = lower_case(in.word());
  if (!is_one_of(word, {"define", "undef", "include", "if", "ifdef", "ifndef", "elif", "else",
                        "endif", "error"})) {
    return false;
  }
  const bool is_certain = !is_spaced && !is_one_of(word, {"if", "elif", "else", "error"});
  if (is_certain || !has_preprocessor) return is_certain;
  const bool has_capitals = std::ranges::any_of(
      in.peek_word(), [](char c) { return c == '_' || (c >= 'A' && c <= 'Z'); });
  return !is_spaced || has_capitals || in.peek_word().empty() || is_digit(in.peek()) ||
         in.accept("defined");
}

// On Arm, # marks an immediate where an operand is due. So it does right before a number, lest a
// missing comma turn `add r0, r0 #1` into `add r0, r0`.
bool marks_immediate(std::string_view before, std::string_view after) {
  before = trimmed(before);
  if (before.empty() || before.ends_with(':')) return false;
  if (std::string_view(",[(=").contains(before.back())) return true;
  if (!after.empty() && (is_digit(after[0]) || after[0] == '-')) return true;
  const std::string last = lower_case(before.substr(before.find_last_of(" ,;") + 1));
  const bool may_be_shift = last.starts_with('\\') && !after.starts_with(' ');
  return may_be_shift || is_one_of(last, {"lsl", "lsr", "asr", "asl", "ror"}) ||
         last.find("xt") == 1;
}

class Stripper {
 public:
  Stripper(const Isa& isa, const Lines& lines) : isa_(isa) {
    has_preprocessor_ = std::ranges::any_of(
        lines, [](const Line& line) { return is_preprocessor_line(line.text); });
  }

  Lines strip(Lines lines, bool keeps_semicolons) {
    Lines kept;
    bool continues = false;
    for (Line& line : lines) {
      const bool is_directive = !in_block_ && is_directive_line(line.text, has_preprocessor_);
      in_definition_ = is_directive || (continues && in_definition_);
      line.text = code_in(line.text, keeps_semicolons || in_definition_);
      if (continues) {
        kept.back().text += line.text;
      } else if (!line.text.empty()) {
        kept.push_back(std::move(line));
      }
      continues = !kept.empty() && kept.back().text.ends_with('\\');
      if (continues) kept.back().text.back() = ' ';
    }
    return kept;
  }

 private:
  bool starts_comment(std::string_view before, std::string_view rest, bool keeps_semicolons) const {
    if (rest.starts_with("//")) return true;
    if (rest[0] == ';') return !keeps_semicolons;
    if (in_definition_) return false;
    const bool is_apart = before.empty() || is_space(before.back());
    if (rest[0] == '#')
      return isa_.definition->notation.immediate_mark != "#" ||
             !marks_immediate(before, rest.substr(1));
    if (rest[0] != '@' || before.ends_with('\\')) return false;
    if (isa_.definition->file.comment == "@") return true;
    // Elsewhere @ is also part of names: @function, x@PAGE, MASM's @@ and @F.
    return is_apart && (rest.size() == 1 || is_space(rest[1]));
  }

  std::string code_in(std::string_view text, bool keeps_semicolons) {
    std::string code;
    bool in_string = false;
    while (!text.empty()) {
      std::size_t length = 1;
      if (in_block_ || (!in_string && text.starts_with("/*"))) {
        const std::size_t end = text.find("*/", in_block_ ? 0 : 2);
        in_block_ = end == npos;
        code += ' ';
        text.remove_prefix(in_block_ ? text.size() : end + 2);
        continue;
      }
      if (text[0] == '"') in_string = !in_string;
      if (in_string && text[0] == '\\') length = 2;
      if (!in_string && starts_comment(code, text, keeps_semicolons)) break;
      code += text.substr(0, length);
      text.remove_prefix(std::min(length, text.size()));
    }
    while (!code.empty() && is_space(code.back())) code.pop_back();
    return code;
  }

  const Isa& isa_;
  bool has_preprocessor_ = false;
  bool in_block_ = false;
  bool in_definition_ = false;
};

// `bswap eax` has the shape of `clear eax`, so an unknown word needs two operands if it is set
// apart.
bool is_statement(const Isa& isa, std::string_view text, const std::set<std::string>& macros,
                  bool is_set_apart) {
  for (Scanner in(text); !in.word().empty() && in.accept(":");) text = in.rest();
  const std::string word = lower_case(Scanner(text).peek_word());
  if (word.empty()) return false;
  if (macros.contains(word) || (word.size() > 1 && word[0] == '.' && is_letter(word[1])))
    return true;
  if (text.contains('\\')) return is_mnemonic(isa, word);
  if (is_set_apart && !is_mnemonic(isa, word) && !text.contains(',')) return false;
  return reads_as_code(isa, text, Dialect::gnu);
}

}  // namespace

bool is_preprocessor_line(std::string_view text) { return is_directive_line(text, false); }

Lines strip_comments(const Isa& isa, Lines lines, bool keeps_semicolons) {
  Stripper stripper(isa, lines);
  return stripper.strip(std::move(lines), keeps_semicolons);
}

Semicolons find_semicolons(const Isa& isa, const Lines& lines) {
  std::set<std::string> macros;
  Semicolons found;
  for (const Line& line : lines) {
    Scanner in(line.text);
    if (in.accept_word(".macro") || (in.accept("#") && in.accept_word("define"))) {
      macros.insert(lower_case(in.word()));
    }
    const std::vector<std::string_view> parts = split_list(line.text, ';');
    if (parts.size() < 2 || parts[0].starts_with('#')) continue;
    const bool is_set_apart = parts[0].empty() || line.text.contains(" ;");
    const auto is_code = [&](std::string_view part) {
      return is_statement(isa, part, macros, is_set_apart);
    };
    if (std::none_of(parts.begin() + 1, parts.end(), is_code)) continue;
    if (!found.before_code) found.before_code = line.origin;
    found.is_set_apart |= is_set_apart;
  }
  return found;
}

}  // namespace byconst::assembly
