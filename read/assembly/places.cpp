#include "read/assembly/places.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/spec.hpp"
#include "machine/definition.hpp"

namespace byconst::assembly {
namespace {

bool is_general(const Isa& isa, Register reg) {
  return reg.number != isa.stack_pointer.number && reg.number != isa.definition->zero_register &&
         reg.number != isa.definition->program_counter;
}

// Low word first.
std::vector<Register> read_registers(const Isa& isa, const char* option, std::string_view text) {
  std::vector<Register> registers;
  for (const std::string_view group : split_list(text)) {
    std::vector<std::string_view> names = split_list(group, ':');
    std::ranges::reverse(names);
    for (const std::string_view name : names) {
      const auto reg = find_register(isa, name.substr(name.starts_with('%') ? 1 : 0));
      if (!reg || !is_general(isa, *reg)) {
        throw Error(fmt::format("{}: {} is not a general register of {}", option, quote(name),
                                isa.family->name));
      }
      registers.push_back(*reg);
    }
  }
  return registers;
}

// The registers of `count` values. On a 32-bit set, one register also names the pair that it
// starts.
std::vector<std::vector<Register>> read_values(const Isa& isa, const char* option,
                                               std::string_view text, Type type,
                                               std::size_t count) {
  std::vector<std::vector<Register>> values;
  std::vector<Register> registers = read_registers(isa, option, text);
  if (registers.size() == 1 && isa.word_bits < type.bits && registers[0].number % 2 == 0) {
    registers.push_back({static_cast<std::uint16_t>(registers[0].number + 1), registers[0].bits});
  }
  int missing = 0;
  bool is_even = true;
  for (const Register reg : registers) {
    if (missing <= 0) values.emplace_back();
    missing = (missing <= 0 ? type.bits : missing) - reg.bits;
    values.back().push_back(reg);
    is_even &= reg.bits == values.back()[0].bits;
  }
  if (missing > 0 || values.size() != count || !is_even) {
    throw Error(fmt::format(
        "{} {} does not hold {} of type {}; list the registers low word first, as in r0,r1", option,
        quote(text), count == 1 ? "one value" : fmt::format("{} values", count), type.name()));
  }
  return values;
}

bool reads_before_writing(const Program& program, Register reg) {
  for (const Instruction& instruction : program) {
    if (mnemonic(instruction) == "push") continue;
    const Effects all = effects(instruction);
    const auto uses = [&](bool Use::* how) {
      return std::ranges::any_of(
          all.uses, [&](const Use& use) { return use.reg.number == reg.number && use.*how; });
    };
    if (uses(&Use::read) || uses(&Use::written)) return uses(&Use::read);
  }
  return false;
}

bool writes_low_byte(const Program& program, Register reg) {
  return std::ranges::any_of(program, [&](const Instruction& instruction) {
    return std::ranges::any_of(effects(instruction).uses, [&](const Use& use) {
      return use.written && use.reg == Register{reg.number, 8};
    });
  });
}

// MASM is for Windows, whose convention is another.
void follow_windows(const Unit& unit, Function& function, Signature& places) {
  const auto& windows = unit.isa->definition->windows_convention;
  if (!windows || !unit.has_procedures) return;
  const Program& program = function.program;
  const Register first{windows->arguments[0], unit.isa->stack_pointer.bits};
  if (reads_before_writing(program, places.argument[0]) || !reads_before_writing(program, first))
    return;
  places.argument[0].number = first.number;
  function.surroundings.red_zone = windows->red_zone;
  function.surroundings.own_stack.end = windows->own_stack;
  if (places.result_array.exists()) places.result_array.number = windows->arguments[1];
}

}  // namespace

bool returns(const Program& program) {
  return std::ranges::any_of(program,
                             [](const Instruction& one) { return flow(one) == Flow::leave; });
}

Signature find_places(const Unit& unit, Function& function, const AssemblyRequest& request) {
  const Isa& isa = *unit.isa;
  Signature places =
      isa.signature(request.type, request.result,
                    request.stores_results ? max_spec_results : request.result_count);
  if (returns(function.program)) function.surroundings.own_stack.end = 0;
  if (request.in.empty()) {
    follow_windows(unit, function, places);
  } else {
    places.argument = read_values(isa, "--in", request.in, request.type, 1)[0];
  }
  if (!request.out.empty()) {
    places.results = read_values(isa, "--out", request.out, request.result, request.result_count);
    places.result_array = {};
  }
  // A fragment is free to extend a 32-bit word either way.
  const bool ignores_upper_bits = !isa.definition->convention.extends_results ||
                                  (request.result.bits == 32 && !returns(function.program));
  for (std::vector<Register>& result : places.results) {
    if (ignores_upper_bits && result.size() == 1) {
      const bool is_byte =
          request.is_test && request.out.empty() && writes_low_byte(function.program, result[0]);
      result[0].bits = static_cast<std::uint8_t>(is_byte ? 8 : request.result.bits);
    }
  }
  return places;
}

}  // namespace byconst::assembly
