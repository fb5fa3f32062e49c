// RV32I and RV64I, with M, Zba and the sizes of C. Every register operand is a whole word.
#include <array>

#include "machine/semantics.hpp"
#include "machine/sets/riscv/riscv.hpp"

namespace byconst::riscv {
namespace {

using namespace slots;
namespace shared = semantics;

constexpr RegisterSet every = first_registers(32);
constexpr std::array abi_names = {"zero", "ra", "sp",  "gp",  "tp", "t0", "t1", "t2",
                                  "s0",   "s1", "a0",  "a1",  "a2", "a3", "a4", "a5",
                                  "a6",   "a7", "s2",  "s3",  "s4", "s5", "s6", "s7",
                                  "s8",   "s9", "s10", "s11", "t3", "t4", "t5", "t6"};

// A division by zero gives all ones, and a shift counts modulo the width.
Value compute(Op op, Value a, Value b) {
  if (op == Op::shl || op == Op::lshr || op == Op::ashr) b = b & b.like(b.bits() - 1);
  const Value result = apply(op, a, b).zext(a.bits());
  return op == Op::sdiv ? select(b.is_zero(), b.like(-1), result) : result;
}

template <Op op>
void whole(Machine& m) {
  m.set(0, compute(op, m.left(), m.right()));
}

// RV64's forms ending in w work on 32 bits and sign-extend the result.
template <Op op>
void word(Machine& m) {
  m.set(0, compute(op, m.left().low(32), m.right().low(32)).sext(64));
}

template <Op op>
void swapped(Machine& m) {
  m.set(0, compute(op, m.right(), m.left()));
}

template <int amount, bool unsigned_word>
void shift_and_add(Machine& m) {
  const Value value = unsigned_word ? m.left().low(32).zext(64) : m.left();
  m.set(0, (value << amount) + m.right());
}

void shift_unsigned_word(Machine& m) { m.set(0, m.left().low(32).zext(64) << m.number(2)); }
void load_upper(Machine& m) { m.set(0, (m.right().low(32) << 12).sext(m.bits())); }
void negate_word(Machine& m) { m.set(0, (-m.right().low(32)).sext(64)); }

void multiply_high_mixed(Machine& m) {
  m.set(0, (m.left().sext(2 * m.bits()) * m.right().zext(2 * m.bits())).top_half());
}

// Compares two registers, or one with zero.
template <Op op, bool swaps, bool negates>
Value comparison(Machine& m, int first, int count) {
  const Value a = m.get(first);
  const Value b = count == 2 ? m.get(first + 1) : a.like(0);
  const Value result = swaps ? apply(op, b, a) : apply(op, a, b);
  return negates ? ~result : result;
}

template <Op op, bool swaps, bool negates>
Value branches(Machine& m) {
  return comparison<op, swaps, negates>(m, 0, m.count() - 1);
}

template <Op op, bool swaps, bool negates>
void set_if(Machine& m) {
  m.set(0, comparison<op, swaps, negates>(m, 1, 1).zext(m.bits()));
}

class Rows {
 public:
  explicit Rows(Definition& set) : set_(set), bits_(set.isa.word_bits) {}

  void add_all() {
    add_arithmetic();
    add_abbreviations();
    add_memory();
    add_branches();
    if (set_.isa.has(feature_m)) add_multiplies();
    if (set_.isa.has(feature_zba)) add_address_generation();
  }

 private:
  template <Op op>
  void add_with_word_form(const std::string& name, Slot last, Timing timing, Timing word_timing) {
    const Slot first = rs_.as(last.port);
    set_.add(name, {rd_, first, last}, bits_ == 64 ? timing : word_timing, whole<op>);
    if (bits_ == 32) return;
    if (last.hi == 63) last.hi = 31;
    set_.add(name + 'w', {rd_, first, last}, word_timing, word<op>);
  }

  template <Op op>
  void add_shift(const std::string& name) {
    add_with_word_form<op>(name, rs_, Timing::shift_by_register, Timing::shift_by_register);
    add_with_word_form<op>(name + 'i', immediate(0, bits_ - 1), Timing::shift, Timing::shift);
  }

  void add_arithmetic() {
    add_with_word_form<Op::add>("add", rs_, Timing::alu, Timing::alu);
    add_with_word_form<Op::add>("addi", small_, Timing::alu, Timing::alu);
    add_with_word_form<Op::sub>("sub", rs_, Timing::alu, Timing::alu);
    add_shift<Op::shl>("sll");
    add_shift<Op::lshr>("srl");
    add_shift<Op::ashr>("sra");
    const auto add = [&](const char* name, const char* with_immediate, Row::Semantics meaning) {
      set_.add(name, {rd_, rs_, rs_}, Timing::alu, meaning);
      set_.add(with_immediate, {rd_, rs_, small_}, Timing::alu, meaning);
    };
    add("and", "andi", whole<Op::bit_and>);
    add("or", "ori", whole<Op::bit_or>);
    add("xor", "xori", whole<Op::bit_xor>);
    add("slt", "slti", whole<Op::slt>);
    add("sltu", "sltiu", whole<Op::ult>);
    set_.add("lui", {rd_, immediate(0, 0xFFFFF)}, Timing::constant, load_upper);
    set_.add("auipc", {rd_, memory(bits_, 0)}, Timing::constant, shared::take_address);
  }

