// x86-64's integer instructions, with BMI2. Operands are in Intel's order; each row also has its
// AT&T name, which is the one printed.
#include "machine/sets/x86/x86.hpp"

#include <algorithm>
#include <bit>
#include <limits>

namespace byconst::x86 {
namespace {

using namespace slots;
namespace shared = semantics;

constexpr RegisterSet every = first_registers(16);
constexpr std::int64_t least_int = std::numeric_limits<std::int32_t>::min();
constexpr std::int64_t most_int = std::numeric_limits<std::int32_t>::max();

// In the order of Condition.
constexpr std::array condition_names = {"e",  "ne", "ae", "b",  "s", "ns", "o",
                                        "no", "a",  "be", "ge", "l", "g",  "le"};

char suffix_for(int bits) { return std::string_view("bwlq")[std::countr_zero(bits / 8U)]; }

bool is_address(const Operand& at, int /*bits*/) {
  const auto can_address = [](Register reg) { return !reg.exists() || reg.bits >= 32; };
  const bool agree = !at.reg.exists() || !at.index.exists() || at.reg.bits == at.index.bits;
  const bool is_fixed = !at.reg.exists() && !at.index.exists();
  return agree && can_address(at.reg) && can_address(at.index) && at.shift <= Shift::lsl &&
         at.amount <= (at.index.exists() ? 3 : 0) && at.writeback == Writeback::none &&
         (is_fixed || (least_int <= at.value && at.value <= most_int));
}

Slot place(int bits) { return memory(bits, every).indexed(every & ~only(rsp)).where(is_address); }

// Writing 8 or 16 bits keeps the rest of the register, which the lifter knows.
std::array<Slot, 2> register_or_memory(int bits) {
  return {source(bits, every), place(bits).reading()};
}

struct Form {
  const char* name;
  Row::Semantics semantics;
};

// The rows of one operand size.
class Rows {
 public:
  Rows(Definition& set, int bits) : set_(set), bits_(bits) {}

  void add_all() {
    add_moves();
    for (const Slot& rm : register_or_memory(bits_)) {
      add_arithmetic(rm);
      add_shifts(rm);
      add_accumulator_forms(rm);
      if (bits_ >= 16) add_two_byte_opcodes(rm);
      if (bits_ >= 16 && set_.isa.has(feature_bmi2)) add_counts(rm);
      if (bits_ >= 32 && set_.isa.has(feature_bmi2)) add_bmi(rm);
    }
    if (bits_ >= 16) add_extensions();
  }

 private:
  Row& add(const std::string& name, std::initializer_list<Slot> operands, Timing timing,
           Row::Semantics meaning, int bytes) {
    Row& row = set_.add(name, operands, timing, meaning).taking(bytes).sized(size);
    row.att_name = name + suffix_for(bits_);
    return row;
  }

  int immediate_bytes() const { return std::min(bits_ / 8, 4); }
  // A 64-bit operation sign-extends 32 bits.
  Slot full_immediate() const {
    return bits_ == 64 ? immediate(least_int, most_int) : any_immediate();
  }

  void add_moves() {
    add("mov", {rd_, rs_}, Timing::move, shared::copy, 2);
    add("mov", {rd_, place(bits_).reading()}, Timing::load, shared::copy, 2);
    add("mov", {place(bits_).writing(), rs_}, Timing::store, shared::copy, 2);
    add("mov", {rd_, full_immediate()}, Timing::constant, shared::copy,
        (bits_ == 64 ? 2 : 1) + immediate_bytes());
    add("mov", {place(bits_).writing(), full_immediate()}, Timing::store, shared::copy,
        2 + immediate_bytes());
    if (bits_ == 64) add("movabs", {rd_, any_immediate()}, Timing::constant, shared::copy, 9);
    if (bits_ >= 16) add("lea", {rd_, place(bits_)}, Timing::address, shared::take_address, 2);
    if (bits_ < 32) return;
    add("bswap", {rs_.writing()}, Timing::shift, shared::reverse<8>, 2);
    add("xchg", {rs_.writing(), rs_.writing()}, Timing::alu, exchange, 2)
        .sized(size_or_accumulator)
        .where([](std::span<const Operand> both) { return both[0].reg != both[1].reg; });
  }

