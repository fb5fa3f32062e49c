// Listings by objdump, llvm-objdump, GDB, LLDB, IDA, Ghidra, dumpbin and Keil. All have one shape:
// an address, perhaps the bytes, and the instruction.
#include <algorithm>
#include <charconv>

#include "read/assembly/directives.hpp"
#include "read/assembly/lines.hpp"

namespace byconst::assembly {
namespace {

constexpr auto npos = std::string_view::npos;

std::optional<std::uint64_t> hexadecimal(std::string_view text) {
  if (text.starts_with("0x") || text.starts_with("0X")) text.remove_prefix(2);
  std::uint64_t value = 0;
  const auto [end, problem] = std::from_chars(text.data(), text.data() + text.size(), value, 16);
  return problem == std::errc{} && end == text.data() + text.size() ? std::optional(value)
                                                                    : std::nullopt;
}

struct Columns {
  Listed listed;
  std::string text;
  bool is_sure = false;  // it cannot be source code with a label such as `1:` or `add:`
};

// 8:   .text:00001000   0x0000000000401126   a.out[0x100003f80]
std::optional<Columns> read_address(Scanner& in) {
  if (!in.accept("=>")) in.accept("->");
  std::string_view token = in.until_space();
  const bool has_colon = token.ends_with(':');
  if (has_colon || token.ends_with(']')) token.remove_suffix(1);
  const bool is_writable = names_writable_data(token.substr(0, token.find(':')));
  token.remove_prefix(token.find_last_of(":[") + 1);
  const auto address = hexadecimal(token);
  const bool is_long = token.size() >= 6 && std::ranges::any_of(token, is_digit);
  if (!address || !(has_colon || is_long)) return std::nullopt;
  return Columns{{.address = static_cast<std::int64_t>(*address), .is_writable = is_writable},
                 "",
                 is_long && is_digit(token[0])};
}

// Groups of equally many digits, each a little-endian number, one space apart.
void read_bytes(Scanner& in, Columns& columns) {
  std::vector<std::uint8_t>& bytes = columns.listed.bytes;
  const bool has_only_bytes = in.rest().find_first_not_of("0123456789abcdef ") == npos;
  if (!has_only_bytes &&
      is_one_of(lower_case(in.peek_word()), {"addb", "adcb", "decb", "db", "dd"})) {
    return;
  }
  const std::size_t width = in.peek_word().size();
  if (width == 0 || width % 2 != 0 || width > 16) return;
  while (in.peek_word().size() == width && std::ranges::all_of(in.peek_word(), is_hex_digit)) {
    const std::string_view group = in.word();
    const std::uint64_t value = hexadecimal(group).value();
    for (std::size_t i = 0; i < width / 2; ++i) {
      bytes.push_back(static_cast<std::uint8_t>(value >> 8 * i));
    }
    columns.is_sure |= std::ranges::any_of(group, is_digit);
    if (in.accept("+") || in.accept("\u2026")) return bytes.clear();  // IDA has cut them short
    if (in.at_end() || in.rest().data() > group.data() + width + 1) return;
  }
}

// `8 <third+0x8>` becomes `0x8`.
void read_target(Columns& columns) {
  std::string& text = columns.text;
  const std::size_t open = text.find(" <");
  const std::size_t close = text.rfind('>');
  if (open == npos || close == npos || close < open || open == 0) return;
  const std::size_t start = text.find_last_of(" ,(", open - 1) + 1;
  const bool is_bare = text.find_first_not_of("0123456789abcdefABCDEF", start) == open;
  columns.listed.target = text.substr(open + 2, close - open - 2);
  text.erase(open, close + 1 - open);
  if (is_bare) text.insert(start, "0x");
}

std::optional<Columns> read_columns(std::string_view line) {
  Scanner in(line);
  auto columns = read_address(in);
  if (!columns) return columns;
  if (in.peek() == '<' && in.rest().ends_with(">:")) {
    columns->text = std::string(in.rest().substr(1, in.rest().size() - 3)) + ':';
    return columns;
  }
  if (in.peek() == '<' && in.rest().contains(">:")) in.take(in.rest().find(">:") + 2);
  read_bytes(in, *columns);
  columns->text = in.rest();
  read_target(*columns);
  return columns;
}

// Cuts `4: R_ARM_CALL name` off the line, and gives the name if it changes the instruction.
std::string take_relocation(std::string& text) {
  for (const char* mark : {": R_", ":  R_", " ARM64_RELOC_", " X86_64_RELOC_", " IMAGE_REL_"}) {
    const std::size_t at = text.find(mark);
    if (at == npos) continue;
    Scanner in(std::string_view(text).substr(at + 1));
    const bool is_hint = is_one_of(in.word(), {"R_RISCV_RELAX", "R_RISCV_ALIGN", "R_ARM_V4BX"});
    std::string name(
        is_hint ? "" : in.rest().substr(0, std::min(in.rest().find("-0x"), in.rest().find("+0x"))));
    const std::size_t colon = text.rfind(':', at);
    text.erase(colon == npos ? 0 : text.find_last_of(' ', colon) + 1);
    return name;
  }
  return "";
}

// A line with no address is a heading, source code or a label.
std::string label_in(std::string_view text) {
  Scanner in(text);
  in.accept("dump of assembler code for function");
  text = in.rest();
  if (text == "...") return std::string(text);  // code has been left out
  if (!text.ends_with(':') || in.accept("disassembly of")) return "";
  if (text.starts_with('<') && text.ends_with(">:")) {
    return std::string(text.substr(1, text.size() - 3)) + ':';
  }
  return std::string(text.substr(text.find('`') + 1));
}

bool is_listing(const Lines& lines) {
  bool all_have_addresses = lines.size() > 1;
  for (const Line& line : lines) {
    const auto columns = read_columns(line.text);
    if (columns && columns->is_sure && !columns->text.empty()) return true;
    all_have_addresses &= columns && is_digit(trimmed(line.text)[0]) && !columns->text.empty();
  }
  return all_have_addresses;
}

// IDA writes Arm's labels without a colon, on a line that shares its address with the next.
void mark_bare_labels(Lines& lines) {
  for (std::size_t i = 0; i + 1 < lines.size(); ++i) {
    Line& line = lines[i];
    const auto& next = lines[i + 1].listed;
    if (!line.listed || !next || next->address != line.listed->address ||
        !line.listed->bytes.empty()) {
      continue;
    }
    Scanner in(line.text);
    const std::string_view name = in.word();
    const bool is_state =
        is_one_of(lower_case(name), {"code16", "code32"}) || name.starts_with('.');
    const bool is_followed_by_code = !lines[i + 1].text.empty() && lines[i + 1].text[0] != ';' &&
                                     leading_words(lines[i + 1].text).second != "endp";
    const bool is_name = name.contains('_') || is_followed_by_code;
    if (!name.empty() && is_name && !is_state && (in.at_end() || in.peek() == ';')) {
      line.text = std::string(name) + ':';
    }
  }
}

}  // namespace

std::optional<Line> read_listed_line(std::string_view text) {
  auto columns = read_columns(text);
  if (!columns) return std::nullopt;
  return Line{{}, std::move(columns->text), std::move(columns->listed)};
}

bool read_listing(Lines& lines) {
  if (!is_listing(lines)) return false;
  Lines kept;
  bool is_writable = false;
  for (Line& line : lines) {
    if (Scanner in(line.text); in.accept("disassembly of section")) {
      is_writable = names_writable_data(in.rest());
    }
    const std::string relocation = take_relocation(line.text);
    auto columns = read_columns(line.text);
    Listed* previous = !kept.empty() && kept.back().listed ? &*kept.back().listed : nullptr;
    if (!columns) {
      const std::string label = label_in(line.text);
      if (!label.empty()) kept.push_back({line.origin, label});
    } else if (!columns->text.empty()) {
      columns->listed.is_writable |= is_writable;
      kept.push_back({line.origin, std::move(columns->text), std::move(columns->listed)});
    } else if (previous != nullptr) {  // a long instruction's bytes go on
      std::ranges::copy(columns->listed.bytes, std::back_inserter(previous->bytes));
    }
    if (!relocation.empty() && !kept.empty() && kept.back().listed) {
      kept.back().listed->relocation = relocation;
    }
  }
  mark_bare_labels(kept);
  lines = std::move(kept);
  return true;
}

}  // namespace byconst::assembly
