// Covers a Sketch with A32 or Thumb-2 instructions.
#include <bit>

#include "core/bits.hpp"
#include "search/lower/selector.hpp"

namespace byconst {
namespace {

using enum Operation;

class ArmSelector final : public Selector {
 public:
  using Selector::Selector;

 private:
  static Shift shift_of(Operation op) {
    return op == shl      ? Shift::lsl
           : op == lsr    ? Shift::lsr
           : op == asr    ? Shift::asr
           : op == rotate ? Shift::ror
                          : Shift::none;
  }

  bool shifts_early() const {
    return machine.isa->family == Family::a32 && machine.cpu->timing(Timing::shift).early > 0;
  }

  bool is_free_shift(Word word) const {
    return style.fuse && shift_of(node(word).op) != Shift::none && !is_covered(word) &&
           (style.shares || !clearing_mask(word));
  }

  // If `word` is (a >> k) << k, an immediate that does it.
  std::optional<std::uint32_t> clearing_mask(Word word) const {
    const auto source = is(word, shl) ? cleared_low_bits(word) : std::nullopt;
    if (!source) return std::nullopt;
    const std::uint32_t mask = ~0U << amount(word);
    const auto possible = static_cast<std::uint32_t>(low_mask(node(*source).unsigned_bits));
    for (const std::uint32_t each : {mask, mask & possible}) {
      if (is_immediate_mask(each)) return each;
    }
    return std::nullopt;
  }

  // How much is gained by making `word` the flexible operand.
  int flexibility(Word word) const {
    if (is(word, Operation::constant)) return 1;
    return !is_free_shift(word) ? 0 : absorbs(word, node(word).op) ? 3 : 2;
  }

  Operand last_operand(std::string_view name, Word word, int bits) override {
    if (is_free_shift(word))
      return shifted(in(arg(word, 0)), shift_of(node(word).op), amount(word));
    const auto value = number(word, 32);
    if (value && !takes_immediate(name, 32, *value)) {
      if (const auto near = shifted_constant(*value)) return *near;
    }
    return Selector::last_operand(name, word, bits);
  }

  Register plain(std::string_view name, Word a, Word b) {
    if (node(a).op == Operation::constant || b < a) {
      const Operand right = last_operand(name, b, 32);
      return compute(name, 32, {reg(a), right});
    }
    return compute(name, 32, {reg(a), last_operand(name, b, 32)});
  }

  Register either_order(std::string_view name, std::string_view reversed, Word a, Word b) {
    return flexibility(a) > flexibility(b) ? plain(reversed, b, a) : plain(name, a, b);
  }

  // The instruction that adds `value` as an immediate.
  std::optional<std::pair<std::string_view, std::int64_t>> adder_of(std::uint32_t value) const {
    for (const std::string_view name : {"add", "sub", "addw", "subw"}) {
      const std::uint32_t operand = name[0] == 'a' ? value : -value;
      if (takes_immediate(name, 32, operand)) return std::pair(name, std::int64_t{operand});
    }
    return std::nullopt;
  }

  // The lowest bits of `value` that one immediate can hold.
  static std::uint32_t lowest_field(std::uint32_t value) {
    return value & (0xFFU << (std::countr_zero(value) & 30));
  }

  std::optional<Register> add_constant(Word a, std::uint32_t value) {
    const auto apply = [&](Register source, std::uint32_t part) {
      const auto [name, operand] = *adder_of(part);
      return compute(name, 32, {direct(source), immediate(operand)});
    };
    if (is_free_shift(a) && absorbs(a, node(a).op) && !adder_of(value)) return std::nullopt;
    if (adder_of(value)) return apply(in(a), value);
    if (machine.settings.hoist) return std::nullopt;
    for (const std::uint32_t first : {lowest_field(value), -lowest_field(-value)}) {
      if (adder_of(value - first)) return apply(apply(in(a), first), value - first);
    }
    return std::nullopt;
  }