  void add_extensions() {
    for (int from = 8; from < bits_; from *= 2) {
      const std::string sizes = {suffix_for(from), suffix_for(bits_)};
      for (const Slot& rm : register_or_memory(from)) {
        add(from == 32 ? "movsxd" : "movsx", {rd_, rm}, Timing::alu, shared::extend<true>,
            from == 32 ? 2 : 3)
            .att_name = "movs" + sizes;
        if (from == 32) continue;
        add("movzx", {rd_, rm}, Timing::alu, shared::extend<false>, 3).att_name = "movz" + sizes;
      }
    }
  }

  void add_arithmetic(const Slot& rm) {
    const bool in_register = rm.kind == Operand::Kind::reg;
    for (const auto& [text, meaning] :
         {Form{"add", shared::add}, Form{"adc", shared::add_with_carry},
          Form{"sub", shared::subtract}, Form{"sbb", shared::subtract_with_borrow},
          Form{"and", shared::logic<Op::bit_and>}, Form{"or", shared::logic<Op::bit_or>},
          Form{"xor", shared::logic<Op::bit_xor>}, Form{"cmp", shared::compare},
          Form{"test", shared::test}}) {
      const std::string name = text;
      const Row::Semantics operation = meaning;
      const auto form = [&](Slot first, const Slot& second, int bytes) -> Row& {
        first.written = name != "cmp" && name != "test";
        return add(name, {first, second}, Timing::alu, operation, bytes)
            .setting_flags()
            .using_flags(name == "adc" || name == "sbb");
      };
      form(rm, rs_, 2).clears_itself = name == "xor" || name == "sub";
      if (!in_register) form(rs_, rm, 2);
      if (bits_ > 8 && name != "test") form(rm, immediate(-128, 127), 3);
      form(rm, full_immediate(), 2 + immediate_bytes()).sized(size_or_accumulator);
    }
    add("not", {rm.writing()}, Timing::alu, shared::invert, 2);
    for (const auto& [name, meaning] :
         {Form{"neg", shared::negate}, Form{"inc", increment}, Form{"dec", decrement}}) {
      add(name, {rm.writing()}, Timing::alu, meaning, 2).setting_flags();
    }
  }

  void add_shifts(const Slot& rm) {
    const Slot value = rm.writing().as(Port::shifted);
    for (const auto& [name, meaning] : {
             Form{"shl", [](Machine& m) { shift(m, Shift::lsl); }},
             Form{"shr", [](Machine& m) { shift(m, Shift::lsr); }},
             Form{"sar", [](Machine& m) { shift(m, Shift::asr); }},
             Form{"rol", [](Machine& m) { rotate(m, true); }},
             Form{"ror", [](Machine& m) { rotate(m, false); }},
         }) {
      add(name, {value, immediate(1, 1)}, Timing::shift, meaning, 2).setting_flags();
      add(name, {value, immediate(0, bits_ - 1)}, Timing::shift, meaning, 3).setting_flags();
      add(name, {value, source(8, only(rcx))}, Timing::shift_by_register, meaning, 2)
          .setting_flags();
    }
    add("rcr", {value, immediate(1, 1)}, Timing::shift, rotate_through_carry, 2)
        .setting_flags()
        .using_flags();
    if (bits_ < 32) return;
    for (const auto& [name, meaning] : {Form{"shld", [](Machine& m) { shift_double(m, true); }},
                                        Form{"shrd", [](Machine& m) { shift_double(m, false); }}}) {
      add(name, {value, rs_, immediate(0, bits_ - 1)}, Timing::shift_double, meaning, 4)
          .setting_flags();
      add(name, {value, rs_, source(8, only(rcx))}, Timing::shift_double, meaning, 3)
          .setting_flags();
    }
  }

  // One operand, with the others in rax and rdx (or, for bytes, in ax).
  void add_accumulator_forms(const Slot& rm) {
    const Slot low = source(std::max(bits_, 16), only(rax)).writing();
    const Slot high = destination(bits_, only(rdx));
    for (const auto& [name, meaning] : {Form{"mul", [](Machine& m) { multiply_wide(m, false); }},
                                        Form{"imul", [](Machine& m) { multiply_wide(m, true); }}}) {
      Row& row = add(name, {rm.as(Port::factor)}, wide_multiply(), meaning, 2);
      row.setting_flags().implying(low.as(Port::factor));
      if (bits_ > 8) row.implying(high.as(Port::high));
    }
    for (const auto& [name, meaning] : {Form{"div", [](Machine& m) { divide(m, false); }},
                                        Form{"idiv", [](Machine& m) { divide(m, true); }}}) {
      Row& row = add(name, {rm}, bits_ == 64 ? Timing::divide64 : Timing::divide, meaning, 2);
      row.setting_flags().implying(low);
      if (bits_ > 8) row.implying(high.reading());
    }
  }

