// What the instruction selectors share. Each set says only how it covers one operation of a Sketch,
// taking in whatever of the operands its instructions can; operands are covered on demand.
#pragma once

#include <array>
#include <map>
#include <memory>

#include "search/lower/operands.hpp"
#include "search/lower/selection.hpp"

namespace byconst {

class Selector {
 public:
  Selector(const Sketch& source, const SelectionStyle& chosen_style);
  Selector(const Selector&) = delete;
  Selector& operator=(const Selector&) = delete;
  virtual ~Selector() = default;

  Selection run(const Delivery& delivery);

 protected:
  virtual Register cover(Word word) = 0;
  // For an operation of several words; one that nothing uses may be left without a register.
  virtual std::vector<Register> cover_parts(Word word) = 0;
  virtual Register build_constant(std::uint64_t value, int bits) = 0;
  // A constant from one that is in a register, if one instruction can apply `op` to it: add, shl or
  // lsr by `amount`, or sub, which negates.
  virtual std::optional<Register> derive_constant(Register known, Operation op,
                                                  std::int64_t amount);
  virtual void store(Register value, int bits, Register& array, int& offset) = 0;
  // Two words with one instruction; false if the set has none that takes any two registers.
  virtual bool store_pair(Register first, Register second, Register array, int offset);
  // The operand that instruction `name` takes last: an immediate where it may be.
  virtual Operand last_operand(std::string_view name, Word word, int bits);

  // A 64-bit set does in 32 bits what it can. These say where, and what that asks of the operands.
  virtual bool is_narrow(Word word) const;
  virtual int operand_demand(Word word) const;
  int width(Word word) const { return is_narrow(word) ? 32 : word_bits; }
  // Whether a 32-bit instruction makes `word`, which on AArch64 and x86-64 clears the upper half.
  bool writes_low_half(Word word) const;
  int demand(Word word) const { return demands_[word]; }

  const SketchNode& node(Word word) const { return sketch[word]; }
  Word arg(Word word, int index) const { return sketch[word].args[index]; }
  int amount(Word word) const { return static_cast<int>(sketch[word].value); }
  bool is(Word word, Operation op) const { return sketch[word].op == op; }
  bool is_comparison(Word word) const;
  // Whether `word` is a < 1 or a >= 1, which test a for zero.
  bool is_zero_test(Word word) const;
  // If `word` is a - k for a user that it alone has, the k, as a signed number of this width.
  std::optional<std::int64_t> subtracted(Word word, int bits) const;
  bool is_used(Word word) const { return uses_[word] != 0; }
  bool is_covered(Word word) const { return registers_[word].exists(); }
  // Whether `word` is an `op` whose only user may take it in.
  bool absorbs(Word word, Operation op) const;
  bool uses_part(Word whole, int index) const;
  // A constant as a signed number of this width.
  std::optional<std::int64_t> number(Word word, int bits) const;
  // If `word` is (a >> k) << k, the `a`.
  std::optional<Word> cleared_low_bits(Word word) const;

  Register in(Word word, int bits);
  Register in(Word word) { return in(word, word_bits); }
  Operand reg(Word word, int bits) { return direct(in(word, bits)); }
  Operand reg(Word word) { return direct(in(word)); }
  Register constant(std::uint64_t value, int bits);
  // Whether one constant may be made from another.
  bool derives() const;
  // An earlier constant, shifted so as to give this one.
  std::optional<Operand> shifted_constant(std::uint64_t value);
  Register fresh(int bits);

  // Whether `name` may be used with these operands, which are not made; any() stands for a
  // register.
  bool takes(std::string_view name, Operands operands) const;
  bool takes_immediate(std::string_view name, int bits, std::int64_t value) const;
  static Operand any(int bits, int which = 0);

  Step& emit(std::string_view name, std::span<const Operand> operands);
  Step& emit(std::string_view name, Operands operands) {
    return emit(name, std::span(operands.begin(), operands.size()));
  }
  // name result, sources...
  Register compute(std::string_view name, int bits, Operands sources);
  // name result, others...  where the result starts as `source`
  Register update(std::string_view name, Register source, Operands others, bool commutes = false);
  // Whichever of the two forms the set has.
  Register binary(std::string_view name, Register a, const Operand& b, bool commutes = false);
  Step& last_step() { return selection_.steps.back(); }
  std::size_t step_count() const { return selection_.steps.size(); }

  // The last step has set the flags for this comparison, which a later one may then skip.
  void note_flags(Word comparison) { compared_ = {comparison, selection_.steps.size()}; }
  bool flags_hold(Word comparison) const;
  Condition condition_of(Word comparison) const;

  // An extension, with any shift below it, as a left shift and a right one.
  Register extend_by_shifts(Word word,
                            const std::array<std::string_view, 3>& left_logical_arithmetic);
  // Whether `carry` is nothing but the carry out of `sum`, and neither has another user.
  bool is_own_carry(Word sum, Word carry) const;
  // wide_add or wide_sub, by the instructions for its first, middle and last words.
  std::vector<Register> carry_chain(Word word, const std::array<std::string_view, 3>& names);

  const Sketch& sketch;
  const Hardware& machine;
  const SelectionStyle style;
  const int word_bits;

 private:
  int used_words(Word sum) const;
  void count_uses(int output_bits);
  std::optional<Register> step_from_earlier(std::uint64_t value);
  Register make_constant(std::uint64_t value, int bits);
  std::uint64_t as_held(std::uint64_t value, int bits) const;
  void store_outputs(Register array, int bits);

  Selection selection_;
  Word covering_ = 0;
  std::pair<Word, std::size_t> compared_{-1, 0};
  std::vector<Register> registers_;
  std::vector<int> uses_;
  std::vector<int> demands_;  // how many low bits of each word its users read
  std::map<Word, std::vector<Register>> parts_;
  using Held = std::pair<std::uint64_t, Register>;
  std::vector<Held> constants_;
};

std::unique_ptr<Selector> arm_selector(const Sketch& sketch, const SelectionStyle& style);
std::unique_ptr<Selector> thumb1_selector(const Sketch& sketch, const SelectionStyle& style);
std::unique_ptr<Selector> aarch64_selector(const Sketch& sketch, const SelectionStyle& style);
std::unique_ptr<Selector> riscv_selector(const Sketch& sketch, const SelectionStyle& style);
std::unique_ptr<Selector> x86_selector(const Sketch& sketch, const SelectionStyle& style);

}  // namespace byconst
