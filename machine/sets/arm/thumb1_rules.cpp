// The Thumb instructions of ARMv6-M.
#include <fmt/format.h>

#include <bit>

#include "machine/sets/arm/rules.hpp"

namespace byconst::arm {
namespace {

using namespace patterns;
using enum Operation;
using S = Selector;

constexpr std::uint32_t byte = 255;  // the largest immediate

Operand plus(S& s, const Operand& source, std::int64_t value) {
  return s.binary(value > 0 ? "adds" : "subs", source, immediate(std::abs(value)));
}

Operand move(S& s, std::uint32_t value) { return s.op("movs", {immediate(value)}); }

Operand by_bytes(S& s, std::uint32_t value) {
  if (value <= byte) return move(s, value);
  if ((value & byte) != 0) return plus(s, by_bytes(s, value & ~byte), value & byte);
  const int zeros = std::countr_zero(value);
  return s.binary("lsls", by_bytes(s, value >> zeros), immediate(zeros));
}

void add_constants(Rules& rules) {
  const auto prefers_pool = [](S& s) { return s.machine.settings.goal == Goal::length; };
  rules.constant("k = a byte").best().rows([](S& s) { return move(s, s.value()); });
  rules.add_derived_constants(
      {plus, [](S& s, const Operand& known) { return s.op("negs", {known}); }, "lsls", "lsrs"});
  rules.constant("k = ~byte").rarely(prefers_pool).rows([](S& s) {
    return s.op("mvns", {move(s, ~s.value())});
  });
  rules.constant("k = byte << i").rarely(prefers_pool).rows([](S& s) {
    const int zeros = std::countr_zero(s.value());
    return s.binary("lsls", move(s, s.value() >> zeros), immediate(zeros));
  });
  rules.constant("k = 255 + byte").rarely(prefers_pool).rows([](S& s) {
    return plus(s, move(s, byte), static_cast<std::int64_t>(s.value()) - byte);
  });
  rules.add_literal("ldr");
  rules.constant("k = its bytes, one by one").when(std::not_fn(&S::has_pool)).rows([](S& s) {
    return by_bytes(s, s.value());
  });
}

// Operands are covered oldest first and constants last, which keeps few values alive.
Operand plain(S& s, std::string_view name, bool commutes) {
  if (!s.is_constant(b) && (s.is_constant(a) || s[b] < s[a])) s(b);
  const Operand left = s(a);
  return s.binary(name, left, s(b), commutes);
}

// -1 if the comparison's first operand is below its second, else 0.
Operand borrow_mask(S& s, S::Ref comparison) {
  const Operand left = s(s.arg(comparison, 0));
  const Operand difference = s.binary("subs", left, s.operand("subs", s.arg(comparison, 1)));
  const Operand mask = s.update("sbcs", difference, {difference});
  s.last().instruction.operands[1] = mask;
  return mask;
}

// a + b + carry, or a - b - borrow, of the comparison c; b is 0 unless the rule has one.
Operand with_carry(S& s, std::string_view name, bool has_b) {
  const Word x = s.arg(c, 0);
  const Word y = s.arg(c, 1);
  const Operand left = s(a);
  if (has_b && !s.is_constant(b)) s(b);
  s(s.is_constant(x) ? y : x);
  const Operand right = has_b ? s(b) : s.constant(0);
  s.emit("cmp", {s(x), s.operand("cmp", y)});
  return s.update(name, left, {right}, name == "adcs");
}

void add_sums(Rules& rules) {
  const Pattern carry = named(c, of({at_least}));
  const Pattern borrow = named(c, of({below}));
  const auto adds_no_comparison = [](S& s) { return !s.is_comparison(b); };
  rules.value("a + b + its carry", sum_with_own_carry()).best().rows([](S& s) {
    s(a);
    s(b);
    const Operand zero = s.constant(0);
    return s.update("adcs", plain(s, "adds", true), {zero}, true);
  });
  for (const Join join : both_orders) {
    rules.value("a + b + (x >= y) = a + b + carry", join(a + b, carry))
        .when(adds_no_comparison)
        .best()
        .rows([](S& s) { return with_carry(s, "adcs", true); });
    rules.value("a + (x >= y) = a + 0 + carry", join(a, carry)).best().rows([](S& s) {
      return with_carry(s, "adcs", false);
    });
  }
  for (const Pattern& sum : {borrow + a, a + borrow}) {
    rules.value("a + (x < y) = a - the mask of the borrow", sum).best().rows([](S& s) {
      return s.op("subs", {s(a), borrow_mask(s, c)});
    });
  }
  rules.value("a + k = a - -k", a + k).best().rows([](S& s) { return plus(s, s(a), s.number(k)); });
  rules.value("a + k = a + 255 + the rest", a + k)
      .when([](S& s) { return !s.machine.settings.hoist; })
      .rows([](S& s) {
        const std::int64_t first = (s.number(k) > 0 ? 1 : -1) * std::int64_t{byte};
        return plus(s, plus(s, s(a), first), s.number(k) - first);
      });

  rules.value("-(x < y) = the mask of the borrow", 0 - borrow).best().rows([](S& s) {
    return borrow_mask(s, c);
  });
  rules.value("a - b - (x < y) = a - b - borrow", a - b - borrow)
      .when(adds_no_comparison)
      .best()
      .rows([](S& s) { return with_carry(s, "sbcs", true); });
  rules.value("a - (x < y) = a - 0 - borrow", a - borrow).best().rows([](S& s) {
    return with_carry(s, "sbcs", false);
  });
  rules.value("0 - a", 0 - a).best().rows([](S& s) { return s.op("negs", {s(a)}); });
}

void add_comparisons(Rules& rules) {
  rules.value("a == 0 = a + -a + the carry of -a", a < 1).best().rows([](S& s) {
    const Operand value = s(a);
    return s.update("adcs", value, {s.op("negs", {value})}, true);
  });
  rules.value("a != 0 = a - (a - 1) - borrow", a >= 1).best().rows([](S& s) {
    const Operand value = s(a);
    return s.update("sbcs", value, {plus(s, value, -1)});
  });
  rules.value("a < b = -(the mask of the borrow)", a < b).rows([](S& s) {
    return s.op("negs", {borrow_mask(s, s.root())});
  });
  rules.value("a >= b = the mask of the borrow + 1", a >= b).rows([](S& s) {
    return plus(s, borrow_mask(s, s.root()), 1);
  });
}

}  // namespace

void add_thumb1_rules(Rules& rules) {
  add_constants(rules);
  rules.add_immediate_operand();
  rules.add_register_operand();
  add_sums(rules);
  add_comparisons(rules);
  for (const auto& [op, name] : {std::pair{add, "adds"},
                                 {sub, "subs"},
                                 {bit_and, "ands"},
                                 {bit_or, "orrs"},
                                 {bit_xor, "eors"},
                                 {mul, "muls"}}) {
    rules.value(fmt::format("{} a, b", name), of({op}, {a, b})).rows([op, name](S& s) {
      return plain(s, name, op != sub);
    });
  }
  for (const auto& [op, name] : {std::pair{shl, "lsls"}, {lsr, "lsrs"}, {asr, "asrs"}}) {
    rules.value(fmt::format("{} a, i", name), of({op}, a, i)).rows([name](S& s) {
      return s.op(name, {s(a), immediate(s[i])});
    });
  }
  rules.value("a rotation takes its distance from a register", of({rotate}, a, i)).rows([](S& s) {
    const Operand source = s(a);
    return s.update("rors", source, {s.constant(s[i])});
  });
  for (const auto& [op, bits, name] :
       {std::tuple{zext, 8, "uxtb"}, {sext, 8, "sxtb"}, {zext, 16, "uxth"}, {sext, 16, "sxth"}}) {
    rules.value(fmt::format("{} a", name), of({op}, a, bits)).best().rows([name](S& s) {
      return s.op(name, {s(a)});
    });
  }
  rules.add_extension_by_shifts("lsls", "lsrs", "asrs");
  rules.add_carry_chains({"adds", "adcs", "adcs"}, {"subs", "sbcs", "sbcs"});
}

}  // namespace byconst::arm
