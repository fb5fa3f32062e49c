// AArch64's integer instructions, each at 32 and at 64 bits.
#include "machine/semantics.hpp"
#include "machine/sets/aarch64/aarch64.hpp"

namespace byconst::aarch64 {
namespace {

using namespace slots;
namespace shared = semantics;

constexpr RegisterSet with_zero = first_registers(32);
constexpr RegisterSet with_stack = first_registers(31) | only(sp);

// ---- Semantics

template <Op op>
void logic_inverting(Machine& m) {
  m.set(0, shared::tested(m, apply(op, m.left(), ~m.right())));
}

void move_keeping(Machine& m) {
  m.set(0, insert(m.get(0), m.constant(m.operand(1).value, 16), m.operand(1).amount));
}

void negate_with_borrow(Machine& m) {
  m.set(0, shared::difference(m, m.constant(0, m.bits()), m.right(), m.borrow()));
}

void count_sign_bits(Machine& m) {
  const Value value = m.right();
  m.set(0, leading_zeros(value ^ shift_signed(value, m.bits() - 1)) - value.like(1));
}

void extract_from_pair(Machine& m) { m.set(0, funnel_right(m.get(1), m.get(2), m.get(3))); }

template <bool is_signed>
void place_field(Machine& m) {
  m.set(0, m.get(1).low(m.number(3)).extend(m.bits(), is_signed) << m.number(2));
}

void insert_field_low(Machine& m) {
  m.set(0, insert(m.get(0), m.get(1).field(m.number(2), m.number(3)), 0));
}

// rd = ra op rn * rm, where the factors may be narrower and ra may be absent.
template <Op op, bool is_signed>
void multiply_into(Machine& m) {
  const Value product = m.get(1).extend(m.bits(), is_signed) * m.get(2).extend(m.bits(), is_signed);
  m.set(0, apply(op, m.count() == 4 ? m.get(3) : product.like(0), product));
}

Value last_condition(Machine& m) {
  return m.holds(static_cast<Condition>(m.number(m.count() - 1)));
}

Value same(Value value) { return value; }
Value incremented(Value value) { return value + value.like(1); }
Value inverted(Value value) { return ~value; }
Value negated(Value value) { return -value; }

template <Value (*change)(Value)>
void select_or_change(Machine& m) {
  m.set(0, select(last_condition(m), m.get(1), change(m.get(2))));
}

template <Value (*change)(Value)>
void change_if(Machine& m) {
  m.set(0, select(last_condition(m), change(m.get(1)), m.get(1)));
}

template <bool all_ones>
void set_if(Machine& m) {
  m.set(0, last_condition(m).extend(m.bits(), all_ones));
}

// Compares if the condition holds; otherwise the flags become the immediate's bits, NZCV.
template <Value (*operation)(Machine&, Value, Value, Value)>
void compare_if(Machine& m) {
  const Value compares = last_condition(m);
  operation(m, m.get(0), m.get(1), m.constant(0, 1));
  int bit = 4;
  for (const Flag flag : {Flag::negative, Flag::zero, Flag::carry, Flag::overflow}) {
    m.set_flag(flag, select(compares, m.flag(flag), m.get(2).bit(--bit)));
  }
}

Value bit_is_set(Machine& m) {
  const Value value = m.get(0);
  return m.number(1) == m.bits() - 1 ? value.is_negative() : value.bit(m.number(1));
}

Value bit_is_clear(Machine& m) { return ~bit_is_set(m); }

// ---- Rows

struct Form {
  std::string name;
  Row::Semantics semantics;
};

class Rows {
 public:
  Rows(Definition& set, int bits) : set_(set), bits_(bits) {}

  void add_all() {
    add_moves();
    add_arithmetic();
    add_logic();
    add_shifts();
    add_multiplies();
    add_selects();
    add_memory();
    add_tests_and_branches();
    if (bits_ == 64) add_widening();
  }

 private:
  void add_moves() {
    set_.add("mov", {rd_, rn_}, Timing::move, shared::copy);
    set_.add("mov", {rd_or_sp_, rn_or_sp_}, Timing::move, shared::copy);
    set_.add("mov", {destination(bits_, with_zero & with_stack), immediate(is_move_immediate)},
             Timing::constant, shared::copy);
    set_.add("movz", {rd_, immediate(is_halfword)}, Timing::constant, shared::copy);
    set_.add("movn", {rd_, immediate(is_halfword)}, Timing::constant, shared::invert);
    set_.add("movk", {rd_.reading(), immediate(is_halfword)}, Timing::constant, move_keeping);
  }

