#include "read/assembly/symbols.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "machine/definition.hpp"
#include "machine/parse/scanner.hpp"

namespace byconst::assembly {
namespace {

using Replacement = std::optional<std::string>;

bool ends_in_condition(const Isa& isa, std::string_view mnemonic) {
  const auto rows = isa.definition->rows_named(lower_case(mnemonic));
  return !rows.empty() && !rows[0].slots.empty() &&
         rows[0].slots.back().kind == Operand::Kind::condition;
}

}  // namespace

bool Symbols::define(const Keyword& keyword) {
  Scanner in(keyword.rest);
  if (keyword.mark == ' ') return false;
  const std::string_view name = in.word();
  const bool is_nasm = keyword.mark == '%';
  if (is_nasm && is_one_of(keyword.name, {"define", "xdefine"})) {
    if (keyword.rest.substr(name.size()).starts_with('('))
      throw Error("a %define with parameters is not read");
    defines_.define(name,
                    keyword.name == "define" ? std::string(in.rest()) : defines_.expand(in.rest()));
  } else if (is_nasm ? keyword.name == "assign"
                     : is_one_of(keyword.name, {"equ", "set", "equiv"})) {
    in.accept(",");
    name_value(name, defines_.expand(in.rest()));
  } else if (keyword.name == (is_nasm ? "undef" : "unreq")) {
    (is_nasm ? defines_ : registers_).forget(name);
  } else {
    return false;
  }
  return true;
}

bool Symbols::assign(std::string_view text) {
  Scanner in(text);
  const std::string_view name = in.word();
  if (name.empty()) return false;
  in.accept(":");
  if (in.accept_word(".req") || in.accept_word("rn")) {
    registers_.define(name, (is_digit(in.peek()) ? "r" : "") + registers_.expand(in.rest()));
    return true;
  }
  const bool has_sign = in.accept("=") || (dialect_ == Dialect::armasm && in.accept("*"));
  if (!has_sign && !in.accept_word("equ") && !in.accept_word("seta")) return false;
  Scanner sized = in;  // IDA: var_4 = dword ptr -4
  sized.word();
  name_value(name, sized.accept_word("ptr") ? sized.rest() : in.rest());
  return true;
}

void Symbols::name_value(std::string_view name, std::string_view text) {
  const std::string value = numbers_.expand(registers_.expand(text));
  if (find_register(isa_, std::string_view(value).substr(value.starts_with('%') ? 1 : 0))) {
    registers_.define(name, value);
    return;
  }
  if (numbers_.has(name)) redefined_.define(name, "");
  try {
    numbers_.define(name, std::to_string(evaluate_expression(value, {dialect_})));
  } catch (const Error&) {
    // It mentions a label or a later name, so it is worked out where it is used. `.` would mean
    // another address there, and becomes a name that nothing defines.
    const auto pin = [](std::string_view word) {
      return is_one_of(word, {".", "$"}) ? Replacement("\"the address of the definition\"")
                                         : std::nullopt;
    };
    numbers_.define(name, '(' + replace_names(value, "", pin) + ')');
  }
}

void Symbols::require_defined(const Keyword& keyword) const {
  const std::string_view name = Scanner(keyword.rest).word();
  if (defines_.has(name) || (keyword.mark != '%' && numbers_.has(name))) return;
  throw Error("this condition asks for " + quote(name) +
              ", which the build may define; give it with -D, or delete the condition");
}

std::int64_t Symbols::value_of(const Keyword& keyword) const {
  return evaluate_expression(numbers_.expand(defines_.expand(keyword.rest)), {dialect_});
}

std::string Symbols::with_later_numbers(std::string_view text) const {
  if (in_operands(text, redefined_) != trimmed(text)) {
    throw Error("this uses a name before it is set, and it is set more than once");
  }
  return with_numbers(text);
}

// The mnemonic and a closing condition stay, even if a name is spelled like them.
std::string Symbols::in_operands(std::string_view statement, const Names& names) const {
  statement = trimmed(statement);
  const std::string_view mnemonic = Scanner(statement).peek_word();
  const std::string_view operands = statement.substr(mnemonic.size());
  const std::size_t end =
      ends_in_condition(isa_, mnemonic) ? operands.find_last_of(", ") + 1 : operands.size();
  return std::string(mnemonic)
      .append(names.expand(operands.substr(0, end)))
      .append(operands.substr(end));
}

}  // namespace byconst::assembly
