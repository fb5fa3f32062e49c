// Covers a Sketch with x86-64 instructions.
#include <algorithm>
#include <bit>

#include "core/bits.hpp"
#include "search/lower/selector.hpp"

namespace byconst {
namespace {

using enum Operation;

constexpr std::uint16_t rax = 0;
constexpr std::uint16_t rdx = 2;

class X86Selector final : public Selector {
 public:
  using Selector::Selector;

 private:
  bool has_bmi2() const { return machine.isa->has(feature_bmi2); }
  static bool fits_displacement(std::int64_t value) {
    return value == static_cast<std::int32_t>(value);
  }

  Register build_constant(std::uint64_t value, int bits) override {
    const auto number = static_cast<std::int64_t>(value);
    if (value >> 32 == 0) return compute("mov", 32, {immediate(number)});
    return compute(fits_displacement(number) ? "mov" : "movabs", bits, {immediate(number)});
  }

  Register plain(std::string_view name, Word a, Word b, int bits, bool commutes) {
    const Register left = in(a, bits);
    return update(name, left, {last_operand(name, b, bits)}, commutes);
  }

  bool is_scaled(Word word, int bits) const {
    return style.fuse && is(word, shl) && amount(word) <= 3 && width(word) >= bits &&
           !is_covered(word);
  }

  Register load_address(Word base, Word index, std::int64_t offset, int bits) {
    if (is_scaled(base, bits) && !(is_scaled(index, bits) && absorbs(index, shl)))
      std::swap(base, index);
    const Register first = in(base);
    const bool scaled = is_scaled(index, bits);
    return compute(
        "lea", bits,
        {address(first, offset, in(scaled ? arg(index, 0) : index), scaled ? amount(index) : 0)});
  }

  // A byte can be compared where it lies. Comparing 16 bits with an immediate stalls Intel's
  // decoders.
  bool compares_part(Word word) const {
    const Word a = arg(word, 0);
    return !is(word, less) && absorbs(a, zext) && amount(a) == 8 &&
           is(arg(word, 1), Operation::constant) && node(arg(word, 1)).unsigned_bits <= 8;
  }

  // Sets the flags, and gives the suffix of the condition under which the comparison holds or, if
  // `inverts`, fails.
  std::string compare(Word word, bool inverts = false) {
    const Word a = arg(word, 0);
    const int bits = compares_part(word) ? amount(a) : width(word);
    const Operand left = reg(compares_part(word) ? arg(a, 0) : a, bits);
    if (is(word, less) && sketch.is_zero(arg(word, 1))) {
      emit("test", {left, left});
      return inverts ? "ns" : "s";
    }
    emit("cmp", {left, last_operand("cmp", arg(word, 1), bits)});
    if (is(word, less)) return inverts ? "ge" : "l";
    return is(word, below) != inverts ? "b" : "ae";
  }

  Register with_carry(std::string_view name, Word rest, Word comparison, int addend, int bits) {
    const Register base = in(rest, bits);
    compare(comparison);
    return update(name, base, {immediate(addend)});
  }

  // Every sum is first a lea, which needs no move; it becomes an add if the registers allow.
  Register cover_add(Word a, Word b, int bits) {
    for (const auto& [rest, other] : {std::pair(a, b), std::pair(b, a)}) {
      if (absorbs(other, below)) return with_carry("adc", rest, other, 0, bits);
      if (absorbs(other, at_least)) return with_carry("sbb", rest, other, -1, bits);
    }
    const auto offset = number(b, bits);
    if (!offset || !fits_displacement(*offset)) return load_address(a, b, 0, bits);
    if (is_scaled(a, bits)) {
      const Register index = in(arg(a, 0));
      return compute("lea", bits, {address({}, *offset, index, amount(a))});
    }
    if (style.fuse && absorbs(a, add) && width(a) >= bits && !is(arg(a, 1), Operation::constant) &&
        !is_comparison(arg(a, 1))) {
      return load_address(arg(a, 0), arg(a, 1), *offset, bits);
    }
    return compute("lea", bits, {address(in(a), *offset)});
  }

  // Whether the test of `word` for zero can take in the mask or the subtraction that makes it.
  bool tests_directly(Word word) const {
    const auto value = subtracted(word, width(word));
    return value ? fits_displacement(*value) : absorbs(word, zext);
  }

  // Sets the zero flag if `word` is 0. `source` holds it or, if it tests directly, its operand.
  void test_for_zero(Word word, Register source) {
    const int kept = tests_directly(word) ? amount(word) : source.bits;
    if (is(word, add) && tests_directly(word)) {
      emit("cmp", {direct(source), immediate(*subtracted(word, source.bits))});
    } else if (kept >= 8 && std::has_single_bit(static_cast<unsigned>(kept))) {
      emit("test", {direct(view(source, kept)), direct(view(source, kept))});
    } else if (kept < 32) {
      update("and", source, {immediate(static_cast<std::int64_t>(low_mask(kept)))});
    } else {
      update("shl", source, {immediate(word_bits - kept)});
    }
  }

  // The zero is made before the flags are set, since its shortest form changes them.
  Register cover_comparison(Word word) {
    const Word a = arg(word, 0);
    if (is_zero_test(word)) {
      const Register source = tests_directly(a) ? in(arg(a, 0), width(a)) : in(a, width(word));
      const Register zero = constant(0, word_bits);
      test_for_zero(a, source);
      return update(is(word, below) ? "sete" : "setne", view(zero, 8), {});
    }
    in(is(a, Operation::constant) ? arg(word, 1) : compares_part(word) ? arg(a, 0) : a);
    const Register zero = constant(0, word_bits);
    return update("set" + compare(word), view(zero, 8), {});
  }

