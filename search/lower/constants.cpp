// The part of a Selector that keeps its constants: each is made once, from an earlier one if that
// is quicker.
#include <algorithm>
#include <bit>

#include "core/bits.hpp"
#include "search/lower/selector.hpp"

namespace byconst {

using enum Operation;

std::optional<Register> Selector::derive_constant(Register /*known*/, Operation /*op*/,
                                                  std::int64_t /*amount*/) {
  return std::nullopt;
}

bool Selector::derives() const { return style.derives && style.shares && !machine.settings.hoist; }

std::optional<Operand> Selector::shifted_constant(std::uint64_t value) {
  const auto mask = static_cast<std::uint64_t>(low_mask(word_bits));
  value &= mask;
  if (!derives() || value == 0 || std::ranges::contains(constants_, value, &Held::first))
    return std::nullopt;
  for (const auto& [held, known] : constants_) {
    const int up = std::countr_zero(value) - std::countr_zero(held);
    const int down = std::countl_zero(value) - std::countl_zero(held);
    const bool goes_up = up > 0 && (held << up & mask) == value;
    if (!goes_up && (down <= 0 || held >> down != value)) continue;
    selection_.has_derived = true;
    return shifted(view(known, word_bits), goes_up ? Shift::lsl : Shift::lsr, goes_up ? up : down);
  }
  return std::nullopt;
}

std::optional<Register> Selector::step_from_earlier(std::uint64_t value) {
  for (const auto& [held, known] : constants_) {
    if (held == 0) continue;
    const Register source = view(known, word_bits);
    const auto gap = static_cast<std::int64_t>(sign_extend(value - held, word_bits));
    if (const auto sum = derive_constant(source, add, gap)) return sum;
    if (sign_extend(value + held, word_bits) == 0) return derive_constant(source, sub, 0);
  }
  const auto moved = shifted_constant(value);
  if (!moved) return std::nullopt;
  return derive_constant(moved->reg, moved->shift == Shift::lsl ? shl : lsr, moved->amount);
}

// One that takes a load or several instructions may be a single step from an earlier one.
Register Selector::make_constant(std::uint64_t value, int bits) {
  const std::size_t first = step_count();
  const Register built = build_constant(value, bits);
  const std::size_t end = step_count();
  const bool is_dear =
      end > first + 1 || (end > first && effects(last_step().instruction).timing == Timing::load);
  const auto derived =
      is_dear && derives() ? step_from_earlier(as_held(value, bits)) : std::nullopt;
  if (!derived) return built;
  selection_.steps[first] = last_step();
  selection_.steps.resize(first + 1);
  selection_.has_derived = true;
  return *derived;
}

// RISC-V fills the register with the sign of a 32-bit constant, and the others with zeros.
std::uint64_t Selector::as_held(std::uint64_t value, int bits) const {
  return machine.isa->family == Family::rv64 ? static_cast<std::uint64_t>(sign_extend(value, bits))
                                             : value;
}

Register Selector::constant(std::uint64_t value, int bits) {
  value &= static_cast<std::uint64_t>(low_mask(bits));
  const auto known = std::ranges::find_if(
      constants_, [&](const auto& entry) { return (entry.first & low_mask(bits)) == value; });
  const bool rebuilds = !style.shares || (!style.shares_bytes && value <= 255);
  if (known != constants_.end() && !rebuilds) return view(known->second, bits);
  const std::size_t first = selection_.steps.size();
  const Register built = view(make_constant(value, bits), bits);
  constants_.emplace_back(as_held(value, bits), built);
  for (std::size_t i = first; i < selection_.steps.size(); ++i)
    selection_.steps[i].constant = static_cast<int>(constants_.size());
  return built;
}

}  // namespace byconst
