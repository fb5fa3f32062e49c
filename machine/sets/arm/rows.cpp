// A32 (ARMv6 and later) and Thumb-2: data processing. The two differ in their immediates, in what
// may be shifted, and in Thumb's 16-bit encodings.
#include "machine/sets/arm/arm.hpp"

#include <bit>

namespace byconst::arm {
namespace {

using namespace slots;
namespace shared = semantics;

// A byte rotated by an even amount.
bool is_a32_immediate(const Operand& operand, int /*bits*/) {
  const auto value = static_cast<std::uint32_t>(operand.value);
  for (int rotation = 0; rotation < 32 && operand.amount == 0; rotation += 2) {
    if (std::rotl(value, rotation) < 256) return true;
  }
  return false;
}

// A byte shifted by any amount, or repeated.
bool is_thumb_immediate(const Operand& operand, int /*bits*/) {
  const auto value = static_cast<std::uint32_t>(operand.value);
  return operand.amount == 0 && (is_repeated_byte(value) || value >> std::countr_zero(value) < 256);
}

bool is_shifter_operand(const Operand& operand, int /*bits*/) {
  if (operand.writeback != Writeback::none || operand.shift > Shift::rrx) return false;
  if (operand.shift == Shift::none || operand.shift == Shift::rrx) return operand.amount == 0;
  const ShiftForm& form = shifts.at(static_cast<std::size_t>(operand.shift) - 1);
  return operand.index.exists() || (form.least <= operand.amount && operand.amount <= form.most);
}

bool is_byte_rotation(const Operand& operand, int bits) {
  return !is_shifted(operand) || (operand.shift == Shift::ror && operand.amount % 8 == 0 &&
                                  is_shifter_operand(operand, bits));
}

template <Shift shift>
bool is_shifted_by(const Operand& operand, int bits) {
  return !is_shifted(operand) || (operand.shift == shift && is_shifter_operand(operand, bits));
}

// Thumb-2 writes sp only from sp, with at most a small shift.
bool keeps_thumb_stack(std::span<const Operand> operands) {
  if (operands[0].reg.number != sp) return true;
  return operands[1].reg.number == sp && operands[2].shift <= Shift::lsl && operands[2].amount <= 3;
}

void rotate_through_carry(Machine& m) {
  shift_with_carry(m, m.right(), Shift::rrx, m.constant(1, 32));
}

void move_top(Machine& m) { m.set(0, insert(m.get(0), m.get(1).low(16), 16)); }

void clear_field(Machine& m) {
  m.set(0, m.get(0) & ~m.constant(static_cast<Int128>(low_mask(m.number(2)) << m.number(1)), 32));
}

template <bool is_signed, int bits>
void extend_and_add(Machine& m) {
  m.set(0, m.left() + m.right().low(bits).extend(32, is_signed));
}

template <bool is_signed>
void saturate(Machine& m) {
  const Value value = m.right();
  const Value most = value.like(static_cast<Int128>(low_mask(m.number(1) - (is_signed ? 1 : 0))));
  const Value least = is_signed ? ~most : value.like(0);
  m.set(0, select(apply(Op::slt, value, least), least,
                  select(apply(Op::slt, most, value), most, value)));
}

void pack_bottom_top(Machine& m) { m.set(0, join(m.right().top_half(), m.left().low(16))); }
void pack_top_bottom(Machine& m) { m.set(0, join(m.left().top_half(), m.right().low(16))); }

template <Op op>
void on_halves(Machine& m) {
  const Value a = m.left();
  const Value b = m.right();
  m.set(0, join(apply(op, a.top_half(), b.top_half()), apply(op, a.low(16), b.low(16))));
}

class Rows {
 public:
  explicit Rows(Definition& set) : set_(set), thumb_(is_thumb2(set.isa)) {}

  void add_all() {
    add_three_operand_forms();
    add_moves_and_tests();
    add_shifts();
    add_fields();
    if (!thumb_ || set_.isa.has(feature_dsp)) add_packed();
    if (thumb_) add_thumb_only();
  }

 private:
  struct Operation {
    const char* name;
    Row::Semantics semantics;
    Row::Size narrow = nullptr;
    bool reads_carry = false;
  };

