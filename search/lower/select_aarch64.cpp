// Covers a Sketch with AArch64 instructions.
#include <algorithm>

#include "core/bits.hpp"
#include "search/lower/selector.hpp"

namespace byconst {
namespace {

using enum Operation;

class Aarch64Selector final : public Selector {
 public:
  using Selector::Selector;

 private:
  // 'u' or 's' if the product is of 32-bit factors, which umull and smull extend for themselves.
  char long_kind(Word product) const {
    const SketchNode& a = node(arg(product, 0));
    const SketchNode& b = node(arg(product, 1));
    if (is_narrow(product)) return 0;
    return std::max(a.unsigned_bits, b.unsigned_bits) <= 32 ? 'u'
           : std::max(a.signed_bits, b.signed_bits) <= 32   ? 's'
                                                            : '\0';
  }

  int operand_demand(Word word) const override {
    return is(word, mul) && long_kind(word) != 0 ? 32 : Selector::operand_demand(word);
  }

  Register build_constant(std::uint64_t value, int bits) override {
    if (value >> 32 == 0) bits = 32;
    const auto halfword = [](std::uint64_t v, int i) {
      return static_cast<std::uint16_t>(v >> 16 * i);
    };
    const auto patches = [&](std::uint64_t start) {
      int count = 0;
      for (int i = 0; i < bits / 16; ++i) count += halfword(start, i) != halfword(value, i) ? 1 : 0;
      return count;
    };
    // Start from the nearest value that one instruction loads, then patch halfwords.
    std::uint64_t start = 0;
    const auto consider = [&](std::uint64_t candidate) {
      candidate &= static_cast<std::uint64_t>(low_mask(bits));
      if (patches(candidate) < patches(start) &&
          takes("mov", {any(bits), immediate(static_cast<std::int64_t>(candidate))}))
        start = candidate;
    };
    consider(value);
    for (int i = 0; i < bits / 16; ++i) {
      const std::uint64_t field = 0xFFFFULL << 16 * i;
      consider(value & field);
      consider(value | ~field);
      consider(halfword(value, i) * 0x0001000100010001ULL);
      consider((value >> 32 * (i % 2) & 0xFFFFFFFF) * 0x100000001ULL);
    }
    if (patches(start) > 0 && style.literals == SelectionStyle::Pool::preferred) {
      return compute("ldr", bits,
                     {{.kind = Operand::Kind::literal, .value = static_cast<std::int64_t>(value)}});
    }
    Register built = compute("mov", bits, {immediate(static_cast<std::int64_t>(start))});
    for (int i = 0; i < bits / 16; ++i) {
      if (halfword(start, i) == halfword(value, i)) continue;
      built = update("movk", built,
                     {{.kind = Operand::Kind::immediate,
                       .shift = i == 0 ? Shift::none : Shift::lsl,
                       .amount = static_cast<std::uint8_t>(16 * i),
                       .value = halfword(value, i)}});
    }
    return built;
  }

  std::optional<Register> derive_constant(Register known, Operation op,
                                          std::int64_t amount) override {
    if (op == sub) return compute("neg", 64, {direct(known)});
    if (amount < -4095 || amount > 4095) return std::nullopt;
    const std::string_view name = op == shl    ? "lsl"
                                  : op == lsr  ? "lsr"
                                  : amount > 0 ? "add"
                                               : "sub";
    return compute(name, 64, {direct(known), immediate(std::abs(amount))});
  }

  int distance(Word shift) const { return std::min(amount(shift), width(shift) - 1); }

  bool is_free_shift(Word word, int bits) const {
    if (!style.fuse || is_covered(word)) return false;
    if (is(word, shl)) return amount(word) < bits && width(word) >= bits;
    return (is(word, lsr) || is(word, asr)) && width(word) == bits;
  }

  Operand flexible(std::string_view name, Word word, int bits) {
    if (!is_free_shift(word, bits)) return last_operand(name, word, bits);
    return shifted(in(arg(word, 0), bits),
                   is(word, shl)   ? Shift::lsl
                   : is(word, lsr) ? Shift::lsr
                                   : Shift::asr,
                   distance(word));
  }

