// The Terms of a program as linear forms over the integers. Trusted, and tested against running
// every input.
//
// A Term of n bits is held as any form that is congruent to it modulo 2^n. Sums, products, left
// shifts and truncations keep that without any wrapping; only a right shift, a comparison or an
// extension asks for the value itself.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "core/term.hpp"
#include "verify/integers/arithmetic.hpp"

namespace byconst::integers {

class Words {
 public:
  Words(const TermGraph& graph, Arithmetic& arithmetic, Linear x);

  const Linear& congruent(Term term);
  const Linear& value(Term term, bool is_signed = false);

  // The variable of each unknown met so far, by its index in the graph's unknown_names().
  const std::map<std::size_t, Linear>& unknowns() const { return unknowns_; }

 private:
  struct Translation {
    std::optional<Linear> congruent;
    std::array<std::optional<Linear>, 2> values;  // unsigned and signed
    std::optional<Uint128> possible_bits;
  };

  BigInt modulus(Term term) const { return power_of_two(graph_->bits(term)); }
  Linear translate(Term term);
  Linear unknown(const TermNode& node);
  Linear settled(Term term, Linear form);
  Linear multiply(Term term);
  Linear divide(Term term);
  Linear shift(Term term);
  Linear select(Term term);
  Linear is_zero(Term term);
  Linear is_below(Term a, Term b, bool is_signed);
  Linear opaque(Term term);
  std::optional<Uint128> as_constant(Term term);
  std::optional<Linear> as_flag(Term term, int when_set);

  // In bitwise.cpp.
  Linear common_bits(Term a, Term b);
  Linear masked(Term term, Uint128 mask);
  Linear opaque_common_bits(Term a, Term b);
  Uint128 possible_bits(Term term);
  bool is_all_below(Term low, Term high);

  const TermGraph* graph_;
  Arithmetic* arithmetic_;
  Linear x_;
  std::vector<Translation> words_;
  int depth_ = 0;
  std::map<std::size_t, Linear> unknowns_;
};

}  // namespace byconst::integers
