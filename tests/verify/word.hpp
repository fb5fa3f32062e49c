// Writes Term graphs as ordinary expressions, for the prover's tests.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "core/bigint.hpp"
#include "core/term.hpp"

namespace byconst::test {

struct TermWord {
  TermGraph* graph = nullptr;
  Term term = 0;

  int bits() const { return graph->bits(term); }
  TermWord number(const BigInt& value) const {
    return {graph, graph->constant(low_bits(value, bits()), bits())};
  }
  TermWord apply(Op op, TermWord other) const {
    return {graph, graph->apply(op, term, other.term)};
  }
  TermWord apply(Op op, const BigInt& value) const { return apply(op, number(value)); }
  TermWord to(int width, Op extension = Op::zext) const {
    return {graph, graph->resize(width < bits() ? Op::trunc : extension, term, width)};
  }

  TermWord operator+(const auto& other) const { return apply(Op::add, other); }
  TermWord operator-(const auto& other) const { return apply(Op::sub, other); }
  TermWord operator*(const auto& other) const { return apply(Op::mul, other); }
  TermWord operator&(const auto& other) const { return apply(Op::bit_and, other); }
  TermWord operator|(const auto& other) const { return apply(Op::bit_or, other); }
  TermWord operator^(const auto& other) const { return apply(Op::bit_xor, other); }
  TermWord operator<<(int count) const { return apply(Op::shl, count); }
  TermWord operator>>(int count) const { return apply(Op::lshr, count); }
  TermWord asr(int count) const { return apply(Op::ashr, count); }
  TermWord sign() const { return asr(bits() - 1); }
  TermWord below(const auto& other) const { return apply(Op::ult, other).to(bits()); }
  TermWord high_product(const BigInt& factor, Op extension = Op::zext) const {
    return ((to(2 * bits(), extension) * factor) >> bits()).to(bits());
  }
  // This word is the condition, by its lowest bit.
  TermWord choose(TermWord if_set, TermWord if_clear) const {
    return {graph, graph->select(to(1).term, if_set.term, if_clear.term)};
  }
};

// A 64-bit value in two 32-bit words, with carries found by comparing, as on RISC-V.
struct Pair {
  TermWord lo;
  TermWord hi;

  static Pair of(TermWord wide) { return {wide.to(32), (wide >> 32).to(32)}; }
  static Pair narrow(TermWord word) { return {word, word.number(0)}; }
  TermWord joined() const { return (hi.to(64) << 32) | lo.to(64); }

  Pair operator+(const Pair& other) const {
    const TermWord sum = lo + other.lo;
    return {sum, hi + other.hi + sum.below(lo)};
  }
  Pair operator-(const Pair& other) const {
    return {lo - other.lo, hi - other.hi - lo.below(other.lo)};
  }
  Pair operator>>(int count) const {
    if (count >= 32) return narrow(hi >> (count - 32));
    return count == 0 ? *this : Pair{(lo >> count) | (hi << (32 - count)), hi >> count};
  }
};

// Code that is right for a spec on a whole type.
struct Example {
  std::string name;
  std::string spec;
  std::string type;
  std::function<TermWord(TermWord)> code;
};

// One of each kind of sequence that compilers, books and the search produce, for many divisors.
std::vector<Example> examples();

}  // namespace byconst::test
