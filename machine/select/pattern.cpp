#include "machine/select/pattern.hpp"

namespace byconst::patterns {

using enum Operation;

Pattern::Pattern(const Operations& any_of, std::vector<Pattern> parts)
    : operations(0), operands(std::move(parts)), sharing(Sharing::none) {
  for (const Operation op : any_of) operations |= std::uint64_t{1} << static_cast<int>(op);
}

Pattern::Pattern(Variable bound) : variable(bound.index) {
  if (bound.is_constant) operations = std::uint64_t{1} << static_cast<int>(Operation::constant);
}

Pattern::Pattern(int constant) : operations(Pattern(k).operations), value(constant) {}

Pattern of(const Operations& any_of, std::vector<Pattern> operands) {
  return {any_of, std::move(operands)};
}

Pattern of(const Operations& any_of, const Pattern& operand, Amount amount) {
  Pattern pattern(any_of, {operand});
  pattern.amount = amount.index;
  return pattern;
}

Pattern of(const Operations& any_of, const Pattern& operand, int amount) {
  Pattern pattern(any_of, {operand});
  pattern.value = amount;
  return pattern;
}

Pattern named(Variable name, Pattern pattern) {
  pattern.variable = name.index;
  return pattern;
}

Pattern shared(Pattern pattern) {
  pattern.sharing = Sharing::any;
  return pattern;
}

Pattern unmade(Pattern pattern) {
  pattern.sharing = Sharing::unmade;
  return pattern;
}

Pattern operator+(const Pattern& x, const Pattern& y) { return of({add}, {x, y}); }
Pattern operator-(const Pattern& x, const Pattern& y) { return of({sub}, {x, y}); }
Pattern operator*(const Pattern& x, const Pattern& y) { return of({mul}, {x, y}); }
Pattern operator&(const Pattern& x, const Pattern& y) { return of({bit_and}, {x, y}); }
Pattern operator|(const Pattern& x, const Pattern& y) { return of({bit_or}, {x, y}); }
Pattern operator^(const Pattern& x, const Pattern& y) { return of({bit_xor}, {x, y}); }
Pattern operator<(const Pattern& x, const Pattern& y) { return of({below}, {x, y}); }
Pattern operator>=(const Pattern& x, const Pattern& y) { return of({at_least}, {x, y}); }
Pattern operator<<(const Pattern& x, Amount by) { return of({shl}, x, by); }
Pattern operator<<(const Pattern& x, int by) { return of({shl}, x, by); }
Pattern operator>>(const Pattern& x, Amount by) { return of({lsr}, x, by); }
Pattern operator>>(const Pattern& x, int by) { return of({lsr}, x, by); }

Pattern comparison() { return named(c, of({below, at_least, less})); }

Pattern select_of(const Pattern& if_true, const Pattern& if_false) {
  return of({Operation::select}, {shared(comparison()), if_true, if_false});
}

Pattern low_bits_cleared() { return named(p, shared(of(right_shifts, a, i))) << i; }

Pattern sum_with_own_carry() {
  return of({part}, named(p, shared(of({wide_add}, {a, 0, b, 0}))), 0) + of({part}, p, 1);
}

}  // namespace byconst::patterns
