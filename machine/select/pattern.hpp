// Patterns of Sketch operations, written as expressions: a + b * c, zext_of(a >> i, j).
#pragma once

#include <optional>
#include <vector>

#include "machine/select/sketch.hpp"

namespace byconst::patterns {

using Operations = std::vector<Operation>;

// Stands for a word; one that appears twice stands for the same word.
struct Variable {
  int index = 0;
  bool is_constant = false;
};
inline constexpr Variable a{0}, b{1}, c{2}, d{3}, k{4, true}, p{5}, q{6};
inline constexpr int variable_count = 7;

// Stands for the distance of a shift, or the bits of an extension.
struct Amount {
  int index = 0;
};
inline constexpr Amount i{0}, j{1};

// What a pattern asks of the other users of an operation below its root.
enum class Sharing : std::uint8_t {
  none,    // there are none, so taking it in saves an instruction
  unmade,  // they have not had it made yet
  any,
};

struct Pattern {
  Pattern(Variable bound);
  Pattern(int constant);
  Pattern(const Operations& any_of, std::vector<Pattern> parts = {});

  bool admits(Operation op) const { return (operations >> static_cast<int>(op) & 1) != 0; }

  std::uint64_t operations = ~std::uint64_t{0};  // a bit for each that it matches
  std::vector<Pattern> operands;                 // none for any
  std::optional<std::uint64_t> value;
  int variable = -1;
  int amount = -1;
  Sharing sharing = Sharing::any;
};

Pattern of(const Operations& any_of, std::vector<Pattern> operands = {});
Pattern of(const Operations& any_of, const Pattern& operand, Amount amount);
Pattern of(const Operations& any_of, const Pattern& operand, int amount);
Pattern named(Variable name, Pattern pattern);
Pattern shared(Pattern pattern);
Pattern unmade(Pattern pattern);

Pattern operator+(const Pattern& x, const Pattern& y);
Pattern operator-(const Pattern& x, const Pattern& y);
Pattern operator*(const Pattern& x, const Pattern& y);
Pattern operator&(const Pattern& x, const Pattern& y);
Pattern operator|(const Pattern& x, const Pattern& y);
Pattern operator^(const Pattern& x, const Pattern& y);
Pattern operator<(const Pattern& x, const Pattern& y);  // unsigned
Pattern operator>=(const Pattern& x, const Pattern& y);

Pattern operator<<(const Pattern& x, Amount by);
Pattern operator<<(const Pattern& x, int by);
Pattern operator>>(const Pattern& x, Amount by);  // logical
Pattern operator>>(const Pattern& x, int by);

Pattern zext_of(const Pattern& x, auto bits) { return of({Operation::zext}, x, bits); }
Pattern sext_of(const Pattern& x, auto bits) { return of({Operation::sext}, x, bits); }

// Named c, whatever it compares.
Pattern comparison();
// comparison() ? if_true : if_false
Pattern select_of(const Pattern& if_true, const Pattern& if_false);
// (a >> i) << i
Pattern low_bits_cleared();
// The sum of a and b, plus its own carry.
Pattern sum_with_own_carry();

inline const Operations right_shifts{Operation::lsr, Operation::asr};
inline const Operations extensions{Operation::zext, Operation::sext};
inline const Operations unsigned_orders{Operation::below, Operation::at_least};

// Rules for a sum are given for each order of its operands.
using Join = Pattern (*)(const Pattern&, const Pattern&);
inline constexpr std::array<Join, 2> both_orders{
    [](const Pattern& x, const Pattern& y) { return x + y; },
    [](const Pattern& x, const Pattern& y) { return y + x; }};

}  // namespace byconst::patterns
