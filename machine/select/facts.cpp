// The part of a Selector that answers questions: who uses a word, how much of it, and what is at
// hand.
#include <algorithm>
#include <bit>

#include "machine/definition.hpp"
#include "machine/select/selector.hpp"

namespace byconst {
namespace {

using enum Operation;

// The low bits of the result depend only on the low bits of the operands.
bool is_modular(Operation op) {
  return op == add || op == sub || op == mul || op == shl || op == bit_and || op == bit_or ||
         op == bit_xor || op == Operation::select;
}

}  // namespace

bool Selector::is_narrow(Ref word) const {
  if (word_bits == narrow_bits) return true;
  if (rules_.is_narrow != nullptr) return rules_.is_narrow(*this, (*this)[word]);
  const SketchNode& self = node(word);
  const auto operands_within = [&](int SketchNode::* size) {
    return std::ranges::all_of(self.args, [&](Word one) { return node(one).*size <= narrow_bits; });
  };
  const bool low_half_is_enough = std::min(demand(word), self.unsigned_bits) <= narrow_bits;
  if (is_modular(self.op))
    return low_half_is_enough && !(self.op == shl && amount(word) >= narrow_bits);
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
    case zext: return amount(word) <= narrow_bits;
    case sext: return demand(word) <= narrow_bits;
    default: return self.op == rotate_narrow;
  }
}

bool Selector::writes_low_half(Ref word) const {
  return is_modular(node(word).op) && is_narrow(word);
}

int Selector::operand_demand(Word word) const {
  if (rules_.operand_demand != nullptr) {
    if (const auto own = rules_.operand_demand(*this, word)) return *own;
  }
  const Operation kind = node(word).op;
  if (kind == zext || kind == sext) return std::min(demand(word), amount(word));
  return is_modular(kind) ? std::min(demand(word), width(word)) : width(word);
}

// How many words of a wide sum have to be made.
int Selector::used_words(Word sum) const {
  int count = static_cast<int>(node(sum).args.size()) / 2;
  while (!uses_part(sum, count - 1)) --count;
  return count;
}

void Selector::count_uses(int output_bits) {
  const auto use = [&](Word word, int read) {
    ++facts_[word].uses;
    facts_[word].demand = std::max(facts_[word].demand, read);
  };
  for (const Word output : sketch.outputs) use(output, output_bits);
  for (Word word = sketch.size(); word-- > 0;) {
    if (!is_used(word)) continue;
    const int read = operand_demand(word);
    const Words& args = node(word).args;
    const bool is_chain = is(word, wide_add) || is(word, wide_sub);
    const int size = static_cast<int>(args.size()) / 2;
    for (int i = 0; i < std::ssize(args); ++i) {
      if (!is_chain || i % size < used_words(word)) use(args[i], read);
    }
  }
}

bool Selector::is_comparison(Ref word) const {
  return is(word, below) || is(word, at_least) || is(word, less);
}

std::int64_t Selector::number(Ref word, int of_bits) const {
  return static_cast<std::int64_t>(sign_extend(node(word).value, of_bits));
}

std::uint64_t Selector::held_value() const {
  const bool has_sign = machine.isa->definition->convention.signs_words;
  return has_sign ? static_cast<std::uint64_t>(sign_extend(value(), bits())) : value();
}

std::optional<Operand> Selector::shifted_constant(std::uint64_t number) const {
  const auto mask = static_cast<std::uint64_t>(low_mask(word_bits));
  number &= mask;
  if (!derives() || number == 0 || std::ranges::contains(constants_, number, &Held::value))
    return std::nullopt;
  for (const auto& [held, known] : constants_) {
    const int up = std::countr_zero(number) - std::countr_zero(held);
    const int down = std::countl_zero(number) - std::countl_zero(held);
    const bool goes_up = up > 0 && (held << up & mask) == number;
    if (!goes_up && (down <= 0 || held >> down != number)) continue;
    return shifted(view(known, word_bits), goes_up ? Shift::lsl : Shift::lsr, goes_up ? up : down);
  }
  return std::nullopt;
}

std::optional<Condition> Selector::held_flags(Ref comparison) const {
  const auto spoils = [](const Selected& step) { return effects(step.instruction).writes_flags; };
  if (held_flags_.comparison != (*this)[comparison] ||
      std::ranges::any_of(std::span(selection_.steps).subspan(held_flags_.since), spoils))
    return std::nullopt;
  return held_flags_.condition;
}

Condition Selector::condition_of(Ref comparison) const {
  if (is(comparison, less))
    return sketch.is_zero(arg(comparison, 1)) ? Condition::mi : Condition::lt;
  return is(comparison, below) ? Condition::lo : Condition::hs;
}

}  // namespace byconst
