// A Sketch is a candidate before it has instructions: a graph of operations on machine words.
// Nothing here is trusted, the facts about ranges included. The proof is of the final instructions.
#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <optional>
#include <vector>

#include "machine/select/hardware.hpp"

namespace byconst {

using Word = int;  // an index into a Sketch; operands come before their users
using Words = boost::container::small_vector<Word, 4>;

enum class Operation : std::uint8_t {
  input,
  constant,
  add,
  sub,
  bit_and,
  bit_or,
  bit_xor,
  shl,
  lsr,
  asr,  // by `value`
  rotate,
  rotate_narrow,  // right by `value`: the word, or its narrow view
  zext,
  sext,  // the low `value` bits
  mul,
  rounded_high,  // of a signed product
  udiv,
  sdiv,
  urem,
  srem,
  below,
  at_least,
  less,    // 1 or 0; only `less` is signed
  select,  // a comparison, the value if it holds, the value if not
  // These have several words, low first, which `part` picks by `value`.
  umull,
  smull,   // a * b
  sumull,  // signed a * unsigned b
  umlal,   // a * b + low + high * 2^word
  smlal,   // the same, signed
  umaal,   // a * b + c + d
  wide_add,
  wide_sub,  // the words of one operand, then those of the other
  part,
};

struct SketchNode {
  Operation op = Operation::constant;
  Words args;
  std::uint64_t value = 0;
  int unsigned_bits = 64;  // the word is known to be below 2^unsigned_bits
  int signed_bits = 64;    // and to be the sign extension of this many bits
};

// The order in which Words are made breaks ties, so never make two in the arguments of one call:
// compilers differ on which comes first.
//
// Equal operations on equal operands are one Word, and identities vanish. An operation that the
// machine lacks (carries, rotation) is spelled out in those that it has.
class Sketch {
 public:
  explicit Sketch(const Hardware& machine) : machine_(&machine) {}

  const Hardware& machine() const { return *machine_; }
  const SketchNode& operator[](Word word) const { return nodes_[word]; }
  int size() const { return static_cast<int>(nodes_.size()); }
  std::optional<std::uint64_t> constant_of(Word word) const;
  bool is_zero(Word word) const { return constant_of(word) == 0U; }

  Word input(int index);
  Word constant(std::uint64_t value);
  Word add(Word a, Word b);
  Word sub(Word a, Word b);
  Word negate(Word a) { return sub(constant(0), a); }
  Word apply(Operation op, Word a, Word b);  // logic, a product, a division or a comparison
  Word shift(Operation op, Word a, int amount);
  // The word that starts `amount` bits up in high:low, for 0 to all the bits of a word.
  Word funnel(Word low, Word high, int amount);
  Word rotate(Word a, int amount, int bits);
  Word extend(Word a, int bits, bool is_signed);
  Word select(Word comparison, Word if_true, Word if_false);
  Words long_product(Operation op, const Words& args);
  // Both operands have the words of the result.
  Words wide_sum(Operation op, const Words& a, const Words& b);

  // Records what the caller knows of a word's size.
  void know(Word word, int unsigned_bits, int signed_bits);

  std::vector<Word> outputs;

 private:
  Word make(Operation op, const Words& args, std::uint64_t value = 0);
  void derive_facts(Word word);
  bool is_low_part(Word part, Word whole) const;
  Words parts(Word whole, std::size_t count);
  Words sum_by_comparisons(Operation op, const Words& a, const Words& b);

  const Hardware* machine_;
  std::vector<SketchNode> nodes_;
};

}  // namespace byconst
