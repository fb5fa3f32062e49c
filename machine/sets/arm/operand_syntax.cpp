// The operands of 32-bit Arm and of AArch64, which are written alike.
#include "core/error.hpp"
#include "machine/sets/arm/notation.hpp"

namespace byconst::arm {
namespace {

using Kind = Operand::Kind;

std::optional<Shift> find_shift(std::string_view word) {
  const std::string name =
      synonym(lower_case(word), {{"asl", "lsl"}, {"uxtx", "lsl"}, {"sxtx", "lsl"}});
  for (int i = static_cast<int>(Shift::lsl); i <= static_cast<int>(Shift::sxtw); ++i) {
    if (shift_name(static_cast<Shift>(i)) == name) return static_cast<Shift>(i);
  }
  return std::nullopt;
}

// #12, $12, 12, and the parts of a wide value: #:upper16:x, :lo12:x, #:abs_g1_nc:x.
Operand read_immediate(const Source& source, Scanner& in) {
  if (!in.accept("#")) in.accept("$");
  Scanner ahead = in;
  const std::string part = ahead.accept(":") ? lower_case(ahead.word()) : "";
  const bool is_group =
      part.starts_with("abs_g") && part.size() > 5 && part[5] >= '0' && part[5] <= '3';
  if (!is_group && !is_one_of(part, {"lower16", "upper16", "lo12"})) {
    return immediate_operand(source.number(in));
  }
  in = ahead;
  in.expect(":");
  const int lowest = is_group ? 16 * (part[5] - '0') : part == "upper16" ? 16 : 0;
  Operand operand =
      immediate_operand(source.number(in) >> lowest & (part == "lo12" ? 0xFFF : 0xFFFF));
  if (is_group) operand.amount = static_cast<std::uint8_t>(lowest);
  return operand;
}

// Reads ", lsl #2" into the operand that it follows.
void accept_shift(const Source& source, Scanner& in, Operand& operand) {
  Scanner ahead = in;
  const auto shift = ahead.accept(",") ? find_shift(ahead.word()) : std::nullopt;
  if (!shift) return;
  in = ahead;
  operand.shift = *shift;
  if (operand.kind == Kind::immediate && *shift != Shift::lsl) in.fail("lsl");
  if (in.at_end() || in.peek() == ']') return;
  if (const auto by = operand.kind == Kind::reg ? source.accept_register(in) : std::nullopt) {
    operand.index = *by;
    return;
  }
  const std::int64_t amount = read_immediate(source, in).value;
  if (amount < 0 || amount > 63) {
    throw Error("a shift by " + std::to_string(amount) + " is out of range");
  }
  operand.amount = static_cast<std::uint8_t>(amount);
  if (amount == 0 && *shift == Shift::lsl) operand.shift = Shift::none;
}

std::int64_t program_counter(const LineContext& context) {
  return context.compact ? (context.own_address() + 4) & ~std::int64_t{3}
                         : context.own_address() + 8;
}

Operand read_address(const Source& source, Scanner& in) {
  Operand at{Kind::memory, source.expect_register(in)};
  if (in.accept(",")) {
    in.accept("+");
    if (const auto index = source.accept_register(in)) {
      at.index = *index;
      accept_shift(source, in, at);
    } else {
      at.value = read_immediate(source, in).value;
    }
  }
  in.expect("]");
  if (in.accept("!")) {
    at.writeback = Writeback::before;
  } else if (at.value == 0 && in.accept(",")) {
    at.writeback = Writeback::after;
    at.value = read_immediate(source, in).value;
  }
  if (at.reg.number == source.isa.definition->program_counter && !at.index.exists()) {
    return valued(Kind::memory, Int128{program_counter(source.context)} + at.value);
  }
  return at;
}

Operand read_list(const Source& source, Scanner& in) {
  RegisterSet members = 0;
  do {
    const int first = source.expect_register(in).number;
    const int last = in.accept("-") ? source.expect_register(in).number : first;
    members |= first_registers(last + 1) & ~first_registers(first);
  } while (in.accept(","));
  in.expect("}");
  return valued(Kind::list, members);
}

Operand read_operand(const Source& source, Scanner& in) {
  if (in.accept("[")) return read_address(source, in);
  if (in.accept("{")) return read_list(source, in);
  if (in.accept("=")) return valued(Kind::literal, read_immediate(source, in).value);
  if (const auto condition = find_condition(lower_case(in.peek_word()))) {
    if (in.peek_word() == in.rest()) {
      in.word();
      return valued(Kind::condition, static_cast<int>(*condition));
    }
  }
  const auto reg = source.accept_register(in);
  Operand operand = reg ? register_operand(*reg) : read_immediate(source, in);
  if (reg && in.accept("!")) operand.writeback = Writeback::after;
  accept_shift(source, in, operand);
  return operand;
}

}  // namespace

std::optional<Condition> find_condition(std::string_view name) {
  const std::string usual = synonym(name, {{"cs", "hs"}, {"cc", "lo"}});
  for (int i = 0; i <= static_cast<int>(Condition::always); ++i) {
    if (condition_name(static_cast<Condition>(i)) == usual) return static_cast<Condition>(i);
  }
  return std::nullopt;
}

Operand fixed_address(const Source& source, std::int64_t number) {
  if (!source.text.contains('#')) return valued(Kind::memory, number);
  const bool reads_ahead = source.isa.definition->program_counter >= 0;
  return valued(Kind::memory, Int128{reads_ahead ? program_counter(source.context)
                                                 : source.context.own_address()} +
                                  number);
}

Operands read_arm_operands(const Source& source, Scanner& in) {
  Operands operands;
  do {
    operands.push_back(read_operand(source, in));
  } while (in.accept(","));

  // In `add r1, pc, #8`, pc is an address.
  const int pc = source.isa.definition->program_counter;
  if (has_shape(operands, {Kind::reg, Kind::reg, Kind::immediate}) &&
      operands[1].reg.number == pc) {
    operands[1] = valued(Kind::memory, program_counter(source.context));
  }
  return operands;
}

}  // namespace byconst::arm
