// Selection rules. Each is an identity, a pattern, a condition and the rows that cover the pattern.
// A rule applies only where its set has those rows for those operands, and the user allows them.
// The first that applies is taken, and the others are alternatives for the cost model to try.
#pragma once

#include <deque>
#include <functional>
#include <span>
#include <string>

#include "machine/instruction.hpp"
#include "machine/select/pattern.hpp"

namespace byconst {

class Selector;

// The shape in which a word is asked for. Each has its own rules.
enum class Want : std::uint8_t {
  value,        // in a register
  operand,      // as the last operand of an instruction: a register, shifted or not, or a number
  flags,        // a comparison, as the condition under which it holds
  constant,     // a number, in a register
  signed_half,  // the narrow view of a register, with its sign extended to the word
};
inline constexpr std::size_t want_count = 5;

struct Rule {
  using Test = std::function<bool(Selector&)>;
  using Rows = std::function<Operand(Selector&)>;

  Rule& when(Test holds);
  // Where this holds, the rule is only an alternative, unless no other applies.
  Rule& rarely(Test holds = [](Selector&) { return true; });
  // No later rule is ever cheaper, so none is an alternative to it.
  Rule& best();
  void rows(Rows cover);

  std::string identity;
  Want want = Want::value;
  patterns::Pattern pattern;
  Test condition;
  Test is_rare;
  bool is_best = false;
  Rows write;
};

class Rules {
 public:
  // Starts with the rules that every set has.
  Rules();
  Rules(const Rules&) = delete;
  Rules& operator=(const Rules&) = delete;

  Rule& add(Want want, std::string identity, const patterns::Pattern& pattern);
  Rule& value(std::string identity, const patterns::Pattern& pattern) {
    return add(Want::value, std::move(identity), pattern);
  }
  Rule& constant(std::string identity) {
    return add(Want::constant, std::move(identity), patterns::k);
  }

  // An immediate, else a register. A set adds these after its own rules for operands.
  void add_immediate_operand();
  void add_register_operand();
  // A comparison whose flags are still there is not made again.
  Rule& add_held_flags();
  // A constant is one step from an earlier one.
  struct Derivations {
    Operand (*plus)(Selector&, const Operand& known, std::int64_t gap);
    Operand (*negated)(Selector&, const Operand& known);
    std::string_view shift_left;
    std::string_view shift_right;
  };
  void add_derived_constants(const Derivations& steps);
  void add_literal(std::string_view load);
  // Sums and differences of several words, by the instructions for the first, middle and last.
  using CarryNames = std::array<std::string_view, 3>;
  void add_carry_chains(const CarryNames& sum, const CarryNames& difference);
  // For a set on which a 32-bit instruction clears the rest of its register.
  void add_narrow_move(std::string_view move);
  // An extension is a left shift and a right one, which take in a shift below it.
  void add_extension_by_shifts(std::string_view left, std::string_view logical,
                               std::string_view arithmetic);

  std::span<const Rule* const> of(Want want, Operation op) const {
    return by_root_[static_cast<std::size_t>(want)][static_cast<std::size_t>(op)];
  }
  const std::deque<Rule>& all() const { return rules_; }

  // Where a wide set works at its narrow width, and how many bits of the operands it then reads.
  // Null for what Selector assumes.
  bool (*is_narrow)(const Selector&, Word) = nullptr;
  std::optional<int> (*operand_demand)(const Selector&, Word) = nullptr;

 private:
  static constexpr std::size_t operation_count = static_cast<std::size_t>(Operation::part) + 1;

  std::deque<Rule> rules_;
  std::array<std::array<std::vector<const Rule*>, operation_count>, want_count> by_root_;
};

// The rules that `fill` adds, made once.
template <void (*fill)(Rules&)>
const Rules& rules_from() {
  static Rules rules;
  [[maybe_unused]] static const bool is_filled = (fill(rules), true);
  return rules;
}

}  // namespace byconst
