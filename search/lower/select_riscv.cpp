// Covers a Sketch with RV32 or RV64 instructions.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "core/bits.hpp"
#include "search/lower/selector.hpp"

namespace byconst {
namespace {

using enum Operation;

std::int64_t low_signed(std::int64_t value, int bits) {
  return static_cast<std::int64_t>(sign_extend(value, bits));
}

bool is_small(std::int64_t value) { return value == low_signed(value, 12); }

// What is left of `value` above its signed low `bits`.
std::int64_t upper(std::int64_t value, int bits) {
  return static_cast<std::int64_t>((Int128{value} - low_signed(value, bits)) >> bits);
}

// The instructions of a constant built twelve bits at a time.
int serial_length(std::int64_t value) {
  const int low = low_signed(value, 12) != 0 ? 1 : 0;
  if (value == low_signed(value, 32)) return is_small(value) ? 1 : 1 + low;
  const std::int64_t high = upper(value, 12);
  return serial_length(high >> std::countr_zero(static_cast<std::uint64_t>(high))) + 1 + low;
}

// The k for which `value` is its signed low word times 1 + 2^k, or 0.
int repeat_distance(std::int64_t value) {
  const auto low = static_cast<std::uint64_t>(low_signed(value, 32));
  const std::uint64_t rest = static_cast<std::uint64_t>(value) - low;
  const int shift = std::countr_zero(rest) - std::countr_zero(low);
  return shift > 0 && shift < 64 && low << shift == rest ? shift : 0;
}

class RiscvSelector final : public Selector {
 public:
  using Selector::Selector;

 private:
  bool has_zba() const { return machine.isa->has(feature_zba); }
  bool is_unsigned_word(Word word) const { return is(word, zext) && amount(word) == 32; }

  // RV64's word instructions read 32 bits and extend the sign, so they serve where the result is
  // that small, and there they spare the zero extension of an operand.
  bool is_narrow(Word word) const override {
    if (word_bits == 32) return true;
    const SketchNode& self = node(word);
    const bool fits = self.signed_bits <= 32 || demand(word) <= 32;
    switch (self.op) {
      case add:
      case sub:
        return fits && demand(word) > 32 &&
               std::ranges::any_of(self.args, [&](Word a) { return is_unsigned_word(a); });
      case mul: return fits;
      case lsr: return is_unsigned_word(self.args[0]);
      case udiv:
      case urem:
        return fits && node(self.args[0]).unsigned_bits <= 32 &&
               node(self.args[1]).unsigned_bits <= 32;
      case sdiv:
      case srem:
        return node(self.args[0]).signed_bits <= 32 && node(self.args[1]).signed_bits <= 32;
      default: return false;
    }
  }

  int operand_demand(Word word) const override {
    return is_comparison(word) && compares_signed_word(word) ? 32 : Selector::operand_demand(word);
  }

  Register op(std::string_view name, bool on_words, Operands sources) {
    return compute(on_words && word_bits == 64 ? std::string(name) + "w" : std::string(name),
                   word_bits, sources);
  }
  Register op(std::string_view name, Operands sources) { return compute(name, word_bits, sources); }

