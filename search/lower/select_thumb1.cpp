// Covers a Sketch with the Thumb instructions of ARMv6-M.
#include <bit>

#include "search/lower/selector.hpp"

namespace byconst {
namespace {

using enum Operation;

class Thumb1Selector final : public Selector {
 public:
  using Selector::Selector;

 private:
  static constexpr std::uint32_t largest_immediate = 255;

  Register with_immediate(std::string_view name, Register source, std::int64_t value) {
    return binary(name, source, immediate(value));
  }

  Register build_constant(std::uint64_t wide, int /*bits*/) override {
    const auto value = static_cast<std::uint32_t>(wide);
    const auto smaller = [&](std::uint32_t part) { return build_constant(part, 32); };
    if (value <= largest_immediate) return compute("movs", 32, {immediate(value)});
    const int zeros = std::countr_zero(value);
    const bool any_length = style.literals == SelectionStyle::Pool::never;
    if (style.literals != SelectionStyle::Pool::preferred) {
      if (~value <= largest_immediate) return compute("mvns", 32, {direct(smaller(~value))});
      if (value >> zeros <= largest_immediate || (any_length && zeros >= 8))
        return with_immediate("lsls", smaller(value >> zeros), zeros);
      if (value <= 2 * largest_immediate)
        return with_immediate("adds", smaller(largest_immediate), value - largest_immediate);
      if (any_length)
        return with_immediate("adds", smaller(value & ~largest_immediate),
                              value & largest_immediate);
    }
    return compute("ldr", 32, {{.kind = Operand::Kind::literal, .value = value}});
  }

  std::optional<Register> derive_constant(Register known, Operation op,
                                          std::int64_t amount) override {
    if (op == sub) return compute("negs", 32, {direct(known)});
    if (op != add) return with_immediate(op == shl ? "lsls" : "lsrs", known, amount);
    if (std::abs(amount) > largest_immediate) return std::nullopt;
    return with_immediate(amount > 0 ? "adds" : "subs", known, std::abs(amount));
  }

  // Operands are covered oldest first and constants last, which keeps few values alive.
  Register plain(std::string_view name, Word a, Word b, bool commutes) {
    if (!is(b, Operation::constant) && (is(a, Operation::constant) || b < a)) in(b);
    const Register left = in(a);
    return binary(name, left, reg(b), commutes);
  }

  void compare(Word word) {
    if (is(arg(word, 0), Operation::constant)) in(arg(word, 1));
    emit("cmp", {reg(arg(word, 0)), last_operand("cmp", arg(word, 1), 32)});
  }

  // -1 if the first operand of the comparison is below the second, else 0.
  Register borrow_mask(Word comparison) {
    const Register left = in(arg(comparison, 0));
    const Register difference = binary("subs", left, last_operand("subs", arg(comparison, 1), 32));
    const Register mask = update("sbcs", difference, {direct(difference)});
    last_step().instruction.operands[1].reg = mask;
    return mask;
  }

  // a + b + carry, or a - b - borrow, where `rest` is a + b, a - b or just a.
  Register with_carry(std::string_view name, Operation inner, Word rest, Word comparison) {
    const bool both = absorbs(rest, inner) && !is_comparison(arg(rest, 1));
    const Register a = in(both ? arg(rest, 0) : rest);
    if (both && !is(arg(rest, 1), Operation::constant)) in(arg(rest, 1));
    in(arg(comparison, is(arg(comparison, 0), Operation::constant) ? 1 : 0));
    const Register b = both ? in(arg(rest, 1)) : constant(0, 32);
    compare(comparison);
    return update(name, a, {direct(b)}, inner == add);
  }

