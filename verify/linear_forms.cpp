#include "verify/linear_forms.hpp"

#include <z3++.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "machine/definition.hpp"
#include "machine/machine.hpp"
#include "machine/sets/adders/adders.hpp"

namespace byconst {
namespace {

using Coefficients = std::array<Int128, 2>;

// The Term read over the integers, where nothing wraps.
z3::expr unwrapped(z3::context& context, Value value) {
  const TermNode& node = value.node();
  const auto operand = [&](int index) { return unwrapped(context, value.operand(index)); };
  const auto number = [&](Int128 known) { return context.int_val(decimal(known).c_str()); };
  switch (node.op) {
    case Op::unknown: return context.int_const(value.graph->unknown_names()[node.value].c_str());
    case Op::constant: return number(static_cast<Int128>(node.value));
    case Op::add: return operand(0) + operand(1);
    case Op::sub: return operand(0) - operand(1);
    case Op::shl:
      return operand(0) * number(Int128{1} << static_cast<int>(value.operand(1).known().value()));
    default: throw std::logic_error("an adder has an operation that is not linear");
  }
}

// Runs the row on unknowns, guesses its coefficients from two points, and has Z3 confirm them.
Coefficients prove_form(z3::context& context, Instruction form) {
  Circuit circuit;
  const Constants none;
  Machine machine(adders::isa(), circuit, none);
  std::vector<Value> sides;
  for (std::size_t i = 0; i < form.operands.size(); ++i) {
    form.operands[i].reg = adders::result(i);
    if (i > 0) sides.push_back(machine.reg(adders::result(i)));
  }
  machine.execute(form);
  const Value result = machine.reg(adders::result(0));

  Coefficients coefficients{};
  z3::expr difference = unwrapped(context, result);
  for (std::size_t i = 0; i < sides.size(); ++i) {
    std::vector<Uint128> unknowns(circuit.graph.unknown_names().size(), 0);
    unknowns[sides[i].node().value] = 1;
    coefficients[i] = static_cast<Int128>(evaluate(circuit.graph, 0, unknowns)[result.term]);
    difference = difference -
                 unwrapped(context, sides[i]) * context.int_val(decimal(coefficients[i]).c_str());
  }
  if (!(difference.simplify() == 0).simplify().is_true()) {
    throw std::logic_error("Z3 could not show that an adder is linear");
  }
  return coefficients;
}

class ProvedForms {
 public:
  const Coefficients& of(const Instruction& instruction) {
    std::size_t place = instruction.row - adders::isa().definition->rows.data();
    for (std::size_t i = 1; i <= 2; ++i) {
      const int shift = i < instruction.operands.size() ? instruction.operands[i].amount : 0;
      place = place * adders::word_bits + shift;
    }
    Entry& entry = entries_.at(place);
    if (!entry.proved.load(std::memory_order_acquire)) {
      const std::scoped_lock lock(mutex_);
      if (!context_) context_.emplace();
      if (!entry.proved) entry.coefficients = prove_form(*context_, instruction);
      entry.proved.store(true, std::memory_order_release);
    }
    return entry.coefficients;
  }

 private:
  static constexpr std::size_t most_rows = 8;
  struct Entry {
    Coefficients coefficients{};
    std::atomic<bool> proved = false;
  };
  std::array<Entry, most_rows * adders::word_bits * adders::word_bits> entries_;
  std::mutex mutex_;
  std::optional<z3::context> context_;
};

}  // namespace

bool multiplies_by(const Program& program, std::size_t index, Int128 constant,
                   std::optional<int> bits) {
  static ProvedForms forms;
  using Held = std::pair<Register, Int128>;
  boost::container::small_vector<Held, 16> held{{adders::input, 1}};
  const auto latest = [&](Register reg) -> const Int128* {
    const auto found = std::ranges::find(held.rbegin(), held.rend(), reg, &Held::first);
    return found == held.rend() ? nullptr : &found->second;
  };
  bool wrapped = false;
  for (const Instruction& instruction : program) {
    const auto is_too_far = [](const Operand& side) { return side.amount > adders::most_shift; };
    if (std::ranges::any_of(instruction.operands, is_too_far)) return false;
    const Coefficients& coefficients = forms.of(instruction);
    Int128 sum = 0;
    for (std::size_t i = 1; i < instruction.operands.size(); ++i) {
      const Int128* value = latest(instruction.operands[i].reg);
      if (value == nullptr) return false;
      wrapped |= bit_length(*value < 0 ? ~*value : *value) + instruction.operands[i].amount > 125;
      sum = static_cast<Int128>(Uint128(sum) + Uint128(*value) * Uint128(coefficients[i - 1]));
    }
    held.emplace_back(instruction.operands[0].reg, sum);
  }
  const Int128* result = latest(adders::result(index));
  if (result == nullptr) return false;
  return bits ? ((*result ^ constant) & low_mask(*bits)) == 0 : !wrapped && *result == constant;
}

}  // namespace byconst
