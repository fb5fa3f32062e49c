// A32 and Thumb-2: comparisons, carries and conditional execution.
#include <bit>

#include "machine/sets/arm/rules.hpp"

namespace byconst::arm {
namespace {

using namespace patterns;
using enum Operation;
using S = Selector;

// `otherwise`, unless the condition holds: then the result of the instruction.
Operand unless(S& s, Condition condition, const Operand& otherwise, std::string_view name,
               OperandList sources) {
  const Operand result = s.update(name, otherwise, sources);
  s.last().instruction.condition = condition;
  return result;
}

Operand move_if(S& s, Condition condition, const Operand& otherwise, int value) {
  return unless(s, condition, otherwise, "mov", {immediate(value)});
}

// `base`, with a step taken if the comparison c holds.
Operand step_if(S& s, std::string_view name, const Operand& base, const Operand& step) {
  const Operand result = unless(s, s.flags(c), base, name, {base, step});
  s.last().instruction.operands[1] = result;
  return result;
}

// x + y + carry, or x - y - borrow, of the comparison c.
Operand with_carry(S& s, std::string_view name, S::Ref x, std::optional<S::Ref> y) {
  const Operand left = s(x);
  const Operand right = y ? s.operand(name, *y) : immediate(0);
  s.flags(c);
  return s.op(name, {left, right});
}

// -1 if the comparison's first operand is below its second, else 0.
Operand borrow_mask(S& s, S::Ref comparison) {
  s.flags(comparison);
  const Operand same = s(s.arg(comparison, 0));
  return s.op("sbc", {same, same});
}

bool adds_no_comparison(S& s) { return !s.is_comparison(b); }

void add_comparisons(Rules& rules) {
  const auto compares = [](S& s, std::string_view name, OperandList operands) {
    s.emit(name, operands);
    return when(s.condition_of(s.root()));
  };
  rules.add_held_flags();
  rules.add(Want::flags, "a < 0 = the sign that the making of a sets", of({less}, {a, 0}))
      .best()
      .rows([compares](S& s) {
        return cover_setting_flags(s, a) ? when(Condition::mi)
                                         : compares(s, "cmp", {s(a), immediate(0)});
      });
  rules.add(Want::flags, "a - k sets the flags of a + -k", of({below, at_least, less}, {a, k}))
      .when([](S& s) { return s.number(k) < 0 && s.number(k) > -256; })
      .best()
      .rows([compares](S& s) { return compares(s, "cmn", {s(a), immediate(-s.number(k))}); });
  rules.add(Want::flags, "a comparison is a - b", of({below, at_least, less}, {a, b}))
      .rows([compares](S& s) { return compares(s, "cmp", {s(a), s.operand("cmp", b)}); });
}

Operand zero_by_borrow(S& s) {
  return move_if(s, Condition::lo, s.op("rsbs", {s(a), immediate(1)}), 0);
}

Operand nonzero_by_borrow(S& s) {
  const Operand value = s(a);
  return s.op("sbc", {value, s.op("subs", {value, immediate(1)})});
}

void add_zero_tests(Rules& rules) {
  rules.value("a == 0 = clz(a) >> 5", a < 1).rarely(shifts_early).rows([](S& s) {
    return s.op("lsr", {s.op("clz", {s(a)}), immediate(5)});
  });
  rules.value("a == 0 = the flag that the making of a sets", a < 1).rows([](S& s) {
    if (!cover_setting_flags(s, a)) return zero_by_borrow(s);
    return move_if(s, Condition::eq, s.op("mov", {immediate(0)}), 1);
  });
  rules.value("a == 0 = 1 - a, or 0 if that borrows", a < 1).best().rows(zero_by_borrow);
  rules.value("a != 0 = a, or 1 if its making clears the zero flag", a >= 1).rows([](S& s) {
    return cover_setting_flags(s, a) ? move_if(s, Condition::ne, s(a), 1) : nonzero_by_borrow(s);
  });
  rules.value("a != 0 = a - (a - 1) - borrow", a >= 1).best().rows(nonzero_by_borrow);
}

void add_truth_values(Rules& rules) {
  rules
      .value("a < k just if k - 1 - a does not borrow, where a may be shifted",
             of(unsigned_orders, {a, k}))
      .when([](S& s) { return s.number(k) != 0; })
      .rarely([](S& s) {
        return s.is(s.root(), at_least) && !(is_free_shift(s, a) && shifts_early(s));
      })
      .rows([](S& s) {
        const auto most = static_cast<std::int64_t>(s.node(k).value - 1);
        const bool small = !is_free_shift(s, a) && s.takes_immediate("rsbs", most);
        const Operand left = s.operand("cmp", a);
        const Operand bound = small ? immediate(most) : s.constant(most);
        const Operand zero = s.constant(0);
        small ? void(s.op("rsbs", {left, bound})) : void(s.emit("cmp", {bound, left}));
        return s.is(s.root(), below) ? s.op("adc", {zero, immediate(0)})
                                     : move_if(s, Condition::lo, zero, 1);
      });
  rules.value("a < b = 0 - the mask of the borrow", a < b).rows([](S& s) {
    return s.op("rsb", {borrow_mask(s, s.root()), immediate(0)});
  });
  rules.value("a >= b = 0 + carry, and signed a < b = 0 or else 1", of({at_least, less}, {a, b}))
      .rows([](S& s) {
        s(a);
        const Operand zero = s.constant(0);
        const Condition condition = s.flags(s.root());
        return s.is(s.root(), less) ? move_if(s, condition, zero, 1)
                                    : s.op("adc", {zero, immediate(0)});
      });
}

// b, or the negation of a.
Operand negate_if(S& s, bool holds) {
  const Operand source = s(a);
  const Operand kept = s(b);
  const Operand result = s[a] == s[b] ? step_if(s, "rsb", source, immediate(0))
                                      : unless(s, s.flags(c), kept, "rsb", {source, immediate(0)});
  if (!holds) s.last().instruction.condition = opposite(s.last().instruction.condition);
  return result;
}

Operand add_constant_if(S& s) {
  const Operand base = s(a);
  const auto value = static_cast<std::uint32_t>(s.number(k));
  if (const auto adder = adder_of(s, value)) return step_if(s, adder->first, base, adder->second);
  const bool subtracts = s.sketch.constant_of(s.arg(c, 1)) == -value || s.number(k) < 0;
  return step_if(s, subtracts ? "sub" : "add", base, s.constant(subtracts ? -value : value));
}

// The n for which k is 2^n - 1, or 0.
int saturation_bits(const S& s) {
  const std::uint64_t top = s.node(k).value;
  return top < INT32_MAX && std::has_single_bit(top + 1) ? std::popcount(top) : 0;
}

void add_saturations(Rules& rules) {
  const Pattern raised = named(p, shared(of({Operation::select}, {of({less}, {a, b}), b, a})));
  rules
      .value("min(max(a, b), k) = a saturated, for b = 0 or ~k",
             of({Operation::select}, {of({below, less}, {raised, k}), p, k}))
      .when([](S& s) {
        const bool is_signed = s.is(s.arg(s.root(), 0), less) && s.number(b) == ~s.number(k);
        return saturation_bits(s) != 0 && s.is_constant(b) && (s.number(b) == 0 || is_signed);
      })
      .rows([](S& s) {
        const bool is_signed = s.number(b) != 0;
        return s.op(is_signed ? "ssat" : "usat",
                    {immediate(saturation_bits(s) + (is_signed ? 1 : 0)), s(a)});
      });
  rules
      .value("min(a, k) = a saturated, if a is not negative",
             of({Operation::select}, {a < k, a, k}))
      .when([](S& s) { return saturation_bits(s) != 0 && s.node(a).unsigned_bits < 32; })
      .rows([](S& s) { return s.op("usat", {immediate(saturation_bits(s)), s(a)}); });
}

// If the comparison comes first, an arm may overwrite what was compared.
void add_selects(Rules& rules) {
  const auto in_both_orders = [&](const std::string& identity, const Pattern& pattern,
                                  Operand (*rows)(S&)) {
    rules.value(identity + ", comparing first", pattern).rows([rows](S& s) {
      s.flags(c);
      return rows(s);
    });
    rules.value(identity, pattern).best().rows(rows);
  };
  in_both_orders("c ? -a : b", select_of(0 - a, b), [](S& s) { return negate_if(s, true); });
  in_both_orders("c ? b : -a", select_of(b, 0 - a), [](S& s) { return negate_if(s, false); });
  in_both_orders("c ? a + k : a", select_of(a + k, a), add_constant_if);
  in_both_orders("c ? a + b : a", select_of(a + b, a), [](S& s) {
    const Operand base = s(a);
    return step_if(s, "add", base, s(b));
  });
  rules.value("c ? k : b", select_of(k, b)).rows([](S& s) {
    const Operand base = s(b);
    return unless(s, s.flags(c), base, "mov", {immediate(s.number(k))});
  });
  rules.value("c ? a : k", select_of(a, k)).rows([](S& s) {
    const Operand base = s(a);
    return unless(s, opposite(s.flags(c)), base, "mov", {immediate(s.number(k))});
  });
  in_both_orders("c ? a : b", select_of(a, b), [](S& s) {
    const Operand base = s(b);
    const Operand moved = s(a);
    return unless(s, s.flags(c), base, "mov", {moved});
  });
}

}  // namespace

bool cover_setting_flags(S& s, S::Ref word) {
  const std::size_t before = s.step_count();
  const Operand value = s(word);
  if (s.step_count() == before) return false;
  Instruction& last = s.last().instruction;
  const auto setter = s.machine.isa->match(std::string(mnemonic(last)) + 's',
                                           {last.operands.data(), last.operands.size()});
  if (!setter || last.operands[0] != value || last.condition != Condition::always ||
      is_multiply_or_divide(effects(last).timing))
    return false;
  last = *setter;
  return true;
}

void add_conditional_sums(Rules& rules, Join plus) {
  const Pattern carry = named(c, of({at_least}));
  rules.value("a + b + (x >= y) = a + b + carry", plus(a + b, carry))
      .when(adds_no_comparison)
      .rows([](S& s) {
        return flexibility(s, a) > flexibility(s, b) ? with_carry(s, "adc", b, a)
                                                     : with_carry(s, "adc", a, b);
      });
  rules.value("a + (x >= y) = a + carry", plus(a, carry)).best().rows([](S& s) {
    return with_carry(s, "adc", a, {});
  });
  rules.value("a + c = a, and 1 more if c", plus(a, named(c, of({below, less})))).rows([](S& s) {
    return step_if(s, "add", s(a), immediate(1));
  });
}

void add_conditional_differences(Rules& rules) {
  const Pattern borrow = named(c, of({below}));
  rules.value("-(x < y) = x - x - borrow", 0 - borrow).best().rows([](S& s) {
    return borrow_mask(s, c);
  });
  rules.value("a - b - (x < y) = a - b - borrow", a - b - borrow)
      .when(adds_no_comparison)
      .rows([](S& s) { return with_carry(s, "sbc", a, b); });
  rules.value("a - (x < y) = a - borrow", a - borrow).best().rows([](S& s) {
    return with_carry(s, "sbc", a, {});
  });
  rules.value("a - c = a, and 1 less if c", a - named(c, of({at_least, less}))).rows([](S& s) {
    return step_if(s, "sub", s(a), immediate(1));
  });
}

void add_flag_rules(Rules& rules) {
  add_comparisons(rules);
  add_zero_tests(rules);
  add_truth_values(rules);
  add_saturations(rules);
  add_selects(rules);
}

}  // namespace byconst::arm