  Register build_signed(std::int64_t value) {
    const Operand zero = direct({0, static_cast<std::uint8_t>(word_bits)});
    if (value == 0) return zero.reg;
    if (is_small(value)) return op("addi", {zero, immediate(value)});
    const std::int64_t low = low_signed(value, 12);
    const bool is_word = value == low_signed(value, 32);
    const auto finish = [&](Register high) {
      return low == 0 ? high : op("addi", is_word, {direct(high), immediate(low)});
    };
    if (is_word) return finish(op("lui", {immediate(upper(value, 12) & 0xFFFFF)}));

    const std::int64_t top = low_signed(upper(value, 32), 32);
    const std::int64_t bottom = low_signed(value, 32);
    const int spare = std::countl_zero(static_cast<std::uint64_t>(value));
    const auto raised =
        static_cast<std::int64_t>(static_cast<std::uint64_t>(value) << spare | low_mask(spare));
    const int serial = std::min(serial_length(value), serial_length(raised) + 1);
    if (const int shift = repeat_distance(value); shift > 0 && serial_length(bottom) + 2 < serial) {
      const Operand part = direct(build_signed(bottom));
      return op("add", {direct(op("slli", {part, immediate(shift)})), part});
    }
    if (serial < serial_length(value))
      return op("srli", {direct(build_signed(raised)), immediate(spare)});
    if (spare == 32 && has_zba()) return op("add.uw", {direct(build_signed(bottom)), zero});
    if (serial_length(bottom) + (top == bottom ? 0 : serial_length(top)) + 2 <=
            serial_length(value) &&
        bottom != 0) {
      const Register first = build_signed(top);
      const Register second = top == bottom ? first : build_signed(bottom);
      return op("add", {direct(op("slli", {direct(first), immediate(32)})), direct(second)});
    }
    const std::int64_t high = upper(value, 12);
    const int zeros = std::countr_zero(static_cast<std::uint64_t>(high));
    return finish(op("slli", {direct(build_signed(high >> zeros)), immediate(12 + zeros)}));
  }

  Register build_constant(std::uint64_t value, int bits) override {
    return build_signed(low_signed(static_cast<std::int64_t>(value), bits));
  }

  std::optional<Register> derive_constant(Register known, Operation how,
                                          std::int64_t amount) override {
    if (how == sub) return op("sub", {direct(build_signed(0)), direct(known)});
    if (!is_small(amount)) return std::nullopt;
    return op(how == add   ? "addi"
              : how == shl ? "slli"
                           : "srli",
              {direct(known), immediate(amount)});
  }

  // Only the low half of a constant counts in a word instruction.
  Operand operand(Word word, bool on_words) {
    return direct(view(in(word, on_words ? 32 : word_bits), word_bits));
  }

  Register plain(std::string_view name, std::string_view with_immediate, bool on_words, Word a,
                 Word b) {
    const auto value = number(b, on_words ? 32 : word_bits);
    if (!with_immediate.empty() && value && is_small(*value))
      return op(with_immediate, on_words, {reg(a), immediate(*value)});
    return op(name, on_words, {operand(a, on_words), operand(b, on_words)});
  }

  Register cover_add(Word a, Word b, bool on_words) {
    const auto value = number(b, word_bits);
    if (value && !is_small(*value) && is_small(*value / 2) && is_small(*value - *value / 2) &&
        !machine.settings.hoist && style.shares) {
      return op(
          "addi", on_words,
          {direct(op("addi", {reg(a), immediate(*value / 2)})), immediate(*value - *value / 2)});
    }
    for (const auto& [scaled, other] : {std::pair(b, a), std::pair(a, b)}) {
      const bool fusable =
          has_zba() && style.fuse && is(scaled, shl) && amount(scaled) <= 3 && !is_covered(scaled);
      if (!fusable || (on_words && word_bits == 64) || (value && is_small(*value))) continue;
      const Word index = arg(scaled, 0);
      const bool unsigned_word = word_bits == 64 && is_unsigned_word(index) && !is_covered(index);
      return op(fmt::format("sh{}add{}", amount(scaled), unsigned_word ? ".uw" : ""),
                {reg(unsigned_word ? arg(index, 0) : index), reg(other)});
    }
    return plain("add", "addi", on_words, a, b);
  }

  Register cover_shift_left(Word word, bool on_words) {
    const Word a = arg(word, 0);
    const auto source = cleared_low_bits(word);
    if (source && amount(word) <= 11 && !(on_words && word_bits == 64))
      return op("andi", {reg(*source), immediate(-(1 << amount(word)))});
    if (absorbs(a, zext) && demand(a) > amount(a) && !(on_words && word_bits == 64)) {
      const int spare = word_bits - amount(a);
      if (amount(a) == 32 && has_zba())
        return op("slli.uw", {reg(arg(a, 0)), immediate(amount(word))});
      if (amount(word) >= spare) return op("slli", {reg(arg(a, 0)), immediate(amount(word))});
      if (amount(a) > 11)
        return op("srli", {direct(op("slli", {reg(arg(a, 0)), immediate(spare)})),
                           immediate(spare - amount(word))});
    }
    return op("slli", on_words, {reg(a), immediate(amount(word))});
  }