  Register build_constant(std::uint64_t wide, int /*bits*/) override {
    const auto value = static_cast<std::uint32_t>(wide);
    for (const std::string_view name : {"mov", "mvn", "movw"}) {
      const Operand operand = immediate(name == "mvn" ? ~value : value);
      if (takes(name, {any(32), operand})) return compute(name, 32, {operand});
    }
    if (style.literals != SelectionStyle::Pool::preferred) {
      if (takes("movw", {any(32), immediate(0)})) {
        return update("movt", compute("movw", 32, {immediate(value & 0xFFFF)}),
                      {immediate(value >> 16)});
      }
      const std::uint32_t rest = value - lowest_field(value);
      if (takes("mov", {any(32), immediate(rest)}) ||
          style.literals == SelectionStyle::Pool::never) {
        return compute("orr", 32,
                       {direct(build_constant(rest, 32)), immediate(lowest_field(value))});
      }
    }
    return compute("ldr", 32, {{.kind = Operand::Kind::literal, .value = value}});
  }

  std::optional<Register> derive_constant(Register known, Operation op,
                                          std::int64_t amount) override {
    if (op != add)
      return compute(op == sub   ? "rsb"
                     : op == shl ? "lsl"
                                 : "lsr",
                     32, {direct(known), immediate(amount)});
    const auto adder = adder_of(amount);
    if (!adder) return std::nullopt;
    return compute(adder->first, 32, {direct(known), immediate(adder->second)});
  }

  // Covers `word`. True if its last instruction now sets the sign and zero flags.
  bool cover_setting_flags(Word word) {
    const std::size_t before = step_count();
    const Register value = in(word);
    if (step_count() == before) return false;
    Instruction& last = last_step().instruction;
    const auto setter = machine.isa->match(std::string(mnemonic(last)) + 's',
                                           {last.operands.data(), last.operands.size()});
    if (!setter || last.operands[0].reg != value || last.condition != Condition::always ||
        is_multiply_or_divide(effects(last).timing))
      return false;
    last = *setter;
    return true;
  }

  // Sets the flags, and gives the condition under which the comparison holds.
  Condition compare(Word word) {
    const Condition condition = condition_of(word);
    if (flags_hold(word)) return condition;
    const bool is_set = condition == Condition::mi && cover_setting_flags(arg(word, 0));
    const Register left = in(arg(word, 0));
    const auto value = number(arg(word, 1), 32);
    if (value && *value < 0 && *value > -256) {
      emit("cmn", {direct(left), immediate(-*value)});
    } else if (!is_set) {
      emit("cmp", {direct(left), last_operand("cmp", arg(word, 1), 32)});
    }
    note_flags(word);
    return condition;
  }

  // `otherwise`, unless the comparison holds: then the result of the instruction.
  Register conditional(Word comparison, Register otherwise, std::string_view name,
                       Operands sources) {
    const Condition condition = compare(comparison);
    const Register result = update(name, otherwise, sources);
    last_step().instruction.condition = condition;
    return result;
  }

  Register conditional_step(Word comparison, std::string_view name, Register base,
                            const Operand& step) {
    const Register result = conditional(comparison, base, name, {direct(base), step});
    last_step().instruction.operands[1].reg = result;
    return result;
  }

  // a + b + carry, or a - b - borrow, where `rest` is a + b, a - b or just a.
  Register with_carry(std::string_view name, Operation inner, Word rest, Word comparison) {
    const bool both = absorbs(rest, inner) && !is_comparison(arg(rest, 1));
    const bool turn = both && inner == add && flexibility(arg(rest, 0)) > flexibility(arg(rest, 1));
    const Register a = in(both ? arg(rest, turn ? 1 : 0) : rest);
    const Operand b = both ? last_operand(name, arg(rest, turn ? 0 : 1), 32) : immediate(0);
    compare(comparison);
    return compute(name, 32, {direct(a), b});
  }

