// What the user wants computed, as a graph over exact integers: nothing in it overflows.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/bigint.hpp"
#include "core/type.hpp"

namespace byconst {

// constant + sum of coefficient * node.
struct Linear {
  BigInt constant;
  std::vector<std::pair<int, BigInt>> terms;  // by rising node; no coefficient is zero

  static Linear of(int node) { return {0, {{node, 1}}}; }
  bool is_constant() const { return terms.empty(); }
  bool operator==(const Linear&) const = default;
};
Linear operator+(const Linear& a, const Linear& b);
Linear operator-(const Linear& a, const Linear& b);
Linear operator*(const Linear& a, const BigInt& factor);
BigInt value_of(const Linear& linear, const std::vector<BigInt>& nodes);

// `nearest` takes halves away from zero. `exact` is a promise that nothing is left over: inputs
// that break it are outside the problem.
enum class Rounding { floor, ceil, trunc, nearest, exact };

struct SpecNode {
  enum class Kind {
    input,      // x; always node 0
    quotient,   // operand / divisor, rounded
    remainder,  // operand - divisor * quotient; the rounding is floor or trunc
    is_zero,    // 1 if operand is 0, else 0
    choice,     // the first of `arms` if operand is negative, else the second
  };
  Kind kind = Kind::input;
  Linear operand;  // over earlier nodes only, and never constant
  BigInt divisor;  // at least 2
  Rounding rounding = Rounding::floor;
  std::array<Linear, 2> arms;

  bool divides() const { return kind == Kind::quotient || kind == Kind::remainder; }
  std::array<const Linear*, 3> reads() const { return {&operand, &arms.front(), &arms.back()}; }
  bool operator==(const SpecNode&) const = default;
};

struct SpecResult {
  Linear value;
  bool wraps = false;  // written with only sums and products, so it wraps to the result type
  bool is_test = false;
  std::string name;  // empty if it has none
  std::string text;
};

struct Spec {
  std::string text;  // on one line, in ASCII, with the value of `c` filled in
  std::vector<SpecNode> nodes;
  std::vector<SpecResult> results;
  // It has a | or an irrational number, whose nodes mean nothing until make_problem() settles them.
  bool needs_range = false;

  // How many nodes and results read each node, leaving out nodes that nothing reads.
  std::vector<int> uses() const;
};

inline constexpr int max_spec_length = 4096;
inline constexpr int max_spec_nesting = 64;
inline constexpr int max_spec_divisions = 64;
inline constexpr int max_spec_results = 32;
inline constexpr int max_number_bits = 256;  // of a literal, a shift count or a folded constant

// Throws Error, pointing at the column. `c` is the value of the letter c in a table's spec.
Spec parse_spec(std::string_view text, const std::optional<BigInt>& c = std::nullopt,
                const std::optional<Range>& range = std::nullopt);

// Whether the text holds the letter c as a variable.
bool mentions_c(std::string_view text);

// An integer in the spec's notation, such as "-1e6", "0xFFFF" or "(1 << 20) - 1".
BigInt parse_integer(std::string_view text);

// What to add before rounding down, so as to round as asked.
BigInt rounding_offset(const BigInt& divisor, Rounding rounding, bool is_negative);
BigInt divide(const BigInt& value, const BigInt& divisor, Rounding rounding);

// The exact, unwrapped results; nothing if `x` breaks the promise of an exact().
std::optional<std::vector<BigInt>> evaluate(const Spec& spec, const BigInt& x);

}  // namespace byconst
