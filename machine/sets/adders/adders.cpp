#include "machine/sets/adders/adders.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <charconv>

#include "machine/definition.hpp"
#include "machine/semantics.hpp"

namespace byconst {
namespace {

using adders::Side;
using adders::word_bits;

constexpr int unused_stack_pointer = 63;

void zero(Machine& m) { m.set(0, m.constant(0, word_bits)); }
void negated_sum(Machine& m) { m.set(0, -m.left() - m.right()); }

struct Form {
  const char* name;  // rising, as a Definition keeps its rows
  std::array<int, 2> signs;
  Row::Semantics semantics;
};
constexpr std::array<Form, 6> forms{{{"add", {1, 1}, semantics::add},
                                     {"copy", {1, 0}, semantics::copy},
                                     {"negate", {-1, 0}, semantics::negate},
                                     {"negate_sum", {-1, -1}, negated_sum},
                                     {"subtract", {1, -1}, semantics::subtract},
                                     {"zero", {0, 0}, zero}}};

std::string print(const Isa& isa, const Instruction& instruction, const Spelling& spelling) {
  const auto name = [&](Register reg) {
    return spelling.name ? spelling.name(reg) : isa.register_name(reg);
  };
  const Form& form = forms.at(instruction.row - isa.definition->rows.data());
  const std::size_t sides = instruction.operands.size() - 1;
  std::string text = name(instruction.operands[0].reg);
  text += sides == 0 ? " = 0" : " = ";
  for (std::size_t side = 0; side < sides; ++side) {
    const Operand& operand = instruction.operands[side + 1];
    if (side > 0) text += form.signs[side] < 0 ? " - " : " + ";
    if (side == 0 && form.signs[side] < 0) text += '-';
    if (operand.amount != 0) text += '(';
    text += name(operand.reg);
    if (operand.amount != 0) text += fmt::format(FMT_COMPILE(" << {})"), operand.amount);
  }
  return text;
}

class LineReader {
 public:
  explicit LineReader(std::string_view line) : line_(line), rest_(line) {}

  Instruction read() {
    const Register destination = reg();
    require(take("="));
    const Side first = take("0") ? Side{} : side(take("-") ? -1 : 1);
    Side second;
    if (take("+")) second = side(1);
    if (second.sign == 0 && take("-")) second = side(-1);
    require(take("") && rest_.empty());
    return adders::assign(destination, first, second);
  }

 private:
  void require(bool condition) const {
    if (!condition) throw Error(fmt::format("'{}' is not a step such as v1 = x + (x << 2)", line_));
  }

  bool take(std::string_view word) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t"), rest_.size()));
    if (!rest_.starts_with(word)) return false;
    rest_.remove_prefix(word.size());
    return true;
  }

  int number(int least, int most, int if_missing = -1) {
    int value = if_missing;
    const auto parsed = std::from_chars(rest_.data(), rest_.data() + rest_.size(), value);
    require(parsed.ec != std::errc::result_out_of_range && least <= value && value <= most);
    rest_.remove_prefix(parsed.ptr - rest_.data());
    return value;
  }

  Register reg() {
    if (take("x")) return adders::input;
    if (take("y")) return adders::result(number(1, adders::most_results, 1) - 1);
    require(take("v"));
    return adders::temporary(number(0, Register::none - Register::first_virtual - 1));
  }

  Side side(int sign) {
    if (!take("(")) return {reg(), 0, sign};
    const Register source = reg();
    require(take("<<") && take(""));
    const int shift = number(0, adders::most_shift);
    require(take(")"));
    return {source, shift, sign};
  }

  std::string_view line_;
  std::string_view rest_;
};

void define(Definition& set) {
  set.isa.is_model = true;
  set.isa.word_bits = set.isa.narrow_bits = word_bits;
  set.isa.stack_pointer = {unused_stack_pointer, word_bits};
  set.row_bytes = 0;
  set.notation.print = print;
  set.convention.narrow_bits = word_bits;
  set.convention.arguments = {adders::input.number};
  set.name_register("x", adders::input.number, word_bits);
  for (int i = 0; i < adders::most_results; ++i) {
    set.convention.results.push_back(adders::result(i).number);
    set.name_register(i == 0 ? "y" : fmt::format("y{}", i + 1), adders::result(i).number,
                      word_bits);
  }
  constexpr RegisterSet every = first_registers(1 + adders::most_results);
  const Slot side = slots::source(word_bits, every).where([](const Operand& operand, int) {
    return operand.shift <= Shift::lsl && !operand.index.exists();
  });
  for (const Form& form : forms) {
    Row& row =
        set.add(form.name, {slots::destination(word_bits, every)}, Timing::alu, form.semantics);
    row.slots.insert(row.slots.end(), std::abs(form.signs[0]) + std::abs(form.signs[1]), side);
  }
}

constexpr Family family{"adders", "adders", {}, {}, define};

}  // namespace

namespace adders {

std::span<const Family> families() { return {&family, 1}; }

const Isa& isa() {
  static const Isa& set = Isa::get(family, 0);
  return set;
}

Instruction assign(Register destination, Side first, Side second) {
  if (second.sign > first.sign ? second.sign != 0 : first.sign == 0) std::swap(first, second);
  const auto* form = std::ranges::find(forms, std::array{first.sign, second.sign}, &Form::signs);
  Instruction instruction{&isa().definition->rows.at(form - forms.begin())};
  instruction.operands.push_back({Operand::Kind::reg, destination});
  for (const Side& side : {first, second}) {
    if (side.sign == 0) break;
    instruction.operands.push_back({Operand::Kind::reg,
                                    side.reg,
                                    {},
                                    side.shift != 0 ? Shift::lsl : Shift::none,
                                    static_cast<std::uint8_t>(side.shift)});
  }
  return instruction;
}

int steps(const Program& program) {
  return static_cast<int>(std::ranges::count_if(
      program, [](const Instruction& instruction) { return instruction.operands.size() == 3; }));
}

Instruction read(std::string_view line) { return LineReader(line).read(); }

}  // namespace adders
}  // namespace byconst
