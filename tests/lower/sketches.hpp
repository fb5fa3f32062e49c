// Random Sketches, and what a Sketch and a Selection each compute.
#pragma once

#include <map>
#include <random>

#include "machine/select/pattern.hpp"
#include "machine/select/selection.hpp"
#include "search/lower/registers.hpp"

namespace byconst::test {

// Adds words that are functions of input 0. It makes only operations that the machine has.
class SketchMaker {
 public:
  SketchMaker(Sketch& sketch, std::mt19937_64& random) : sketch_(sketch), random_(random) {}

  // A word that the pattern matches, unless the Sketch simplifies it or the machine lacks it.
  Word instance(const patterns::Pattern& pattern);
  // A word that reads `word` in some way.
  Word user_of(Word word);
  Word any(int depth);

 private:
  std::size_t below(std::size_t count) { return random_() % count; }
  std::uint64_t number();
  int amount(Operation op);
  bool has(Operation op) const;
  Word make(Operation op, Words args, int value);

  Sketch& sketch_;
  std::mt19937_64& random_;
  std::map<int, Word> words_;
  std::map<int, int> amounts_;
};

std::vector<std::uint64_t> outputs_at(const Sketch& sketch, std::uint64_t x);

// As a function of one word, which returns its outputs in registers.
RegisterPlan plan_for(const Isa& isa, const Sketch& sketch);

// The first input that was tried on which the low `bits` of an output differ.
std::optional<std::uint64_t> disagreement(const Sketch& sketch, Assignment assigned, int bits);

std::string listing(const Isa& isa, const Program& program);

}  // namespace byconst::test
