#include "read/assembly/directives.hpp"

#include <algorithm>
#include <array>

#include "machine/definition.hpp"
#include "machine/parse/scanner.hpp"

namespace byconst::assembly {

Keyword::Keyword(std::string_view text) {
  Scanner in(text);
  if (in.peek() == '%' || in.peek() == '.') mark = in.take(1)[0];
  name = lower_case(in.word());
  rest = in.rest();
  is_masm_macro = mark == ' ' && in.accept_word("macro");
}

bool Keyword::opens_block() const {
  return mark == '%' ? is_one_of(name, {"macro", "rep"})
                     : mark == ' ' && (is_masm_macro || is_one_of(name, {"macro", "rept"}));
}

bool Keyword::closes_block() const {
  return is_one_of(name, {"endm", "endmacro", "mend", "endrep"});
}

std::optional<int> data_width(const Isa& isa, std::string_view word) {
  if (word == ".word") return isa.definition->notation.word_directive_bytes;
  if (is_one_of(word, {".byte", "db", "dcb"})) return 1;
  if (is_one_of(word, {".hword", ".short", ".2byte", ".half", ".value", "dw", "dcw"})) return 2;
  if (is_one_of(word, {".long", ".int", ".4byte", "dd", "dword", "dcd", "dcdu"})) return 4;
  if (is_one_of(word, {".quad", ".xword", ".dword", ".8byte", "dq", "qword", "dcq"})) return 8;
  if (is_one_of(word, {".ascii", ".asciz", ".string", ".space", ".skip", ".zero", ".fill", ".float",
                       ".double", ".octa", ".incbin", "space", "resb", "resw", "resd", "resq",
                       ".ltorg", ".pool", "ltorg"})) {
    return 0;
  }
  return std::nullopt;
}

bool is_harmless(std::string_view word, std::string_view rest) {
  if (is_one_of(word, {"bits", "[bits"})) return rest.starts_with("64");
  if (word == "option") return rest.starts_with("casemap") || rest.starts_with("dotname");
  return word.starts_with(".cfi_") || word.starts_with(".seh_") || word.starts_with(".cv_") ||
         is_one_of(word, {".addrsig",
                          ".addrsig_sym",
                          ".arch",
                          ".attribute",
                          ".build_version",
                          ".cantunwind",
                          ".cpu",
                          ".def",
                          ".eabi_attribute",
                          ".endef",
                          ".file",
                          ".fnend",
                          ".fnstart",
                          ".fpu",
                          ".hidden",
                          ".ident",
                          ".intel_syntax",
                          ".loc",
                          ".loh",
                          ".macosx_version_min",
                          ".option",
                          ".pad",
                          ".private_extern",
                          ".save",
                          ".scl",
                          ".setfp",
                          ".size",
                          ".subsections_via_symbols",
                          ".type",
                          ".weak",
                          ".weak_definition",
                          ".data_region",
                          ".end_data_region"}) ||
         is_one_of(word,
                   {"assume", "default", "endfunc", "endp", "entry", "extern", "extrn", "import",
                    "includelib", "preserve8", "require8", "rout", "title", "use64"});
}

bool is_directive(const Isa& isa, std::string_view word) {
  return word.starts_with('.') || word.starts_with('[') || word.starts_with('%') ||
         word.starts_with('#') || data_width(isa, word) || is_harmless(word, "64") ||
         is_one_of(word, {"align", "area", "end", "export", "global", "local", "option", "org",
                          "public", "section", "segment", "times"}) ||
         encoding_after(isa.definition->notation, word) != Encoding::unstated;
}

bool names_writable_data(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto has = [&](const char* part) { return lower.contains(part); };
  return std::ranges::any_of(std::array{"data", "bss", "got", "ram"}, has) &&
         std::ranges::none_of(std::array{"rodata", "rdata", "const", "text"}, has);
}

std::optional<std::string> take_label(std::string_view& text) {
  Scanner in(text);
  const std::string_view word = in.word();
  if (!word.empty() && !in.rest().starts_with("::") && in.accept(":")) {
    text = in.rest();
    return std::string(word);
  }
  const std::string_view whole = trimmed(text);
  if (!whole.ends_with(':')) return std::nullopt;
  const bool is_demangled =
      whole.find_first_of("(<\"|") != std::string_view::npos || whole.contains("::");
  if (!is_demangled) return std::nullopt;
  text = {};
  return plain_name(whole.substr(0, whole.find_last_not_of(':') + 1));
}

std::string plain_name(std::string_view name) {
  name = trimmed(name);
  while (name.size() > 2 && name.front() == name.back() && (name[0] == '"' || name[0] == '|')) {
    name = name.substr(1, name.size() - 2);
  }
  return std::string(name);
}

bool is_local_label(std::string_view name) {
  const std::string lower = lower_case(name);
  const auto starts = [&](const char* prefix) { return lower.starts_with(prefix); };
  const auto prefixes = {".", "$", "@", "lbb", "ltmp", "lloh", "lfunc", "loc_", "locret_", "lab_"};
  return name.empty() || is_digit(name[0]) || std::ranges::any_of(prefixes, starts);
}

}  // namespace byconst::assembly
