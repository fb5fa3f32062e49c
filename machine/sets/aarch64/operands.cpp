#include "machine/sets/aarch64/aarch64.hpp"

#include <bit>

namespace byconst::aarch64 {
namespace {

bool is_one_halfword(std::uint64_t value) {
  return value == 0 || value >> (std::countr_zero(value) & ~15) <= 0xFFFF;
}

bool is_near(const Operand& at) { return -256 <= at.value && at.value < 256; }

}  // namespace

// Twelve bits, optionally shifted left by twelve.
bool is_arithmetic_immediate(const Operand& operand, int bits) {
  const std::uint64_t value = pattern(operand, bits);
  if (operand.amount != 0) return operand.amount == 12 && value < 4096;
  return value < 4096 || (value % 4096 == 0 && value >> 12 < 4096);
}

// A rotated run of ones, repeated with a period that is a power of two. Going once round one
// period, the bits change exactly twice.
bool is_bitmask(const Operand& operand, int bits) {
  std::uint64_t value = pattern(operand, bits);
  if (bits == 32) value |= value << 32;
  int period = 64;
  while (period > 2 && std::rotr(value, period / 2) == value) period /= 2;
  return operand.amount == 0 && std::popcount(value ^ std::rotr(value, 1)) == 2 * (64 / period);
}

bool is_move_immediate(const Operand& operand, int bits) {
  const std::uint64_t value = pattern(operand, bits);
  const auto inverse = static_cast<std::uint64_t>(~value & low_mask(bits));
  return operand.amount == 0 &&
         (is_one_halfword(value) || is_one_halfword(inverse) || is_bitmask(operand, bits));
}

bool is_halfword(const Operand& operand, int bits) {
  return pattern(operand, bits) <= 0xFFFF && operand.amount % 16 == 0 && operand.amount < bits;
}

bool is_extended(const Operand& operand, int /*bits*/) {
  return operand.shift >= Shift::uxtb && operand.amount <= 4;
}

bool is_stack_offset(const Operand& operand, int /*bits*/) {
  return operand.shift <= Shift::lsl && operand.amount <= 4;
}

bool is_address(const Operand& at, int bits) {
  const int size = bits / 8;
  if (!at.reg.exists()) return !at.index.exists();
  if (at.reg.bits != 64) return false;
  if (at.index.exists()) {
    const bool widened = at.index.bits == 64 ? at.shift <= Shift::lsl
                                             : at.shift == Shift::uxtw || at.shift == Shift::sxtw;
    return widened && at.value == 0 && at.writeback == Writeback::none &&
           (at.amount == 0 || (at.amount < 4 && 1 << at.amount == size));
  }
  const bool scaled = at.value >= 0 && at.value % size == 0 && at.value / size < 4096;
  return is_near(at) || (scaled && at.writeback == Writeback::none);
}

bool is_pair_address(const Operand& at, int bits) {
  const int size = bits / 16;
  return at.reg.bits == 64 && at.value % size == 0 && at.value / size >= -64 &&
         at.value / size < 64;
}

}  // namespace byconst::aarch64
