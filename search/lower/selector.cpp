#include "search/lower/selector.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/bits.hpp"

namespace byconst {
namespace {

using enum Operation;

// The low bits of the result depend only on the low bits of the operands.
bool is_modular(Operation op) {
  return op == add || op == sub || op == mul || op == shl || op == bit_and || op == bit_or ||
         op == bit_xor || op == Operation::select;
}

void list_values(Step& step) {
  const auto note = [](auto& values, Value value) {
    if (!std::ranges::contains(values, value)) values.push_back(value);
  };
  for (const Tie& tie : step.ties) note(step.sources, tie.source);
  for (const Pin& pin : step.pins)
    pin.is_result ? note(step.results, pin.value) : note(step.sources, pin.value);
  for (const Use& use : step.effects.uses) {
    if (!use.reg.is_virtual()) continue;
    const bool is_result =
        use.written || std::ranges::contains(step.ties, use.reg.number, &Tie::result);
    is_result ? note(step.results, use.reg.number) : note(step.sources, use.reg.number);
  }
}

}  // namespace

Selector::Selector(const Sketch& source, const SelectionStyle& chosen_style)
    : sketch(source),
      machine(source.machine()),
      style(chosen_style),
      word_bits(machine.word),
      registers_(source.size()),
      uses_(source.size()),
      demands_(source.size()) {
  selection_.steps.reserve(source.size());
}

bool Selector::is_narrow(Word word) const {
  if (word_bits == 32) return true;
  const SketchNode& self = node(word);
  const auto operands_within = [&](int SketchNode::* bits) {
    return std::ranges::all_of(self.args, [&](Word a) { return node(a).*bits <= 32; });
  };
  const bool low_half_is_enough = demand(word) <= 32 || self.unsigned_bits <= 32;
  if (is_modular(self.op)) return low_half_is_enough && !(self.op == shl && self.value >= 32);
  switch (self.op) {
    case lsr:
    case udiv:
    case urem: return operands_within(&SketchNode::unsigned_bits);
    case below:
    case at_least:
      return operands_within(&SketchNode::unsigned_bits) ||
             operands_within(&SketchNode::signed_bits);
    case asr:
    case sdiv:
    case srem: return low_half_is_enough && operands_within(&SketchNode::signed_bits);
    case less: return operands_within(&SketchNode::signed_bits);
    case zext: return self.value <= 32;
    case sext: return demand(word) <= 32;
    default: return self.op == rotate32;
  }
}

bool Selector::writes_low_half(Word word) const {
  return is_modular(node(word).op) && is_narrow(word);
}

int Selector::operand_demand(Word word) const {
  const Operation op = node(word).op;
  if (op == zext || op == sext) return std::min(demand(word), amount(word));
  return is_modular(op) ? std::min(demand(word), width(word)) : width(word);
}

// How many words of a wide sum have to be made.
int Selector::used_words(Word sum) const {
  int count = static_cast<int>(node(sum).args.size()) / 2;
  while (!uses_part(sum, count - 1)) --count;
  return count;
}

void Selector::count_uses(int output_bits) {
  const auto use = [&](Word word, int bits) {
    ++uses_[word];
    demands_[word] = std::max(demands_[word], bits);
  };
  for (const Word output : sketch.outputs) use(output, output_bits);
  for (Word word = sketch.size(); word-- > 0;) {
    if (uses_[word] == 0) continue;
    const int bits = operand_demand(word);
    const Words& args = node(word).args;
    const bool is_chain = is(word, wide_add) || is(word, wide_sub);
    const int size = static_cast<int>(args.size()) / 2;
    for (int i = 0; i < std::ssize(args); ++i) {
      if (!is_chain || i % size < used_words(word)) use(args[i], bits);
    }
  }
}

bool Selector::store_pair(Register /*first*/, Register /*second*/, Register /*array*/,
                          int /*offset*/) {
  return false;
}

void Selector::store_outputs(Register array, int bits) {
  const std::vector<Word>& outputs = sketch.outputs;
  int offset = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i, offset += bits / 8) {
    const Register value = in(outputs[i], std::max(bits, 32));
    const bool pairs = style.pairs_stores && bits == word_bits && i + 1 < outputs.size();
    if (pairs && store_pair(value, in(outputs[i + 1]), array, offset)) {
      ++i;
      offset += bits / 8;
    } else {
      store(value, bits, array, offset);
    }
  }
}

