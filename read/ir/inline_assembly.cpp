#include "read/ir/inline_assembly.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/definition.hpp"
#include "machine/machine.hpp"
#include "read/assembly/assembler.hpp"
#include "read/assembly/object.hpp"

namespace byconst::ir {
namespace {

constexpr auto npos = std::string_view::npos;

struct Argument {
  std::string_view code;
  int bits = 0;
  std::optional<Value> value;  // of an input
  std::vector<int> numbers;    // of its registers, low word first; none for a constant
};

// LLVM's name for a register, in braces.
std::optional<Register> named_register(const Isa& isa, std::string_view code) {
  if (!code.starts_with('{')) return std::nullopt;
  return find_register(isa, code.substr(1, code.size() - 2));
}

// Every operand gets registers of its own, but for an input that is tied to an output.
std::vector<Argument> allocate(const Isa& isa, const AsmStatement& statement) {
  std::vector<Argument> all;
  std::vector<int> free(isa.scratch.begin(), isa.scratch.end());
  free.insert(free.end(), isa.saved.begin(), isa.saved.end());
  std::ranges::sort(free);
  for (std::string_view code : assembly::split_list(statement.constraints)) {
    const bool is_clobber = code.starts_with('~');
    if (code.contains('*')) unsupported("an asm operand in memory");
    code.remove_prefix(std::min(code.find_first_not_of("~=&%"), code.size()));
    const auto named = named_register(isa, code);
    if (named) std::erase(free, named->number);
    if (is_clobber) continue;
    Argument argument{code};
    const std::size_t outputs = statement.output_bits.size();
    if (all.size() >= outputs) argument.value = statement.inputs.at(all.size() - outputs);
    argument.bits = argument.value ? argument.value->bits() : statement.output_bits[all.size()];
    if (named) argument.numbers = {named->number};
    all.push_back(argument);
  }
  for (Argument& one : all) {
    const auto has = [&](const char* letters) { return one.code.find_first_of(letters) != npos; };
    if (!one.numbers.empty()) continue;
    if (is_digit(one.code.at(0))) {
      one.numbers = all.at(number(one.code)).numbers;
    } else if (!has("{") && has("rlqQRg")) {
      const std::size_t count = one.bits > isa.word_bits ? 2 : 1;
      if (free.size() < count) unsupported("an asm statement with so many operands");
      one.numbers.assign(free.begin(), free.begin() + count);
      free.erase(free.begin(), free.begin() + count);
    } else if (has("{") || !one.value || !one.value->known()) {
      unsupported(fmt::format("the asm constraint '{}'", one.code));
    }
  }
  return all;
}

std::string spelled(const Isa& isa, const Argument& one, char modifier, bool is_intel) {
  const Notation& notation = isa.definition->notation;
  const InlineAssembly& set = isa.definition->inline_assembly;
  if (one.numbers.empty()) {
    const Int128 value = sign_extend(*one.value->known(), one.bits);
    const bool is_marked = set.marks_immediates && !is_intel && modifier != 'c' && modifier != 'n';
    return fmt::format("{}{}", is_marked ? notation.immediate_mark : "",
                       modifier == 'n' ? -value : value);
  }
  if (!std::string_view(" bwkqxzQRH").contains(modifier)) {
    unsupported(fmt::format("the asm modifier '{}'", modifier));
  }
  const std::size_t view = set.view_letters.rfind(modifier);
  const int bits = view != npos                               ? 8 << view
                   : set.view_follows_type && modifier == ' ' ? std::max(one.bits, 8)
                                                              : isa.word_bits;
  const int number = modifier == 'R' || modifier == 'H' ? one.numbers.back() : one.numbers[0];
  return (!notation.second_syntax.empty() && !is_intel ? "%" : "") +
         isa.register_name({static_cast<std::uint16_t>(number), static_cast<std::uint8_t>(bits)});
}

// $(a$|b$) is a choice of dialect, of which the first is AT&T's.
std::string filled_in(const Isa& isa, const AsmStatement& statement,
                      const std::vector<Argument>& all) {
  std::string text;
  std::string_view rest = statement.text;
  for (std::size_t at = 0; (at = rest.find('$')) != npos && at + 1 < rest.size();) {
    text += rest.substr(0, at);
    const char kind = rest[at + 1];
    rest.remove_prefix(at + 1);
    const std::size_t end = kind == '{'      ? rest.find('}') + 1
                            : kind == '|'    ? rest.find("$)")
                            : is_digit(kind) ? rest.find_first_not_of("0123456789")
                                             : 1;
    const std::string_view item = rest.substr(0, end);
    rest.remove_prefix(item.size());
    if (kind == '$') text += '$';
    if (item == "{:uid}") {
      text += '0';
    } else if (kind == '{' || is_digit(kind)) {
      const std::size_t colon = item.find(':');
      text += spelled(isa, all.at(number(item.substr(kind == '{' ? 1 : 0))),
                      colon != npos ? item[colon + 1] : ' ', statement.is_intel);
    }
  }
  return text.append(rest);
}

}  // namespace

Values InlineAssembler::run(const AsmStatement& statement, Circuit& circuit, const Path& path,
                            const Origin& origin) {
  const Isa& isa = *cpu_->isa;
  const std::vector<Argument> all = allocate(isa, statement);
  const std::string text =
      fmt::format("{}\n{}\nnop\n", statement.is_intel ? isa.definition->notation.second_syntax : "",
                  filled_in(isa, statement, all));
  if (!built_.contains(text) && !trimmed(statement.text).empty()) {
    const std::string_view opening = isa.definition->inline_assembly.assumed_opening;
    try {
      const assembly::Elf elf =
          assemble(*cpu_, build_.drivers(*cpu_)[0], build_,
                   assembly::AssemblerInput{fmt::format("{}\nstatement:{}", opening, text)});
      built_[text] = read_function(read_object(*cpu_, elf, 0), "statement");
    } catch (const LineError& error) {
      throw Error(error.what());
    }
  }
  assembly::Function& function = built_[text];
  for (Instruction& instruction : function.program) instruction.origin = origin;

  Machine machine(isa, circuit, function.surroundings.constants);
  machine.path() = path;
  const auto view = [&](int number) {
    return Register{static_cast<std::uint16_t>(number), isa.stack_pointer.bits};
  };
  for (const Argument& one : all) {
    for (std::size_t i = 0; one.value && i < one.numbers.size(); ++i) {
      // A 32-bit CPU holds a value extended, and some wider ones hold a word so.
      const Value wide =
          one.value->extend(std::max(one.bits, isa.word_bits),
                            isa.definition->convention.signs_words && one.bits == 32);
      machine.set_reg(view(one.numbers[i]),
                      wide.field(static_cast<int>(i) * isa.word_bits, isa.word_bits));
    }
  }
  if (!function.program.empty())
    machine = run_program(function.program, machine, function.surroundings);
  Values outputs;
  for (const Argument& one : std::span(all).first(statement.output_bits.size())) {
    const Value low = machine.reg(view(one.numbers.at(0)));
    outputs.push_back(one.numbers.size() > 1 ? join(machine.reg(view(one.numbers[1])), low)
                                             : low.low(one.bits));
  }
  return outputs;
}

}  // namespace byconst::ir