  // The arm that nothing else needs is the one to overwrite.
  Register cover_select(Word comparison, Word if_true, Word if_false, int bits) {
    const bool inverts =
        style.shares && absorbs(if_true, node(if_true).op) && !absorbs(if_false, node(if_false).op);
    const Operand moved = reg(inverts ? if_false : if_true, bits);
    const Register kept = in(inverts ? if_true : if_false, bits);
    return update("cmov" + compare(comparison, inverts), kept, {moved});
  }

  Register cover_sub(Word a, Word b, int bits) {
    if (absorbs(b, below)) return with_carry("sbb", a, b, 0, bits);
    if (absorbs(b, at_least)) return with_carry("adc", a, b, -1, bits);
    return sketch.is_zero(a) ? update("neg", in(b, bits), {}) : plain("sub", a, b, bits, false);
  }

  Register cover_shift_left(Word word, int bits) {
    const auto source = cleared_low_bits(word);
    if (source && amount(word) < 32)
      return update("and", in(*source, bits), {immediate(-(std::int64_t{1} << amount(word)))});
    const Register a = in(arg(word, 0));
    if (amount(word) == 1) return compute("lea", bits, {address(a, 0, a)});
    if (amount(word) <= 3 && style.fuse)
      return compute("lea", bits, {address({}, 0, a, amount(word))});
    return update("shl", view(a, bits), {immediate(amount(word))});
  }

  Register cover_extension(Word word, int bits) {
    const Word source = arg(word, 0);
    const bool zero = is(word, zext);
    const int kept = amount(word);
    if (kept == 8 || kept == 16)
      return compute(zero ? "movzx" : "movsx", bits, {reg(source, kept)});
    if (kept == 32 && !zero) return compute("movsxd", 64, {reg(source, 32)});
    if (kept == 32)
      return writes_low_half(source) ? in(source) : compute("mov", 32, {reg(source, 32)});
    if (!zero) return extend_by_shifts(word, {"shl", "shr", "sar"});
    const auto mask = static_cast<std::uint64_t>(low_mask(kept));
    const Register whole = in(source, bits);
    return update(
        "and", whole,
        {kept < 32 ? immediate(static_cast<std::int64_t>(mask)) : direct(constant(mask, 64))},
        true);
  }

  Register cover_division(Word word, int bits) {
    const bool is_signed = is(word, sdiv) || is(word, srem);
    const Register low = in(arg(word, 0), bits);
    const Operand divisor = reg(arg(word, 1), bits);
    const Register high = is_signed ? fresh(bits) : constant(0, bits);
    if (is_signed)
      emit(bits == 32 ? "cdq" : "cqo", {}).pins = {{low.number, rax}, {high.number, rdx, true}};
    const Register quotient = fresh(bits);
    const Register remainder = fresh(bits);
    emit(is_signed ? "idiv" : "div", {divisor}).pins = {{low.number, rax},
                                                        {high.number, rdx},
                                                        {quotient.number, rax, true},
                                                        {remainder.number, rdx, true}};
    return is(word, udiv) || is(word, sdiv) ? quotient : remainder;
  }

  Register cover(Word word) override {
    const Word a = node(word).args.front();
    const Word b = node(word).args.back();
    const int bits = width(word);
    switch (node(word).op) {
      case add: return cover_add(a, b, bits);
      case sub: return cover_sub(a, b, bits);
      case bit_and: return plain("and", a, b, bits, true);
      case bit_or: return plain("or", a, b, bits, true);
      case bit_xor: return plain("xor", a, b, bits, true);
      case shl: return cover_shift_left(word, bits);
      case lsr:
      case asr:
        return update(is(word, lsr) ? "shr" : "sar", in(a, bits),
                      {immediate(std::min(amount(word), bits - 1))});
      case rotate:
      case rotate32: return update("ror", in(a, bits), {immediate(amount(word))});
      case mul: {
        const Register left = in(a, bits);
        return binary("imul", left, last_operand("imul", b, bits), true);
      }
      case udiv:
      case sdiv:
      case urem:
      case srem: return cover_division(word, bits);
      case Operation::select: return cover_select(a, arg(word, 1), b, bits);
      case below:
      case at_least:
      case less: return cover_comparison(word);
      default: return cover_extension(word, bits);
    }
  }

  std::vector<Register> cover_parts(Word word) override {
    if (is(word, wide_add)) return carry_chain(word, {"add", "adc", "adc"});
    if (is(word, wide_sub)) return carry_chain(word, {"sub", "sbb", "sbb"});
    const Operand a = reg(arg(word, 0));
    const Register b = in(arg(word, 1));
    const Register low = fresh(64);
    const Register high = fresh(64);
    if (is(word, umull) && has_bmi2() && style.fuse) {
      emit("mulx", {direct(high), direct(low), a}).pins = {{b.number, rdx}};
    } else {
      emit(is(word, umull) ? "mul" : "imul", {a}).pins = {
          {b.number, rax}, {low.number, rax, true}, {high.number, rdx, true}};
    }
    return {low, high};
  }

  void store(Register value, int bits, Register& array, int& offset) override {
    emit("mov", {address(array, offset), direct(view(value, bits))});
  }
};

}  // namespace

std::unique_ptr<Selector> x86_selector(const Sketch& sketch, const SelectionStyle& style) {
  return std::make_unique<X86Selector>(sketch, style);
}

}  // namespace byconst