  Row& add(const std::string& name, std::initializer_list<Slot> operands, Timing timing,
           const Operation& operation) {
    return set_.add(name, operands, timing, operation.semantics)
        .sized(thumb_ ? operation.narrow : nullptr)
        .using_flags(operation.reads_carry);
  }

  void add_with_s_form(std::initializer_list<Slot> operands, Timing timing,
                       const Operation& operation) {
    add(operation.name, operands, timing, operation);
    add(std::string(operation.name) + 's', operands, timing, operation).setting_flags();
  }

  Slot constant() const { return immediate(thumb_ ? is_thumb_immediate : is_a32_immediate); }
  Slot shifter() const { return rn_.where(is_shifter_operand).indexed(thumb_ ? 0 : general); }

  void add_three_operand_forms() {
    const Operation only_here = thumb_ ? Operation{"orn", logic<Op::bit_or, true>}
                                       : Operation{"rsc", reverse_subtract, nullptr, true};
    for (const Slot& last : {shifter(), constant()}) {
      for (const Operation& operation : {
               Operation{"rsb", reverse_subtract, thumb_size::reverse_subtract},
               {"adc", shared::add_with_carry, thumb_size::commutative, true},
               {"sbc", shared::subtract_with_borrow, thumb_size::two_address, true},
               {"and", logic<Op::bit_and>, thumb_size::commutative},
               {"orr", logic<Op::bit_or>, thumb_size::commutative},
               {"eor", logic<Op::bit_xor>, thumb_size::commutative},
               {"bic", logic<Op::bit_and, true>, thumb_size::two_address},
               only_here,
           }) {
        add_with_s_form({rd_, rn_, last}, Timing::alu, operation);
      }
      for (const Operation& operation : {Operation{"add", shared::add, thumb_size::add},
                                         {"sub", shared::subtract, thumb_size::subtract}}) {
        add_with_s_form({rd_, rn_or_sp_, last}, Timing::alu, operation);
        add(operation.name, {destination(32, only(sp)), rn_or_sp_, last}, Timing::alu, operation)
            .where(thumb_ ? keeps_thumb_stack : nullptr);
      }
    }
  }

  void add_moves_and_tests() {
    const Operation moving{"mov", move, thumb_size::move};
    const Operation inverting{"mvn", move_not, thumb_size::move_not};
    add_with_s_form({rd_, shifter()}, Timing::move, moving);
    add_with_s_form({rd_, constant()}, Timing::constant, moving);
    add("mov", {destination(32, every), rn_or_sp_}, Timing::move, moving);
    add_with_s_form({rd_, shifter()}, Timing::alu, inverting);
    add_with_s_form({rd_, constant()}, Timing::constant, inverting);
    for (const Slot& last : {shifter(), constant()}) {
      for (const Operation& operation : {
               Operation{"cmp", shared::compare, thumb_size::compare},
               {"cmn", shared::compare_negative, thumb_size::low_registers},
               {"tst", logic<Op::bit_and>, thumb_size::low_registers},
               {"teq", logic<Op::bit_xor>},
           }) {
        add(operation.name, {rn_, last}, Timing::alu, operation).setting_flags();
      }
    }
  }

  void add_shifts() {
    const Slot value = rn_.as(Port::shifted);
    for (const ShiftForm& form : shifts) {
      const bool rotates = form.name == std::string_view("ror");
      add_with_s_form({rd_, value, immediate(form.least, form.most)}, Timing::shift,
                      {form.name, form.semantics, rotates ? nullptr : thumb_size::shift});
      add_with_s_form({rd_, value, value}, Timing::shift_by_register,
                      {form.name, form.semantics, thumb_size::two_address});
    }
    add_with_s_form({rd_, value}, Timing::shift, {"rrx", rotate_through_carry, nullptr, true});
    for (const auto& [name, meaning] : extensions) {
      add(name, {rd_, value.where(is_byte_rotation)}, Timing::shift,
          {name, meaning, thumb_size::low_registers});
    }
    for (const auto& [name, meaning] : byte_reversals) {
      add(name, {rd_, value}, Timing::shift, {name, meaning, thumb_size::low_registers});
    }
    set_.add("clz", {rd_, value}, Timing::shift, shared::count_leading_zeros);
    for (const Slot& last : {value.where(is_shifted_by<Shift::lsl>),
                             value.where(thumb_ ? is_shifted_right : is_shifted_by<Shift::asr>)}) {
      set_.add("usat", {rd_, immediate(0, 31), last}, Timing::alu_shifted, saturate<false>);
      set_.add("ssat", {rd_, immediate(1, 32), last}, Timing::alu_shifted, saturate<true>);
    }
  }