  // Whether taking in `shift` would slow the path from `other`, which is likely to come later.
  bool delays(Word shift, Word other) const {
    const bool is_far = is(shift, lsr) || is(shift, asr) || (is(shift, shl) && amount(shift) > 4);
    const Cpu& cpu = *machine.cpu;
    return is_far && style.shares && machine.settings.goal == Goal::speed && cpu.out_of_order &&
           cpu.timing(Timing::alu_shifted).latency > cpu.timing(Timing::alu).latency &&
           other > arg(shift, 0);
  }

  Register plain(std::string_view name, Word a, Word b, int bits, bool commutes) {
    const bool better_last =
        is_free_shift(a, bits) && (!is_free_shift(b, bits) || !absorbs(b, node(b).op));
    if (commutes && better_last && !is(b, Operation::constant)) std::swap(a, b);
    const Operand left = reg(a, bits);
    return compute(name, bits, {left, delays(b, a) ? reg(b, bits) : flexible(name, b, bits)});
  }

  // Whether the test of `word` for zero can take in the mask or the subtraction that makes it.
  bool tests_directly(Word word) const {
    const auto value = subtracted(word, width(word));
    return value ? takes_immediate("cmp", 32, *value) : absorbs(word, zext) && amount(word) != 32;
  }

  Condition compare_directly(Word word) {
    const Word a = arg(word, 0);
    if (!flags_hold(word)) {
      const auto mask = static_cast<std::int64_t>(low_mask(amount(a)));
      emit(is(a, zext) ? "tst" : "cmp",
           {reg(arg(a, 0), width(a)), immediate(subtracted(a, width(a)).value_or(mask))});
      note_flags(word);
    }
    return is(word, below) ? Condition::eq : Condition::ne;
  }

  // Whether it compares a narrow value with its greatest, which needs no extension first.
  bool tests_all_ones(Word word) const {
    const Word a = arg(word, 0);
    return style.fuse && !is(word, less) && absorbs(a, zext) && amount(a) < 32 &&
           sketch.constant_of(arg(word, 1)) == low_mask(amount(a));
  }

  Condition compare(Word word) {
    if (is_zero_test(word) && tests_directly(arg(word, 0))) return compare_directly(word);
    if (tests_all_ones(word)) {
      if (!flags_hold(word))
        compute("bics", 32, {reg(arg(word, 1), 32), reg(arg(arg(word, 0), 0), 32)});
      note_flags(word);
      return is(word, below) ? Condition::ne : Condition::eq;
    }
    const Condition condition = condition_of(word);
    if (flags_hold(word)) return condition;
    const int bits = width(word);
    const Operand left = reg(arg(word, 0), bits);
    const auto value = number(arg(word, 1), bits);
    if (value && *value < 0 && *value > -4096) {
      emit("cmn", {left, immediate(-*value)});
    } else {
      emit("cmp", {left, flexible("cmp", arg(word, 1), bits)});
    }
    note_flags(word);
    return condition;
  }

  bool absorbs_comparison(Word word) const {
    return is_comparison(word) && absorbs(word, node(word).op);
  }

  // The product, alone or added to or taken from `addend`.
  Register multiply(Word product, std::optional<Word> addend, bool subtracts, int bits) {
    const char kind = bits == 64 ? long_kind(product) : '\0';
    const int factor_bits = kind != 0 ? 32 : bits;
    const std::string stem = !addend ? "mul" : subtracts ? "msub" : "madd";
    const std::string name = kind != 0 ? kind + stem + "l" : stem;
    const Operand a = reg(arg(product, 0), factor_bits);
    const Operand b = reg(arg(product, 1), factor_bits);
    return addend ? compute(name, bits, {a, b, reg(*addend, bits)}) : compute(name, bits, {a, b});
  }

  bool accumulates(Word product, int bits) const {
    return style.fuse && absorbs(product, mul) && width(product) >= bits;
  }

