#include "read/assembly/conditionals.hpp"

#include "read/assembly/lines.hpp"

namespace byconst::assembly {
namespace {

// `test` is what follows "if" in the keyword.
bool holds(std::string_view test, const Keyword& keyword, const Symbols& symbols) {
  if (test.empty()) return symbols.value_of(keyword) != 0;
  if (!is_one_of(test, {"def", "ndef"})) throw Error("unknown conditional " + quote(keyword.name));
  symbols.require_defined(keyword);
  return test == "def";
}

}  // namespace

bool Conditionals::follow(const Keyword& keyword, const Origin& origin, const Symbols& symbols) {
  const std::string& name = keyword.name;
  const bool is_label = keyword.rest == ":" || keyword.rest.starts_with(": ");
  if (is_label || keyword.mark == '.') return false;
  if (name.starts_with("if") && (keyword.mark == '%' || !keyword.rest.empty())) {
    const bool is_taken = is_active() && holds(name.substr(2), keyword, symbols);
    open_.push_back({origin, is_taken, is_taken || !is_active()});
    return true;
  }
  const bool turns = name.starts_with("elif") || name.starts_with("elseif");
  if (!turns && !is_one_of(name, {"else", "endif"})) return false;
  if (open_.empty()) throw Error(quote(name) + " follows no conditional");
  Open& current = open_.back();
  current.is_active =
      !current.is_settled && (!turns || holds(name.substr(name.find("if") + 2), keyword, symbols));
  current.is_settled |= current.is_active;
  if (name == "endif") open_.pop_back();
  return true;
}

void Conditionals::require_closed() const {
  if (!open_.empty()) throw LineError(open_.back().origin, "this conditional never ends");
}

}  // namespace byconst::assembly