  void add_sum(const Form& form, const char* comparing, Row::Semantics comparison) {
    const auto add = [&](const Slot& rd, const Slot& rn, const Slot& last) {
      set_.add(form.name, {rd, rn, last}, Timing::alu, form.semantics);
      set_.add(form.name + 's', {rd_, rn, last}, Timing::alu, form.semantics).setting_flags();
      set_.add(comparing, {rn, last}, Timing::alu, comparison).setting_flags();
    };
    add(rd_, rn_, rn_.where(is_shifted_up_to<Shift::asr>));
    add(rd_or_sp_, rn_or_sp_, immediate(is_arithmetic_immediate));
    add(rd_or_sp_, rn_or_sp_, source(32, with_zero).where(is_extended));
    set_.add(form.name, {rd_or_sp_, source(bits_, only(sp)), rn_.where(is_stack_offset)},
             Timing::alu, form.semantics);
  }

  void add_arithmetic() {
    add_sum({"add", shared::add}, "cmn", shared::compare_negative);
    add_sum({"sub", shared::subtract}, "cmp", shared::compare);
    for (const std::string s : {"", "s"}) {
      const auto add = [&](const char* name, std::initializer_list<Slot> operands,
                           Row::Semantics meaning) -> Row& {
        return set_.add(name + s, operands, Timing::alu, meaning).setting_flags(!s.empty());
      };
      add("neg", {rd_, rn_.where(is_shifted_up_to<Shift::asr>)}, shared::negate);
      add("adc", {rd_, rn_, rn_}, shared::add_with_carry).using_flags();
      add("sbc", {rd_, rn_, rn_}, shared::subtract_with_borrow).using_flags();
      add("ngc", {rd_, rn_}, negate_with_borrow).using_flags();
    }
  }

  void add_logic() {
    const Slot shifted_register = rn_.where(is_shifted_up_to<Shift::ror>);
    for (const Slot& last : {shifted_register, immediate(is_bitmask)}) {
      const Slot rd = last.kind == Operand::Kind::reg ? rd_ : rd_or_sp_;
      set_.add("and", {rd, rn_, last}, Timing::logic, shared::logic<Op::bit_and>);
      set_.add("orr", {rd, rn_, last}, Timing::logic, shared::logic<Op::bit_or>);
      set_.add("eor", {rd, rn_, last}, Timing::logic, shared::logic<Op::bit_xor>);
      set_.add("ands", {rd_, rn_, last}, Timing::alu, shared::logic<Op::bit_and>).setting_flags();
      set_.add("tst", {rn_, last}, Timing::alu, shared::test).setting_flags();
    }
    for (const auto& [name, meaning] :
         {Form{"bic", logic_inverting<Op::bit_and>}, Form{"bics", logic_inverting<Op::bit_and>},
          Form{"orn", logic_inverting<Op::bit_or>}, Form{"eon", logic_inverting<Op::bit_xor>}}) {
      set_.add(name, {rd_, rn_, shifted_register}, name == "bics" ? Timing::alu : Timing::logic,
               meaning)
          .setting_flags(name == "bics");
    }
    set_.add("mvn", {rd_, shifted_register}, Timing::logic, shared::invert);
  }