  // How an add of this width can extend its last operand to `word`.
  Shift free_extension(Word word, int bits) const {
    if (!style.fuse || is_covered(word) || !(is(word, zext) || is(word, sext)) ||
        std::min(demand(word), bits) <= amount(word))
      return Shift::none;
    const bool zero = is(word, zext);
    if (amount(word) == 8) return zero ? Shift::uxtb : Shift::sxtb;
    if (amount(word) == 16) return zero ? Shift::uxth : Shift::sxth;
    if (amount(word) != 32 || !absorbs(word, node(word).op)) return Shift::none;
    return zero ? Shift::uxtw : Shift::sxtw;
  }

  Register add_extended(Register a, Word extension, Shift kind, int places = 0) {
    return compute("add", a.bits, {direct(a), shifted(in(arg(extension, 0), 32), kind, places)});
  }

  Register cover_add(Word a, Word b, int bits) {
    for (const auto& [rest, other] : {std::pair(a, b), std::pair(b, a)}) {
      if (accumulates(other, bits)) return multiply(other, rest, false, bits);
      if (absorbs_comparison(other))
        return compute("cinc", bits, {reg(rest, bits), when(compare(other))});
      if (!style.shares && absorbs(other, shl) && amount(other) <= 4 &&
          !is(rest, Operation::constant)) {
        const Shift kind = free_extension(arg(other, 0), bits);
        if (kind != Shift::none)
          return add_extended(in(rest, bits), arg(other, 0), kind, amount(other));
      }
      if (free_extension(other, bits) == Shift::none || is(rest, Operation::constant) ||
          (is_free_shift(rest, bits) && is(rest, shl)))
        continue;
      const Shift extension = free_extension(other, bits);
      return add_extended(in(rest, bits), other, extension);
    }
    const auto value = number(b, bits);
    if (value && *value < 0 && *value > -(1 << 24) && takes_immediate("sub", bits, -*value))
      return compute("sub", bits, {reg(a, bits), immediate(-*value)});
    return plain("add", a, b, bits, true);
  }

  Register cover_sub(Word a, Word b, int bits) {
    if (accumulates(b, bits)) return multiply(b, a, true, bits);
    if (style.shares && is(b, asr) && node(b).signed_bits == 1 && arg(b, 0) == a &&
        free_extension(a, bits) != Shift::none && amount(a) < 32) {
      const Register sign =
          compute("ubfx", 32, {reg(arg(a, 0), 32), immediate(amount(a) - 1), immediate(1)});
      return add_extended(view(sign, bits), a, free_extension(a, bits));
    }
    if (!sketch.is_zero(a)) return plain("sub", a, b, bits, false);
    if (absorbs_comparison(b)) return compute("csetm", bits, {when(compare(b))});
    return compute("neg", bits, {flexible("neg", b, bits)});
  }

  Register cover_shift_left(Word word, int bits) {
    const Word a = arg(word, 0);
    if (const auto source = cleared_low_bits(word))
      return compute(
          "and", bits,
          {reg(*source, bits), immediate(static_cast<std::int64_t>(~0ULL << amount(word)))});
    const bool extends =
        absorbs(a, zext) || absorbs(a, sext) || (!style.shares && (is(a, zext) || is(a, sext)));
    if (extends && demand(a) > amount(a) && amount(a) + amount(word) <= bits) {
      return compute(is(a, zext) ? "ubfiz" : "sbfiz", bits,
                     {reg(arg(a, 0), bits), immediate(amount(word)), immediate(amount(a))});
    }
    if (amount(word) == 1) return compute("add", bits, {reg(a, bits), reg(a, bits)});
    return compute("lsl", bits, {reg(a, bits), immediate(amount(word))});
  }

  Register cover_extension(Word word) {
    const Word source = arg(word, 0);
    const bool zero = is(word, zext);
    const int kept = amount(word);
    int bits = width(word);
    if ((absorbs(source, lsr) || absorbs(source, asr)) && amount(source) + kept <= width(source) &&
        width(source) >= bits) {
      bits = width(source);
      return compute(zero ? "ubfx" : "sbfx", bits,
                     {reg(arg(source, 0), bits), immediate(amount(source)), immediate(kept)});
    }
    if (absorbs(source, shl) && amount(source) < kept) {
      return compute(
          zero ? "ubfiz" : "sbfiz", bits,
          {reg(arg(source, 0), bits), immediate(amount(source)), immediate(kept - amount(source))});
    }
    if (!zero) return compute("sbfx", bits, {reg(source, bits), immediate(0), immediate(kept)});
    if (kept != 32)
      return compute("and", bits,
                     {reg(source, bits), immediate(static_cast<std::int64_t>(low_mask(kept)))});
    return writes_low_half(source) ? in(source) : compute("mov", 32, {reg(source, 32)});
  }