  Register cover_add(Word a, Word b) {
    if (is_own_carry(a, b)) {
      in(arg(arg(a, 0), 0));
      in(arg(arg(a, 0), 2));
      const Register zero = constant(0, 32);
      return update("adcs", plain("adds", arg(arg(a, 0), 0), arg(arg(a, 0), 2), true),
                    {direct(zero)}, true);
    }
    if (absorbs(b, at_least)) return with_carry("adcs", add, a, b);
    if (absorbs(a, at_least)) return with_carry("adcs", add, b, a);
    if (absorbs(a, below)) std::swap(a, b);
    if (absorbs(b, below)) return compute("subs", 32, {reg(a), direct(borrow_mask(b))});
    const auto value = number(b, 32);
    const std::int64_t reach = machine.settings.hoist ? largest_immediate : 2 * largest_immediate;
    if (!value || std::abs(*value) > reach) return plain("adds", a, b, true);
    Register sum = in(a);
    for (std::int64_t left = std::abs(*value); left > 0; left -= largest_immediate) {
      sum = with_immediate(*value > 0 ? "adds" : "subs", sum,
                           std::min<std::int64_t>(left, largest_immediate));
    }
    return sum;
  }

  Register cover_sub(Word a, Word b) {
    if (absorbs(b, below))
      return sketch.is_zero(a) ? borrow_mask(b) : with_carry("sbcs", sub, a, b);
    return sketch.is_zero(a) ? compute("negs", 32, {reg(b)}) : plain("subs", a, b, false);
  }

  // 0 - a carries just if a is 0, and a - 1 just if it is not. The rest of each sum cancels.
  Register cover_zero_test(Word word) {
    const Register a = in(arg(word, 0));
    if (is(word, below)) return update("adcs", a, {direct(compute("negs", 32, {direct(a)}))}, true);
    return update("sbcs", a, {direct(with_immediate("subs", a, 1))});
  }

  Register cover_extension(Word word) {
    const bool zero = is(word, zext);
    if (amount(word) == 8) return compute(zero ? "uxtb" : "sxtb", 32, {reg(arg(word, 0))});
    if (amount(word) == 16) return compute(zero ? "uxth" : "sxth", 32, {reg(arg(word, 0))});
    return extend_by_shifts(word, {"lsls", "lsrs", "asrs"});
  }

  Register cover(Word word) override {
    if (is_zero_test(word)) return cover_zero_test(word);
    const Word a = node(word).args.front();
    const Word b = node(word).args.back();
    switch (node(word).op) {
      case add: return cover_add(a, b);
      case sub: return cover_sub(a, b);
      case bit_and: return plain("ands", a, b, true);
      case bit_or: return plain("orrs", a, b, true);
      case bit_xor: return plain("eors", a, b, true);
      case mul: return plain("muls", a, b, true);
      case shl: return with_immediate("lsls", in(a), amount(word));
      case lsr: return with_immediate("lsrs", in(a), amount(word));
      case asr: return with_immediate("asrs", in(a), amount(word));
      case rotate: {
        const Register source = in(a);
        return update("rors", source, {direct(constant(amount(word), 32))});
      }
      case below: return compute("negs", 32, {direct(borrow_mask(word))});
      case at_least: return with_immediate("adds", borrow_mask(word), 1);
      default: return cover_extension(word);
    }
  }

  std::vector<Register> cover_parts(Word word) override {
    if (is(word, wide_add)) return carry_chain(word, {"adds", "adcs", "adcs"});
    return carry_chain(word, {"subs", "sbcs", "sbcs"});
  }

  void store(Register value, int bits, Register& array, int& offset) override {
    const std::string_view name = bits == 8 ? "strb" : bits == 16 ? "strh" : "str";
    if (!takes(name, {direct(value), address(array, offset)}))
      array = with_immediate("adds", array, std::exchange(offset, 0));
    emit(name, {direct(value), address(array, offset)});
  }
};

}  // namespace

std::unique_ptr<Selector> thumb1_selector(const Sketch& sketch, const SelectionStyle& style) {
  return std::make_unique<Thumb1Selector>(sketch, style);
}

}  // namespace byconst