  Register borrow_mask(Word comparison) {
    compare(comparison);
    const Operand same = reg(arg(comparison, 0));
    return compute("sbc", 32, {same, same});
  }

  bool has_halfword_factors(Word product) const {
    return node(arg(product, 0)).signed_bits <= 16 && node(arg(product, 1)).signed_bits <= 16 &&
           takes("smulbb", {any(32), any(32), any(32)}) &&
           machine.cpu->timing(Timing::multiply_halfword).latency <
               machine.cpu->timing(Timing::multiply).latency;
  }

  // The operation whose high word alone is `word`.
  std::optional<Word> lone_signed_high(Word word) const {
    if (!absorbs(word, part) || !is(arg(word, 0), smull) || uses_part(arg(word, 0), 0))
      return std::nullopt;
    return arg(word, 0);
  }

  std::optional<Register> accumulate(std::string_view name, Word product, Word addend) {
    if (!style.fuse || is_free_shift(addend) || !takes(name, {any(32), any(32), any(32), any(32)}))
      return std::nullopt;
    if (const auto value = number(addend, 32);
        value && name != "mls" && adder_of(*value) && style.shares)
      return std::nullopt;
    if (!is(addend, Operation::constant)) in(addend);
    return compute(name, 32, {reg(arg(product, 0)), reg(arg(product, 1)), reg(addend)});
  }

  // The low word of two that are halved together: the upper one's shift leaves its bit in the
  // carry.
  std::optional<Register> halve_through_carry(Word a, Word b) {
    if (!is(a, lsr) || amount(a) != 1 || !is(b, shl) || amount(b) != 31) return std::nullopt;
    for (Word upper = arg(b, 0); upper < sketch.size(); ++upper) {
      const bool halves =
          (is(upper, lsr) || is(upper, asr)) && amount(upper) == 1 && arg(upper, 0) == arg(b, 0);
      if (!halves || !is_used(upper)) continue;
      const Operand low = reg(arg(a, 0));
      if (cover_setting_flags(upper)) return compute("rrx", 32, {low});
    }
    return std::nullopt;
  }

  Register cover_add(Word a, Word b) {
    if (const auto halved = style.shares ? halve_through_carry(a, b) : std::nullopt) return *halved;
    if (is_own_carry(a, b)) {
      const Register sum = either_order("adds", "adds", arg(arg(a, 0), 0), arg(arg(a, 0), 2));
      return compute("adc", 32, {direct(sum), immediate(0)});
    }
    for (const auto& [rest, other] : {std::pair(a, b), std::pair(b, a)}) {
      if (absorbs(other, at_least)) return with_carry("adc", add, rest, other);
      if (absorbs(other, below) || absorbs(other, less))
        return conditional_step(other, "add", in(rest), immediate(1));
      std::optional<Register> fused;
      if (absorbs(other, mul))
        fused = accumulate(has_halfword_factors(other) ? "smlabb" : "mla", other, rest);
      if (const auto product = lone_signed_high(other)) fused = accumulate("smmla", *product, rest);
      if (absorbs(other, rounded_high)) fused = accumulate("smmlar", other, rest);
      if (fused) return *fused;
    }
    if (const auto value = number(b, 32)) {
      if (const auto sum = add_constant(a, *value)) return *sum;
    }
    return either_order("add", "add", a, b);
  }

  Register cover_sub(Word a, Word b) {
    if (absorbs(b, below)) return sketch.is_zero(a) ? borrow_mask(b) : with_carry("sbc", sub, a, b);
    if (absorbs(b, at_least) || absorbs(b, less))
      return conditional_step(b, "sub", in(a), immediate(1));
    if (absorbs(b, mul)) {
      if (const auto fused = accumulate("mls", b, a)) return *fused;
    }
    return either_order("sub", "rsb", a, b);
  }