  // A bit field can come straight from what an extension would read.
  Register cover_shift_right(Word word, int bits) {
    const Word a = arg(word, 0);
    const bool is_signed = is(a, sext);
    const bool sign_alone = is_signed && is(word, lsr) && amount(word) == word_bits - 1;
    if (style.fuse && (sign_alone || is(a, is(word, asr) ? sext : zext)) && amount(a) < 32) {
      const int lowest = std::min(amount(word), amount(a) - 1);
      return compute(is(word, asr) ? "sbfx" : "ubfx", bits,
                     {reg(arg(a, 0), bits), immediate(lowest), immediate(amount(a) - lowest)});
    }
    return compute(is(word, asr) ? "asr" : "lsr", bits, {reg(a, bits), immediate(distance(word))});
  }

  Register cover_xor(Word a, Word b, int bits) {
    if (number(b, bits) != 1 || !absorbs(a, zext) || amount(a) != 1)
      return plain("eor", a, b, bits, true);
    const Operand source = reg(arg(a, 0), 32);
    return compute("bic", 32, {reg(b, 32), source});
  }

  Register cover_select(Word comparison, Word if_true, Word if_false, int bits) {
    const Operand otherwise = reg(if_false, bits);
    if (absorbs(if_true, sub) && sketch.is_zero(arg(if_true, 0))) {
      const Operand negated = reg(arg(if_true, 1), bits);
      return compute("csneg", bits, {otherwise, negated, when(opposite(compare(comparison)))});
    }
    return compute("csel", bits, {reg(if_true, bits), otherwise, when(compare(comparison))});
  }

  Register cover(Word word) override {
    const Word a = node(word).args.front();
    const Word b = node(word).args.back();
    const int bits = width(word);
    switch (node(word).op) {
      case add: return cover_add(a, b, bits);
      case sub: return cover_sub(a, b, bits);
      case bit_and: return plain("and", a, b, bits, true);
      case bit_or: return plain("orr", a, b, bits, true);
      case bit_xor: return cover_xor(a, b, bits);
      case shl: return cover_shift_left(word, bits);
      case lsr:
      case asr: return cover_shift_right(word, bits);
      case rotate:
      case rotate32: return compute("ror", bits, {reg(a, bits), immediate(amount(word))});
      case mul: return multiply(word, std::nullopt, false, bits);
      case udiv: return compute("udiv", bits, {reg(a, bits), reg(b, bits)});
      case sdiv: return compute("sdiv", bits, {reg(a, bits), reg(b, bits)});
      case Operation::select: return cover_select(a, arg(word, 1), b, bits);
      default:
        return is_comparison(word) ? compute("cset", 32, {when(compare(word))})
                                   : cover_extension(word);
    }
  }

  std::vector<Register> cover_parts(Word word) override {
    if (is(word, wide_add)) return carry_chain(word, {"adds", "adcs", "adc"});
    if (is(word, wide_sub)) return carry_chain(word, {"subs", "sbcs", "sbc"});
    const Operand a = reg(arg(word, 0));
    const Operand b = reg(arg(word, 1));
    const Register high =
        uses_part(word, 1) ? compute(is(word, smull) ? "smulh" : "umulh", 64, {a, b}) : Register{};
    return {uses_part(word, 0) ? compute("mul", 64, {a, b}) : Register{}, high};
  }

  void store(Register value, int bits, Register& array, int& offset) override {
    emit(bits == 8 ? "strb" : bits == 16 ? "strh" : "str", {direct(value), address(array, offset)});
  }
};

}  // namespace

std::unique_ptr<Selector> aarch64_selector(const Sketch& sketch, const SelectionStyle& style) {
  return std::make_unique<Aarch64Selector>(sketch, style);
}

}  // namespace byconst
