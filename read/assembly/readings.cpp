#include "read/assembly/readings.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "machine/definition.hpp"
#include "read/assembly/assembler.hpp"
#include "read/assembly/directives.hpp"
#include "read/assembly/object.hpp"

namespace byconst::assembly {
namespace {

constexpr auto npos = std::string_view::npos;
constexpr std::size_t most_own_lines = 50'000;
constexpr std::array dialect_names = {"gnu", "armasm", "nasm", "masm"};

// A first line of three words or more that no assembler could mean.
bool is_title(const Isa& isa, std::string_view text) {
  const std::vector<std::string_view> words = split_list(text, ' ');
  const auto is_code = [&](std::string_view word) {
    return find_register(isa, Scanner(word).word()) || word.find_first_of("[%#$=") != npos ||
           is_directive(isa, lower_case(word)) ||
           is_one_of(lower_case(word), {"equ", "rn", "proc", "macro"});
  };
  return words.size() >= 3 && !is_mnemonic(isa, words[0]) && !words[1].ends_with(',') &&
         !text.ends_with(':') && !words[0].ends_with(':') && std::ranges::none_of(words, is_code);
}

// What the assemblers of Apple and Windows take, or what Compiler Explorer has made readable.
bool is_other_platform(const Line& line) {
  const std::string lower = lower_case(line.text);
  const auto has = [&](const char* mark) { return lower.contains(mark); };
  return (lower.ends_with(':') && (has("(") || has("::"))) ||
         std::ranges::any_of(std::array{"__text", "_via_symbols", "@page", ".seh_", ".endef"}, has);
}

class Interpreter {
 public:
  Interpreter(const Cpu& cpu, const Text& text, const AssemblyRequest& request)
      : cpu_(cpu),
        isa_(*cpu.isa),
        notation_(isa_.definition->notation),
        text_(text),
        request_(request) {}

  std::vector<Interpretation> all() && {
    const auto* const named = std::ranges::find(dialect_names, request_.syntax);
    const std::optional<Dialect> stated = stated_dialect(isa_, text_.lines);
    const std::optional<Dialect> dialect =
        named != dialect_names.end() ? static_cast<Dialect>(named - dialect_names.begin()) : stated;
    if (text_.is_listing || request_.is_ours || dialect.value_or(Dialect::gnu) != Dialect::gnu) {
      add_own(dialect.value_or(notation_.of_listings), tidied(false));
    } else {
      read_with_tools(stated == Dialect::gnu, dialect.has_value());
    }
    if (found_.empty())
      throw LineError(failure_.value_or(LineError({}, "no assembler here reads this syntax")));
    return std::move(found_);
  }

 private:
  void read_with_tools(bool has_directives, bool is_gnu) {
    const Semicolons semicolons = find_semicolons(isa_, strip_comments(isa_, text_.lines, true));
    const bool is_doubtful = request_.semicolon.empty() && semicolons.before_code;
    // Unless directives show whom it is for, what is set apart may well be a comment.
    const bool may_separate =
        request_.semicolon != "comment" && !(is_doubtful && semicolons.is_set_apart && !is_gnu);
    if (may_separate) {
      const bool is_pasted =
          text_.whole.contains("\u00A0") || text_.whole.find_first_of("\033\r") != npos;
      add_tools({is_pasted ? text_of(text_.lines) : text_.whole}, has_directives);
      if (!found_.empty()) return;
    }
    const Lines lines = tidied(request_.semicolon == "separator");
    const std::string macros = kernel_macros(isa_, lines);
    if (is_doubtful) {
      // It may lack only its kernel's macros, or have picked up something in being pasted.
      if (may_separate)
        add_tools({text_of(text_.lines), !macros.empty(), macros, true}, has_directives);
      if (!found_.empty()) return;
      throw LineError(
          *semicolons.before_code,
          "the text after `;` could be an instruction; say which it is with --semicolon "
          "comment or --semicolon separator");
    }
    failure_.reset();
    AssemblerInput input{text_of(lines), !macros.empty(), macros, true};
    // Capitals alone may be lowered, unless some of them are data.
    const bool has_case = input.text.find_first_of("abcdefghijklmnopqrstuvwxyz'") != npos ||
                          input.text.contains(".ASCI") || input.text.contains(".STRING");
    if (macros.empty() && !has_case) input.text = lower_case(input.text);
    add_tools(input, has_directives);
    const bool has_second = !notation_.second_syntax.empty();
    if (found_.empty() && has_second && !input.text.contains('%')) {
      input.opening += notation_.second_syntax;
      add_tools(input, has_directives);
    }

    const bool is_whole_file = std::ranges::any_of(lines, [](const Line& line) {
      const std::string word = leading_words(line.text).first;
      return word.starts_with('#') || is_one_of(word, {".globl", ".global", ".text", ".section",
                                                       ".macro", ".rept", ".if", ".include"});
    });
    if (is_whole_file && std::ranges::none_of(lines, is_other_platform)) return;
    if (found_.empty()) {
      failure_.reset();
      add_own(Dialect::gnu, lines);
    }
    if (is_gnu || notation_.dialects.empty() || (has_second && input.text.contains('%'))) return;
    const bool has_ptr = input.text.contains("ptr") || input.text.contains("PTR");
    add_own(has_ptr && std::ranges::contains(notation_.dialects, Dialect::masm)
                ? Dialect::masm
                : notation_.dialects[0],
            lines);
  }