  void add_shifts() {
    const Slot value = rn_.as(Port::shifted);
    const Slot amount = immediate(0, bits_ - 1);
    for (const auto& [name, meaning] : {Form{"lsl", shared::shift_modulo<Shift::lsl>},
                                        Form{"lsr", shared::shift_modulo<Shift::lsr>},
                                        Form{"asr", shared::shift_modulo<Shift::asr>},
                                        Form{"ror", shared::shift_modulo<Shift::ror>}}) {
      set_.add(name, {rd_, value, amount}, Timing::shift, meaning);
      set_.add(name, {rd_, value, rn_}, Timing::shift_by_register, meaning);
    }
    set_.add("extr", {rd_, value, value, amount}, Timing::shift, extract_from_pair);
    for (const auto& [name, meaning] :
         {Form{"clz", shared::count_leading_zeros}, Form{"cls", count_sign_bits},
          Form{"rbit", shared::reverse<1>}, Form{"rev", shared::reverse<8>},
          Form{"rev16", shared::reverse<8, 16>}}) {
      set_.add(name, {rd_, value}, Timing::shift, meaning);
    }
    for (const auto& [name, meaning] :
         {Form{"ubfx", shared::extract_field<false>}, Form{"sbfx", shared::extract_field<true>},
          Form{"ubfiz", place_field<false>}, Form{"sbfiz", place_field<true>},
          Form{"bfi", shared::insert_field}, Form{"bfxil", insert_field_low}}) {
      const bool inserts = name.starts_with('b');
      set_.add(name, {inserts ? rd_.reading() : rd_, value, amount, immediate(1, bits_)},
               inserts ? Timing::bit_insert : Timing::bit_field, meaning)
          .where(shared::field_fits);
    }
    for (const auto& [name, meaning] :
         {Form{"uxtb", shared::extend<false, 8>}, Form{"uxth", shared::extend<false, 16>},
          Form{"sxtb", shared::extend<true, 8>}, Form{"sxth", shared::extend<true, 16>}}) {
      set_.add(name, {rd_, word_.as(Port::shifted)}, Timing::shift, meaning);
    }
  }

  void add_multiplies() {
    const bool wide = bits_ == 64;
    const Slot factor = rn_.as(Port::factor);
    const Timing plain = wide ? Timing::multiply64 : Timing::multiply;
    const Timing adding = wide ? Timing::multiply_add64 : Timing::multiply_add;
    const Timing dividing = wide ? Timing::divide64 : Timing::divide;
    set_.add("mul", {rd_, factor, factor}, plain, shared::multiply);
    set_.add("mneg", {rd_, factor, factor}, plain, multiply_into<Op::sub, false>);
    set_.add("madd", {rd_, factor, factor, addend_}, adding, multiply_into<Op::add, false>);
    set_.add("msub", {rd_, factor, factor, addend_}, wide ? plain : adding,
             multiply_into<Op::sub, false>);
    set_.add("udiv", {rd_, rn_, rn_}, dividing, shared::divide<Op::udiv>);
    set_.add("sdiv", {rd_, rn_, rn_}, dividing, shared::divide<Op::sdiv>);
  }

  template <bool is_signed>
  void add_long_multiplies(const std::string& sign) {
    const Slot word = word_.as(Port::factor);
    const Slot factor = rn_.as(Port::factor);
    const Row::Semantics adds = multiply_into<Op::add, is_signed>;
    const Row::Semantics subtracts = multiply_into<Op::sub, is_signed>;
    set_.add(sign + "mull", {rd_, word, word}, Timing::multiply_long, adds);
    set_.add(sign + "mnegl", {rd_, word, word}, Timing::multiply_long, subtracts);
    set_.add(sign + "maddl", {rd_, word, word, addend_}, Timing::multiply_long_add, adds);
    set_.add(sign + "msubl", {rd_, word, word, addend_}, Timing::multiply_long_add, subtracts);
    set_.add(sign + "mulh", {rd_, factor, factor}, Timing::multiply_high64,
             shared::multiply_high<is_signed>);
  }

  void add_widening() {
    add_long_multiplies<false>("u");
    add_long_multiplies<true>("s");
    set_.add("sxtw", {rd_, word_.as(Port::shifted)}, Timing::shift, shared::extend<true>);
    set_.add("uxtw", {rd_, word_}, Timing::move, shared::extend<false>);
    set_.add("adr", {rd_, memory(64, 0)}, Timing::constant, shared::take_address);
    set_.add("adrp", {rd_, memory(64, 0)}, Timing::constant,
             [](Machine& m) { m.set(0, m.address(1, 64) & m.constant(-4096, 64)); });
  }

  void add_selects() {
    const auto add = [&](const char* name, std::initializer_list<Slot> operands,
                         Row::Semantics meaning) {
      set_.add(name, operands, Timing::select, meaning).using_flags();
    };
    add("csel", {rd_, rn_, rn_, condition()}, select_or_change<same>);
    add("csinc", {rd_, rn_, rn_, condition()}, select_or_change<incremented>);
    add("csinv", {rd_, rn_, rn_, condition()}, select_or_change<inverted>);
    add("csneg", {rd_, rn_, rn_, condition()}, select_or_change<negated>);
    add("cinc", {rd_, rn_, condition()}, change_if<incremented>);
    add("cinv", {rd_, rn_, condition()}, change_if<inverted>);
    add("cneg", {rd_, rn_, condition()}, change_if<negated>);
    add("cset", {rd_, condition()}, set_if<false>);
    add("csetm", {rd_, condition()}, set_if<true>);
  }

