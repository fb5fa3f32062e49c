// The selection rules of RV32 and RV64.
#include <fmt/format.h>

#include <algorithm>

#include "machine/select/selector.hpp"
#include "machine/sets/riscv/riscv.hpp"

namespace byconst::riscv {
namespace {

using namespace patterns;
using enum Operation;
using S = Selector;

bool is_unsigned_word(const S& s, S::Ref word) { return s.is(word, zext) && s.amount(word) == 32; }

// RV64's word instructions read 32 bits and extend the sign, so they serve where the result is that
// small, and there they spare the zero extension of an operand.
bool is_narrow(const S& s, Word word) {
  const SketchNode& self = s.node(word);
  const bool fits = self.signed_bits <= 32 || s.demand(word) <= 32;
  const auto operands_within = [&](int SketchNode::* size) {
    return std::ranges::all_of(self.args, [&](Word one) { return s.node(one).*size <= 32; });
  };
  switch (self.op) {
    case add:
    case sub:
      return fits && s.demand(word) > 32 &&
             std::ranges::any_of(self.args, [&](Word one) { return is_unsigned_word(s, one); });
    case mul: return fits;
    case lsr: return is_unsigned_word(s, self.args[0]);
    case udiv:
    case urem: return fits && operands_within(&SketchNode::unsigned_bits);
    case sdiv:
    case srem: return operands_within(&SketchNode::signed_bits);
    default: return false;
  }
}

bool on_words(const S& s) { return s.bits() < s.word_bits; }
bool on_whole(const S& s) { return !on_words(s); }

// The instruction, in its word form if the root is wanted so.
Operand sized(S& s, std::string_view name, OperandList sources) {
  return on_words(s) ? s.op(std::string(name) + "w", sources) : s.op(name, sources);
}

// The low half of a word, with its sign extended.
Operand signed_half(S& s, S::Ref word) { return s.cover(Want::signed_half, word, s.word_bits); }

// Whether its register holds all of it, though its users may read less. An extension is left out if
// they read no more than it keeps.
bool is_made_whole(const S& s, Word word) {
  if (s.demand(word) > 32) return true;
  if (s.is(word, zext) || s.is(word, sext)) return s.demand(word) > s.amount(word);
  return std::ranges::all_of(s.node(word).args,
                             [&](Word one) { return s.is_narrow(word) || is_made_whole(s, one); });
}

void add_signed_halves(Rules& rules) {
  rules
      .add(Want::signed_half, "sext(ext(a, 32), 32) = sext(a, 32)", named(p, of(extensions, a, 32)))
      .when([](S& s) { return s.demand(p) <= 32; })
      .best()
      .rows([](S& s) { return signed_half(s, a); });
  rules.add(Want::signed_half, "sext((a >> i) << i, 32) = sext(a, 32) & -2^i", shared(a >> i) << i)
      .when([](S& s) { return s.is_own(s.root()) && s[i] <= 11; })
      .best()
      .rows([](S& s) { return s.op("andi", {signed_half(s, a), immediate(-(1 << s[i]))}); });
  rules.add(Want::signed_half, "sext(a, 32) = a, if that is so already", a)
      .when([](S& s) {
        return (s.node(a).signed_bits <= 32 && is_made_whole(s, s[a])) ||
               (s.is(a, mul) && s.is_narrow(a));
      })
      .best()
      .rows([](S& s) { return s(a); });
  rules
      .add(Want::signed_half, "sext(a, 32) = the word form of what makes a",
           named(a, of({add, sub, Operation::select, shl})))
      .when([](S& s) { return s.is_own(a) && !(s.is(a, shl) && s.amount(a) >= 32); })
      .best()
      .rows([](S& s) { return s.cover(Want::value, a, 32); });
  rules.add(Want::signed_half, "sext(a, 32) = the word a + 0", a).rows([](S& s) {
    return s.op("addiw", {s(a), immediate(0)});
  });
}

void add_sums(Rules& rules) {
  rules.value("a + k", a + k).best().rows([](S& s) {
    return sized(s, "addi", {s(a), immediate(s.number(k))});
  });
  rules.value("a + k = a + k/2 + the rest", a + k)
      .when([](S& s) { return !s.machine.settings.hoist; })
      .rows([](S& s) {
        const std::int64_t half = s.number(k) / 2;
        return sized(s, "addi",
                     {s.op("addi", {s(a), immediate(half)}), immediate(s.number(k) - half)});
      });
  const auto scales = [](S& s) {
    return on_whole(s) && s[i] <= 3 && s.machine.isa->has(feature_zba);
  };
  for (const Join join : both_orders) {
    rules.value("a + (zext(b, 32) << i)", join(a, unmade(unmade(zext_of(b, 32)) << i)))
        .when(scales)
        .rows([](S& s) { return s.op(fmt::format("sh{}add.uw", s[i]), {s(b), s(a)}); });
    rules.value("a + (b << i)", join(a, unmade(b << i))).when(scales).rows([](S& s) {
      return s.op(fmt::format("sh{}add", s[i]), {s(b), s(a)});
    });
  }
}

void add_shifts(Rules& rules) {
  rules.value("(a >> i) << i = a & -2^i", low_bits_cleared())
      .when([](S& s) { return on_whole(s) && s.width(p) >= s.bits() && s[i] <= 11; })
      .best()
      .rows([](S& s) { return s.op("andi", {s(a), immediate(-(1 << s[i]))}); });
  const auto extends = [](S& s) { return on_whole(s) && s.demand(p) > s.amount(p); };
  const Pattern extended = named(p, zext_of(a, j)) << i;
  rules.value("zext(a, 32) << i", named(p, zext_of(a, 32)) << i)
      .when(extends)
      .best()
      .rows([](S& s) { return s.op("slli.uw", {s(a), immediate(s[i])}); });
  rules.value("zext(a, j) << i = a << i, if the rest falls off", extended)
      .when([=](S& s) { return extends(s) && s[i] + s[j] >= s.word_bits; })
      .best()
      .rows([](S& s) { return s.op("slli", {s(a), immediate(s[i])}); });
  rules.value("zext(a, j) << i = (a << w - j) >> w - j - i", extended)
      .when([=](S& s) { return extends(s) && s[j] > 11; })
      .best()
      .rows([](S& s) {
        const int spare = s.word_bits - s[j];
        return s.op("srli", {s.op("slli", {s(a), immediate(spare)}), immediate(spare - s[i])});
      });
  for (const auto& [op, name] : {std::pair{shl, "slli"}, {lsr, "srli"}, {asr, "srai"}}) {
    rules.value(fmt::format("{} a, i", name), of({op}, a, i)).rows([name](S& s) {
      return sized(s, name, {s(a), immediate(s[i])});
    });
  }
}

void add_extensions(Rules& rules) {
  rules.value("zext(a, j) = a & (2^j - 1)", zext_of(a, j))
      .when([](S& s) { return s[j] <= 11; })
      .best()
      .rows([](S& s) { return s.op("andi", {s(a), immediate((1 << s[j]) - 1)}); });
  rules.value("zext(a, 32) = the unsigned word a + 0", zext_of(a, 32)).best().rows([](S& s) {
    return s.op("add.uw", {s(a), s.constant(0)});
  });
  rules.value("sext(a, 32)", sext_of(a, 32)).best().rows([](S& s) { return signed_half(s, a); });
  rules.value("ext(ak, j) = a(k << 32 - j) >> 32 - j, in a 32-bit word", of(extensions, a * k, j))
      .when([](S& s) { return s[j] < 32; })
      .rows([](S& s) {
        const std::string suffix = s.word_bits == 64 ? "w" : "";
        const int spare = 32 - s[j];
        const Operand factor = s.constant(s.node(k).value << spare, 32);
        const Operand raised = s.op("mul" + suffix, {s(a), factor});
        return s.op((s.is(s.root(), zext) ? "srli" : "srai") + suffix, {raised, immediate(spare)});
      });
  rules.add_extension_by_shifts("slli", "srli", "srai");
}

// Extending the sign of 32-bit values keeps their unsigned order, and word instructions do that for
// nothing.
bool may_compare_words(const S& s, S::Ref comparison) {
  const Word bound = s.arg(comparison, 1);
  return !s.is(comparison, less) && is_unsigned_word(s, s.arg(comparison, 0)) &&
         s.is_constant(bound) && s.node(bound).unsigned_bits <= 32;
}

bool compares_signed_word(const S& s, S::Ref comparison) {
  return may_compare_words(s, comparison) &&
         s.node(s.arg(s.arg(comparison, 0), 0)).signed_bits <= 32;
}

// The width at which the comparison c reads its second operand.
int compared_bits(const S& s) {
  const bool words =
      compares_signed_word(s, c) || (may_compare_words(s, c) && s.is_own(s.arg(c, 0)));
  return words ? 32 : s.word_bits;
}

Operand left_side(S& s) {
  const Word left = s.arg(c, 0);
  return compared_bits(s) < s.word_bits ? signed_half(s, s.arg(left, 0)) : s(left, s.word_bits);
}

Operand right_side(S& s) { return s(s.arg(c, 1), compared_bits(s)); }

// A short forward branch keeps one arm. It skips the other arm's last instruction or, failing that,
// a move.
Operand by_branch(S& s, bool keeps_true) {
  const Operand right = right_side(s);
  const Operand left = left_side(s);
  const auto arm = [&](Word word) { return on_words(s) ? signed_half(s, word) : s(word); };
  Operand kept = arm(s[keeps_true ? a : b]);
  if (!kept.reg.is_virtual()) kept = s.op("mv", {kept});  // zero cannot be overwritten
  const Word other = s[keeps_true ? b : a];
  const std::size_t before = s.step_count();
  const Operand changed = arm(other);
  const bool is_last = s.step_count() > before && s.is_own(other) && s.last().constant == 0 &&
                       !s.last().skip && s.last().instruction.operands[0] == changed &&
                       is_plain_operation(effects(s.last().instruction).timing);
  if (!is_last) s.op("mv", {changed});
  const std::string name =
      std::string(keeps_true != s.is(c, at_least) ? "blt" : "bge") + (s.is(c, less) ? "" : "u");
  Selected& step = s.last();
  const Operand result = step.instruction.operands[0];
  step.skip = match(*s.machine.isa, name, {left, right, {.kind = Operand::Kind::label}});
  step.ties = {{result.reg.number, kept.reg.number}};
  return result;
}

void add_comparisons(Rules& rules) {
  rules.value("a < k", named(c, of({below, less}, {a, k}))).best().rows([](S& s) {
    return s.op(s.is(c, less) ? "slti" : "sltiu",
                {left_side(s), immediate(s.number(k, compared_bits(s)))});
  });
  rules.value("a < b", named(c, of({below, less}))).rows([](S& s) {
    return s.op(s.is(c, less) ? "slt" : "sltu", {left_side(s), right_side(s)});
  });
  rules.value("a >= k = k - 1 < a", named(c, a >= k))
      .when([](S& s) { return s.number(k) != 0; })
      .best()
      .rows([](S& s) {
        return s.op("sltu", {s.constant(s.node(k).value - 1, compared_bits(s)), left_side(s)});
      });
  rules.value("a >= b = (a < b) ^ 1", named(c, a >= b)).rows([](S& s) {
    return s.op("xori", {s.op("sltu", {left_side(s), right_side(s)}), immediate(1)});
  });
  rules.value("c ? a : b = a, with a branch over the making of b", select_of(a, b))
      .rarely([](S& s) { return s[b] < s[a] || !s.is_own(b) || s.is_constant(b); })
      .rows([](S& s) { return by_branch(s, true); });
  rules.value("c ? a : b = b, with a branch over the making of a", select_of(a, b)).rows([](S& s) {
    return by_branch(s, false);
  });
}

}  // namespace

void add_rules(Rules& rules) {
  rules.is_narrow = is_narrow;
  rules.operand_demand = [](const S& s, Word word) {
    return s.is_comparison(word) && compares_signed_word(s, word) ? std::optional(32)
                                                                  : std::nullopt;
  };
  add_constant_rules(rules);
  add_signed_halves(rules);
  add_sums(rules);
  add_shifts(rules);
  add_extensions(rules);
  add_comparisons(rules);
  for (const auto& [op, name] : {std::pair{bit_and, "andi"}, {bit_or, "ori"}, {bit_xor, "xori"}}) {
    rules.value(fmt::format("{} a, k", name), of({op}, {a, k})).best().rows([name](S& s) {
      return s.op(name, {s(a), immediate(s.number(k))});
    });
  }
  for (const auto& [op, name] : {std::pair{add, "add"},
                                 {sub, "sub"},
                                 {bit_and, "and"},
                                 {bit_or, "or"},
                                 {bit_xor, "xor"},
                                 {mul, "mul"},
                                 {udiv, "divu"},
                                 {sdiv, "div"},
                                 {urem, "remu"},
                                 {srem, "rem"}}) {
    rules.value(fmt::format("{} a, b", name), of({op}, {a, b})).rows([name](S& s) {
      return sized(s, name, {s(a), s(b)});
    });
  }
  for (const auto& [op, name] : {std::pair{umull, "mulhu"}, {smull, "mulh"}, {sumull, "mulhsu"}}) {
    rules.value(fmt::format("the words of ab by {} and mul", name), of({op}, {a, b}))
        .rows([name](S& s) {
          const Operand x = s(a);
          const Operand y = s(b);
          if (s.uses_part(s.root(), 1)) s.set_part(1, s.op(name, {x, y}));
          if (s.uses_part(s.root(), 0)) s.set_part(0, s.op("mul", {x, y}));
          return Operand{};
        });
  }
}

}  // namespace byconst::riscv