  // The low half of `word` with its sign extended.
  Register signed_word(Word word) {
    if (is_unsigned_word(word) && demand(word) <= 32) return signed_word(arg(word, 0));
    if (absorbs(word, shl) && amount(word) <= 11 && is(arg(word, 0), lsr) &&
        amount(arg(word, 0)) == amount(word)) {
      return op("andi",
                {direct(signed_word(arg(arg(word, 0), 0))), immediate(-(1 << amount(word)))});
    }
    const bool has_word_form = absorbs(word, add) || absorbs(word, sub) ||
                               absorbs(word, Operation::select) ||
                               (absorbs(word, shl) && amount(word) < 32);
    if (node(word).signed_bits <= 32 || (is(word, mul) && is_narrow(word))) return in(word);
    return has_word_form ? cover_as(word, true) : op("addiw", {reg(word), immediate(0)});
  }

  // A factor that is shifted up puts the product at the top of a 32-bit word.
  Register extend_product(Word word) {
    const Word product = arg(word, 0);
    const int spare = 32 - amount(word);
    const Register factor = constant(node(arg(product, 1)).value << spare, 32);
    const Register raised =
        op("mul", true, {reg(arg(product, 0)), direct(view(factor, word_bits))});
    return op(is(word, zext) ? "srli" : "srai", true, {direct(raised), immediate(spare)});
  }

  Register cover_extension(Word word) {
    const Word source = arg(word, 0);
    if (is(word, zext)) {
      if (amount(word) <= 11) return op("andi", {reg(source), immediate((1 << amount(word)) - 1)});
      if (amount(word) == 32 && has_zba())
        return op("add.uw", {reg(source), direct(constant(0, word_bits))});
    } else if (amount(word) == 32) {
      return signed_word(source);
    }
    if (amount(word) < 32 && absorbs(source, mul) && is(arg(source, 1), Operation::constant))
      return extend_product(word);
    return extend_by_shifts(word, {"slli", "srli", "srai"});
  }

  // Extending the sign of 32-bit values keeps their unsigned order, and word instructions do that
  // for nothing.
  bool may_compare_words(Word comparison) const {
    const Word bound = arg(comparison, 1);
    return word_bits == 64 && !is(comparison, less) && is_unsigned_word(arg(comparison, 0)) &&
           is(bound, Operation::constant) && node(bound).unsigned_bits <= 32;
  }

  bool compares_signed_word(Word comparison) const {
    return may_compare_words(comparison) && node(arg(arg(comparison, 0), 0)).signed_bits <= 32;
  }

  bool compares_words(Word comparison) const {
    return compares_signed_word(comparison) ||
           (may_compare_words(comparison) && absorbs(arg(comparison, 0), zext));
  }

  Operand left_of(Word comparison) {
    const Word a = arg(comparison, 0);
    return compares_words(comparison) ? direct(signed_word(arg(a, 0))) : reg(a);
  }

  Register cover_less(Word word) {
    const bool on_words = compares_words(word);
    const auto value = number(arg(word, 1), on_words ? 32 : word_bits);
    const Operand left = left_of(word);
    if (value && is_small(*value))
      return op(is(word, less) ? "slti" : "sltiu", {left, immediate(*value)});
    return op(is(word, less) ? "slt" : "sltu", {left, operand(arg(word, 1), on_words)});
  }

