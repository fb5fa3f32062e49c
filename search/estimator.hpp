// Rough prices of the parts of a division, for sorting many candidates before a few are lowered.
// Each comes from lowering a tiny Sketch for the CPU, once, and is in the unit of a Score.
#pragma once

#include <map>
#include <unordered_map>

#include "core/bigint.hpp"
#include "search/lower/lower.hpp"
#include "search/multiply/forms.hpp"

namespace byconst {

class Estimator {
 public:
  Estimator(const Hardware& machine, const Lowering& lowering);

  Score plain(int instructions = 1) const { return instructions * unit_; }
  // What it adds to have this as an operand rather than a register.
  Score constant(const BigInt& value);
  // Nothing for whole words. `spans` if bits come down from the word above.
  Score shift(int amount, bool spans = false) const;
  Score mask(int bits);
  // Of one word, by a chain or a multiply.
  Score product(const BigInt& factor);
  // Both words of a product by a word that is in a register.
  Score long_product() const { return long_product_; }
  // Adding one more word, with its carry.
  Score carry() const { return carry_; }
  // A whole division with a quotient of so many bits, of a value of so many words.
  Score division(int quotient_bits, int words, bool has_bias) const;

  // Whether a multiply beats the chain of a typical word.
  bool multiplies_cheaply() const { return multiplies_cheaply_; }

 private:
  Score priced(const auto& build) const;
  Score beside_an_add(const auto& build) const;

  const Hardware& machine_;
  const Lowering& lowering_;
  StepForms forms_;
  Score unit_;
  Score add_ = 0;
  Score multiply_ = 0;
  Score long_product_ = 0;
  Score shift_ = 0;
  Score funnel_ = 0;
  Score carry_ = 0;
  bool multiplies_cheaply_ = false;
  std::map<int, Score> constants_;  // by length, of numbers whose bits are mixed
  std::map<int, Score> masks_;
  std::unordered_map<std::uint64_t, Score> products_;
};

}  // namespace byconst
