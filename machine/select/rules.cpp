// The tables of rules, and the rules that several sets share.
#include "machine/select/rules.hpp"

#include <algorithm>
#include <ranges>

#include "machine/select/selector.hpp"

namespace byconst {
namespace {

using namespace patterns;
using enum Operation;
using S = Selector;

const S::Held* held_constant(const S& s) {
  for (const S::Held& held : s.constants() | std::views::reverse) {
    if ((held.value & low_mask(s.bits())) == s.value()) return &held;
  }
  return nullptr;
}

std::int64_t gap_from(const S& s, std::uint64_t held) {
  return static_cast<std::int64_t>(sign_extend(s.held_value() - held, s.word_bits));
}

// The first constant at hand, other than zero, that passes the test.
const S::Held* find_held(const S& s, auto test) {
  if (!s.derives()) return nullptr;
  const auto found = std::ranges::find_if(
      s.constants(), [&](const S::Held& held) { return held.value != 0 && test(held); });
  return found != s.constants().end() ? &*found : nullptr;
}

// Every operand is in place before the first instruction, so that nothing disturbs the carry.
Operand carry_chain(S& s, const Rules::CarryNames& names) {
  const Words& args = s.node(s.root()).args;
  const int count = s.used_words(s.root());
  const int second = static_cast<int>(args.size()) / 2;
  const bool adds = s.is(s.root(), wide_add);
  const auto name = [&](int n) { return names[n == 0 ? 0 : n + 1 < count ? 1 : 2]; };
  const bool ends_in_borrow = !adds && count > 1 && args[count - 1] == args[second + count - 1];
  boost::container::small_vector<std::pair<Operand, Operand>, 4> operands;
  for (int n = 0; n < count - (ends_in_borrow ? 1 : 0); ++n) {
    Word x = args[n];
    Word y = args[second + n];
    if (adds && (s.is_constant(x) || s.absorbs(x, shl) || s.absorbs(x, lsr))) std::swap(x, y);
    const Operand left = s(x);
    operands.emplace_back(left, s.operand(name(n), y));
  }
  Operand last;
  int made = 0;
  for (const auto& [left, right] : operands) {
    last = s.binary(name(made), left, right, adds);
    s.set_part(made++, last);
  }
  if (ends_in_borrow) s.set_part(made, s.binary(names[2], last, last));
  return {};
}

}  // namespace

Rule& Rule::when(Test holds) {
  condition = std::move(holds);
  return *this;
}

Rule& Rule::rarely(Test holds) {
  is_rare = std::move(holds);
  return *this;
}

Rule& Rule::best() {
  is_best = true;
  return *this;
}

void Rule::rows(Rows cover) { write = std::move(cover); }

Rule& Rules::add(Want want, std::string identity, const Pattern& pattern) {
  Rule& rule = rules_.emplace_back(std::move(identity), want, pattern);
  if (pattern.sharing == Sharing::none) rule.pattern.sharing = Sharing::any;
  for (std::size_t op = 0; op < operation_count; ++op) {
    if (pattern.admits(static_cast<Operation>(op)))
      by_root_[static_cast<std::size_t>(want)][op].push_back(&rule);
  }
  return rule;
}

Rules::Rules() {
  constant("k = the register that holds it")
      .when([](S& s) { return held_constant(s) != nullptr; })
      .rows([](S& s) { return direct(held_constant(s)->reg); });
}

void Rules::add_immediate_operand() {
  add(Want::operand, "k = an immediate", k)
      .when([](S& s) { return s.takes_immediate(s.asker(), s.number(k)); })
      .best()
      .rows([](S& s) { return immediate(s.number(k)); });
}

void Rules::add_register_operand() {
  add(Want::operand, "a = a register", a).rows([](S& s) { return s(a); });
}

Rule& Rules::add_held_flags() {
  Rule& rule = add(Want::flags, "c = the flags that are still there", shared(comparison()));
  rule.when([](S& s) { return s.held_flags(c).has_value(); }).rows([](S& s) {
    return when(*s.held_flags(c));
  });
  return rule;
}

void Rules::add_derived_constants(const Derivations& steps) {
  const auto near = [steps](S& s) {
    return find_held(s, [&](const S::Held& held) {
      return s.can([&] { steps.plus(s, s.fresh(s.word_bits), gap_from(s, held.value)); });
    });
  };
  const auto opposite = [](S& s) {
    return find_held(s, [&](const S::Held& held) { return gap_from(s, -held.value) == 0; });
  };
  constant("k = h + (k - h), for a constant h at hand").when(near).rows([=](S& s) {
    const S::Held held = *near(s);
    return steps.plus(s, s.derived_from(held.reg), gap_from(s, held.value));
  });
  constant("k = -h").when(opposite).rows(
      [=](S& s) { return steps.negated(s, s.derived_from(opposite(s)->reg)); });
  constant("k = h << i, or h >> i")
      .when([](S& s) { return s.shifted_constant(s.held_value()).has_value(); })
      .rows([steps](S& s) {
        const Operand moved = *s.shifted_constant(s.held_value());
        return s.binary(moved.shift == Shift::lsl ? steps.shift_left : steps.shift_right,
                        s.derived_from(moved.reg), immediate(moved.amount));
      });
}

void Rules::add_literal(std::string_view load) {
  constant("k = a word of the pool").when(&S::has_pool).rows([load](S& s) {
    const int bits = bit_length(s.value()) <= s.narrow_bits ? s.narrow_bits : s.word_bits;
    return s.op(load, bits,
                {{.kind = Operand::Kind::literal, .value = static_cast<std::int64_t>(s.value())}});
  });
}

void Rules::add_carry_chains(const CarryNames& sum, const CarryNames& difference) {
  value("a sum of several words carries from each to the next", patterns::of({wide_add}))
      .rows([sum](S& s) { return carry_chain(s, sum); });
  value("a difference of several words borrows", patterns::of({wide_sub})).rows([difference](S& s) {
    return carry_chain(s, difference);
  });
}

void Rules::add_narrow_move(std::string_view move) {
  value("zext(a, 32) = a, if a narrow instruction makes it", zext_of(a, 32))
      .when([](S& s) { return s.writes_low_half(a); })
      .best()
      .rows([](S& s) { return s(a); });
  value("zext(a, 32) = a narrow move", zext_of(a, 32)).best().rows([move](S& s) {
    return s.op(move, {s(a)});
  });
}

void Rules::add_extension_by_shifts(std::string_view left, std::string_view logical,
                                    std::string_view arithmetic) {
  const auto up_and_down = [=](S& s, int further) {
    const int spare = s.word_bits - s[j];
    const Operand raised = s.binary(left, s(a, s.word_bits), immediate(spare + further));
    return s.binary(s.is(s.root(), zext) ? logical : arithmetic, raised, immediate(spare));
  };
  value("ext(a >> i, j) = (a << w - j - i) >> w - j", patterns::of(extensions, named(p, a >> i), j))
      .when([](S& s) { return s.width(p) == s.word_bits && s[i] + s[j] < s.word_bits; })
      .best()
      .rows([=](S& s) { return up_and_down(s, -s[i]); });
  value("ext(a << i, j) = (a << w - j + i) >> w - j", patterns::of(extensions, a << i, j))
      .when([](S& s) { return s[i] < s[j]; })
      .best()
      .rows([=](S& s) { return up_and_down(s, s[i]); });
  value("ext(a, j) = (a << w - j) >> w - j", patterns::of(extensions, a, j)).rows([=](S& s) {
    return up_and_down(s, 0);
  });
}

}  // namespace byconst
