// A CPU whose registers, flags and memory hold Terms. The semantics in a Row act on one.
// Copying it forks the run, and merge() joins two forks.
#pragma once

#include <array>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "machine/memory.hpp"
#include "machine/paths.hpp"
#include "machine/row.hpp"
#include "machine/value.hpp"

namespace byconst {

// `less` is negative != overflow, kept apart so that a signed comparison lifts to one Term.
enum class Flag : std::uint8_t { negative, zero, carry, overflow, less };

class Machine {
 public:
  // Every register and flag starts as an unknown of its own name; memory starts as the stack.
  Machine(const Isa& isa, Circuit& circuit, const Constants& constants);

  // ---- Running

  // One bit: whether the instruction acts.
  Value guard(const Instruction& instruction);
  // Acts whatever the guard says.
  void execute(const Instruction& instruction);
  const Circuit& circuit() const { return *circuit_; }
  Path& path() { return path_; }
  void merge(Machine other);
  // Lets the code use the memory that a register points to, whose address is a multiple of
  // `alignment`. A store is a fault unless it lies in `writable`.
  void admit_memory(Register pointer, Stretch writable = everywhere, int alignment = 0);
  Value initial(int number) const;
  bool has_changed(int number) const;
  std::optional<Value> jump_target() const { return jump_target_; }
  void set_red_zone(int bytes) { red_zone_ = bytes; }

  // ---- The current instruction

  const Isa& isa() const { return *isa_; }
  const Row& row() const { return *instruction_->row; }
  int count() const { return static_cast<int>(instruction_->operands.size()); }
  const Operand& operand(int index) const { return instruction_->operands[index]; }
  int number(int index) const { return static_cast<int>(operand(index).value); }
  int bits() const { return row().slots[0].bits; }

  // An operand's value: shifted, extended or loaded as it says.
  Value get(int index);
  // The last two operands, so that two-address and three-address forms share their semantics.
  Value left() { return get(count() - 2); }
  Value right() { return get(count() - 1); }
  void set(int index, Value value);
  // The low `width` bits of a memory operand's address. Performs its writeback.
  Value address(int index, int width);

  // ---- State

  Value constant(Int128 value, int width) const;
  Value reg(Register view) const;
  // A view of 32 bits clears the rest of the register; a narrower one keeps it.
  void set_reg(Register view, Value value);
  Value load(Value address, int width);
  void store(Value address, Value value);
  void jump(Value target) { jump_target_ = target; }
  // The instruction traps unless `condition` holds.
  void require(Value condition, const std::string& failure);

  Value flag(Flag which) const;
  void set_flag(Flag which, Value value);
  // A new unknown, named after `what` and the current instruction.
  Value undefined(std::string_view what, int width) const;
  void leave_undefined(std::initializer_list<Flag> flags);
  // The carry flag as a subtraction reads and writes it.
  Value borrow() const;
  void set_borrow(Value value);
  Value holds(Condition condition) const;

 private:
  struct Region {
    Term base = 0;
    int number = 0;  // of the register that first held its address
    Stretch writable;
    int alignment = 0;  // 0 if accesses are not checked
  };

  Value unknown(const std::string& name, int width) const;
  Value whole(int number) const;
  const Region* region_of(Place place) const;
  std::int64_t lowest_kept() const;
  std::vector<Choice> reach(Value address, int width, bool stores);

  const Isa* isa_;
  Circuit* circuit_;
  const Constants* constants_;
  const Instruction* instruction_ = nullptr;
  std::map<int, Value> registers_;  // those that have been set
  std::array<std::optional<Value>, 5> flags_;
  Memory memory_;
  boost::container::small_vector<Region, 2> regions_;  // the stack first
  Path path_;
  std::optional<Value> jump_target_;
  int red_zone_;
  std::int64_t lowest_before_ = 0;  // lowest_kept() as the current instruction began
};

// `value` after one of Arm's shifts or extensions other than rrx, as wide as `amount`.
Value shifted(Value value, Shift shift, Value amount);

}  // namespace byconst
