// Exact integers on a machine: a Number takes as many words as its range needs, and sums, products
// and shifts are spelled out in a Sketch for any word size and any multiplier, or none.
#pragma once

#include <vector>

#include "core/bounds.hpp"
#include "machine/select/sketch.hpp"
#include "search/context.hpp"

namespace byconst {

// Two's complement, low word first; signed only if the range has negative values.
struct Number {
  Words words;
  Interval range;

  bool is_signed() const { return range.lo < 0; }
};

struct Multiple {
  Number value;
  BigInt factor = 1;
};

// A linear combination that is not yet computed, so that signs and constants can still merge.
struct Sum {
  std::vector<Multiple> addends;
  BigInt constant;

  Interval range() const;
};
Sum operator+(Sum a, const Sum& b);
Sum operator+(Sum a, const BigInt& constant);
Sum operator*(Sum a, const BigInt& factor);
Sum operator*(const Number& value, const BigInt& factor);

// The bits of two's complement that hold the range, with a sign bit only if it has negative values.
int bits_for(const Interval& range);
inline bool is_power_of_two(const BigInt& value) { return value > 0 && lsb(value) == msb(value); }
// floor(range / 2^amount)
Interval operator>>(const Interval& range, int amount);

// What a step multiplies by, with nothing wrapped, given the same for the values before it.
BigInt factor_after(const ShiftAdd& step, const std::vector<BigInt>& factors);

// The way taken at each point where there are several. The first is the likeliest.
struct Choices {
  std::vector<int> taken;   // missing ones are 0
  std::vector<int> counts;  // filled in as the points are met
};

class Arithmetic {
 public:
  explicit Arithmetic(SearchContext& shared, Choices* choices = nullptr)
      : context(shared), machine(shared.machine), sketch(shared.machine), choices_(choices) {}

  int words_for(const Interval& range) const { return machine.words_for(bits_for(range)); }
  int choose(int count);

  // The caller vouches for the range.
  Number number(Words words, const Interval& range);
  Number number(Word word, const Interval& range) { return number(Words{word}, range); }
  Number next_input(const Interval& range);
  // For pricing: this factor is in a register already.
  void preload(const BigInt& factor) { preloaded_.emplace(factor, sketch.input(inputs_++)); }
  Number total(const Sum& sum, const Interval& range);
  Number total(const Sum& sum) { return total(sum, sum.range()); }
  // Words whose low `bits` are those of the sum; the bits above are unspecified.
  Words modular(const Sum& sum, int bits);
  Words resized(const Number& value, int count);

  Number shift_right(const Number& value, int amount);  // rounds down
  Number low_bits(const Number& value, int bits);
  Number sign(const Number& value);  // -1 or 0
  Number flipped(const Number& value, const Number& mask,
                 const Interval& range);  // xor with -1 or 0
  Number compare(Operation op, Word a, Word b) { return {{sketch.apply(op, a, b)}, {0, 1}}; }
  Number is_zero(const Number& value);
  Word word(const BigInt& value) { return sketch.constant(static_cast<std::uint64_t>(value)); }

  // Both words of value * factor + first + second, all unsigned, which cannot overflow them.
  Words multiply_add_twice(Word value, const BigInt& factor, Word first, Word second);

  // No chain for the low `bits` of the product has fewer steps.
  int least_steps(const Number& value, const BigInt& factor, int bits);

  // Each value of the chain times `value`, in at most `count` words.
  std::vector<Number> run_chain(const Chain& chain, const Number& value, int count);

  SearchContext& context;
  const Hardware& machine;
  Sketch sketch;

 private:
  Words constant_words(const BigInt& value, int count);
  Words shift_left(const Number& value, int amount, int count);
  Words accumulate(const Sum& sum, int bits, int demand);

  // In products.cpp. Each adds a product to `sum`, which has the words of the result.
  Words add_product(const Words& sum, const Number& value, const BigInt& unreduced, int bits,
                    int demand);
  Word add_word_product(Word sum, Word value, const BigInt& factor);
  Words add_product_by(const ProductWay& way, const Words& sum, const Number& value);
  Words add_by_rows(Words sum, const Number& value, const BigInt& factor);
  Words add_by_columns(const Words& sum, const Number& value, const BigInt& factor);
  Words add_by_signed_rows(const Words& sum, const Number& value, const BigInt& factor);
  Word high_word_by_halves(Word value, const BigInt& factor);
  const ProductWays& ways(const BigInt& factor, const Number& multiplied, int bits, int demand,
                          bool accumulates);

  Choices* choices_;
  int inputs_ = 0;
  std::optional<std::pair<BigInt, Word>> preloaded_;
};

}  // namespace byconst
