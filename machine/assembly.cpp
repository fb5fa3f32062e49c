#include "machine/assembly.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/definition.hpp"

namespace byconst {
namespace {

bool has_literal(const Instruction& instruction) {
  return std::ranges::contains(instruction.operands, Operand::Kind::literal, &Operand::kind);
}

std::string body(const Isa& isa, const Program& program) {
  const std::vector<std::string> lines = assembly_lines(isa, program);
  std::string text;
  for (const std::string& line : lines) text += fmt::format("\t{}\n", line);
  const bool has_returned = !program.empty() && lines.size() == program.size() &&
                            flow(program.back()) == Flow::leave && !is_conditional(program.back());
  if (!has_returned) text += fmt::format("\t{}\n", isa.definition->file.return_instruction);
  return text;
}

}  // namespace

std::string_view comment_marker(const Isa& isa) { return isa.definition->file.comment; }

std::vector<std::string> assembly_lines(const Isa& isa, const Program& program) {
  std::vector<std::string> lines(program.size() + 1);
  for (std::size_t i = 0; i < program.size(); ++i) {
    if (flow(program[i]) != Flow::jump || skips_next(program, i)) continue;
    const std::size_t target = program[i].operands.back().value;
    lines.at(target) = fmt::format(".L{}: ", target);
  }
  for (std::size_t i = 0; i < program.size(); ++i) {
    const bool skips = skips_next(program, i);
    lines[i] += isa.print(program[i], {.label = skips ? skip_target : ""});
    if (skips) lines[i + 2] += fmt::format("{} ", skip_label);
  }
  lines.back().empty() ? lines.pop_back() : lines.back().pop_back();
  return lines;
}

std::string assembly_opening(const Isa& isa) {
  std::string text;
  for (const std::string& line : isa.definition->file.opening) text += fmt::format("\t{}\n", line);
  return text + "\t.text\n";
}

std::string assembly_function(const Isa& isa, const Program& program, std::string_view name,
                              std::string_view entry) {
  const FileSyntax& file = isa.definition->file;
  std::string text =
      fmt::format("\t.p2align {1}\n\t.globl {0}\n\t.type {0}, %function\n", name, file.alignment);
  if (!file.function_mark.empty()) text += fmt::format("\t{}\n", file.function_mark);
  text += fmt::format("{}:\n{}{}", name, entry, body(isa, program));
  if (std::ranges::any_of(program, has_literal)) text += "\t.ltorg\n";
  return text + fmt::format("\t.size {0}, .-{0}\n", name);
}

std::string assembly_closing(const Isa& isa) {
  return isa.definition->file.hosted ? "\t.section .note.GNU-stack,\"\",%progbits\n" : "";
}

std::string assembly_file(const Isa& isa, const Program& program, std::string_view name) {
  return assembly_opening(isa) + assembly_function(isa, program, name) + assembly_closing(isa);
}

}  // namespace byconst