  // The assembler's names for single instructions.
  void add_abbreviations() {
    const auto add = [&](const char* name, Row::Semantics meaning) {
      set_.add(name, {rd_, rs_}, Timing::alu, meaning);
    };
    set_.add("nop", {}, Timing::alu, shared::nothing);
    set_.add("li", {rd_, small_}, Timing::constant, shared::copy);
    set_.add("mv", {rd_, rs_}, Timing::move, shared::copy);
    set_.add("sgt", {rd_, rs_, rs_}, Timing::alu, swapped<Op::slt>);
    set_.add("sgtu", {rd_, rs_, rs_}, Timing::alu, swapped<Op::ult>);
    add("neg", shared::negate);
    add("not", shared::invert);
    add("zext.b", shared::extend<false, 8>);
    add("seqz", set_if<Op::eq, false, false>);
    add("snez", set_if<Op::eq, false, true>);
    add("sltz", set_if<Op::slt, false, false>);
    add("sgtz", set_if<Op::slt, true, false>);
    if (bits_ == 32) return;
    add("negw", negate_word);
    add("sext.w", shared::extend<true, 32>);
  }

  void add_multiplies() {
    const Slot factor = rs_.as(Port::factor);
    const Timing high = bits_ == 64 ? Timing::multiply_high64 : Timing::multiply_high;
    add_with_word_form<Op::mul>("mul", factor, Timing::multiply64, Timing::multiply);
    set_.add("mulh", {rd_, factor, factor}, high, shared::multiply_high<true>);
    set_.add("mulhu", {rd_, factor, factor}, high, shared::multiply_high<false>);
    set_.add("mulhsu", {rd_, factor, factor}, high, multiply_high_mixed);
    add_with_word_form<Op::sdiv>("div", rs_, Timing::divide64, Timing::divide);
    add_with_word_form<Op::udiv>("divu", rs_, Timing::divide64, Timing::divide);
    add_with_word_form<Op::srem>("rem", rs_, Timing::divide64, Timing::divide);
    add_with_word_form<Op::urem>("remu", rs_, Timing::divide64, Timing::divide);
  }

  void add_address_generation() {
    const auto add = [&](const char* name, Row::Semantics meaning) {
      set_.add(name, {rd_, rs_.as(Port::shifted), rs_}, Timing::alu_shifted_little, meaning);
    };
    add("sh1add", shift_and_add<1, false>);
    add("sh2add", shift_and_add<2, false>);
    add("sh3add", shift_and_add<3, false>);
    if (bits_ == 32) return;
    add("sh1add.uw", shift_and_add<1, true>);
    add("sh2add.uw", shift_and_add<2, true>);
    add("sh3add.uw", shift_and_add<3, true>);
    set_.add("add.uw", {rd_, rs_, rs_}, Timing::alu, shift_and_add<0, true>);
    set_.add("zext.w", {rd_, rs_}, Timing::alu, shared::extend<false, 32>);
    set_.add("slli.uw", {rd_, rs_, immediate(0, 63)}, Timing::shift, shift_unsigned_word);
  }

  void add_memory() {
    for (const auto& [letter, bits] :
         {std::pair<std::string, int>{"b", 8}, {"h", 16}, {"w", 32}, {"d", 64}}) {
      if (bits > bits_) continue;
      const Slot place = memory(bits, every).within(-2048, 2047);
      set_.add('l' + letter, {rd_, place.reading()}, Timing::load, shared::extend<true>);
      set_.add('s' + letter, {rs_, place.writing()}, Timing::store, shared::store);
      if (bits == bits_) continue;
      set_.add('l' + letter + 'u', {rd_, place.reading()}, Timing::load, shared::extend<false>);
    }
  }

  void add_branches() {
    struct Branch {
      std::string name;
      Row::Guard guard;
    };
    for (const auto& [name, guard] : {
             Branch{"beq", branches<Op::eq, false, false>},
             {"bne", branches<Op::eq, false, true>},
             {"blt", branches<Op::slt, false, false>},
             {"bge", branches<Op::slt, false, true>},
             {"bgt", branches<Op::slt, true, false>},
             {"ble", branches<Op::slt, true, true>},
             {"bltu", branches<Op::ult, false, false>},
             {"bgeu", branches<Op::ult, false, true>},
             {"bgtu", branches<Op::ult, true, false>},
             {"bleu", branches<Op::ult, true, true>},
         }) {
      set_.add(name, {rs_, rs_, label()}, Timing::branch, shared::nothing).going(Flow::jump, guard);
      if (name.ends_with('u')) continue;
      set_.add(name + 'z', {rs_, label()}, Timing::branch, shared::nothing)
          .going(Flow::jump, guard);
    }
    set_.add("j", {label()}, Timing::branch, shared::nothing).going(Flow::jump);
    set_.add("jr", {rs_}, Timing::branch, shared::jump_to_register).going(Flow::leave);
    set_.add("ret", {}, Timing::branch, shared::jump_to_register).going(Flow::leave);
    const auto call = [&](const char* name, std::initializer_list<Slot> operands) {
      set_.add(name, operands, Timing::call, shared::nothing).going(Flow::call);
    };
    const Slot place = memory(bits_, every).within(-2048, 2047);
    call("call", {label()});
    set_.add("tail", {label()}, Timing::call, shared::nothing).going(Flow::jump);
    call("jal", {label()});
    call("jal", {rd_, label()});
    call("jalr", {rs_});
    call("jalr", {place});
    call("jalr", {rd_, place});
    call("jr", {place});
  }

  Definition& set_;
  int bits_;
  Slot rd_ = destination(bits_, every);
  Slot rs_ = source(bits_, every);
  Slot small_ = immediate(-2048, 2047);
};

}  // namespace

void add_rows(Definition& set) {
  const Isa& isa = set.isa;
  for (int number = 0; number < 32; ++number) {
    set.name_register(abi_names.at(number), number, isa.word_bits);
    set.name_register('x' + std::to_string(number), number, isa.word_bits);
  }
  set.name_register("fp", 8, isa.word_bits);
  Rows(set).add_all();
  if (isa.has(feature_c)) add_compressed_sizes(set);
}

}  // namespace byconst::riscv
