// A32 and Thumb-2: constants, arithmetic, masks and shifts.
#include "machine/sets/arm/rules.hpp"

#include <fmt/format.h>

#include <bit>

#include "machine/sets/arm/sets.hpp"

namespace byconst::arm {
namespace {

using namespace patterns;
using enum Operation;
using S = Selector;

Shift shift_of(Operation op) {
  return op == shl      ? Shift::lsl
         : op == lsr    ? Shift::lsr
         : op == asr    ? Shift::asr
         : op == rotate ? Shift::ror
                        : Shift::none;
}

std::uint32_t bits_of(const S& s, S::Ref constant) { return s.node(constant).value; }
std::uint32_t ones(int count) { return low_mask(count); }

// The lowest bits of `value` that one immediate can hold.
std::uint32_t lowest_field(std::uint32_t value) {
  return value & (0xFFU << (std::countr_zero(value) & 30));
}

Operand plus(S& s, const Operand& source, std::int64_t value) {
  const auto adder = adder_of(s, value).value_or(std::pair("add", immediate(value)));
  return s.op(adder.first, {source, adder.second});
}

Operand masked(S& s, const Operand& source, std::uint32_t mask) {
  return s.takes_immediate("and", mask) ? s.op("and", {source, immediate(mask)})
                                        : s.op("bic", {source, immediate(~mask)});
}

Operand by_fields(S& s, std::uint32_t value) {
  if (s.takes_immediate("mov", value)) return s.op("mov", {immediate(value)});
  return s.op("orr", {by_fields(s, value - lowest_field(value)), immediate(lowest_field(value))});
}

void add_constants(Rules& rules) {
  const auto prefers_pool = [](S& s) {
    const Goal goal = s.machine.settings.goal;
    return goal == Goal::length || (goal == Goal::size && is_thumb2(*s.machine.isa));
  };
  for (const std::string_view name : {"mov", "mvn", "movw"}) {
    rules.constant(fmt::format("k = {} of an immediate", name)).best().rows([name](S& s) {
      return s.op(name, {immediate(name == "mvn" ? ~s.value() & ones(32) : s.value())});
    });
  }
  rules.add_derived_constants(
      {plus, [](S& s, const Operand& known) { return s.op("rsb", {known, immediate(0)}); }, "lsl",
       "lsr"});
  rules.constant("k = its low half, then its high half").rarely(prefers_pool).rows([](S& s) {
    return s.update("movt", s.op("movw", {immediate(s.value() & 0xFFFF)}),
                    {immediate(s.value() >> 16)});
  });
  rules.constant("k = one field | another")
      .when([](S& s) { return s.takes_immediate("mov", s.value() - lowest_field(s.value())); })
      .rarely(prefers_pool)
      .rows([](S& s) { return by_fields(s, s.value()); });
  rules.add_literal("ldr");
  rules.constant("k = its fields, one by one").when(std::not_fn(&S::has_pool)).rows([](S& s) {
    return by_fields(s, s.value());
  });
}

void add_operands(Rules& rules) {
  rules
      .add(Want::operand, "a shift passes through the shifter",
           unmade(of({shl, lsr, asr, rotate}, a, i)))
      .rows([](S& s) { return shifted(s(a).reg, shift_of(s.node(s.root()).op), s[i]); });
  rules.add_immediate_operand();
  rules.add(Want::operand, "k = a constant at hand, shifted", k)
      .when([](S& s) { return s.shifted_constant(s.number(k)).has_value(); })
      .rows([](S& s) {
        const Operand moved = *s.shifted_constant(s.number(k));
        s.derived_from(moved.reg);
        return moved;
      });
  rules.add_register_operand();
}

// Operands are covered oldest first and constants last.
Operand plain(S& s, std::string_view name, S::Ref x, S::Ref y) {
  if (!s.is_constant(x) && s[y] >= s[x]) return s.op(name, {s(x), s.operand(name, y)});
  const Operand right = s.operand(name, y);
  return s.op(name, {s(x), right});
}

bool is_better_turned(S& s) { return flexibility(s, a) > flexibility(s, b); }

void add_either_order(Rules& rules, const Pattern& pattern, std::string_view name,
                      std::string_view reversed) {
  rules.value(fmt::format("{} a, b = {} b, a", name, reversed), pattern)
      .when([](S& s) { return flexibility(s, a) > 0; })
      .rarely(std::not_fn(is_better_turned))
      .rows([reversed](S& s) { return plain(s, reversed, b, a); });
  rules.value(fmt::format("{} a, b", name), pattern).rows([name](S& s) {
    return plain(s, name, a, b);
  });
}

bool has_halfword_factors(S& s) {
  const Cpu& cpu = *s.machine.cpu;
  return s.node(b).signed_bits <= 16 && s.node(c).signed_bits <= 16 &&
         cpu.timing(Timing::multiply_halfword).latency < cpu.timing(Timing::multiply).latency;
}

// a is the addend, and b and c are the factors. A separate add could take a shift or an immediate.
Rule& add_accumulation(Rules& rules, const char* identity, const Pattern& pattern,
                       std::string_view name) {
  Rule& rule = rules.value(identity, pattern).rarely([name](S& s) {
    return is_free_shift(s, a) || (s.is_constant(a) && name != "mls" && adder_of(s, bits_of(s, a)));
  });
  rule.rows([name](S& s) {
    if (!s.is_constant(a)) s(a);
    return s.op(name, {s(b), s(c), s(a)});
  });
  return rule;
}

// The word that halves b, where a shift of two words has one.
std::optional<Word> upper_half(const S& s) {
  for (Word upper = s[b]; upper < s.sketch.size(); ++upper) {
    if ((s.is(upper, lsr) || s.is(upper, asr)) && s.amount(upper) == 1 && s.arg(upper, 0) == s[b] &&
        s.is_used(upper) && !s.is_covered(upper))
      return upper;
  }
  return std::nullopt;
}

void add_sums(Rules& rules) {
  rules
      .value("(a >> 1) + (b << 31) = a rotated through the carry of b >> 1",
             shared(a >> 1) + shared(b << 31))
      .when([](S& s) { return upper_half(s).has_value(); })
      .rows([](S& s) {
        const Word upper = *upper_half(s);
        const Operand lower = s(a);
        if (!cover_setting_flags(s, upper)) s.op("lsrs", {s(b), immediate(1)});
        return s.op("rrx", {lower});
      });
  rules.value("a + b + its carry", sum_with_own_carry()).best().rows([](S& s) {
    const Operand sum = is_better_turned(s) ? plain(s, "adds", b, a) : plain(s, "adds", a, b);
    return s.op("adc", {sum, immediate(0)});
  });
  for (const Join join : both_orders) {
    add_conditional_sums(rules, join);
    add_accumulation(rules, "a + bc, of halfwords", join(a, b * c), "smlabb")
        .when(has_halfword_factors);
    add_accumulation(rules, "a + bc", join(a, b * c), "mla");
    add_accumulation(rules, "a + the high word of bc", join(a, of({part}, of({smull}, {b, c}), 1)),
                     "smmla");
    add_accumulation(rules, "a + the rounded high word of bc", join(a, of({rounded_high}, {b, c})),
                     "smmlar");
  }
  rules.value("a + k = a - -k", a + k).best().rows([](S& s) {
    return plus(s, s(a), bits_of(s, k));
  });
  for (const std::uint32_t sign : {1U, ~0U}) {
    rules.value("a + k = a + a field of k + the rest", a + k)
        .when([](S& s) { return !s.machine.settings.hoist; })
        .rarely([](S& s) { return is_free_shift(s, a) && s.is_own(a); })
        .rows([sign](S& s) {
          const std::uint32_t first = sign * lowest_field(sign * bits_of(s, k));
          return plus(s, plus(s, s(a), first), bits_of(s, k) - first);
        });
  }
  add_either_order(rules, a + b, "add", "add");

  add_conditional_differences(rules);
  add_accumulation(rules, "a - bc", a - b * c, "mls");
  add_either_order(rules, a - b, "sub", "rsb");
}

Operand cleared(S& s, int lowest, int count) {
  return s.update("bfc", s(a), {immediate(lowest), immediate(count)});
}

void add_logic(Rules& rules) {
  const auto could_shift = [](S& s) { return is_free_shift(s, a); };
  rules.value("a & k = a & ~~k", a & k).rarely(could_shift).rows([](S& s) {
    return masked(s, s(a), bits_of(s, k));
  });
  rules.value("a & k = a with one field cleared", a & k)
      .when([](S& s) {
        const std::uint32_t mask = bits_of(s, k);
        return low_mask(std::popcount(~mask)) << std::countr_one(mask) == ~mask;
      })
      .rarely(could_shift)
      .rows([](S& s) {
        return cleared(s, std::countr_one(bits_of(s, k)), std::popcount(~bits_of(s, k)));
      });
  add_either_order(rules, a & b, "and", "and");
  add_either_order(rules, a | b, "orr", "orr");
  add_either_order(rules, a ^ b, "eor", "eor");
}

void add_shifts(Rules& rules) {
  const auto is_made = [](S& s) { return s.is_covered(p); };
  rules.value("(a >> i) << i = a & -2^i", low_bits_cleared()).best().rows([](S& s) {
    return masked(s, s(a), ~ones(s[i]));
  });
  rules.value("(a >> i) << i = a & the bits from i that a may have", low_bits_cleared())
      .best()
      .rows([](S& s) { return masked(s, s(a), ~ones(s[i]) & ones(s.node(a).unsigned_bits)); });
  rules.value("(a >> i) << i = a with its low field cleared", low_bits_cleared())
      .rarely(is_made)
      .rows([](S& s) { return cleared(s, 0, s[i]); });
  rules.value("(a >> i) << i = a without its low byte, then without the rest", low_bits_cleared())
      .when([](S& s) { return s[i] > 8; })
      .rarely(is_made)
      .rows([](S& s) {
        return s.op("bic", {masked(s, s(a), ~0xFFU), immediate(ones(s[i]) - 0xFF)});
      });
  rules.value("a << 1 = a + a", a << 1).best().rows([](S& s) { return s.op("add", {s(a), s(a)}); });
  for (const auto& [op, name] :
       {std::pair{shl, "lsl"}, {lsr, "lsr"}, {asr, "asr"}, {rotate, "ror"}}) {
    rules.value(fmt::format("{} a, i", name), of({op}, a, i)).rows([name](S& s) {
      return s.op(name, {s(a), immediate(s[i])});
    });
  }
}

void add_extensions(Rules& rules) {
  const auto field = [](S& s, int lowest) {
    return s.op(s.is(s.root(), zext) ? "ubfx" : "sbfx", {s(a), immediate(lowest), immediate(s[j])});
  };
  rules.value("ext(a >> i, j) = a field of a", of(extensions, of(right_shifts, a, i), j))
      .when([](S& s) { return s[i] + s[j] <= 32; })
      .rows([field](S& s) { return field(s, s[i]); });
  rules
      .value("zext(a, j) = a & the low bits that a may have, which needs no shifter", zext_of(a, j))
      .when(shifts_early)
      .best()
      .rows(
          [](S& s) { return masked(s, s(a), ones(s[j]) & ~ones(s.is(a, shl) ? s.amount(a) : 0)); });
  for (const auto& [op, bits, name] :
       {std::tuple{zext, 8, "uxtb"}, {sext, 8, "sxtb"}, {zext, 16, "uxth"}, {sext, 16, "sxth"}}) {
    rules.value(fmt::format("{} a", name), of({op}, a, bits)).best().rows([name](S& s) {
      return s.op(name, {s(a)});
    });
  }
  rules.value("zext(a, j) = a & (2^j - 1)", zext_of(a, j)).best().rows([](S& s) {
    return masked(s, s(a), ones(s[j]));
  });
  rules.value("ext(a, j) = the low field of a", of(extensions, a, j)).rows([field](S& s) {
    return field(s, 0);
  });
  rules.value("zext(a, j) = a & (2^j - 1), from a register", zext_of(a, j)).rarely().rows([](S& s) {
    return s.op("and", {s(a), s.constant(ones(s[j]))});
  });
  rules.value("zext(a, j) = the low 16 or 24 bits of a, without those from j", zext_of(a, j))
      .when([](S& s) { return s[j] < 24; })
      .rarely([](S& s) { return is_free_shift(s, a); })
      .rows([](S& s) {
        const int first = s[j] > 16 ? 24 : 16;
        const Operand kept = first == 16 ? s.op("uxth", {s(a)}) : masked(s, s(a), ones(first));
        return s.op("bic", {kept, immediate(ones(first) - ones(s[j]))});
      });
  rules.add_extension_by_shifts("lsl", "lsr", "asr");
}

// If a factor is next to a constant that the code needs and one move makes, that comes first.
void load_neighbour(S& s, Word factor) {
  if (!s.is_constant(factor) || !s.derives() || s.takes_immediate("mov", s.number(factor))) return;
  for (Word other = 0; other < s.sketch.size(); ++other) {
    if (s.is_used(other) && s.is_constant(other) &&
        std::abs(s.number(other) - s.number(factor)) <= 2 &&
        s.takes_immediate("mov", s.number(other)))
      s(other);
  }
}

std::array<Operand, 2> factors(S& s) {
  const Words& args = s.node(s.root()).args;
  for (const Word operand : args) {
    if (!s.is_constant(operand)) s(operand);
  }
  load_neighbour(s, args[1]);
  return {s(args[0]), s(args[1])};
}

Operand long_product(S& s, std::string_view name) {
  const auto [x, y] = factors(s);
  const Words& args = s.node(s.root()).args;
  const std::array words{s.fresh(32), s.fresh(32)};
  decltype(Selected::ties) ties;
  for (std::size_t n = 2; n < args.size(); ++n)
    ties.push_back({words[n - 2].reg.number, s(args[n]).reg.number});
  s.emit(name, {words[0], words[1], x, y}).ties = ties;
  s.set_part(0, words[0]);
  s.set_part(1, words[1]);
  return {};
}

void add_products(Rules& rules) {
  rules.value("bc, of halfwords", b * c).when(has_halfword_factors).best().rows([](S& s) {
    return s.op("smulbb", {s(b), s(c)});
  });
  for (const auto& [op, name] :
       {std::pair{mul, "mul"}, {rounded_high, "smmulr"}, {udiv, "udiv"}, {sdiv, "sdiv"}}) {
    rules.value(fmt::format("{} a, b", name), of({op}, {a, b})).rows([name](S& s) {
      return s.op(name, {s(a), s(b)});
    });
  }
  rules.value("the high word of ab alone", of({smull}))
      .when([](S& s) { return !s.uses_part(s.root(), 0); })
      .best()
      .rows([](S& s) {
        const auto [x, y] = factors(s);
        s.set_part(1, s.op("smmul", {x, y}));
        return Operand{};
      });
  for (const auto& [op, name] : {std::pair{umull, "umull"},
                                 {smull, "smull"},
                                 {umlal, "umlal"},
                                 {smlal, "smlal"},
                                 {umaal, "umaal"}}) {
    rules.value(fmt::format("both words by {}", name), of({op})).rows([name](S& s) {
      return long_product(s, name);
    });
  }
}

}  // namespace

bool shifts_early(const S& s) {
  return !is_thumb2(*s.machine.isa) && s.machine.cpu->timing(Timing::shift).early > 0;
}

bool is_free_shift(const S& s, S::Ref word) {
  return shift_of(s.node(word).op) != Shift::none && !s.is_covered(word);
}

int flexibility(const S& s, S::Ref word) {
  if (s.is_constant(word)) return 1;
  return !is_free_shift(s, word) ? 0 : s.is_own(word) ? 3 : 2;
}

std::optional<std::pair<std::string_view, Operand>> adder_of(const S& s, std::uint32_t value) {
  for (const std::string_view name : {"add", "sub", "addw", "subw"}) {
    const std::uint32_t operand = name[0] == 'a' ? value : -value;
    if (s.takes_immediate(name, operand)) return std::pair(name, immediate(operand));
  }
  return std::nullopt;
}

void add_rules(Rules& rules) {
  add_constants(rules);
  add_operands(rules);
  add_sums(rules);
  add_logic(rules);
  add_shifts(rules);
  add_extensions(rules);
  add_products(rules);
  add_flag_rules(rules);
  rules.add_carry_chains({"adds", "adcs", "adc"}, {"subs", "sbcs", "sbc"});
}

}  // namespace byconst::arm