Selection Selector::run(const Delivery& delivery) {
  count_uses(delivery.bits);
  selection_.inputs.resize(delivery.input_count);
  Register array;
  if (delivery.stored) {
    array = fresh(word_bits);
    selection_.inputs.emplace_back(array.number);
  }
  if (style.last_output_first) in(sketch.outputs.back(), std::max(delivery.bits, 32));
  if (delivery.stored) {
    store_outputs(array, delivery.bits);
  } else {
    for (const Word output : sketch.outputs)
      selection_.outputs.push_back(in(output, std::max(delivery.bits, 32)).number);
  }
  for (Step& step : selection_.steps) {
    step.effects = effects(step.instruction);
    if (step.skip) step.effects = predicated(effects(*step.skip), step.effects);
    list_values(step);
  }
  return std::move(selection_);
}

Register Selector::in(Word word, int bits) {
  const SketchNode& self = node(word);
  if (self.op == Operation::constant) return constant(self.value, bits);
  const bool is_extension = self.op == zext || self.op == sext;
  if (is_extension && demand(word) <= amount(word)) return in(self.args[0], bits);
  if (!is_covered(word)) {
    const Word outer = std::exchange(covering_, word);
    if (self.op == input) {
      registers_[word] = fresh(word_bits);
      selection_.inputs[self.value] = registers_[word].number;
    } else if (self.op == part) {
      const Word whole = self.args[0];
      if (!parts_.contains(whole)) parts_[whole] = cover_parts(whole);
      registers_[word] = parts_[whole][self.value];
    } else {
      registers_[word] = cover(word);
    }
    covering_ = outer;
  }
  return view(registers_[word], bits);
}

Register Selector::fresh(int bits) {
  return {static_cast<Value>(selection_.value_end++), static_cast<std::uint8_t>(bits)};
}

bool Selector::is_comparison(Word word) const {
  return is(word, below) || is(word, at_least) || is(word, less);
}

bool Selector::is_zero_test(Word word) const {
  return (is(word, below) || is(word, at_least)) && sketch.constant_of(arg(word, 1)) == 1U;
}

bool Selector::absorbs(Word word, Operation op) const { return is(word, op) && uses_[word] == 1; }

bool Selector::uses_part(Word whole, int index) const { return uses_[whole + 1 + index] != 0; }

std::optional<std::int64_t> Selector::number(Word word, int bits) const {
  const auto value = sketch.constant_of(word);
  if (!value) return std::nullopt;
  return static_cast<std::int64_t>(sign_extend(*value, bits));
}

std::optional<std::int64_t> Selector::subtracted(Word word, int bits) const {
  const auto addend = absorbs(word, add) ? sketch.constant_of(arg(word, 1)) : std::nullopt;
  if (!addend) return std::nullopt;
  return static_cast<std::int64_t>(sign_extend(-*addend, bits));
}

std::optional<Word> Selector::cleared_low_bits(Word word) const {
  const Word inner = arg(word, 0);
  if (!(is(inner, lsr) || is(inner, asr)) || amount(inner) != amount(word) ||
      width(inner) < width(word))
    return std::nullopt;
  return arg(inner, 0);
}

Operand Selector::any(int bits, int which) {
  return direct(
      {static_cast<Value>(Register::first_virtual + which), static_cast<std::uint8_t>(bits)});
}

bool Selector::takes(std::string_view name, Operands operands) const {
  const auto instruction = match(*machine.isa, name, operands);
  const bool restricted = machine.settings.no_mul || machine.settings.constant_time;
  return instruction && (!restricted || machine.allows(effects(*instruction).timing));
}

bool Selector::takes_immediate(std::string_view name, int bits, std::int64_t value) const {
  return takes(name, {any(bits), any(bits, 1), immediate(value)}) ||
         takes(name, {any(bits), immediate(value)});
}

Operand Selector::last_operand(std::string_view name, Word word, int bits) {
  const auto value = number(word, bits);
  return value && takes_immediate(name, bits, *value) ? immediate(*value) : reg(word, bits);
}

Step& Selector::emit(std::string_view name, std::span<const Operand> operands) {
  auto instruction = machine.isa->match(name, operands);
  if (!instruction)
    throw std::logic_error("no row of " + std::string(name) + " takes the selected operands");
  selection_.steps.push_back({.instruction = std::move(*instruction), .word = covering_});
  return last_step();
}

