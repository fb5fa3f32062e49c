// The selection rules of AArch64.
#include <fmt/format.h>

#include <algorithm>

#include "machine/select/selector.hpp"
#include "machine/sets/aarch64/aarch64.hpp"

namespace byconst::aarch64 {
namespace {

using namespace patterns;
using enum Operation;
using S = Selector;

Operand ones(int count) { return immediate(static_cast<std::int64_t>(low_mask(count))); }

std::uint16_t halfword(std::uint64_t value, int index) {
  return static_cast<std::uint16_t>(value >> 16 * index);
}

int patches(std::uint64_t start, std::uint64_t value) {
  int count = 0;
  for (int n = 0; n < 4; ++n) count += halfword(start, n) != halfword(value, n) ? 1 : 0;
  return count;
}

// From the nearest value that one instruction loads.
Operand patched_constant(S& s) {
  const std::uint64_t value = s.value();
  const int bits = value >> 32 == 0 ? 32 : 64;
  const auto mask = static_cast<std::uint64_t>(low_mask(bits));
  std::uint64_t start = 0;
  const auto load = [&](std::uint64_t number) {
    return s.op("mov", bits, {immediate(static_cast<std::int64_t>(number))});
  };
  for (int n = 0; n < bits / 16; ++n) {
    const std::uint64_t field = 0xFFFFULL << 16 * n;
    for (const std::uint64_t near : std::array<std::uint64_t, 4>{
             value & field, value | ~field, halfword(value, n) * 0x0001000100010001U,
             (value >> 32 * (n % 2) & 0xFFFFFFFF) * 0x100000001U}) {
      if (patches(near & mask, value) < patches(start, value) && s.can([&] { load(near & mask); }))
        start = near & mask;
    }
  }
  Operand built = load(start);
  for (int n = 0; n < bits / 16; ++n) {
    if (halfword(start, n) == halfword(value, n)) continue;
    built = s.update("movk", built,
                     {{.shift = n == 0 ? Shift::none : Shift::lsl,
                       .amount = static_cast<std::uint8_t>(16 * n),
                       .value = halfword(value, n)}});
  }
  return built;
}

void add_constants(Rules& rules) {
  rules.constant("k = one move").best().rows([](S& s) {
    return s.op("mov", s.value() >> 32 == 0 ? 32 : 64,
                {immediate(static_cast<std::int64_t>(s.value()))});
  });
  rules.add_derived_constants(
      {[](S& s, const Operand& known, std::int64_t gap) {
         const std::int64_t size = std::abs(std::max<std::int64_t>(gap, -INT64_MAX));
         return s.op(gap > 0 ? "add" : "sub", 64, {known, immediate(size)});
       },
       [](S& s, const Operand& known) { return s.op("neg", 64, {known}); }, "lsl", "lsr"});
  rules.constant("k = a near value, with halfwords patched")
      .rarely([](S& s) { return s.machine.settings.goal == Goal::length; })
      .rows(patched_constant);
  rules.add_literal("ldr");
}

int distance(const S& s, S::Ref shift) { return std::min(s.amount(shift), s.width(shift) - 1); }

bool is_free_shift(const S& s, S::Ref word) {
  if (s.is_covered(word)) return false;
  if (s.is(word, shl)) return s.amount(word) < s.bits() && s.width(word) >= s.bits();
  return (s.is(word, lsr) || s.is(word, asr)) && s.width(word) == s.bits();
}

void add_operands(Rules& rules) {
  rules
      .add(Want::operand, "a shift passes through the shifter", named(p, of({shl, lsr, asr}, a, i)))
      .when([](S& s) {
        const Operand any = direct({Register::first_virtual, static_cast<std::uint8_t>(s.bits())});
        const std::array operands{any, any, shifted(any.reg, Shift::lsl, 1)};
        return is_free_shift(s, p) &&
               (s.machine.isa->match(s.asker(), operands) ||
                s.machine.isa->match(s.asker(), std::span(operands).subspan(1)));
      })
      .rows([](S& s) {
        return shifted(s(a).reg,
                       s.is(p, shl)   ? Shift::lsl
                       : s.is(p, lsr) ? Shift::lsr
                                      : Shift::asr,
                       distance(s, p));
      });
  rules.add_immediate_operand();
  rules.add_register_operand();
}

// Whether taking in `shift` would slow the path from `other`, which is likely to come later.
bool delays(const S& s, Word shift, Word other) {
  const bool is_far =
      s.is(shift, lsr) || s.is(shift, asr) || (s.is(shift, shl) && s.amount(shift) > 4);
  const Cpu& cpu = *s.machine.cpu;
  return is_far && s.machine.settings.goal == Goal::speed && cpu.out_of_order &&
         cpu.timing(Timing::alu_shifted).latency > cpu.timing(Timing::alu).latency &&
         other > s.arg(shift, 0);
}

// The operands, with a shift last if that is allowed.
std::pair<Word, Word> in_order(const S& s) {
  const bool turns = !s.is(s.root(), sub) && is_free_shift(s, a) &&
                     (!is_free_shift(s, b) || !s.is_own(b)) && !s.is_constant(b);
  return turns ? std::pair(s[b], s[a]) : std::pair(s[a], s[b]);
}

void add_plain(Rules& rules, const Pattern& pattern, std::string_view name) {
  rules.value(fmt::format("{} a, b, with a slow shift made beforehand", name), pattern)
      .when([](S& s) { return delays(s, in_order(s).second, in_order(s).first); })
      .rows([name](S& s) {
        const auto [x, y] = in_order(s);
        return s.op(name, {s(x), s(y)});
      });
  rules.value(fmt::format("{} a, b", name), pattern).rows([name](S& s) {
    const auto [x, y] = in_order(s);
    return s.op(name, {s(x), s.operand(name, y)});
  });
}

void add_comparisons(Rules& rules) {
  const auto if_below = [](S& s, Condition condition) {
    return when(s.is(s.root(), below) ? condition : opposite(condition));
  };
  rules.add_held_flags();
  rules.add(Want::flags, "a + k == 0 just if a == -k", of(unsigned_orders, {named(p, a + k), 1}))
      .best()
      .rows([if_below](S& s) {
        const Int128 negated = sign_extend(-s.node(k).value, s.width(p));
        s.emit("cmp", {s(a, s.width(p)), immediate(static_cast<std::int64_t>(negated))});
        return if_below(s, Condition::eq);
      });
  rules
      .add(Want::flags, "zext(a, j) == 0 just if a & (2^j - 1) is",
           of(unsigned_orders, {named(p, zext_of(a, j)), 1}))
      .when([](S& s) { return s[j] != 32; })
      .best()
      .rows([if_below](S& s) {
        s.emit("tst", {s(a, s.width(p)), ones(s[j])});
        return if_below(s, Condition::eq);
      });
  rules
      .add(Want::flags, "zext(a, j) < 2^j - 1 just if (2^j - 1) & ~a is not 0",
           of(unsigned_orders, {zext_of(a, j), k}))
      .when([](S& s) { return s[j] < 32 && s.node(k).value == low_mask(s[j]); })
      .rows([if_below](S& s) {
        s.op("bics", 32, {s(k, 32), s(a, 32)});
        return if_below(s, Condition::ne);
      });
  rules.add(Want::flags, "a - k sets the flags of a + -k", of({below, at_least, less}, {a, k}))
      .when([](S& s) { return s.number(k) < 0 && s.number(k) > -4096; })
      .best()
      .rows([](S& s) {
        s.emit("cmn", {s(a), immediate(-s.number(k))});
        return when(s.condition_of(s.root()));
      });
  rules.add(Want::flags, "a comparison is a - b", of({below, at_least, less}, {a, b}))
      .rows([](S& s) {
        s.emit("cmp", {s(a), s.operand("cmp", b)});
        return when(s.condition_of(s.root()));
      });
  rules.value("c = 1 if it holds", comparison()).rows([](S& s) {
    return s.op("cset", 32, {when(s.flags(c))});
  });
  rules.value("c ? -a : b", select_of(0 - a, b)).best().rows([](S& s) {
    return s.op("csneg", {s(b), s(a), when(opposite(s.flags(c)))});
  });
  rules.value("c ? a : b", select_of(a, b)).rows([](S& s) {
    const Operand otherwise = s(b);
    return s.op("csel", {s(a), otherwise, when(s.flags(c))});
  });
}

// 'u' or 's' if the product is of 32-bit factors, which umull and smull extend for themselves.
char long_kind(const S& s, S::Ref product) {
  const SketchNode& x = s.node(s.arg(product, 0));
  const SketchNode& y = s.node(s.arg(product, 1));
  if (s.is_narrow(product)) return 0;
  return std::max(x.unsigned_bits, y.unsigned_bits) <= 32 ? 'u'
         : std::max(x.signed_bits, y.signed_bits) <= 32   ? 's'
                                                          : '\0';
}

// The product p of b and d, alone or with the addend a.
void add_product(Rules& rules, const char* identity, const Pattern& pattern,
                 const std::string& stem) {
  rules.value(identity, pattern)
      .when([](S& s) { return s.width(p) >= s.bits(); })
      .rows([stem](S& s) {
        const char kind = s.bits() == 64 ? long_kind(s, p) : '\0';
        const std::string name = kind != 0 ? kind + stem + "l" : stem;
        const Operand x = s(b, kind != 0 ? 32 : s.bits());
        const Operand y = s(d, x.reg.bits);
        return stem == "mul" ? s.op(name, {x, y}) : s.op(name, {x, y, s(a)});
      });
}

// How an add can extend its last operand, b, to the extension p.
Shift free_extension(const S& s) {
  if (s.is_covered(p) || std::min(s.demand(p), s.bits()) <= s[j]) return Shift::none;
  const bool zero = s.is(p, zext);
  if (s[j] == 8) return zero ? Shift::uxtb : Shift::sxtb;
  if (s[j] == 16) return zero ? Shift::uxth : Shift::sxth;
  if (s[j] != 32 || !s.is_own(p)) return Shift::none;
  return zero ? Shift::uxtw : Shift::sxtw;
}

void add_sums(Rules& rules) {
  const Pattern product = named(p, b * d);
  const Pattern extension = named(p, shared(of(extensions, b, j)));
  const auto extends = [](S& s) { return free_extension(s) != Shift::none && !s.is_constant(a); };
  const auto extended_sum = [](S& s, int places) {
    const Shift kind = free_extension(s);
    return s.op("add", {s(a), shifted(s(b, 32).reg, kind, places)});
  };
  for (const Join join : both_orders) {
    add_product(rules, "a + bd", join(a, product), "madd");
    rules.value("a + c = a, and 1 more if c", join(a, comparison())).best().rows([](S& s) {
      return s.op("cinc", {s(a), when(s.flags(c))});
    });
    rules.value("a + (ext(b, j) << i)", join(a, extension << i))
        .when(extends)
        .rarely()
        .rows([=](S& s) { return extended_sum(s, s[i]); });
    rules.value("a + ext(b, j)", join(a, extension))
        .when(extends)
        .rarely([](S& s) { return is_free_shift(s, a) && s.is(a, shl); })
        .rows([=](S& s) { return extended_sum(s, 0); });
  }
  rules.value("a + k = a - -k", a + k)
      .when([](S& s) { return s.number(k) < 0 && s.number(k) > -(1 << 24); })
      .best()
      .rows([](S& s) { return s.op("sub", {s(a), immediate(-s.number(k))}); });
  add_plain(rules, a + b, "add");

  add_product(rules, "a - bd", a - product, "msub");
  rules
      .value("p - (its sign) = its top bit + p, for p = sext(b, j)",
             named(p, shared(sext_of(b, j))) - named(q, shared(of({asr}, p, i))))
      .when([](S& s) {
        return s.node(q).signed_bits == 1 && free_extension(s) != Shift::none && s[j] < 32;
      })
      .rows([](S& s) {
        const Operand sign = s.op("ubfx", 32, {s(b, 32), immediate(s[j] - 1), immediate(1)});
        return s.op(
            "add", {direct(view(sign.reg, s.bits())), shifted(s(b, 32).reg, free_extension(s), 0)});
      });
  rules.value("-c = all ones if c", 0 - comparison()).best().rows([](S& s) {
    return s.op("csetm", {when(s.flags(c))});
  });
  rules.value("0 - a", 0 - a).best().rows([](S& s) { return s.op("neg", {s.operand("neg", a)}); });
  add_plain(rules, a - b, "sub");
}

// A bit field of a, read from `lowest` or placed there, with the sign of the extension p.
Operand field(S& s, std::string_view stem, int bits, int lowest, int count) {
  return s.op(fmt::format("{}{}", s.is(p, zext) ? 'u' : 's', stem), bits,
              {s(a, bits), immediate(lowest), immediate(count)});
}

void add_shifts(Rules& rules) {
  rules.value("(a >> i) << i = a & -2^i", low_bits_cleared())
      .when([](S& s) { return s.width(p) >= s.bits(); })
      .best()
      .rows([](S& s) {
        return s.op("and", {s(a), immediate(static_cast<std::int64_t>(~0ULL << s[i]))});
      });
  rules.value("ext(a, j) << i = a field placed at i", named(p, shared(of(extensions, a, j))) << i)
      .when([](S& s) { return s.demand(p) > s[j] && s[i] + s[j] <= s.bits(); })
      .rarely([](S& s) { return !s.is_own(p); })
      .rows([](S& s) { return field(s, "bfiz", s.bits(), s[i], s[j]); });
  rules.value("a << 1 = a + a", a << 1).best().rows([](S& s) { return s.op("add", {s(a), s(a)}); });
  rules
      .value("ext(a, j) >> i = a field of a",
             of(right_shifts, named(p, shared(of(extensions, a, j))), i))
      .when([](S& s) {
        const bool is_sign = s.is(p, sext) && s[i] == 63;
        return s[j] < 32 && (s.is(s.root(), asr) ? s.is(p, sext) : s.is(p, zext) || is_sign);
      })
      .rows([](S& s) {
        const int lowest = std::min(s[i], s[j] - 1);
        return s.op(s.is(s.root(), asr) ? "sbfx" : "ubfx",
                    {s(a), immediate(lowest), immediate(s[j] - lowest)});
      });
  for (const auto& [op, name] : {std::pair{shl, "lsl"},
                                 {lsr, "lsr"},
                                 {asr, "asr"},
                                 {rotate, "ror"},
                                 {rotate_narrow, "ror"}}) {
    rules.value(fmt::format("{} a, i", name), of({op}, a, i)).rows([name](S& s) {
      return s.op(name, {s(a), immediate(distance(s, s.root()))});
    });
  }
}

void add_extensions(Rules& rules) {
  rules
      .value("ext(a >> i, j) = a field of a",
             named(p, of(extensions, named(q, of(right_shifts, a, i)), j)))
      .when([](S& s) { return s[i] + s[j] <= s.width(q) && s.width(q) >= s.bits(); })
      .best()
      .rows([](S& s) { return field(s, "bfx", s.width(q), s[i], s[j]); });
  rules.value("ext(a << i, j) = a field placed at i", named(p, of(extensions, a << i, j)))
      .when([](S& s) { return s[i] < s[j]; })
      .best()
      .rows([](S& s) { return field(s, "bfiz", s.bits(), s[i], s[j] - s[i]); });
  rules.value("sext(a, j) = the low field of a", named(p, sext_of(a, j))).rows([](S& s) {
    return field(s, "bfx", s.bits(), 0, s[j]);
  });
  rules.add_narrow_move("mov");
  rules.value("zext(a, j) = a & (2^j - 1)", zext_of(a, j)).rows([](S& s) {
    return s.op("and", {s(a), ones(s[j])});
  });
}

}  // namespace

void add_rules(Rules& rules) {
  rules.operand_demand = [](const S& s, Word word) {
    return s.is(word, mul) && long_kind(s, word) != 0 ? std::optional(32) : std::nullopt;
  };
  add_constants(rules);
  add_operands(rules);
  add_comparisons(rules);
  add_sums(rules);
  add_shifts(rules);
  add_extensions(rules);
  rules.value("zext(a, 1) ^ 1 = 1 & ~a", zext_of(a, 1) ^ named(k, 1)).rows([](S& s) {
    const Operand source = s(a, 32);
    return s.op("bic", 32, {s(k, 32), source});
  });
  add_plain(rules, a & b, "and");
  add_plain(rules, a | b, "orr");
  add_plain(rules, a ^ b, "eor");
  add_product(rules, "bd", named(p, b * d), "mul");
  for (const auto& [op, name] : {std::pair{udiv, "udiv"}, {sdiv, "sdiv"}}) {
    rules.value(fmt::format("{} a, b", name), of({op}, {a, b})).rows([name](S& s) {
      return s.op(name, {s(a), s(b)});
    });
  }
  rules.value("each word of ab has its own multiply", of({umull, smull}, {a, b})).rows([](S& s) {
    const Operand x = s(a);
    const Operand y = s(b);
    if (s.uses_part(s.root(), 1))
      s.set_part(1, s.op(s.is(s.root(), smull) ? "smulh" : "umulh", {x, y}));
    if (s.uses_part(s.root(), 0)) s.set_part(0, s.op("mul", {x, y}));
    return Operand{};
  });
  rules.add_carry_chains({"adds", "adcs", "adc"}, {"subs", "sbcs", "sbc"});
}

}  // namespace byconst::aarch64
