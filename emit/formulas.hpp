// Terms as short formulas on whole numbers, such as "5x - 3(x >> 2)". A formula equals its Term
// modulo the Term's width. Where a value has to be cut to a width first, a cast says so: (u16)x.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "core/bounds.hpp"
#include "core/problem.hpp"
#include "core/term.hpp"

namespace byconst {

class Formulas {
 public:
  // It stops at the Terms in `names`: registers, read as unsigned.
  Formulas(const TermGraph& graph, const Problem& problem, int word_bits,
           std::map<Term, std::string> names = {});

  // Empty if it would be too long.
  std::string of(Term term);

 private:
  struct Formula {
    std::string text;
    Interval values;
  };

  const Linear& linear(Term term);
  Linear expand(Term term);
  Linear reduced(Term term);
  Formula sum(const Linear& linear);
  Formula exact(Term term, bool is_signed);
  const Formula& atom(Term term);
  Formula operation(const TermNode& node);
  std::optional<Formula> half_of_x(Term term) const;

  const TermGraph& graph_;
  Interval inputs_;
  int word_bits_;
  std::map<Term, std::string> names_;
  std::map<Term, Linear> linears_;
  std::map<Term, Formula> atoms_;
};

}  // namespace byconst