Register Selector::compute(std::string_view name, int bits, Operands sources) {
  const Register result = fresh(bits);
  boost::container::small_vector<Operand, 4> operands{direct(result)};
  operands.insert(operands.end(), sources);
  emit(name, std::span(operands.data(), operands.size()));
  return result;
}

Register Selector::update(std::string_view name, Register source, Operands others, bool commutes) {
  const Register result = compute(name, source.bits, others);
  Step& step = last_step();
  step.ties.push_back({result.number, source.number});
  step.commutes = commutes && step.instruction.operands.back().kind == Operand::Kind::reg;
  return result;
}

Register Selector::binary(std::string_view name, Register a, const Operand& b, bool commutes) {
  if (takes(name, {direct({static_cast<Value>(selection_.value_end), a.bits}), direct(a), b})) {
    return compute(name, a.bits, {direct(a), b});
  }
  return update(name, a, {b}, commutes);
}

bool Selector::flags_hold(Word comparison) const {
  const auto spoils = [](const Step& step) { return effects(step.instruction).writes_flags; };
  return style.shares && compared_.first == comparison &&
         std::ranges::none_of(std::span(selection_.steps).subspan(compared_.second), spoils);
}

Condition Selector::condition_of(Word comparison) const {
  if (is(comparison, less) && sketch.is_zero(arg(comparison, 1))) return Condition::mi;
  return is(comparison, below)      ? Condition::lo
         : is(comparison, at_least) ? Condition::hs
                                    : Condition::lt;
}

Register Selector::extend_by_shifts(
    Word word, const std::array<std::string_view, 3>& left_logical_arithmetic) {
  const auto [left, logical, arithmetic] = left_logical_arithmetic;
  const int spare = word_bits - amount(word);
  Word source = arg(word, 0);
  int distance = spare;
  const bool from_right =
      absorbs(source, lsr) && width(source) == word_bits && amount(source) < spare;
  if (from_right || (absorbs(source, shl) && amount(source) < amount(word))) {
    distance += from_right ? -amount(source) : amount(source);
    source = arg(source, 0);
  }
  const Register raised = binary(left, in(source), immediate(distance));
  return binary(is(word, zext) ? logical : arithmetic, raised, immediate(spare));
}

bool Selector::is_own_carry(Word sum, Word carry) const {
  if (!absorbs(sum, part) || !absorbs(carry, part) || carry != sum + 1) return false;
  const SketchNode& whole = node(arg(sum, 0));
  return whole.op == wide_add && whole.args.size() == 4 && sketch.is_zero(whole.args[1]) &&
         sketch.is_zero(whole.args[3]);
}

// Every operand is in place before the first instruction, so that nothing disturbs the carry.
std::vector<Register> Selector::carry_chain(Word word,
                                            const std::array<std::string_view, 3>& names) {
  const int count = used_words(word);
  const int second = static_cast<int>(node(word).args.size()) / 2;
  const bool adds = is(word, wide_add);
  const auto name = [&](int i) { return names[i == 0 ? 0 : i + 1 < count ? 1 : 2]; };
  const bool ends_in_borrow =
      !adds && count > 1 && arg(word, count - 1) == arg(word, second + count - 1);
  std::vector<std::pair<Register, Operand>> operands;
  for (int i = 0; i < count - (ends_in_borrow ? 1 : 0); ++i) {
    Word a = arg(word, i);
    Word b = arg(word, second + i);
    if (adds && (is(a, Operation::constant) || absorbs(a, shl) || absorbs(a, lsr))) std::swap(a, b);
    const Register left = in(a);
    operands.emplace_back(left, last_operand(name(i), b, word_bits));
  }
  std::vector<Register> words;
  words.reserve(count);
  for (const auto& [left, right] : operands)
    words.push_back(binary(name(static_cast<int>(words.size())), left, right, adds));
  if (ends_in_borrow) words.push_back(binary(names[2], words.back(), direct(words.back())));
  return words;
}

Selection select_instructions(const Sketch& sketch, const Delivery& delivery,
                              const SelectionStyle& style) {
  const auto selector = [&] {
    switch (sketch.machine().isa->family) {
      case Family::thumb1: return thumb1_selector(sketch, style);
      case Family::aarch64: return aarch64_selector(sketch, style);
      case Family::rv32:
      case Family::rv64: return riscv_selector(sketch, style);
      case Family::x86_64: return x86_selector(sketch, style);
      default: return arm_selector(sketch, style);
    }
  };
  return selector()->run(delivery);
}

}  // namespace byconst