  Register mask_with(Word a, std::uint32_t mask) {
    if (takes_immediate("and", 32, mask)) return compute("and", 32, {reg(a), immediate(mask)});
    return compute("bic", 32, {reg(a), immediate(~mask)});
  }

  bool is_immediate_mask(std::uint32_t mask) const {
    return takes_immediate("and", 32, mask) || takes_immediate("bic", 32, ~mask);
  }

  // If the zeros of the mask are one run, and the set has bfc.
  std::optional<Register> clear_field(Word a, std::uint32_t mask) {
    const int lowest = std::countr_one(mask);
    const int count = std::popcount(~mask);
    const Operands field{immediate(lowest), immediate(count)};
    if (low_mask(count) << lowest != ~mask ||
        !takes("bfc", {any(32), immediate(lowest), immediate(count)}))
      return std::nullopt;
    return update("bfc", in(a), field);
  }

  Register cover_and(Word a, Word b) {
    if (const auto mask = number(b, 32); mask && !is_free_shift(a)) {
      if (is_immediate_mask(*mask)) return mask_with(a, *mask);
      if (const auto cleared = clear_field(a, *mask)) return *cleared;
    }
    return either_order("and", "and", a, b);
  }

  Register cover_shift_left(Word word) {
    const Word a = arg(word, 0);
    if (const auto mask = clearing_mask(word)) return mask_with(arg(a, 0), *mask);
    if (cleared_low_bits(word) && !is_covered(a)) {
      if (const auto cleared = clear_field(arg(a, 0), ~0U << amount(word))) return *cleared;
      if (amount(word) <= 16)
        return compute(
            "bic", 32,
            {direct(mask_with(arg(a, 0), ~0xFFU)), immediate((1 << amount(word)) - 256)});
    }
    if (amount(word) == 1) return compute("add", 32, {reg(a), reg(a)});
    return compute("lsl", 32, {reg(a), immediate(amount(word))});
  }

  // Clears all above the low `bits` in two instructions, at most one of which shifts.
  std::optional<Register> clear_in_two(Word source, int bits) {
    const int first = bits > 16 ? 24 : 16;
    const std::uint32_t rest = (1U << first) - (1U << bits);
    if (!takes_immediate("bic", 32, rest)) return std::nullopt;
    const Register low =
        first == 16 ? compute("uxth", 32, {reg(source)}) : mask_with(source, (1U << first) - 1);
    return compute("bic", 32, {direct(low), immediate(rest)});
  }

  Register cover_extension(Word word) {
    const Word source = arg(word, 0);
    const int bits = amount(word);
    const bool zero = is(word, zext);
    const std::string_view field = zero ? "ubfx" : "sbfx";
    const bool has_fields = takes(field, {any(32), any(32), immediate(0), immediate(1)});
    if (has_fields && (absorbs(source, lsr) || absorbs(source, asr)) &&
        amount(source) + bits <= 32) {
      return compute(field, 32, {reg(arg(source, 0)), immediate(amount(source)), immediate(bits)});
    }
    const std::uint32_t mask = ((1U << bits) - 1) & ~0U << (is(source, shl) ? amount(source) : 0);
    if (zero && shifts_early() && is_immediate_mask(mask)) return mask_with(source, mask);
    if (bits == 8) return compute(zero ? "uxtb" : "sxtb", 32, {reg(source)});
    if (bits == 16) return compute(zero ? "uxth" : "sxth", 32, {reg(source)});
    if (zero && is_immediate_mask((1U << bits) - 1)) return mask_with(source, (1U << bits) - 1);
    if (has_fields) return compute(field, 32, {reg(source), immediate(0), immediate(bits)});
    if (zero && !style.fuse)
      return compute("and", 32, {reg(source), direct(constant((1U << bits) - 1, 32))});
    if (zero && !is_free_shift(source)) {
      if (const auto cleared = clear_in_two(source, bits)) return *cleared;
    }
    return extend_by_shifts(word, {"lsl", "lsr", "asr"});
  }

