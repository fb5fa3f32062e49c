// Covers a Sketch by its set's rules, from the outputs down; operands are covered on demand. This
// is what a rule sees. A rule is first rehearsed, with nothing covered or kept, to learn whether
// the set has its rows.
#pragma once

#include <array>
#include <vector>

#include "core/bits.hpp"
#include "machine/operands.hpp"
#include "machine/select/rules.hpp"
#include "machine/select/selection.hpp"

namespace byconst {

class Selector {
 public:
  // A word, or the variable of the rule's pattern that stands for it.
  struct Ref {
    Ref(Word word) : index(word) {}
    Ref(patterns::Variable variable) : index(~variable.index) {}
    int index;
  };
  struct Held {
    std::uint64_t value = 0;  // of the whole register
    Register reg;
  };

  Selector(const Sketch& source, const Picks& picks);
  Selection run(const Delivery& delivery);

  // ---- What the rule has matched

  Word root() const { return match_.root; }
  int bits() const { return match_.bits; }                 // at which the root is wanted
  std::string_view asker() const { return match_.asker; }  // the instruction that wants an operand
  std::uint64_t value() const { return match_.value; }     // of a constant that is wanted
  std::uint64_t held_value() const;                        // as the whole register will hold it
  Word operator[](Ref ref) const { return ref.index >= 0 ? ref.index : match_.words[~ref.index]; }
  int operator[](patterns::Amount amount) const { return match_.amounts[amount.index]; }

  // ---- Facts about words

  const SketchNode& node(Ref word) const { return sketch[(*this)[word]]; }
  Word arg(Ref word, int index) const { return node(word).args[index]; }
  int amount(Ref word) const { return static_cast<int>(node(word).value); }
  bool is(Ref word, Operation op) const { return node(word).op == op; }
  bool is_constant(Ref word) const { return is(word, Operation::constant); }
  bool is_comparison(Ref word) const;
  // Of a constant, as a signed number of the root's width or of another.
  std::int64_t number(Ref word) const { return number(word, bits()); }
  std::int64_t number(Ref word, int of_bits) const;
  bool is_used(Ref word) const { return facts(word).uses != 0; }
  bool is_own(Ref word) const { return facts(word).uses == 1; }
  bool absorbs(Ref word, Operation op) const { return is(word, op) && is_own(word); }
  bool is_covered(Ref word) const { return facts(word).reg.exists(); }
  bool uses_part(Ref whole, int index) const { return is_used((*this)[whole] + 1 + index); }
  int used_words(Word sum) const;
  int demand(Ref word) const { return facts(word).demand; }  // the low bits that its users read
  bool is_narrow(Ref word) const;
  int width(Ref word) const { return is_narrow(word) ? narrow_bits : word_bits; }
  // Whether a narrow instruction makes it, on a set where that clears the rest of the register.
  bool writes_low_half(Ref word) const;

  // ---- Asking for words

  Operand operator()(Ref word) { return (*this)(word, bits()); }
  Operand operator()(Ref word, int of_bits);
  Operand operand(std::string_view instruction, Ref word) {
    return operand(instruction, word, bits());
  }
  Operand operand(std::string_view instruction, Ref word, int of_bits);
  Condition flags(Ref comparison);
  Operand constant(std::uint64_t number) { return constant(number, bits()); }
  Operand constant(std::uint64_t number, int of_bits);
  // Afresh, and without noting that the word is made.
  Operand cover(Want want, Ref word, int of_bits);

  std::optional<Condition> held_flags(Ref comparison) const;
  // Under which a comparison holds, once its second operand has been taken from its first.
  Condition condition_of(Ref comparison) const;
  std::span<const Held> constants() const { return constants_; }
  bool has_pool() const { return picks_.has_pool; }
  bool derives() const { return picks_.derives_constants && !machine.settings.hoist; }
  // An earlier constant, shifted so as to give this one.
  std::optional<Operand> shifted_constant(std::uint64_t number) const;
  Operand derived_from(Register known);

  // ---- Writing rows

  Operand fresh(int of_bits);
  Selected& emit(std::string_view name, std::span<const Operand> operands);
  Selected& emit(std::string_view name, OperandList operands) {
    return emit(name, std::span(operands.begin(), operands.size()));
  }
  // name result, sources...
  Operand op(std::string_view name, OperandList sources) { return op(name, bits(), sources); }
  Operand op(std::string_view name, int of_bits, OperandList sources);
  // name result, others...  where the result starts as `source`
  Operand update(std::string_view name, const Operand& source, OperandList others = {},
                 bool commutes = false);
  // Whichever of those two forms the set has.
  Operand binary(std::string_view name, const Operand& left, const Operand& right,
                 bool commutes = false);
  // Of a root that has several words.
  void set_part(int index, const Operand& made);
  Selected& last() { return is_rehearsal_ ? rehearsed_ : selection_.steps.back(); }
  std::size_t step_count() const { return selection_.steps.size(); }

  // Whether the set has the rows that `write` asks for. Nothing is kept.
  bool can(const auto& write) {
    const Rehearsal rehearsal(*this);
    write();
    return !is_refused_;
  }
  // Whether `name` takes this last, after one register or two.
  bool takes_immediate(std::string_view name, std::int64_t number) const;

  const Sketch& sketch;
  const Hardware& machine;
  const int word_bits;
  const int narrow_bits;

 private:
  struct Match {
    Word root = 0;
    int bits = 0;
    std::string_view asker;
    std::uint64_t value = 0;
    std::array<Word, patterns::variable_count> words{};
    std::array<int, 2> amounts{};
  };
  struct Facts {
    int uses = 0;
    int demand = 0;
    Register reg;
  };
  struct HeldFlags {
    Word comparison = -1;
    Condition condition = Condition::always;
    std::size_t since = 0;
  };
  class Rehearsal {
   public:
    explicit Rehearsal(Selector& selector);
    Rehearsal(const Rehearsal&) = delete;
    Rehearsal& operator=(const Rehearsal&) = delete;
    ~Rehearsal();

   private:
    Selector& selector_;
    bool was_rehearsal_;
    bool was_refused_;
    int value_end_;
  };

  const Facts& facts(Ref word) const { return facts_[(*this)[word]]; }
  int operand_demand(Word word) const;
  void count_uses(int output_bits);
  void store_outputs(Operand array, int bits);
  Operand viewed(Register reg, int of_bits) const;
  std::optional<Instruction> allowed(std::string_view name,
                                     std::span<const Operand> operands) const;

  bool matches(const patterns::Pattern& pattern, Word word);
  bool binds(const Rule& rule);
  bool has_rows(const Rule& rule);
  const Rule& first_rule(std::span<const Rule* const> rules);
  const Rule& chosen_rule(std::span<const Rule* const> rules);
  Operand decide(Want want, Operation root_op, const Match& wanted);

  const Rules& rules_;
  const Picks& picks_;
  Selection selection_;
  std::vector<Facts> facts_;
  std::vector<Held> constants_;
  HeldFlags held_flags_;
  Match match_;
  Word covering_ = 0;
  bool is_rehearsal_ = false;
  bool is_refused_ = false;
  Selected rehearsed_;
};

}  // namespace byconst