  Lines tidied(bool keeps_semicolons) const {
    Lines lines = strip_comments(isa_, text_.lines, keeps_semicolons);
    // Clang's hints to its own linker.
    std::erase_if(lines,
                  [](const Line& line) { return trimmed(line.text).starts_with(".addrsig"); });
    if (lines.size() > 1 && is_title(isa_, lines[0].text)) lines.erase(lines.begin());
    return lines;
  }

  bool is_compact() const { return notation_.encoding == Encoding::compact; }
  bool has_divided_syntax() const { return notation_.encoding != Encoding::unstated; }

  // Whether a .s file goes through the C preprocessor is up to its build.
  void add_tools(AssemblerInput input, bool has_directives) {
    const std::string ending = std::filesystem::path(text_.name).extension();
    const bool has_cpp_lines = std::ranges::any_of(
        split_lines(input.text), [](const Line& line) { return is_preprocessor_line(line.text); });
    const bool needs_cpp =
        input.is_preprocessed || ending == ".S" || ending == ".sx" || request_.syntax == "cpp";
    if (!needs_cpp && (!has_cpp_lines || ending == ".s" || request_.syntax == "gnu")) {
      add_syntaxes(input, has_directives, "gnu");
    }
    input.is_preprocessed = true;
    if (needs_cpp || (has_cpp_lines && request_.syntax != "gnu"))
      add_syntaxes(input, has_directives, "cpp");
  }

  // Thumb is divided to GNU as unless it says otherwise, as a fragment may have forgotten to.
  void add_syntaxes(const AssemblerInput& input, bool has_directives, const std::string& syntax) {
    const std::vector<Driver> drivers = request_.build.drivers(cpu_);
    const std::size_t before = found_.size();
    const bool is_open = is_compact() && !has_directives;
    if (request_.syntax != "unified")
      add_assembled(drivers[0], input, is_open ? "divided" : syntax);
    const bool is_taken = found_.size() > before;
    if (has_divided_syntax() && request_.syntax != "divided" && (is_open || !is_taken)) {
      AssemblerInput unified = input;
      unified.opening += "\n.syntax unified";
      add_assembled(drivers[0], unified, "unified");
    }
    if (found_.size() == before && drivers.size() > 1 && request_.syntax != "divided") {
      add_assembled(drivers[1], input, syntax);
    }
  }

  void add_assembled(const Driver& driver, const AssemblerInput& input, const std::string& syntax) {
    try {
      const Elf elf = assemble(cpu_, driver, request_.build, input);
      // Clang has no divided syntax, and takes such code for unified.
      if (!driver.is_clang || request_.syntax != "divided") {
        found_.push_back(
            {driver.is_clang && syntax == "divided" ? "unified" : syntax, driver.command[0],
             [&cpu = cpu_, elf](int layout) { return read_object(cpu, elf, layout); }});
      }
      if (driver.is_clang && is_compact() && input.opening.empty() &&
          request_.syntax != "unified" && !input.text.contains(".syntax") &&
          !has_s_forms(text_.lines)) {
        add_own(Dialect::gnu, tidied(true), true);
      }
    } catch (const LineError& error) {
      // The reading that gets furthest says best what is wrong.
      if (!failure_ || (!driver.is_clang && error.origin.line > failure_->origin.line))
        failure_ = error;
    }
  }

  bool has_s_forms(const Lines& lines) const {
    return std::ranges::any_of(lines, [&](const Line& line) {
      return std::ranges::any_of(split_list(line.text, ' '), [&](std::string_view word) {
        return word.size() == 4 && lower_case(word).ends_with('s') && is_mnemonic(isa_, word) &&
               is_mnemonic(isa_, word.substr(0, 3));
      });
    });
  }

  // Thumb that never writes an s may be from before unified syntax.
  void add_own(Dialect dialect, const Lines& lines) {
    const bool is_open = has_divided_syntax() && !request_.is_ours && !has_s_forms(lines);
    if (request_.syntax != "divided") add_own(dialect, lines, false);
    if (request_.syntax == "divided" || (is_open && request_.syntax != "unified"))
      add_own(dialect, lines, true);
  }

  void add_own(Dialect dialect, const Lines& lines, bool is_divided) {
    try {
      if (!text_.is_listing && lines.size() > most_own_lines) {
        throw LineError({}, "no assembler here takes it, and it has more than 50000 lines");
      }
      const auto unit = [&isa = isa_, dialect, is_divided,
                         expanded =
                             expand_macros(isa_, dialect, lines, request_.build)](int layout) {
        return lay_out(isa, dialect, expanded, is_divided, layout);
      };
      found_.push_back({is_divided ? "divided" : dialect_names.at(static_cast<int>(dialect)),
                        "",
                        unit,
                        {unit(0)}});
    } catch (const LineError& error) {
      if (!failure_) failure_ = error;
    }
  }

  const Cpu& cpu_;
  const Isa& isa_;
  const Notation& notation_;
  const Text& text_;
  const AssemblyRequest& request_;
  std::vector<Interpretation> found_;
  std::optional<LineError> failure_;
};

}  // namespace

std::vector<Interpretation> interpretations(const Cpu& cpu, const Text& text,
                                            const AssemblyRequest& request) {
  return Interpreter(cpu, text, request).all();
}

}  // namespace byconst::assembly