  Register move_if(Condition condition, Register otherwise, int value) {
    const Register result = update("mov", otherwise, {immediate(value)});
    last_step().instruction.condition = condition;
    return result;
  }

  // Where a shift would wait for its operand, moves follow the flags of a, or those of 1 - a.
  Register cover_zero_test(Word a) {
    if (!shifts_early())
      return compute("lsr", 32, {direct(compute("clz", 32, {reg(a)})), immediate(5)});
    if (cover_setting_flags(a))
      return move_if(Condition::eq, compute("mov", 32, {immediate(0)}), 1);
    return move_if(Condition::lo, compute("rsbs", 32, {reg(a), immediate(1)}), 0);
  }

  // a - (a - 1) - borrow, or else a move that the making of a has set the flags for.
  Register cover_nonzero_test(Word a) {
    if (style.shares && cover_setting_flags(a)) return move_if(Condition::ne, in(a), 1);
    const Operand value = reg(a);
    return compute("sbc", 32, {value, direct(compute("subs", 32, {value, immediate(1)}))});
  }

  // a < k just if k - 1 - a does not borrow, and in that order a may be shifted.
  Register cover_by_reversal(Word word) {
    const Word a = arg(word, 0);
    const auto most = static_cast<std::int64_t>(node(arg(word, 1)).value - 1);
    const bool small = !is_free_shift(a) && takes_immediate("rsbs", 32, most);
    const Operand left = last_operand("cmp", a, 32);
    const Operand bound = small ? immediate(most) : direct(constant(most, 32));
    const Register zero = constant(0, 32);
    small ? void(compute("rsbs", 32, {left, bound})) : void(emit("cmp", {bound, left}));
    return is(word, below) ? compute("adc", 32, {direct(zero), immediate(0)})
                           : move_if(Condition::lo, zero, 1);
  }

  Register cover_comparison(Word word) {
    const Word a = arg(word, 0);
    if (is_zero_test(word)) return is(word, below) ? cover_zero_test(a) : cover_nonzero_test(a);
    const bool reverses =
        style.fuse && is(arg(word, 1), Operation::constant) &&
        (is(word, below) || (is(word, at_least) && is_free_shift(a) && shifts_early()));
    if (reverses) return cover_by_reversal(word);
    if (is(word, below)) return compute("rsb", 32, {direct(borrow_mask(word)), immediate(0)});
    in(a);
    const Register zero = constant(0, 32);
    const Condition condition = compare(word);
    return is(word, less) ? move_if(condition, zero, 1)
                          : compute("adc", 32, {direct(zero), immediate(0)});
  }

  // The comparison comes first, so that an arm may overwrite what was compared.
  Register cover_select(Word comparison, Word if_true, Word if_false) {
    if (style.shares) compare(comparison);
    const auto negates = [&](Word word) {
      return absorbs(word, sub) && sketch.is_zero(arg(word, 0));
    };
    if (negates(if_true) || negates(if_false)) {
      const bool mirrored = !negates(if_true);
      const Word negated = arg(mirrored ? if_false : if_true, 1);
      const Word kept = mirrored ? if_true : if_false;
      const Register source = in(negated);
      const Register result =
          negated == kept
              ? conditional_step(comparison, "rsb", source, immediate(0))
              : conditional(comparison, in(kept), "rsb", {direct(source), immediate(0)});
      if (mirrored) last_step().instruction.condition = opposite(condition_of(comparison));
      return result;
    }
    const Register base = in(if_false);
    if (absorbs(if_true, add) && arg(if_true, 0) == if_false) {
      const auto value = number(arg(if_true, 1), 32);
      const auto adder = value ? adder_of(*value) : std::nullopt;
      if (adder) return conditional_step(comparison, adder->first, base, immediate(adder->second));
      if (value && sketch.constant_of(arg(comparison, 1)) == static_cast<std::uint32_t>(-*value))
        return conditional_step(comparison, "sub", base, reg(arg(comparison, 1)));
      if (value && *value < 0)
        return conditional_step(comparison, "sub", base, direct(constant(-*value, 32)));
      return conditional_step(comparison, "add", base, reg(arg(if_true, 1)));
    }
    return conditional(comparison, base, "mov", {reg(if_true)});
  }

