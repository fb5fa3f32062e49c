// From statements to a Unit, by a list of the directives that are fully understood.
#include <algorithm>
#include <set>

#include "machine/definition.hpp"
#include "read/assembly/directives.hpp"
#include "read/assembly/unit.hpp"

namespace byconst::assembly {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::int64_t most_zeros = 1 << 16;

class Layout {
 public:
  Layout(const Isa& isa, Dialect dialect, bool is_divided, int layout)
      : unit_{.isa = &isa, .dialect = dialect}, gap_(layout == 0 ? 0x138 : 0x2D0) {
    next_.is_divided = is_divided;
    next_.address = 0x1000 * gap_;
  }

  Unit read(const Lines& lines) && {
    if (unit_.isa->definition->notation.encoding != Encoding::unstated)
      next_.state = listed_state(lines);
    for (const Line& line : lines) {
      Scanner in(line.text);
      const std::string word = lower_case(in.until_space());
      const auto width = data_width(*unit_.isa, word);
      if (line.is_label) {
        add_label(line.text, unit_.dialect == Dialect::nasm && !is_local_label(line.text));
      } else if (width) {
        add_data(line, word, *width, in.rest());
      } else if (!is_directive(*unit_.isa, word)) {
        if (!add_procedure(line)) add_statement(line, false);
      } else if (!follow_directive(word, lower_case(in.rest()))) {
        // In a listing, the addresses show what it does.
        if (!line.listed && word != "...")
          throw LineError(line.origin, "unknown directive " + quote(word));
        add_statement(line, true);
      }
    }
    for (Label& label : unit_.labels) {
      label.is_declared = declared_.contains(lower_case(label.name));
      if (label.statement < unit_.statements.size()) {
        label.address = unit_.statements[label.statement].address;
      }
    }
    for (const auto& [index, zeros] : constants_) {
      unit_.constants.add(unit_.statements[index].address,
                          unit_.bytes_of(index) + std::string(zeros, '\0'));
    }
    return std::move(unit_);
  }

 private:
  void add_label(std::string name, bool opens_scope) {
    if (opens_scope) ++next_.scope;
    unit_.add_label(
        {.name = std::move(name), .statement = unit_.statements.size(), .scope = next_.scope});
    next_.is_labelled = true;
  }

  // `name PROC` and `name ENDP`, where a demangled name has spaces; also `name SEGMENT`.
  bool add_procedure(const Line& line) {
    const std::vector<std::string_view> words = split_list(line.text, ' ');
    if (words.size() < 2 || is_mnemonic(*unit_.isa, words[0])) return false;
    for (std::size_t i = 1; i < (line.text.contains('(') ? words.size() : 2); ++i) {
      const std::string keyword = lower_case(words[i]);
      if (keyword == "segment") start_section(names_writable_data(words[0]));
      if (is_one_of(keyword, {"endp", "endfunc", "segment", "ends"})) return true;
      if (keyword != "proc" && keyword != "function") continue;
      if (i + 1 < words.size() &&
          !is_one_of(lower_case(words[i + 1]), {"near", "public", "frame"})) {
        throw LineError(line.origin, "a PROC for which the assembler writes code is not read");
      }
      add_label(plain_name(line.text.substr(0, words[i].data() - line.text.data())), true);
      declared_.insert(lower_case(unit_.labels.back().name));
      unit_.has_procedures |= !line.listed;
      return true;
    }
    return false;
  }

  void start_section(bool is_writable) {
    is_writable_ = is_writable;
    ++next_.section;
    end_island();
  }

  void end_island() { next_.address = (next_.address + gap_) / 8 * 8; }

  bool follow_directive(const std::string& word, const std::string& rest) {
    const auto mentions = [&](const char* part) { return rest.contains(part); };
    if (is_one_of(word, {".globl", ".global", "global", "export", "public"}) ||
        (word == ".type" && mentions("function"))) {
      for (const std::string_view name : split_list(rest)) {
        declared_.insert(plain_name(name.starts_with('"') ? name : Scanner(name).word()));
      }
    } else if (const Encoding state =
                   encoding_after(unit_.isa->definition->notation,
                                  word == ".code" ? fmt::format(".code {}", rest) : word);
               state != Encoding::unstated) {
      next_.state = state;
      if (state == Encoding::compact && word[0] != '.') next_.is_divided = word == "code16";
    } else if (word == ".syntax") {
      next_.is_divided = rest == "divided";
    } else if (word == "area") {
      const bool is_data = rest.find("data", rest.find(',')) != npos;
      start_section(mentions("readwrite") || (is_data && !mentions("readonly")));
    } else if (is_one_of(word, {".section", "section", "segment"})) {
      const std::size_t flags = rest.find('"');
      const bool is_plain =
          mentions("text") || mentions("rodata") || mentions("rdata") || mentions("const");
      start_section(!is_plain || mentions(" write") || rest.find('w', flags) != npos);
    } else if (is_one_of(word, {".data", ".bss", ".const", ".text", ".code"}) && rest.empty()) {
      start_section(names_writable_data(word));
    } else if (is_one_of(word, {".align", ".p2align", ".balign", "align"})) {
      const std::vector<std::string_view> parts = split_list(rest);
      end_island();
      return parts.size() < 2 || is_one_of(parts[1], {"", "0x90"}) || is_data_last();
    } else {
      return is_harmless(word, rest);
    }
    return true;
  }

  bool is_data_last() const {
    const auto& all = unit_.statements;
    return all.empty() || all.back().is_data || all.back().section != next_.section;
  }

  void add_data(const Line& line, const std::string& word, int width, std::string_view rest) {
    const std::vector<std::string_view> items = split_list(rest);
    // armasm aligns data by itself.
    if (unit_.dialect == Dialect::armasm && next_.address % std::max(width, 1) != 0) end_island();
    std::int64_t zeros = 0;
    if (is_one_of(word, {".zero", ".space", ".skip", "space"}) && items.size() == 1 &&
        rest.size() < 6 && !rest.starts_with('0') && std::ranges::all_of(rest, is_digit)) {
      zeros = std::min<std::int64_t>(std::stoi(std::string(rest)), most_zeros);
    }
    const bool has_text = rest.find_first_of("\"'") != npos || lower_case(rest).contains("dup");
    const bool is_known = (width != 0 && !has_text) || (zeros > 0 && zeros < most_zeros);
    if (is_known && !is_writable_ && !line.listed)
      constants_.emplace_back(unit_.statements.size(), zeros);
    add_statement(line, true);
    next_.address += zeros + width * std::ssize(items);
    if (!is_known) end_island();
    unit_.has_addresses |= !line.listed;
  }

  void add_statement(const Line& line, bool is_data) {
    if (line.listed) {
      const auto& all = unit_.statements;
      if (!all.empty() && line.listed->address <= all.back().address) ++next_.section;
      next_.address = line.listed->address;
    } else if (!is_data || !is_data_last()) {
      end_island();
    }
    next_.line = line;
    next_.is_data = is_data;
    unit_.add_statement(next_);
    next_.is_labelled = false;
  }

  Unit unit_;
  std::int64_t gap_;
  Statement next_;  // the state that directives set
  bool is_writable_ = false;
  std::set<std::string> declared_;
  std::vector<std::pair<std::size_t, std::int64_t>> constants_;  // statements, and their zeros
};

}  // namespace

Unit lay_out(const Isa& isa, Dialect dialect, const Lines& lines, bool is_divided, int layout) {
  return Layout(isa, dialect, is_divided, layout).read(lines);
}

}  // namespace byconst::assembly