  void add_transfers(const std::string& suffix, int bits) {
    const Slot any = memory(bits, with_stack).indexed(with_zero).where(is_address);
    const Slot near = memory(bits, with_stack).within(-256, 255);
    for (const auto& [stem, place] : {std::pair<std::string, Slot>{"r", any}, {"ur", near}}) {
      if (bits < bits_) {
        set_.add("ld" + stem + 's' + suffix, {rd_, place.reading()}, Timing::load,
                 shared::extend<true>);
      }
      if (bits < bits_ && bits_ == 64) continue;
      set_.add("ld" + stem + suffix, {rd_, place.reading()}, Timing::load, shared::extend<false>);
      set_.add("st" + stem + suffix, {rn_, place.writing()}, Timing::store, shared::store);
    }
  }

  void add_memory() {
    add_transfers("", bits_);
    add_transfers("b", 8);
    add_transfers("h", 16);
    if (bits_ == 64) add_transfers("w", 32);
    set_.add("ldr", {rd_, literal()}, Timing::load, shared::copy);
    const Slot pair = memory(2 * bits_, with_stack).where(is_pair_address);
    set_.add("ldp", {rd_, rd_, pair.reading()}, Timing::load_multiple, shared::load_pair);
    set_.add("stp", {rn_, rn_, pair.writing()}, Timing::store_multiple, shared::store_pair);
  }

  void add_tests_and_branches() {
    for (const Slot& second : {rn_, immediate(0, 31)}) {
      for (const auto& [name, meaning] :
           {Form{"ccmp", compare_if<shared::difference>}, Form{"ccmn", compare_if<shared::sum>}}) {
        set_.add(name, {rn_, second, immediate(0, 15), condition()}, Timing::alu, meaning)
            .using_flags()
            .setting_flags();
      }
    }
    const auto add = [&](const char* name, std::initializer_list<Slot> operands, Row::Guard guard) {
      set_.add(name, operands, Timing::branch, shared::nothing).going(Flow::jump, guard);
    };
    add("cbz", {rn_, label()}, shared::is_zero);
    add("cbnz", {rn_, label()}, shared::is_not_zero);
    add("tbz", {rn_, immediate(0, bits_ - 1), label()}, bit_is_clear);
    add("tbnz", {rn_, immediate(0, bits_ - 1), label()}, bit_is_set);
  }

  Definition& set_;
  int bits_;
  Slot rd_ = destination(bits_, with_zero);
  Slot rn_ = source(bits_, with_zero);
  Slot rd_or_sp_ = destination(bits_, with_stack);
  Slot rn_or_sp_ = source(bits_, with_stack);
  Slot word_ = source(32, with_zero);
  Slot addend_ = rn_.as(Port::addend);
};

void add_control(Definition& set) {
  const Slot target = source(64, first_registers(31));
  set.add("b", {label()}, Timing::branch, shared::nothing).going(Flow::jump);
  set.add("bl", {label()}, Timing::call, shared::nothing).going(Flow::call);
  set.add("blr", {target}, Timing::call, shared::nothing).going(Flow::call);
  set.add("br", {target}, Timing::branch, shared::jump_to_register).going(Flow::leave);
  set.add("ret", {target}, Timing::branch, shared::jump_to_register).going(Flow::leave);
  set.add("ret", {}, Timing::branch, shared::jump_to_register).going(Flow::leave);
  set.add("nop", {}, Timing::alu, shared::nothing);
}

}  // namespace

void add_rows(Definition& set) {
  for (const auto& [letter, bits] : {std::pair<std::string, int>{"w", 32}, {"x", 64}}) {
    for (int number = 0; number < zr; ++number) {
      set.name_register(letter + std::to_string(number), number, bits);
    }
    set.name_register(letter + "zr", zr, bits);
    set.name_register(bits == 64 ? "sp" : "wsp", sp, bits);
    Rows(set, bits).add_all();
  }
  for (const auto& [name, number] : {std::pair{"ip0", 16}, {"ip1", 17}, {"fp", 29}, {"lr", link}}) {
    set.name_register(name, number, 64);
  }
  add_control(set);
}

}  // namespace byconst::aarch64
