// The selection rules of x86-64.
#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "machine/select/selector.hpp"
#include "machine/sets/x86/set.hpp"

namespace byconst::x86 {
namespace {

using namespace patterns;
using enum Operation;
using S = Selector;

bool fits_32_bits(std::int64_t value) { return value == static_cast<std::int32_t>(value); }
Operand ones(int count) { return immediate(static_cast<std::int64_t>(low_mask(count))); }

std::string with_suffix(std::string_view stem, Condition condition) {
  constexpr std::array suffixes = {"e",  "ne", "ae", "b",  "s", "ns", "o",
                                   "no", "a",  "be", "ge", "l", "g",  "le"};
  return std::string(stem) + suffixes.at(static_cast<std::size_t>(condition));
}

// A byte can be compared where it lies. Comparing 16 bits with an immediate stalls Intel's
// decoders.
bool compares_byte(const S& s, S::Ref comparison) {
  const Word left = s.arg(comparison, 0);
  const Word right = s.arg(comparison, 1);
  return !s.is(comparison, less) && s.absorbs(left, zext) && s.amount(left) == 8 &&
         s.is_constant(right) && s.node(right).unsigned_bits <= 8;
}

// The zero is made before the flags are set, since its shortest form changes them.
void add_zero_test(Rules& rules, const char* identity, const Pattern& tested,
                   void (*test)(S&, const Operand&), Rule::Test condition = {}) {
  rules.value(identity, of(unsigned_orders, {named(p, tested), 1}))
      .when(std::move(condition))
      .best()
      .rows([test](S& s) {
        const Operand source = s(a, s[p] == s[a] ? s.bits() : s.width(p));
        const Operand zero = s.constant(0, 64);
        test(s, source);
        return s.update(s.is(s.root(), below) ? "sete" : "setne", direct(view(zero.reg, 8)));
      });
}

void add_zero_tests(Rules& rules) {
  add_zero_test(rules, "a + k == 0 just if a == -k", a + k, [](S& s, const Operand& source) {
    s.emit("cmp",
           {source,
            immediate(static_cast<std::int64_t>(sign_extend(-s.node(k).value, source.reg.bits)))});
  });
  add_zero_test(rules, "zext(a, j) == 0 = a test of that view", zext_of(a, j),
                [](S& s, const Operand& source) {
                  s.emit("test", {direct(view(source.reg, s[j])), direct(view(source.reg, s[j]))});
                });
  add_zero_test(
      rules, "zext(a, j) == 0 just if a & (2^j - 1) is", zext_of(a, j),
      [](S& s, const Operand& source) { s.update("and", source, {ones(s[j])}); },
      [](S& s) { return s[j] < 32; });
  add_zero_test(
      rules, "zext(a, j) == 0 just if a << 64 - j is", zext_of(a, j),
      [](S& s, const Operand& source) { s.update("shl", source, {immediate(64 - s[j])}); });
  rules.value("a == 0 just if a & a is", of(unsigned_orders, {a, 1})).best().rows([](S& s) {
    const Operand source = s(a);
    const Operand zero = s.constant(0, 64);
    s.emit("test", {source, source});
    return s.update(s.is(s.root(), below) ? "sete" : "setne", direct(view(zero.reg, 8)));
  });
}

void add_comparisons(Rules& rules) {
  rules.add_held_flags().rarely();
  rules.add(Want::flags, "a < 0 = the sign of a & a", of({less}, {a, 0})).best().rows([](S& s) {
    s.emit("test", {s(a), s(a)});
    return when(Condition::mi);
  });
  rules
      .add(Want::flags, "zext(a, 8) is compared as a byte", of(unsigned_orders, {zext_of(a, 8), k}))
      .when([](S& s) { return compares_byte(s, s.root()); })
      .best()
      .rows([](S& s) {
        s.emit("cmp", {s(a, 8), immediate(s.number(k, 8))});
        return when(s.condition_of(s.root()));
      });
  rules.add(Want::flags, "a comparison is a - b", of({below, at_least, less}, {a, b}))
      .rows([](S& s) {
        s.emit("cmp", {s(a), s.operand("cmp", b)});
        return when(s.condition_of(s.root()));
      });
  add_zero_tests(rules);
  rules
      .value("c = 0, with its low byte set if c holds",
             named(c, of({below, at_least, less}, {a, b})))
      .rows([](S& s) {
        s(s.is_constant(a) ? s[b] : compares_byte(s, c) ? s.arg(a, 0) : s[a], 64);
        const Operand zero = s.constant(0, 64);
        return s.update(with_suffix("set", s.flags(c)), direct(view(zero.reg, 8)));
      });
  rules.value("c ? a : b = !c ? b : a, which overwrites a", select_of(a, b))
      .rarely([](S& s) { return !s.is_own(a) || s.is_own(b); })
      .rows([](S& s) {
        const Operand moved = s(b);
        const Operand kept = s(a);
        return s.update(with_suffix("cmov", opposite(s.flags(c))), kept, {moved});
      });
  rules.value("c ? a : b", select_of(a, b)).rows([](S& s) {
    const Operand moved = s(a);
    const Operand kept = s(b);
    return s.update(with_suffix("cmov", s.flags(c)), kept, {moved});
  });
}

void add_carry(Rules& rules, const char* identity, const Pattern& pattern, std::string_view name,
               int addend) {
  rules.value(identity, pattern).best().rows([=](S& s) {
    const Operand base = s(a);
    s.flags(c);
    return s.update(name, base, {immediate(addend)});
  });
}

bool is_scaled(const S& s, S::Ref word) {
  return s.is(word, shl) && s.amount(word) <= 3 && s.width(word) >= s.bits() && !s.is_covered(word);
}

bool scales_either(S& s) { return is_scaled(s, a) || is_scaled(s, b); }

Operand load_address(S& s, std::int64_t offset, bool scales) {
  Word base = s[a];
  Word index = s[b];
  if (scales && is_scaled(s, base) && !(is_scaled(s, index) && s.is_own(index)))
    std::swap(base, index);
  const Register first = s(base, 64).reg;
  const bool scaled = scales && is_scaled(s, index);
  return s.op("lea", {address(first, offset, s(scaled ? s.arg(index, 0) : index, 64).reg,
                              scaled ? s.amount(index) : 0)});
}

// Every sum is first a lea, which needs no move; it becomes an add if the registers allow.
void add_sums(Rules& rules) {
  const Pattern borrow = named(c, of({below}));
  const Pattern no_borrow = named(c, of({at_least}));
  for (const Join join : both_orders) {
    add_carry(rules, "a + (x < y) = a + 0 + carry", join(a, borrow), "adc", 0);
    add_carry(rules, "a + (x >= y) = a - -1 - carry", join(a, no_borrow), "sbb", -1);
  }
  const auto is_offset = [](S& s) { return fits_32_bits(s.number(k)); };
  rules.value("(a << i) + k = an address with no base", named(p, unmade(a << i)) + k)
      .when([=](S& s) { return is_offset(s) && is_scaled(s, p); })
      .rows([](S& s) { return s.op("lea", {address({}, s.number(k), s(a, 64).reg, s[i])}); });
  rules.value("a + b + k = an address of three parts", named(p, a + b) + k)
      .when([=](S& s) {
        return is_offset(s) && s.width(p) >= s.bits() && !s.is_constant(b) && !s.is_comparison(b);
      })
      .rows([](S& s) { return load_address(s, s.number(k), true); });
  rules.value("a + k = an address", a + k).when(is_offset).best().rows([](S& s) {
    return s.op("lea", {address(s(a, 64).reg, s.number(k))});
  });
  rules.value("a + (b << i) = a scaled address", a + b).when(scales_either).rows([](S& s) {
    return load_address(s, 0, true);
  });
  rules.value("a + b = an address", a + b).rows([](S& s) { return load_address(s, 0, false); });

  add_carry(rules, "a - (x < y) = a - 0 - carry", a - borrow, "sbb", 0);
  add_carry(rules, "a - (x >= y) = a + -1 + carry", a - no_borrow, "adc", -1);
  rules.value("0 - a", 0 - a).best().rows([](S& s) { return s.update("neg", s(a)); });
}

void add_shifts(Rules& rules) {
  rules.value("(a >> i) << i = a & -2^i", low_bits_cleared())
      .when([](S& s) { return s.width(p) >= s.bits() && s[i] < 32; })
      .best()
      .rows([](S& s) { return s.update("and", s(a), {immediate(-(std::int64_t{1} << s[i]))}); });
  rules.value("a << 1 = a + a", a << 1).best().rows([](S& s) {
    const Register source = s(a, 64).reg;
    return s.op("lea", {address(source, 0, source)});
  });
  rules.value("a << i = a scaled address", a << i)
      .when([](S& s) { return s[i] <= 3; })
      .rows([](S& s) { return s.op("lea", {address({}, 0, s(a, 64).reg, s[i])}); });
  for (const auto& [op, name] : {std::pair{shl, "shl"},
                                 {lsr, "shr"},
                                 {asr, "sar"},
                                 {rotate, "ror"},
                                 {rotate_narrow, "ror"}}) {
    rules.value(fmt::format("{} a, i", name), of({op}, a, i)).rows([name](S& s) {
      return s.update(name, s(a), {immediate(std::min(s[i], s.bits() - 1))});
    });
  }
}

void add_extensions(Rules& rules) {
  for (const auto& [op, bits, name] : {std::tuple{zext, 8, "movzx"},
                                       {zext, 16, "movzx"},
                                       {sext, 8, "movsx"},
                                       {sext, 16, "movsx"},
                                       {sext, 32, "movsxd"}}) {
    rules.value(fmt::format("{} of {} bits", name, bits), of({op}, a, bits))
        .best()
        .rows([bits, name](S& s) { return s.op(name, {s(a, bits)}); });
  }
  rules.add_narrow_move("mov");
  rules.value("zext(a, j) = a & (2^j - 1)", zext_of(a, j)).rows([](S& s) {
    const Operand whole = s(a);
    return s.update("and", whole, {s[j] < 32 ? ones(s[j]) : s.constant(ones(s[j]).value)}, true);
  });
  rules.add_extension_by_shifts("shl", "shr", "sar");
}

Operand divide(S& s) {
  const bool is_signed = s.is(s.root(), sdiv) || s.is(s.root(), srem);
  const Virtual low = s(a).reg.number;
  const Operand divisor = s(b);
  const Virtual high = (is_signed ? s.fresh(s.bits()) : s.constant(0)).reg.number;
  if (is_signed) s.emit(s.bits() == 32 ? "cdq" : "cqo", {}).pins = {{low, rax}, {high, rdx, true}};
  const Operand quotient = s.fresh(s.bits());
  const Operand remainder = s.fresh(s.bits());
  s.emit(is_signed ? "idiv" : "div", {divisor}).pins = {
      {low, rax}, {high, rdx}, {quotient.reg.number, rax, true}, {remainder.reg.number, rdx, true}};
  return s.is(s.root(), udiv) || s.is(s.root(), sdiv) ? quotient : remainder;
}

Operand long_product(S& s, std::string_view name) {
  const Operand factor = s(a);
  const Virtual implied = s(b).reg.number;
  const Operand low = s.fresh(64);
  const Operand high = s.fresh(64);
  if (name == "mulx") {
    s.emit(name, {high, low, factor}).pins = {{implied, rdx}};
  } else {
    s.emit(name, {factor}).pins = {
        {implied, rax}, {low.reg.number, rax, true}, {high.reg.number, rdx, true}};
  }
  s.set_part(0, low);
  s.set_part(1, high);
  return {};
}

}  // namespace

void add_rules(Rules& rules) {
  rules.constant("k = one move").rows([](S& s) {
    const auto number = static_cast<std::int64_t>(s.value());
    if (s.value() >> 32 == 0) return s.op("mov", 32, {immediate(number)});
    return s.op(fits_32_bits(number) ? "mov" : "movabs", {immediate(number)});
  });
  rules.add_immediate_operand();
  rules.add_register_operand();
  add_comparisons(rules);
  add_sums(rules);
  add_shifts(rules);
  add_extensions(rules);
  for (const auto& [op, name] :
       {std::pair{sub, "sub"}, {bit_and, "and"}, {bit_or, "or"}, {bit_xor, "xor"}, {mul, "imul"}}) {
    rules.value(fmt::format("{} a, b", name), of({op}, {a, b})).rows([op, name](S& s) {
      const Operand left = s(a);
      return s.binary(name, left, s.operand(name, b), op != sub);
    });
  }
  rules
      .value("a division takes rdx:rax, and leaves both results there",
             of({udiv, sdiv, urem, srem}, {a, b}))
      .rows(divide);
  for (const auto& [op, name] : {std::pair{umull, "mulx"}, {umull, "mul"}, {smull, "imul"}}) {
    rules.value(fmt::format("both words by {}", name), of({op}, {a, b})).rows([name](S& s) {
      return long_product(s, name);
    });
  }
  rules.add_carry_chains({"add", "adc", "adc"}, {"sub", "sbb", "sbb"});
}

}  // namespace byconst::x86