  Register cover_at_least(Word word) {
    const auto value = sketch.constant_of(arg(word, 1));
    if (value.value_or(0) == 0) return op("xori", {direct(cover_less(word)), immediate(1)});
    const Register most = constant(*value - 1, compares_words(word) ? 32 : word_bits);
    return op("sltu", {direct(view(most, word_bits)), left_of(word)});
  }

  // A short forward branch keeps one arm. It skips the other arm's last instruction or, failing
  // that, a move.
  Register cover_select(Word comparison, Word if_true, Word if_false, bool on_words) {
    const bool keeps_true = if_false > if_true && absorbs(if_false, node(if_false).op) &&
                            !is(if_false, Operation::constant);
    const Operand right = operand(arg(comparison, 1), compares_words(comparison));
    const Operand left = left_of(comparison);
    const auto arm = [&](Word word) {
      return on_words && word_bits == 64 ? signed_word(word) : in(word);
    };
    const Register kept = arm(keeps_true ? if_true : if_false);
    const Word other = keeps_true ? if_false : if_true;
    const std::size_t before = step_count();
    const Register changed = arm(other);
    const bool is_last = step_count() > before && absorbs(other, node(other).op) &&
                         last_step().constant == 0 && !last_step().skip &&
                         last_step().instruction.operands[0].reg == changed &&
                         is_plain_operation(effects(last_step().instruction).timing);
    if (!is_last) op("mv", {direct(changed)});
    const bool if_below = keeps_true != is(comparison, at_least);
    const std::string name =
        std::string(if_below ? "blt" : "bge") + (is(comparison, less) ? "" : "u");
    Step& step = last_step();
    const Register result = step.instruction.operands[0].reg;
    step.skip = match(*machine.isa, name, {left, right, {.kind = Operand::Kind::label}});
    step.ties = {{result.number, kept.number}};
    return result;
  }

  Register cover_as(Word word, bool on_words) {
    const Word a = node(word).args.front();
    const Word b = node(word).args.back();
    switch (node(word).op) {
      case add: return cover_add(a, b, on_words);
      case sub: return plain("sub", "", on_words, a, b);
      case bit_and: return plain("and", "andi", false, a, b);
      case bit_or: return plain("or", "ori", false, a, b);
      case bit_xor: return plain("xor", "xori", false, a, b);
      case shl: return cover_shift_left(word, on_words);
      case lsr: return op("srli", on_words, {reg(a), immediate(amount(word))});
      case asr: return op("srai", {reg(a), immediate(amount(word))});
      case mul: return plain("mul", "", on_words, a, b);
      case udiv: return plain("divu", "", on_words, a, b);
      case sdiv: return plain("div", "", on_words, a, b);
      case urem: return plain("remu", "", on_words, a, b);
      case srem: return plain("rem", "", on_words, a, b);
      case below:
      case less: return cover_less(word);
      case at_least: return cover_at_least(word);
      case Operation::select: return cover_select(a, arg(word, 1), b, on_words);
      default: return cover_extension(word);
    }
  }

  Register cover(Word word) override { return cover_as(word, is_narrow(word)); }

  std::vector<Register> cover_parts(Word word) override {
    const Operand a = reg(arg(word, 0));
    const Operand b = reg(arg(word, 1));
    const Register high = uses_part(word, 1) ? op(is(word, smull)    ? "mulh"
                                                  : is(word, sumull) ? "mulhsu"
                                                                     : "mulhu",
                                                  {a, b})
                                             : Register{};
    return {uses_part(word, 0) ? op("mul", {a, b}) : Register{}, high};
  }

  void store(Register value, int bits, Register& array, int& offset) override {
    emit(bits == 8    ? "sb"
         : bits == 16 ? "sh"
         : bits == 32 ? "sw"
                      : "sd",
         {direct(view(value, word_bits)), address(array, offset)});
  }
};

}  // namespace

std::unique_ptr<Selector> riscv_selector(const Sketch& sketch, const SelectionStyle& style) {
  return std::make_unique<RiscvSelector>(sketch, style);
}

}  // namespace byconst
