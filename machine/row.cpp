#include "machine/row.hpp"

#include <utility>

#include "machine/definition.hpp"

namespace byconst {

using Kind = Operand::Kind;

Slot Slot::as(Port part) const {
  Slot slot = *this;
  slot.port = part;
  return slot;
}

Slot Slot::where(Rule condition) const {
  Slot slot = *this;
  slot.rule = condition;
  return slot;
}

Slot Slot::indexed(RegisterSet set) const {
  Slot slot = *this;
  slot.indexes = set;
  return slot;
}

Slot Slot::within(std::int64_t least, std::int64_t most, int multiple) const {
  Slot slot = *this;
  slot.lo = least;
  slot.hi = most;
  slot.step = multiple;
  return slot;
}

Slot Slot::reading() const {
  Slot slot = *this;
  slot.read = true;
  return slot;
}

Slot Slot::writing() const {
  Slot slot = *this;
  slot.written = true;
  return slot;
}

namespace slots {
Slot source(int bits, RegisterSet allowed) { return {Kind::reg, bits, true, false, allowed}; }
Slot destination(int bits, RegisterSet allowed) { return {Kind::reg, bits, false, true, allowed}; }
Slot immediate(std::int64_t lo, std::int64_t hi, int step) {
  return Slot{Kind::immediate}.within(lo, hi, step);
}
Slot immediate(Slot::Rule rule) { return Slot{Kind::immediate}.where(rule); }
Slot any_immediate() {
  return immediate([](const Operand& operand, int) { return operand.amount == 0; });
}
Slot literal() { return Slot{Kind::literal}.where(any_immediate().rule); }
Slot memory(int bits, RegisterSet bases) { return {Kind::memory, bits, false, false, bases}; }
Slot list(RegisterSet allowed) { return {Kind::list, 32, false, false, allowed}; }
Slot condition() { return {Kind::condition}; }
Slot label() { return {Kind::label}; }
}  // namespace slots

Row& Row::sized(Size function) {
  size = function;
  return *this;
}

Row& Row::taking(int size_in_bytes) {
  bytes = size_in_bytes;
  return *this;
}

Row& Row::where(Rule condition) {
  rule = condition;
  return *this;
}

Row& Row::implying(const Slot& slot) {
  implied.push_back(slot);
  return *this;
}

Row& Row::using_flags(bool reads) {
  reads_flags = reads;
  return *this;
}

Row& Row::setting_flags(bool writes) {
  writes_flags = writes;
  return *this;
}

Row& Row::going(Flow where_to, Guard when) {
  flow = where_to;
  guard = when;
  return *this;
}

Row& Definition::add(std::string name, std::initializer_list<Slot> operands, Timing timing,
                     Row::Semantics semantics) {
  Row& row = rows.emplace_back(Row{std::move(name), operands, timing, semantics, row_bytes});
  row.program_counter = program_counter;
  for (Slot& slot : row.slots) {
    if (slot.bits == 0) slot.bits = row.slots[0].bits != 0 ? row.slots[0].bits : isa.word_bits;
  }
  return row;
}

void Definition::name_register(std::string name, int number, int bits, int offset) {
  registers.push_back({std::move(name),
                       {static_cast<std::uint16_t>(number), static_cast<std::uint8_t>(bits),
                        static_cast<std::uint8_t>(offset)}});
}

std::span<const Row> Definition::rows_named(std::string_view name) const {
  const auto found = rows_by_name.find(name);
  return found == rows_by_name.end() ? std::span<const Row>{} : found->second;
}

bool is_shifted(const Operand& operand) {
  if (operand.shift == Shift::none) return false;
  return operand.shift != Shift::lsl || operand.amount != 0 || operand.index.exists();
}

namespace {

// A virtual register stands for an ordinary one, so never for the stack pointer alone.
bool is_allowed(const Isa& isa, Register reg, RegisterSet allowed) {
  if (reg.is_virtual()) return (allowed & ~only(isa.stack_pointer.number)) != 0;
  return (allowed & only(reg.number)) != 0;
}

bool in_range(const Slot& slot, std::int64_t value) {
  return slot.lo <= value && value <= slot.hi && value % slot.step == 0;
}

bool immediate_fits(const Slot& slot, const Operand& operand) {
  const auto as_signed = static_cast<std::int64_t>(sign_extend(operand.value, slot.bits));
  const auto as_unsigned = static_cast<std::int64_t>(pattern(operand, slot.bits));
  if (operand.value != as_signed && operand.value != as_unsigned) return false;
  if (slot.rule != nullptr) return slot.rule(operand, slot.bits);
  return operand.amount == 0 && in_range(slot, slot.lo < 0 ? as_signed : as_unsigned);
}

bool memory_fits(const Isa& isa, const Slot& slot, const Operand& operand) {
  if (operand.bits != 0 && operand.bits != slot.bits && (slot.read || slot.written)) return false;
  if (slot.allowed == 0) return !operand.reg.exists() && !operand.index.exists();
  if (operand.reg.exists() && !is_allowed(isa, operand.reg, slot.allowed)) return false;
  if (slot.rule != nullptr) return slot.rule(operand, slot.bits);
  return operand.reg.bits == isa.word_bits && operand.writeback == Writeback::none &&
         operand.amount == 0 && operand.index.exists() == (slot.indexes != 0) &&
         in_range(slot, operand.value);
}

}  // namespace

bool fits(const Isa& isa, const Slot& slot, const Operand& operand) {
  if (slot.kind != operand.kind) return false;
  if (operand.index.exists() && !is_allowed(isa, operand.index, slot.indexes)) return false;
  switch (slot.kind) {
    case Kind::reg:
      if (operand.reg.bits != slot.bits || !is_allowed(isa, operand.reg, slot.allowed)) {
        return false;
      }
      if (slot.rule != nullptr) return slot.rule(operand, slot.bits);
      return !is_shifted(operand) && operand.writeback == Writeback::none;
    case Kind::immediate:
    case Kind::literal: return immediate_fits(slot, operand);
    case Kind::memory: return memory_fits(isa, slot, operand);
    case Kind::list: return operand.value != 0 && (pattern(operand, 64) & ~slot.allowed) == 0;
    case Kind::condition: return operand.value < static_cast<int>(Condition::always);
    case Kind::label: return true;
  }
  return false;
}

}  // namespace byconst