  void add_two_byte_opcodes(const Slot& rm) {
    const Timing timing = bits_ == 64 ? Timing::multiply64 : Timing::multiply;
    const Slot factor = rm.as(Port::factor);
    add("imul", {rs_.writing().as(Port::factor), factor}, timing, multiply_low, 3).setting_flags();
    add("imul", {rd_, factor, immediate(-128, 127)}, timing, multiply_low, 3).setting_flags();
    add("imul", {rd_, factor, full_immediate()}, timing, multiply_low, 2 + immediate_bytes())
        .setting_flags();
    for (const auto& [name, meaning] : {Form{"bt", bit_test}, Form{"bts", set_bit},
                                        Form{"btr", reset_bit}, Form{"btc", complement_bit}}) {
      const Slot first = meaning == bit_test ? rm : rm.writing();
      add(name, {first, immediate(0, bits_ - 1)}, Timing::alu, meaning, 4).setting_flags();
      // In memory, a register counts bits beyond the operand.
      if (rm.kind != Operand::Kind::reg) continue;
      add(name, {first, rs_}, Timing::alu, meaning, 3).setting_flags();
    }
    add("bsf", {rd_, rm}, Timing::shift, scan_forward, 3).setting_flags();
    add("bsr", {rd_, rm}, Timing::shift, scan_backward, 3).setting_flags();
    for (std::size_t i = 0; i < condition_names.size(); ++i) {
      add(std::string("cmov") + condition_names.at(i), {rs_.writing(), rm}, Timing::select, move_if,
          3)
          .using_flags()
          .tests = static_cast<Condition>(i);
    }
  }

  // Every CPU with BMI2 has these too.
  void add_counts(const Slot& rm) {
    add("tzcnt", {rd_, rm}, Timing::shift, count_trailing, 4).setting_flags();
    add("lzcnt", {rd_, rm}, Timing::shift, count_leading, 4).setting_flags();
    add("popcnt", {rd_, rm}, Timing::shift, count_ones, 4).setting_flags();
  }

  void add_bmi(const Slot& rm) {
    add("mulx", {rd_.as(Port::high), rd_, rm.as(Port::factor)}, wide_multiply(), multiply_flagless,
        5)
        .implying(source(bits_, only(rdx)).as(Port::factor))
        .sized(size_with_vex);
    add("rorx", {rd_, rm, immediate(0, bits_ - 1)}, Timing::shift, shared::shift_modulo<Shift::ror>,
        6)
        .sized(size_with_vex);
    for (const auto& [name, meaning] :
         {Form{"bextr", extract_bits}, Form{"bzhi", zero_high_bits}}) {
      add(name, {rd_, rm, rs_}, Timing::shift_by_register, meaning, 5)
          .setting_flags()
          .sized(size_with_vex);
    }
    for (const auto& [name, meaning] : {Form{"blsr", reset_lowest}, Form{"blsi", isolate_lowest},
                                        Form{"blsmsk", mask_to_lowest}}) {
      add(name, {rd_, rm}, Timing::alu, meaning, 5).setting_flags().sized(size_with_vex);
    }
    add("andn", {rd_, rs_, rm}, Timing::alu, and_not, 5).setting_flags().sized(size_with_vex);
    for (const auto& [name, meaning] : {Form{"shlx", shared::shift_modulo<Shift::lsl>},
                                        Form{"shrx", shared::shift_modulo<Shift::lsr>},
                                        Form{"sarx", shared::shift_modulo<Shift::asr>}}) {
      add(name, {rd_, rm, rs_}, Timing::shift_by_register, meaning, 5).sized(size_with_vex);
    }
  }

  Timing wide_multiply() const {
    return bits_ == 64 ? Timing::multiply_high64 : Timing::multiply_long;
  }

