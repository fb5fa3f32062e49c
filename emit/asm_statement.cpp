#include "emit/asm_statement.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <map>
#include <ranges>

#include "machine/definition.hpp"

namespace byconst {
namespace {

bool is_pinned(const AsmOperand& operand) { return !operand.pin.empty(); }
bool is_input(const AsmOperand& operand) { return operand.written_bits == 0 && operand.initial; }

std::string variable(const AsmOperand& operand) {
  return is_pinned(operand) ? operand.name + "_" + operand.pin : operand.name;
}

// One for each kind of operand, with the pinned last, so that nothing is computed after them.
std::vector<std::string> declarations(const AsmStatement& statement) {
  std::map<std::string, std::vector<std::string>> kinds;
  for (const AsmOperand& operand : statement.operands) {
    if (is_input(operand) && !is_pinned(operand)) continue;
    kinds[(is_pinned(operand) ? "register " : "") + operand.type.c_name() + " "].push_back(
        variable(operand) + (is_pinned(operand) ? " __asm__(\"" + operand.pin + "\")" : "") +
        (operand.initial ? " = " + operand.initial->text : ""));
  }
  std::vector<std::string> lines;
  for (const auto& [kind, items] : kinds | std::views::reverse)
    lines.append_range(wrapped(kind, items, ",", ";"));
  return lines;
}

// Several to a line.
std::vector<std::string> template_lines(const Isa& isa, std::vector<std::string> instructions) {
  const InlineAssembly& set = isa.definition->inline_assembly;
  if (!set.opening.empty()) instructions.emplace(instructions.begin(), set.opening);
  std::vector<std::string> lines{"__asm__(\""};
  for (const std::string& instruction : instructions) {
    const bool is_first = &instruction == instructions.data();
    if (!is_first && lines.back().size() + instruction.size() > 92) {
      lines.back() += "\\n\"";
      lines.emplace_back("        \"");
    } else if (!is_first) {
      lines.back() += set.separator;
    }
    lines.back() += instruction;
  }
  lines.back() += '"';
  return lines;
}

// An output is written before the last instruction has read, so it must not share with an input.
// To a pure output, an operand that is read and written is an input too: Clang 14 gives both one
// register if the result in it is unused.
std::string binding(const AsmOperand& operand, const AsmStatement& statement) {
  const bool has_inputs = std::ranges::any_of(statement.operands, [&](const AsmOperand& other) {
    return operand.initial ? is_input(other) : other.initial.has_value();
  });
  const bool is_value = is_input(operand) && !is_pinned(operand);
  const std::string output_mode =
      std::string(operand.initial ? "+" : "=") + (has_inputs ? "&" : "");
  return fmt::format("[{}] \"{}{}\"({})", operand.name, is_input(operand) ? "" : output_mode,
                     operand.letter, is_value ? operand.initial->text : variable(operand));
}

// The outputs, the inputs and the clobbers, without empty lists at the end.
std::vector<std::vector<std::string>> lists_of(const AsmStatement& statement) {
  std::vector<std::vector<std::string>> lists(3);

  for (const AsmOperand& operand : statement.operands) {
    lists[is_input(operand) ? 1 : 0].push_back(binding(operand, statement));
  }
  if (statement.sets_flags) lists[2] = {"\"cc\""};
  while (lists.size() > 1 && lists.back().empty()) lists.pop_back();
  return lists;
}

}  // namespace

char constraint_letter(const Isa& isa, const Use& use) {
  const InlineAssembly& set = isa.definition->inline_assembly;
  if (!set.fixed_letters.empty() && std::has_single_bit(use.allowed))
    return set.fixed_letters.at(use.reg.number);
  return set.low_registers != 0 && (use.allowed & ~set.low_registers) == 0 ? 'l' : 'r';
}

std::string operand_reference(const Isa& isa, const AsmOperand& operand, int bits) {
  const std::string_view letters = isa.definition->inline_assembly.view_letters;
  const std::string_view view =
      letters.empty() ? "" : letters.substr(std::countr_zero(bits / 8U), 1);
  return fmt::format("%{}[{}]", view, operand.name);
}

std::vector<std::string> c_lines(const Isa& isa, const AsmStatement& statement) {
  std::vector<std::string> lines = declarations(statement);
  lines.append_range(template_lines(isa, statement.instructions));
  std::vector<std::string> items;
  std::string colons;
  for (const std::vector<std::string>& list : lists_of(statement)) {
    colons += ": ";
    for (const std::string& item : list)
      items.push_back(std::exchange(colons, "") + item + (&item == &list.back() ? "" : ","));
  }
  items.insert(items.begin(), lines.back());
  lines.pop_back();
  lines.append_range(wrapped("", items, "", ");"));
  return lines;
}

bool mentions(std::string_view code, std::string_view name) {
  const auto is_name_part = [&](std::size_t at) {
    return at < code.size() &&
           (std::isalnum(static_cast<unsigned char>(code[at])) != 0 || code[at] == '_');
  };
  for (std::size_t at = code.find(name); at != std::string_view::npos;
       at = code.find(name, at + 1)) {
    if (!is_name_part(at - 1) && !is_name_part(at + name.size())) return true;
  }
  return false;
}

// A register variable is sure of its value only right after the statement.
void use_outputs(const AsmStatement& statement, Body& later) {
  const std::string code =
      fmt::format("{} {}", fmt::join(later.statements, " "), fmt::join(later.results, " "));
  std::vector<std::string> copies;
  for (const AsmOperand& operand : statement.operands) {
    if (!is_pinned(operand) || operand.written_bits == 0 || !mentions(code, operand.name)) continue;
    if (later.statements.empty() && later.results == std::vector{operand.name}) {
      later.results = {variable(operand)};
      return;
    }
    copies.push_back(operand.name + " = " + variable(operand));
  }
  if (!copies.empty())
    later.statements.insert_range(later.statements.begin(),
                                  wrapped("const uint32_t ", copies, ",", ";"));
}

}  // namespace byconst