  static bool is_shifted_right(const Operand& operand, int bits) {
    return operand.amount < 32 && is_shifted_by<Shift::asr>(operand, bits);
  }

  void add_fields() {
    if (!thumb_ && !set_.isa.has(feature_movw)) return;
    set_.add("movw", {rd_, immediate(0, 0xFFFF)}, Timing::constant, shared::copy);
    set_.add("movt", {rd_.reading(), immediate(0, 0xFFFF)}, Timing::constant, move_top);
    const Slot value = rn_.as(Port::shifted);
    const Slot lowest = immediate(0, 31);
    const Slot width = immediate(1, 32);
    set_.add("rbit", {rd_, value}, Timing::shift, shared::reverse<1>);
    set_.add("ubfx", {rd_, value, lowest, width}, Timing::bit_field, shared::extract_field<false>)
        .where(shared::field_fits);
    set_.add("sbfx", {rd_, value, lowest, width}, Timing::bit_field, shared::extract_field<true>)
        .where(shared::field_fits);
    set_.add("bfi", {rd_.reading(), value, lowest, width}, Timing::bit_insert, shared::insert_field)
        .where(shared::field_fits);
    set_.add("bfc", {rd_.reading(), lowest, width}, Timing::bit_insert, clear_field)
        .where(shared::field_fits);
  }

  void add_packed() {
    const Slot value = rn_.as(Port::shifted);
    for (const auto& [name, meaning] :
         {Form{"uxtab", extend_and_add<false, 8>}, Form{"uxtah", extend_and_add<false, 16>},
          Form{"sxtab", extend_and_add<true, 8>}, Form{"sxtah", extend_and_add<true, 16>}}) {
      set_.add(name, {rd_, rn_, value.where(is_byte_rotation)}, Timing::alu_shifted, meaning);
    }
    set_.add("pkhbt", {rd_, rn_, value.where(is_shifted_by<Shift::lsl>)}, Timing::alu_shifted,
             pack_bottom_top);
    set_.add("pkhtb", {rd_, rn_, value.where(is_shifted_by<Shift::asr>)}, Timing::alu_shifted,
             pack_top_bottom);
    for (const auto& [name, meaning] :
         {Form{"uadd16", on_halves<Op::add>}, Form{"sadd16", on_halves<Op::add>},
          Form{"usub16", on_halves<Op::sub>}, Form{"ssub16", on_halves<Op::sub>}}) {
      set_.add(name, {rd_, rn_, rn_}, Timing::alu, meaning);
    }
  }

  void add_thumb_only() {
    const Slot rd_or_sp = destination(32, general | only(sp));
    set_.add("addw", {rd_or_sp, rn_or_sp_, immediate(0, 4095)}, Timing::alu, shared::add)
        .where(keeps_thumb_stack);
    set_.add("subw", {rd_or_sp, rn_or_sp_, immediate(0, 4095)}, Timing::alu, shared::subtract)
        .where(keeps_thumb_stack);
    // Each instruction in the block carries its own condition, so `it` itself does nothing.
    for (const char* name : {"it", "itt", "ite", "ittt", "itte", "itet", "itee", "itttt", "ittte",
                             "ittet", "ittee", "itett", "itete", "iteet", "iteee"}) {
      set_.add(name, {condition()}, Timing::if_then, shared::nothing).using_flags().taking(2);
    }
    set_.add("cbz", {source(32, low), label()}, Timing::branch, shared::nothing)
        .going(Flow::jump, shared::is_zero)
        .taking(2);
    set_.add("cbnz", {source(32, low), label()}, Timing::branch, shared::nothing)
        .going(Flow::jump, shared::is_not_zero)
        .taking(2);
  }

  Definition& set_;
  bool thumb_;
  Slot rd_ = destination(32, general);
  Slot rn_ = source(32, general);
  Slot rn_or_sp_ = source(32, general | only(sp));
};

}  // namespace

void add_rows(Definition& set) {
  Rows(set).add_all();
  add_multiplies(set);
  add_transfers(set);
  add_branches(set);
}

}  // namespace byconst::arm