  Register cover(Word word) override {
    const Word a = node(word).args.front();
    const Word b = node(word).args.back();
    switch (node(word).op) {
      case add: return cover_add(a, b);
      case sub: return cover_sub(a, b);
      case bit_and: return cover_and(a, b);
      case bit_or: return either_order("orr", "orr", a, b);
      case bit_xor: return either_order("eor", "eor", a, b);
      case shl: return cover_shift_left(word);
      case lsr: return compute("lsr", 32, {reg(a), immediate(amount(word))});
      case asr: return compute("asr", 32, {reg(a), immediate(amount(word))});
      case rotate: return compute("ror", 32, {reg(a), immediate(amount(word))});
      case mul: return compute(has_halfword_factors(word) ? "smulbb" : "mul", 32, {reg(a), reg(b)});
      case rounded_high: return compute("smmulr", 32, {reg(a), reg(b)});
      case udiv: return compute("udiv", 32, {reg(a), reg(b)});
      case sdiv: return compute("sdiv", 32, {reg(a), reg(b)});
      case Operation::select: return cover_select(a, arg(word, 1), b);
      default: return is_comparison(word) ? cover_comparison(word) : cover_extension(word);
    }
  }

  // If a factor is next to a constant that the code needs and one move makes, that comes first.
  void load_neighbour(Word factor) {
    const auto value = number(factor, 32);
    if (!value || !derives() || takes_immediate("mov", 32, *value)) return;
    for (Word other = 0; other < sketch.size(); ++other) {
      const auto near = is_used(other) ? number(other, 32) : std::nullopt;
      if (near && std::abs(*near - *value) <= 2 && takes_immediate("mov", 32, *near)) in(other);
    }
  }

  std::vector<Register> cover_parts(Word word) override {
    if (is(word, wide_add)) return carry_chain(word, {"adds", "adcs", "adc"});
    if (is(word, wide_sub)) return carry_chain(word, {"subs", "sbcs", "sbc"});
    const Words& args = node(word).args;
    for (const Word operand : args) {
      if (!is(operand, Operation::constant)) in(operand);
    }
    load_neighbour(args[1]);
    const Operand a = reg(args[0]);
    const Operand b = reg(args[1]);
    if (is(word, smull) && !uses_part(word, 0) && takes("smmul", {a, a, b}))
      return {{}, compute("smmul", 32, {a, b})};
    const Register low = fresh(32);
    const Register high = fresh(32);
    boost::container::small_vector<Tie, 2> ties;
    if (args.size() == 4)
      ties = {{low.number, in(args[2]).number}, {high.number, in(args[3]).number}};
    const std::string_view name = is(word, umull)   ? "umull"
                                  : is(word, smull) ? "smull"
                                  : is(word, umlal) ? "umlal"
                                  : is(word, smlal) ? "smlal"
                                                    : "umaal";
    emit(name, {direct(low), direct(high), a, b}).ties = ties;
    return {low, high};
  }

  bool store_pair(Register first, Register second, Register array, int offset) override {
    const Operands operands{direct(first), direct(second), address(array, offset)};
    if (machine.isa->family != Family::thumb2 || !takes("strd", operands)) return false;
    emit("strd", operands);
    return true;
  }

  void store(Register value, int bits, Register& array, int& offset) override {
    emit(bits == 8 ? "strb" : bits == 16 ? "strh" : "str", {direct(value), address(array, offset)});
  }
};

}  // namespace

std::unique_ptr<Selector> arm_selector(const Sketch& sketch, const SelectionStyle& style) {
  return std::make_unique<ArmSelector>(sketch, style);
}

}  // namespace byconst
