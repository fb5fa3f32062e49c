// The words in which instruction rows and CPU files talk about time.
#pragma once

#include <cstddef>
#include <cstdint>

namespace byconst {

enum class Timing : std::uint8_t {
  move,                // register to register
  constant,            // mov of an immediate, movw, movt, movk, lui
  alu,                 // add, logic, compare, and lea of two unscaled parts
  logic,               // and, or and their like, on sets where those can differ from an add
  shift,               // by an immediate; also extensions
  bit_field,           // ubfx, sbfiz
  bit_insert,          // bfi, bfc
  shift_double,        // shld, shrd
  shift_by_register,   // alone or as an operand
  alu_shifted,         // with a shifted or extended operand
  alu_shifted_little,  // with an operand shifted left by 1 to 4; sh1add; scaled lea of two parts
  logic_shifted,       // logic with any other shifted operand
  address,             // lea of three parts
  select,              // csel, cset, cmov, setcc
  if_then,             // Thumb's it
  multiply_halfword,   // smulbb, smulwb and their accumulating forms
  multiply,            // 32 x 32 -> 32
  multiply_add,        // mla, mls, madd, msub at 32 bits
  multiply_long,       // 32 x 32 -> 64
  multiply_long_add,   // umlal, smlal, umaal, umaddl
  multiply_high,       // the high word of 32 x 32: smmul, smmla, RV32's mulh
  multiply64,          // 64 x 64 -> 64
  multiply_add64,      // the same with an addend
  multiply_high64,     // umulh, RV64's mulh, x86's mul and mulx
  divide,
  divide64,
  load,
  store,
  load_multiple,  // pop, ldm, ldrd, ldp: priced by the number of registers
  store_multiple,
  branch,
  call,
};
inline constexpr std::size_t timing_class_count = static_cast<std::size_t>(Timing::call) + 1;

// The part a register plays in an instruction, which decides when it is needed or ready.
enum class Port : std::uint8_t {
  plain,
  shifted,  // read: passes through the shifter
  factor,   // read: goes into the multiplier
  addend,   // read: accumulated after the product
  high,     // written: the high word of a product
};

constexpr bool is_plain_operation(Timing timing) { return timing <= Timing::shift_by_register; }

constexpr bool is_plain_shift(Timing timing) {
  return timing >= Timing::shift && timing <= Timing::bit_insert;
}

constexpr bool is_multiply_or_divide(Timing timing) {
  return timing >= Timing::multiply_halfword && timing <= Timing::divide64;
}

}  // namespace byconst
