// A32 and Thumb-2: multiplies and divides.
#include "machine/sets/arm/arm.hpp"

namespace byconst::arm {
namespace {

using namespace slots;
namespace shared = semantics;

Slot rd() { return destination(32, general); }
Slot factor() { return source(32, general).as(Port::factor); }
Slot addend() { return source(32, general).as(Port::addend); }

bool has_two_destinations(std::span<const Operand> operands) {
  return operands[0].reg != operands[1].reg;
}

bool overwrites_a_factor(std::span<const Operand> operands) {
  return operands[0].reg == operands[1].reg || operands[0].reg == operands[2].reg;
}

void set_pair(Machine& m, Value result) {
  shared::set_sign_and_zero(m, result);
  m.set(0, result.low(32));
  m.set(1, result.top_half());
}

template <bool is_signed>
void multiply_long(Machine& m) {
  const Value product = shared::wide_product(m.left(), m.right(), is_signed);
  set_pair(m, m.row().slots[0].read ? product + join(m.get(1), m.get(0)) : product);
}

void multiply_add_twice(Machine& m) {
  set_pair(
      m, shared::wide_product(m.left(), m.right(), false) + m.get(0).zext(64) + m.get(1).zext(64));
}

// The high word of (ra << 32) op rn * rm, where ra may be absent.
template <Op op, bool rounds>
void multiply_top_word(Machine& m) {
  const Value product = shared::wide_product(m.get(1), m.get(2), true);
  const Value half = product.like(rounds ? 0x80000000 : 0);
  const Value high = (op == Op::add ? product + half : half - product).top_half();
  m.set(0, m.count() == 4 ? high + m.get(3) : high);
}

Value half_of(Value value, char which) {
  return (which == 't' ? value.top_half() : value.low(16)).sext(32);
}

void accumulate(Machine& m, Value value) { m.set(0, m.count() == 4 ? value + m.get(3) : value); }

// The mnemonic's last two letters choose from each factor: the bottom, the top or the word.
void multiply_halves(Machine& m) {
  const std::string& name = m.row().name;
  const Value second = half_of(m.get(2), name[5]);
  accumulate(m, name[4] == 'w' ? shared::wide_product(m.get(1), second, true).field(16, 32)
                               : half_of(m.get(1), name[4]) * second);
}

// A closing x exchanges the halves of the second factor.
template <Op op>
void multiply_both_halves(Machine& m) {
  const Value a = m.get(1);
  const Value b =
      m.row().name.ends_with('x') ? shifted(m.get(2), Shift::ror, a.like(16)) : m.get(2);
  accumulate(m, apply(op, half_of(a, 'b') * half_of(b, 'b'), half_of(a, 't') * half_of(b, 't')));
}

void add_words(Definition& set, const std::string& suffix) {
  const bool flags = !suffix.empty();
  const bool thumb = is_thumb2(set.isa);
  set.add("mul" + suffix, {rd(), factor(), factor()}, Timing::multiply, shared::multiply)
      .setting_flags(flags)
      .sized(thumb ? thumb_size::commutative : nullptr);
  set.add("mla" + suffix, {rd(), factor(), factor(), addend()}, Timing::multiply_add,
          shared::multiply_accumulate<Op::add>)
      .setting_flags(flags);
  for (const auto& [name, meaning] :
       {Form{"um", multiply_long<false>}, {"sm", multiply_long<true>}}) {
    set.add(name + ("ull" + suffix), {rd(), rd().as(Port::high), factor(), factor()},
            Timing::multiply_long, meaning)
        .where(has_two_destinations)
        .setting_flags(flags);
    set.add(name + ("lal" + suffix),
            {addend().writing(), addend().writing().as(Port::high), factor(), factor()},
            Timing::multiply_long_add, meaning)
        .where(has_two_destinations)
        .setting_flags(flags);
  }
}

// Thumb's only multiply that sets the flags is the 16-bit one.
void add_narrow_multiply(Definition& set) {
  const Slot low_factor = source(32, low).as(Port::factor);
  set.add("muls", {low_factor.writing(), low_factor}, Timing::multiply, shared::multiply)
      .setting_flags()
      .taking(2);
  set.add("muls", {destination(32, low), low_factor, low_factor}, Timing::multiply,
          shared::multiply)
      .where(overwrites_a_factor)
      .setting_flags()
      .taking(2);
}

void add_signal_processing(Definition& set) {
  const auto plain = [&](const std::string& name, Timing timing, Row::Semantics meaning) {
    set.add(name, {rd(), factor(), factor()}, timing, meaning);
  };
  const auto accumulating = [&](const std::string& name, Timing timing, Row::Semantics meaning) {
    set.add(name, {rd(), factor(), factor(), addend()}, timing, meaning);
  };
  set.add("umaal", {addend().writing(), addend().writing().as(Port::high), factor(), factor()},
          Timing::multiply_long_add, multiply_add_twice)
      .where(has_two_destinations);
  plain("smmul", Timing::multiply_high, multiply_top_word<Op::add, false>);
  plain("smmulr", Timing::multiply_high, multiply_top_word<Op::add, true>);
  accumulating("smmla", Timing::multiply_high, multiply_top_word<Op::add, false>);
  accumulating("smmlar", Timing::multiply_high, multiply_top_word<Op::add, true>);
  accumulating("smmls", Timing::multiply_high, multiply_top_word<Op::sub, false>);
  accumulating("smmlsr", Timing::multiply_high, multiply_top_word<Op::sub, true>);
  for (const std::string halves : {"bb", "bt", "tb", "tt", "wb", "wt"}) {
    plain("smul" + halves, Timing::multiply_halfword, multiply_halves);
    accumulating("smla" + halves, Timing::multiply_halfword, multiply_halves);
  }
  for (const std::string x : {"", "x"}) {
    plain("smuad" + x, Timing::multiply_halfword, multiply_both_halves<Op::add>);
    plain("smusd" + x, Timing::multiply_halfword, multiply_both_halves<Op::sub>);
    accumulating("smlad" + x, Timing::multiply_halfword, multiply_both_halves<Op::add>);
    accumulating("smlsd" + x, Timing::multiply_halfword, multiply_both_halves<Op::sub>);
  }
}

}  // namespace

void add_multiplies(Definition& set) {
  const Isa& isa = set.isa;
  const bool thumb = is_thumb2(isa);
  add_words(set, "");
  if (thumb) {
    add_narrow_multiply(set);
  } else {
    add_words(set, "s");
  }
  if (thumb || isa.has(feature_movw)) {
    set.add("mls", {rd(), factor(), factor(), addend()}, Timing::multiply_add,
            shared::multiply_accumulate<Op::sub>);
  }
  if (!thumb || isa.has(feature_dsp)) add_signal_processing(set);
  if (isa.has(feature_divide)) {
    const Slot rn = source(32, general);
    set.add("udiv", {rd(), rn, rn}, Timing::divide, shared::divide<Op::udiv>);
    set.add("sdiv", {rd(), rn, rn}, Timing::divide, shared::divide<Op::sdiv>);
  }
}

}  // namespace byconst::arm
