// The pass that runs the macros and includes of NASM, MASM and armasm, and parts labels from
// statements. Those of GNU as and the C preprocessor are left to the real ones.
#include <algorithm>
#include <filesystem>
#include <map>
#include <span>
#include <utility>

#include "read/assembly/conditionals.hpp"
#include "read/assembly/directives.hpp"
#include "read/assembly/lines.hpp"
#include "read/assembly/macro.hpp"
#include "system/files.hpp"

namespace byconst::assembly {
namespace {

constexpr int most_statements = 1'000'000;
constexpr int deepest_nesting = 100;

class Expander {
 public:
  Expander(const Isa& isa, Dialect dialect, const Build& build)
      : isa_(isa), dialect_(dialect), build_(build), symbols_(isa, dialect) {}

  Lines expand(const Lines& lines) {
    for (std::string definition : build_.values_of("-D")) {
      std::ranges::replace(definition, '=', ' ');
      symbols_.define(Keyword("%define " + definition));
    }
    const auto indented =
        std::ranges::count_if(lines, [](const Line& line) { return is_space(line.text[0]); });
    is_indented_ = dialect_ == Dialect::armasm || 2 * indented >= std::ssize(lines);
    run(lines);
    conditionals_.require_closed();
    // A number may be named after it is used.
    for (Line& line : out_) {
      if (!line.is_label) at(line, [&] { line.text = symbols_.with_later_numbers(line.text); });
    }
    return std::move(out_);
  }

 private:
  template <typename Action>
  static void at(const Line& line, const Action& action) {
    try {
      action();
    } catch (const LineError&) {
      throw;
    } catch (const Error& error) {
      throw LineError(line.origin, error.what());
    }
  }

  void run(const Lines& lines) {
    if (++depth_ > deepest_nesting) throw Error("macros are nested more than 100 deep");
    const Lines statements = separated(lines);
    for (std::span<const Line> rest = statements; !rest.empty();) {
      const Line& line = rest.front();
      rest = rest.subspan(1);
      at(line, [&] { step(line, rest); });
    }
    --depth_;
  }

  static Lines separated(const Lines& lines) {
    Lines statements;
    for (const Line& line : lines) {
      statements.push_back(line);
      if (!line.text.contains(';')) continue;
      statements.pop_back();
      for (const std::string_view part : split_list(line.text, ';')) {
        statements.push_back({line.origin, ' ' + std::string(part)});
      }
    }
    return statements;
  }

  void step(const Line& line, std::span<const Line>& rest) {
    if (++work_ > most_statements) throw Error("macros expand to more than a million statements");
    const Keyword keyword(line.text);
    if (conditionals_.follow(keyword, line.origin, symbols_) || !conditionals_.is_active()) return;
    if (keyword.mark != '%' && keyword.name == "end" && !keyword.rest.starts_with(':')) {
      rest = {};
      return;
    }
    if (symbols_.define(keyword) || include(keyword)) return;
    if (keyword.opens_block()) return open_block(keyword, take_block(rest));

    const std::string expanded = symbols_.preprocess(line.text);
    std::string_view text = expanded;
    if (symbols_.assign(text)) return;
    for (bool has_columns = !line.listed; auto label = take_any_label(text, has_columns);
         has_columns = false) {
      out_.push_back({line.origin, *label, line.listed, true});
    }
    if (!trimmed(text).empty() && !invoke(text)) {
      out_.push_back(
          {line.origin, symbols_.with_numbers(symbols_.with_registers(text)), line.listed});
    }
  }

  // ---- Labels

  bool starts_statement(std::string_view text) const {
    const std::string word = leading_words(text).first;
    const std::string name = lower_case(Scanner(text).peek_word());
    return is_mnemonic(isa_, name) || is_directive(isa_, word) || macros_.contains(name);
  }

  // Without a colon, a label is a number on its own, the name before data, or (as in armasm) a
  // word in the first column that is no statement.
  bool starts_with_bare_label(std::string_view text, bool has_columns) const {
    Scanner in(text);
    const std::string_view first = in.until_space();
    if (first.empty() || starts_statement(first)) return false;
    if (in.at_end() && std::ranges::all_of(first, is_digit)) return true;
    const bool has_address = in.rest().contains('[');
    if (data_width(isa_, leading_words(in.rest()).first) && !has_address) return true;
    const bool is_name = first[0] == '|' || Scanner(first).word() == first;
    if (!has_columns || is_space(text[0]) || !is_name) return false;
    return in.at_end() ? is_indented_ : is_letter(in.peek()) && starts_statement(in.rest());
  }

