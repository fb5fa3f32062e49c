// Real instructions with real or virtual registers. What one means, how it prints and what it
// costs all come from its Row.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <vector>

#include "core/error.hpp"

namespace byconst {

// Real registers have their hardware numbers (x86: rax 0, rcx 1, rdx 2, rbx 3, rsp 4, rbp 5, rsi 6,
// rdi 7; AArch64: the zero register 31, sp 32). A virtual one satisfies any rule but for its width.
struct Register {
  static constexpr std::uint16_t none = 0xFFFF;
  static constexpr std::uint16_t first_virtual = 64;

  std::uint16_t number = none;
  std::uint8_t bits = 0;    // the view: w0 and x0, or al, eax and rax
  std::uint8_t offset = 0;  // the view's lowest bit: 8 for x86's ah

  bool exists() const { return number != none; }
  bool is_virtual() const { return exists() && number >= first_virtual; }
  bool operator==(const Register&) const = default;
};

using RegisterSet = std::uint64_t;  // one bit for each real register

enum class Shift : std::uint8_t {
  none,
  lsl,
  lsr,
  asr,
  ror,
  rrx,
  uxtb,
  uxth,
  uxtw,
  sxtb,
  sxth,
  sxtw
};

// Arm's names and order. An x86 condition is part of the mnemonic: "setb", "cmovs".
enum class Condition : std::uint8_t {
  eq,
  ne,
  hs,
  lo,
  mi,
  pl,
  vs,
  vc,
  hi,
  ls,
  ge,
  lt,
  gt,
  le,
  always
};

constexpr Condition opposite(Condition condition) {
  return static_cast<Condition>(static_cast<int>(condition) ^ 1);
}

// Whether a memory operand also moves its base: [sp, #-16]! or [sp], #16.
enum class Writeback : std::uint8_t { none, before, after };

struct Operand {
  enum class Kind : std::uint8_t {
    reg,        // `reg`, optionally shifted or extended by `shift` and `amount` (or by `index`)
    immediate,  // `value`, optionally shifted left by `amount` (AArch64's movk)
    literal,    // `value`, loaded from a literal pool: ldr r0, =value
    memory,     // the address reg + (index << amount) + value; also the operand of lea
    list,       // `value` is a RegisterSet
    condition,  // `value` is a Condition: cset, csel, it
    label,      // `value` is the index of an instruction
  };
  Kind kind = Kind::immediate;
  Register reg;
  Register index;
  Shift shift = Shift::none;
  std::uint8_t amount = 0;
  std::int64_t value = 0;
  std::uint8_t bits = 0;  // how much of memory, where the text says: x86's `dword ptr`
  Writeback writeback = Writeback::none;

  bool operator==(const Operand&) const = default;
};

struct Row;

struct Instruction {
  const Row* row = nullptr;
  boost::container::small_vector<Operand, 4> operands;  // destination first, on x86 too
  Condition condition = Condition::always;              // Arm's conditional execution
  bool hoisted = false;    // loads a constant ahead of the caller's loop, and so costs nothing
  std::uint8_t bytes = 0;  // its size, where a listing or a `.w` fixes it
  Origin origin;           // if it came from a user's file
};

// The body of a function, without its return. Saves and restores are part of it.
using Program = std::vector<Instruction>;

}  // namespace byconst
