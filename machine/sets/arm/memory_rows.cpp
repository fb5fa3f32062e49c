// A32 and Thumb-2: loads and stores.
#include "machine/sets/arm/arm.hpp"

namespace byconst::arm {
namespace {

using namespace slots;
namespace shared = semantics;

constexpr RegisterSet bases = general | only(sp);

// A base with an index shifted left by at most `most_shift`, or with an offset.
bool is_address(const Operand& at, int most_shift, int least, int most) {
  if (!at.reg.exists()) return !at.index.exists();
  if (!at.index.exists()) return least <= at.value && at.value <= most;
  return at.value == 0 && at.writeback == Writeback::none && at.shift <= Shift::lsl &&
         at.amount <= most_shift;
}

bool is_a32_address(const Operand& at, int /*bits*/) { return is_address(at, 31, -4095, 4095); }
bool is_a32_short_address(const Operand& at, int /*bits*/) { return is_address(at, 0, -255, 255); }

bool is_thumb_address(const Operand& at, int /*bits*/) {
  return is_address(at, 3, -255, at.writeback == Writeback::none ? 4095 : 255);
}

bool is_thumb_pair_address(const Operand& at, int /*bits*/) {
  return at.value % 4 == 0 && is_address(at, -1, -1020, 1020);
}

bool is_a32_pair(std::span<const Operand> operands) {
  const Register first = operands[0].reg;
  return first.is_virtual() ||
         (first.number % 2 == 0 && operands[1].reg.number == first.number + 1);
}

void add_singles(Definition& set, bool thumb) {
  const auto add = [&](const std::string& name, const Slot& reg, const Slot& place,
                       Row::Semantics meaning) {
    set.add(name, {reg, place}, reg.written ? Timing::load : Timing::store, meaning)
        .sized(thumb ? thumb_size::transfer : nullptr);
  };
  for (const auto& [suffix, bits] : {std::pair<std::string, int>{"", 32}, {"h", 16}, {"b", 8}}) {
    const Slot any = memory(bits, bases).indexed(general);
    const Slot near = any.where(thumb ? is_thumb_address : is_a32_short_address);
    const Slot place = thumb || bits == 16 ? near : any.where(is_a32_address);
    const Slot rd = destination(32, general);
    add("ldr" + suffix, bits == 32 ? destination(32, general | only(pc)) : rd, place.reading(),
        shared::extend<false>);
    add("str" + suffix, source(32, general), place.writing(), shared::store);
    if (bits < 32) add("ldrs" + suffix, rd, near.reading(), shared::extend<true>);
  }
  add("ldr", destination(32, general), literal(), shared::copy);
}

void add_multiples(Definition& set, bool thumb) {
  const Slot rd = destination(32, general);
  const Slot rn = source(32, general);
  const Slot pair = memory(64, bases).where(thumb ? is_thumb_pair_address : is_a32_short_address);
  set.add("ldrd", {rd, rd, pair.reading()}, Timing::load_multiple, shared::load_pair)
      .where(thumb ? nullptr : is_a32_pair);
  set.add("strd", {rn, rn, pair.writing()}, Timing::store_multiple, shared::store_pair)
      .where(thumb ? nullptr : is_a32_pair);

  const Slot stack = source(32, only(sp)).writing();
  // A32's older frames save and restore sp and pc with the rest.
  const Slot loaded = list(thumb ? general | only(pc) : every).writing();
  const Slot stored = list(thumb ? general : every).reading();
  const Slot base =
      source(32, bases).where([](const Operand& operand, int) { return !is_shifted(operand); });
  const Row::Size on_stack = thumb ? thumb_size::stack_list : nullptr;
  const Row::Size ascending = thumb ? thumb_size::ascending_list : nullptr;
  set.add("push", {stored}, Timing::store_multiple, transfer<Span::below>)
      .implying(stack)
      .sized(on_stack);
  set.add("pop", {loaded}, Timing::load_multiple, transfer<Span::from>)
      .implying(stack)
      .sized(on_stack);
  set.add("ldm", {base, loaded}, Timing::load_multiple, transfer<Span::from>).sized(ascending);
  set.add("stm", {base, stored}, Timing::store_multiple, transfer<Span::from>).sized(ascending);
  set.add("ldmdb", {base, loaded}, Timing::load_multiple, transfer<Span::below>);
  set.add("stmdb", {base, stored}, Timing::store_multiple, transfer<Span::below>);
  if (thumb) return;
  set.add("ldmib", {base, loaded}, Timing::load_multiple, transfer<Span::above>);
  set.add("stmib", {base, stored}, Timing::store_multiple, transfer<Span::above>);
}

}  // namespace

void add_transfers(Definition& set) {
  const bool thumb = is_thumb2(set.isa);
  add_singles(set, thumb);
  add_multiples(set, thumb);
}

}  // namespace byconst::arm
