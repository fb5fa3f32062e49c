// The parts of x86-64 that its rows are made from: the meanings of its own, and its sizes.
#pragma once

#include "machine/semantics.hpp"
#include "machine/sets/x86/set.hpp"

namespace byconst::x86 {

// A row's `bytes` counts its opcode, ModRM byte and immediate. These add what the operands need:
// prefixes, the SIB byte and a displacement.
int size(const Instruction& instruction);
int size_or_accumulator(const Instruction& instruction);  // al, eax and rax need no ModRM byte
int size_with_vex(const Instruction& instruction);
int size_on_stack(const Instruction& instruction);  // 64 bits wide without a prefix

void increment(Machine& m);
void decrement(Machine& m);
void exchange(Machine& m);
void and_not(Machine& m);
void bit_test(Machine& m);
void set_bit(Machine& m);
void reset_bit(Machine& m);
void complement_bit(Machine& m);
void scan_forward(Machine& m);
void scan_backward(Machine& m);
void count_trailing(Machine& m);
void count_leading(Machine& m);
void count_ones(Machine& m);
void reset_lowest(Machine& m);
void isolate_lowest(Machine& m);
void mask_to_lowest(Machine& m);
void extract_bits(Machine& m);
void zero_high_bits(Machine& m);
void shift(Machine& m, Shift direction);
void rotate(Machine& m, bool left);
void rotate_through_carry(Machine& m);
void shift_double(Machine& m, bool left);
void multiply_low(Machine& m);
void multiply_wide(Machine& m, bool is_signed);
void multiply_flagless(Machine& m);
void divide(Machine& m, bool is_signed);
void widen_accumulator(Machine& m);
void spread_sign(Machine& m);
void set_if(Machine& m);
void move_if(Machine& m);
Value tested_condition(Machine& m);
void push(Machine& m);
void pop(Machine& m);
void leave(Machine& m);
void return_to_caller(Machine& m);

}  // namespace byconst::x86
