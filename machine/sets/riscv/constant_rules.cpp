// How RV32 and RV64 make constants.
#include <algorithm>
#include <bit>

#include "machine/select/selector.hpp"
#include "machine/sets/riscv/riscv.hpp"

namespace byconst::riscv {
namespace {

using S = Selector;

std::int64_t low_signed(std::int64_t value, int bits) {
  return static_cast<std::int64_t>(sign_extend(value, bits));
}
bool is_small(std::int64_t value) { return value == low_signed(value, 12); }
bool is_word(std::int64_t value) { return value == low_signed(value, 32); }

// What is left of `value` above its signed low `bits`.
std::int64_t upper(std::int64_t value, int bits) {
  return static_cast<std::int64_t>((Int128{value} - low_signed(value, bits)) >> bits);
}

int trailing_zeros(std::int64_t value) {
  return std::countr_zero(static_cast<std::uint64_t>(value));
}
int leading_zeros(std::int64_t value) {
  return std::countl_zero(static_cast<std::uint64_t>(value));
}

// The instructions of a constant built twelve bits at a time.
int serial_length(std::int64_t value) {
  const int low = low_signed(value, 12) != 0 ? 1 : 0;
  if (is_word(value)) return is_small(value) ? 1 : 1 + low;
  const std::int64_t high = upper(value, 12);
  return serial_length(high >> trailing_zeros(high)) + 1 + low;
}

// The i for which `value` is its signed low word times 1 + 2^i, or 0.
int repeat_distance(std::int64_t value) {
  const auto low = static_cast<std::uint64_t>(low_signed(value, 32));
  const std::uint64_t rest = static_cast<std::uint64_t>(value) - low;
  const int shift = std::countr_zero(rest) - std::countr_zero(low);
  return shift > 0 && shift < 64 && low << shift == rest ? shift : 0;
}

// Shifted to the top, with ones below.
std::int64_t raised(std::int64_t value) {
  const int spare = leading_zeros(value);
  return static_cast<std::int64_t>(static_cast<std::uint64_t>(value) << spare | low_mask(spare));
}

Operand zero(const S& s) { return direct({0, static_cast<std::uint8_t>(s.word_bits)}); }
Operand build(S& s, std::int64_t value);

Operand serially(S& s, std::int64_t value) {
  if (is_small(value)) return value == 0 ? zero(s) : s.op("addi", {zero(s), immediate(value)});
  const std::int64_t high = upper(value, 12);
  const int zeros = trailing_zeros(high);
  const Operand top = is_word(value)
                          ? s.op("lui", {immediate(high & 0xFFFFF)})
                          : s.op("slli", {build(s, high >> zeros), immediate(12 + zeros)});
  if (low_signed(value, 12) == 0) return top;
  return s.op(is_word(value) && s.word_bits == 64 ? "addiw" : "addi",
              {top, immediate(low_signed(value, 12))});
}

// Shorter ways to a constant of more than 32 bits. They also make its parts.
struct Shortcut {
  const char* identity;
  bool (*pays)(const S&, std::int64_t);
  Operand (*write)(S&, std::int64_t);
};

constexpr auto shortcuts = std::to_array<Shortcut>({
    {"k = w + (w << i), for its low word w",
     [](const S&, std::int64_t value) {
       return repeat_distance(value) > 0 &&
              serial_length(low_signed(value, 32)) + 2 <
                  std::min(serial_length(value), serial_length(raised(value)) + 1);
     },
     [](S& s, std::int64_t value) {
       const Operand part = build(s, low_signed(value, 32));
       return s.op("add", {s.op("slli", {part, immediate(repeat_distance(value))}), part});
     }},
    {"k = (k shifted up, with ones below) >> i",
     [](const S&, std::int64_t value) {
       return serial_length(raised(value)) + 1 < serial_length(value);
     },
     [](S& s, std::int64_t value) {
       return s.op("srli", {build(s, raised(value)), immediate(leading_zeros(value))});
     }},
    {"k = zext(its low word, 32)",
     [](const S& s, std::int64_t value) {
       return leading_zeros(value) == 32 && s.machine.isa->has(feature_zba);
     },
     [](S& s, std::int64_t value) {
       return s.op("add.uw", {build(s, low_signed(value, 32)), zero(s)});
     }},
    {"k = (its high word << 32) + its low word",
     [](const S&, std::int64_t value) {
       const std::int64_t top = low_signed(upper(value, 32), 32);
       const std::int64_t bottom = low_signed(value, 32);
       return bottom != 0 && serial_length(bottom) + (top == bottom ? 0 : serial_length(top)) + 2 <=
                                 serial_length(value);
     },
     [](S& s, std::int64_t value) {
       const std::int64_t top = low_signed(upper(value, 32), 32);
       const Operand first = build(s, top);
       const Operand second =
           top == low_signed(value, 32) ? first : build(s, low_signed(value, 32));
       return s.op("add", {s.op("slli", {first, immediate(32)}), second});
     }},
});

Operand build(S& s, std::int64_t value) {
  for (const Shortcut& shortcut : shortcuts) {
    if (!is_word(value) && shortcut.pays(s, value)) return shortcut.write(s, value);
  }
  return serially(s, value);
}

std::int64_t wanted(const S& s) {
  return low_signed(static_cast<std::int64_t>(s.value()), s.bits());
}

}  // namespace

void add_constant_rules(Rules& rules) {
  const auto in_twelves = [](S& s) { return serially(s, wanted(s)); };
  rules.constant("k = zero, addi or lui")
      .when([](S& s) { return serial_length(wanted(s)) == 1; })
      .best()
      .rows(in_twelves);
  rules.add_derived_constants(
      {[](S& s, const Operand& known, std::int64_t gap) {
         return s.op("addi", {known, immediate(gap)});
       },
       [](S& s, const Operand& known) { return s.op("sub", {zero(s), known}); }, "slli", "srli"});
  for (const Shortcut& shortcut : shortcuts) {
    rules.constant(shortcut.identity)
        .when([&shortcut](S& s) { return !is_word(wanted(s)) && shortcut.pays(s, wanted(s)); })
        .rows([&shortcut](S& s) { return shortcut.write(s, wanted(s)); });
  }
  rules.constant("k = twelve bits at a time").rows(in_twelves);
}

}  // namespace byconst::riscv