  std::optional<std::string> take_any_label(std::string_view& text, bool has_columns) const {
    if (auto label = take_label(text)) return label;
    if (!starts_with_bare_label(text, has_columns)) return std::nullopt;
    Scanner in(text);
    const std::string_view name = in.until_space();
    text = in.rest();
    return plain_name(name);
  }

  bool include(const Keyword& keyword) {
    if (keyword.mark == '.' || !is_one_of(keyword.name, {"get", "include"})) return false;
    const std::string name = plain_name(keyword.rest);
    if (lower_case(name) == "listing.inc") return true;  // MSVC's, which defines only `npad`
    for (const std::filesystem::path folder : build_.include_folders()) {
      std::error_code ignored;
      if (!std::filesystem::is_regular_file(folder / name, ignored)) continue;
      Lines lines = split_lines(read_text(folder / name));
      const auto file = std::make_shared<const std::string>(name);
      for (Line& line : lines) line.origin.file = file;
      run(strip_comments(isa_, std::move(lines), false));
      return true;
    }
    throw Error(quote(name) + " was not found; name its folder with -I");
  }

  // ---- Macros and repetition

  static Lines take_block(std::span<const Line>& rest) {
    int depth = 1;
    for (std::size_t i = 0; i < rest.size(); ++i) {
      const Keyword keyword(rest[i].text);
      depth += keyword.opens_block() ? 1 : keyword.closes_block() ? -1 : 0;
      if (depth > 0) continue;
      Lines body(rest.begin(), rest.begin() + static_cast<std::ptrdiff_t>(i));
      rest = rest.subspan(i + 1);
      return body;
    }
    throw Error("this block never ends");
  }

  void open_block(const Keyword& keyword, Lines body) {
    Scanner in(keyword.rest);
    if (keyword.is_masm_macro) {
      in.word();
      macros_[keyword.name] = {"", read_parameters(in.rest()), std::move(body)};
    } else if (keyword.name == "macro") {
      define_macro(keyword, std::move(body));
    } else {
      for (std::int64_t count = symbols_.value_of(keyword); count > 0 && !body.empty(); --count) {
        run(body);
      }
    }
  }

  void define_macro(const Keyword& keyword, Lines body) {
    // armasm has the name and the parameters on the next line, after an optional label.
    const bool is_armasm = keyword.mark == ' ' && !body.empty();
    const std::string heading(is_armasm ? body[0].text : keyword.rest);
    Scanner in(heading);
    const std::string label(is_armasm && in.accept("$") ? in.word() : "");
    const std::string name = lower_case(in.word());
    Macro macro{is_armasm ? "$" : "%", {}, std::move(body)};
    if (keyword.mark == '%') {
      const std::int64_t count = std::min<std::int64_t>(evaluate_expression(in.rest(), {}), 99);
      if (!std::ranges::all_of(in.rest(), is_digit)) in.fail("a plain number of parameters");
      for (int n = 1; n <= count; ++n) macro.parameters.push_back({std::to_string(n)});
    } else {
      macro.parameters = read_parameters(in.rest());
    }
    if (is_armasm) macro.body.erase(macro.body.begin());
    if (!label.empty()) macro.parameters.push_back({label});
    if (!macros_.emplace(name, std::move(macro)).second) throw Error("a second macro of this name");
  }

  bool invoke(std::string_view text) {
    Scanner in(text);
    const auto found = macros_.find(lower_case(in.word()));
    if (found != macros_.end()) run(instantiate(found->second, in.rest(), ++serial_));
    return found != macros_.end();
  }

  const Isa& isa_;
  Dialect dialect_;
  const Build& build_;
  bool is_indented_ = false;
  Symbols symbols_;
  Conditionals conditionals_;
  std::map<std::string, Macro> macros_;
  Lines out_;
  int depth_ = 0;
  int work_ = 0;
  int serial_ = 0;
};

}  // namespace

Lines expand_macros(const Isa& isa, Dialect dialect, const Lines& lines, const Build& build) {
  return Expander(isa, dialect, build).expand(lines);
}

}  // namespace byconst::assembly
