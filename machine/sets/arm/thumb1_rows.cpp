// Thumb-1, as ARMv6-M has it: 16-bit instructions on r0 to r7, nearly all of which set the flags.
#include "machine/sets/arm/arm.hpp"

namespace byconst::arm {
namespace {

using namespace slots;
namespace shared = semantics;

Slot rd() { return destination(32, low); }
Slot rm() { return source(32, low); }
Slot rdn() { return rd().reading(); }
Slot stack() { return source(32, only(sp)); }

void add_arithmetic(Definition& set) {
  for (const auto& [name, meaning] : {Form{"adds", shared::add}, Form{"subs", shared::subtract}}) {
    set.add(name, {rd(), rm(), rm()}, Timing::alu, meaning).setting_flags();
    set.add(name, {rd(), rm(), immediate(0, 7)}, Timing::alu, meaning).setting_flags();
    set.add(name, {rdn(), immediate(0, 255)}, Timing::alu, meaning).setting_flags();
  }
  const RegisterSet any = general | only(sp);
  set.add("add", {destination(32, any).reading(), source(32, any)}, Timing::alu, shared::add);
  set.add("add", {stack().writing(), stack(), immediate(0, 508, 4)}, Timing::alu, shared::add);
  set.add("sub", {stack().writing(), stack(), immediate(0, 508, 4)}, Timing::alu, shared::subtract);
  set.add("add", {rd(), stack(), immediate(0, 1020, 4)}, Timing::alu, shared::add);
  set.add("adcs", {rdn(), rm()}, Timing::alu, shared::add_with_carry).setting_flags().using_flags();
  set.add("sbcs", {rdn(), rm()}, Timing::alu, shared::subtract_with_borrow)
      .setting_flags()
      .using_flags();
  set.add("negs", {rd(), rm()}, Timing::alu, shared::negate).setting_flags();
  set.add("rsbs", {rd(), rm(), immediate(0, 0)}, Timing::alu, reverse_subtract).setting_flags();
  set.add("muls", {rdn().as(Port::factor), rm().as(Port::factor)}, Timing::multiply,
          shared::multiply)
      .setting_flags();
  set.add("cmp", {source(32, general), source(32, general)}, Timing::alu, shared::compare)
      .setting_flags();
  set.add("cmp", {rm(), immediate(0, 255)}, Timing::alu, shared::compare).setting_flags();
  set.add("cmn", {rm(), rm()}, Timing::alu, shared::compare_negative).setting_flags();
}

void add_logic(Definition& set) {
  set.add("movs", {rd(), immediate(0, 255)}, Timing::constant, move).setting_flags();
  set.add("movs", {rd(), rm()}, Timing::move, move).setting_flags();
  set.add("mov", {destination(32, every), source(32, general | only(sp))}, Timing::move, move);
  set.add("mvns", {rd(), rm()}, Timing::alu, move_not).setting_flags();
  for (const auto& [name, meaning] :
       {Form{"ands", logic<Op::bit_and>}, Form{"orrs", logic<Op::bit_or>},
        Form{"eors", logic<Op::bit_xor>}, Form{"bics", logic<Op::bit_and, true>}}) {
    set.add(name, {rdn(), rm()}, Timing::alu, meaning).setting_flags();
  }
  set.add("tst", {rm(), rm()}, Timing::alu, logic<Op::bit_and>).setting_flags();

  for (const ShiftForm& form : shifts) {
    const std::string name = std::string(form.name) + 's';
    set.add(name, {rdn(), rm()}, Timing::shift_by_register, form.semantics).setting_flags();
    if (name == "rors") continue;
    set.add(name, {rd(), rm().as(Port::shifted), immediate(form.least, form.most)}, Timing::shift,
            form.semantics)
        .setting_flags();
  }
  for (const auto& [name, meaning] : extensions) {
    set.add(name, {rd(), rm().as(Port::shifted)}, Timing::shift, meaning);
  }
  for (const auto& [name, meaning] : byte_reversals) {
    set.add(name, {rd(), rm()}, Timing::shift, meaning);
  }
}

void add_load_and_store(Definition& set, const std::string& suffix, const Slot& place) {
  set.add("ldr" + suffix, {rd(), place.reading()}, Timing::load, shared::extend<false>);
  set.add("str" + suffix, {rm(), place.writing()}, Timing::store, shared::store);
}

void add_memory(Definition& set) {
  for (const auto& [suffix, size] : {std::pair{"", 4}, {"h", 2}, {"b", 1}}) {
    const Slot place = memory(8 * size, low);
    add_load_and_store(set, suffix, place.within(0, std::int64_t{31} * size, size));
    add_load_and_store(set, suffix, place.indexed(low));
    if (size == 4) continue;
    set.add(std::string("ldrs") + suffix, {rd(), place.indexed(low).reading()}, Timing::load,
            shared::extend<true>);
  }
  add_load_and_store(set, "", memory(32, only(sp)).within(0, 1020, 4));
  set.add("ldr", {rd(), literal()}, Timing::load, shared::copy);
  set.add("ldr", {rd(), memory(32, 0).reading()}, Timing::load, shared::copy);

  set.add("push", {list(low | only(lr)).reading()}, Timing::store_multiple, transfer<Span::below>)
      .implying(stack().writing());
  set.add("pop", {list(low | only(pc)).writing()}, Timing::load_multiple, transfer<Span::from>)
      .implying(stack().writing());
  const Slot base = rm().where([](const Operand& operand, int) { return !is_shifted(operand); });
  // The base moves unless it is loaded.
  set.add("ldm", {base, list(low).writing()}, Timing::load_multiple, transfer<Span::from>)
      .where([](std::span<const Operand> operands) {
        const bool loaded = (pattern(operands[1], 8) & only(operands[0].reg.number % 64)) != 0;
        return loaded == (operands[0].writeback == Writeback::none);
      });
  set.add("stm", {base, list(low).reading()}, Timing::store_multiple, transfer<Span::from>)
      .where([](std::span<const Operand> operands) {
        return operands[0].writeback != Writeback::none;
      });
}

}  // namespace

void add_thumb1_rows(Definition& set) {
  set.row_bytes = 2;
  add_arithmetic(set);
  add_logic(set);
  add_memory(set);
  add_branches(set);
}

}  // namespace byconst::arm