  Definition& set_;
  int bits_;
  Slot rd_ = destination(bits_, every);
  Slot rs_ = source(bits_, every);
};

void add_sign_extensions(Definition& set) {
  struct Names {
    int bits;
    const char* widen;
    const char* att_widen;
    const char* spread;
    const char* att_spread;
  };
  for (const Names& names :
       {Names{16, "cbw", "cbtw", "cwd", "cwtd"}, Names{32, "cwde", "cwtl", "cdq", "cltd"},
        Names{64, "cdqe", "cltq", "cqo", "cqto"}}) {
    const Slot accumulator = source(names.bits, only(rax));
    const int bytes = names.bits == 32 ? 1 : 2;
    set.add(names.widen, {}, Timing::alu, widen_accumulator)
        .implying(accumulator.writing())
        .taking(bytes)
        .att_name = names.att_widen;
    set.add(names.spread, {}, Timing::shift, spread_sign)
        .implying(accumulator)
        .implying(destination(names.bits, only(rdx)))
        .taking(bytes)
        .att_name = names.att_spread;
  }
}

void add_conditionals(Definition& set) {
  for (std::size_t i = 0; i < condition_names.size(); ++i) {
    const std::string name = condition_names.at(i);
    for (const Slot& rm : {destination(8, every), place(8).writing()}) {
      set.add("set" + name, {rm}, Timing::select, set_if)
          .taking(3)
          .sized(size)
          .using_flags()
          .tests = static_cast<Condition>(i);
    }
    set.add('j' + name, {label()}, Timing::branch, shared::nothing)
        .going(Flow::jump, tested_condition)
        .taking(2)
        .using_flags()
        .tests = static_cast<Condition>(i);
  }
}

void add_control(Definition& set) {
  const Slot stack = source(64, only(rsp)).writing();
  const auto on_stack = [&](const std::string& name, const Slot& slot, int bytes) {
    const bool pops = slot.written;
    set.add(name, {slot}, pops ? Timing::load : Timing::store, pops ? pop : push)
        .implying(stack)
        .taking(bytes)
        .sized(size_on_stack)
        .att_name = name + 'q';
  };
  on_stack("push", source(64, every), 1);
  on_stack("push", immediate(-128, 127), 2);
  on_stack("push", immediate(least_int, most_int), 5);
  on_stack("pop", destination(64, every), 1);
  set.add("leave", {}, Timing::load, leave)
      .implying(stack)
      .implying(source(64, only(rbp)).writing())
      .taking(1);
  set.add("nop", {}, Timing::alu, shared::nothing).taking(1);
  set.add("endbr64", {}, Timing::alu, shared::nothing).taking(4);
  set.add("jmp", {label()}, Timing::branch, shared::nothing).going(Flow::jump).taking(2);
  set.add("ret", {}, Timing::branch, return_to_caller).going(Flow::leave).taking(1);
  set.add("call", {label()}, Timing::call, shared::nothing).going(Flow::call).taking(5);
}

void name_registers(Definition& set) {
  constexpr std::array words = {"ax", "cx", "dx", "bx", "sp", "bp", "si", "di"};
  for (int number = 0; number < 8; ++number) {
    const std::string word = words.at(number);
    set.name_register('r' + word, number, 64);
    set.name_register('e' + word, number, 32);
    set.name_register(word, number, 16);
    set.name_register(word.substr(0, number < 4 ? 1 : 2) + 'l', number, 8);
    if (number < 4) set.name_register(word.substr(0, 1) + 'h', number, 8, 8);

    const std::string numbered = 'r' + std::to_string(number + 8);
    for (const auto& [suffix, bits] :
         {std::pair{"", 64}, {"d", 32}, {"w", 16}, {"b", 8}, {"l", 8}}) {
      set.name_register(numbered + suffix, number + 8, bits);
    }
  }
}

}  // namespace

void add_rows(Definition& set) {
  name_registers(set);
  // The commonest sizes come first, since match() tries rows in order.
  for (const int bits : {32, 64, 8, 16}) Rows(set, bits).add_all();
  add_sign_extensions(set);
  add_conditionals(set);
  add_control(set);
  for (Row& row : set.rows) {
    if (row.att_name.empty()) row.att_name = row.name;
  }
}

}  // namespace byconst::x86
