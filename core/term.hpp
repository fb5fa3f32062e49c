// Terms: a graph of bit-vector operations with explicit widths of 1 to 128 bits. Instructions and
// C functions are lifted to it; it is what gets evaluated and proved.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "core/bits.hpp"
#include "core/error.hpp"

namespace byconst {

// Operands have the width of the result, except as noted. Every operation is total, with SMT-LIB's
// meaning: a shift by the width or more gives 0 (or the sign), and a / 0 is all ones if unsigned.
enum class Op : std::uint8_t {
  input,    // x, as wide as its type
  unknown,  // a register, flag or stack slot that nothing has set
  constant,
  add,
  sub,
  mul,
  udiv,
  sdiv,
  urem,
  srem,
  bit_and,
  bit_or,
  bit_xor,
  shl,
  lshr,
  ashr,
  zext,
  sext,
  trunc,  // one operand of another width
  eq,
  ult,
  slt,     // one bit, from two operands of equal width
  select,  // one-bit condition, value if 1, value if 0
};

int arity(Op op);

// An index into a TermGraph. Operands always come before their users.
using Term = std::uint32_t;

struct TermNode {
  Op op = Op::constant;
  std::uint8_t bits = 0;
  std::array<Term, 3> args{};
  Uint128 value = 0;  // of a constant; for an unknown, its index in unknown_names()

  bool operator==(const TermNode&) const = default;
};

// Equal operations on equal operands are one Term. Operations on constants are folded, identities
// such as a + 0 and trunc(zext(a)) vanish, and a commutative operation has its constant second.
class TermGraph {
 public:
  Term input(int bits);
  Term unknown(const std::string& name, int bits);  // one Term for each name and width
  Term address(const std::string& name, int bits);  // an unknown that points to an object
  Term constant(Uint128 value, int bits);           // keeps the low bits
  Term apply(Op op, Term a, Term b);                // any operation of two operands
  Term resize(Op op, Term a, int bits);             // zext, sext or trunc; equal widths give `a`
  Term select(Term condition, Term if_set, Term if_clear);

  const TermNode& operator[](Term term) const { return nodes_[term]; }
  int bits(Term term) const { return nodes_[term].bits; }
  bool is_constant(Term term) const { return nodes_[term].op == Op::constant; }
  bool is_address(Term term) const {
    return nodes_[term].op == Op::unknown && nodes_[term].args[0] != 0;
  }
  std::size_t size() const { return nodes_.size(); }
  bool has_unknown(const std::string& name) const { return unknown_indexes_.contains(name); }
  const std::vector<std::string>& unknown_names() const { return unknown_names_; }

  // For each Term, whether one of `roots` depends on it.
  std::vector<bool> reachable(std::span<const Term> roots) const;

  // Builds here what `roots` need of `other`, and makes each root its Term here.
  void take(const TermGraph& other, std::span<Term* const> roots);

 private:
  struct Hash {
    std::size_t operator()(const TermNode& node) const;
  };
  Term intern(const TermNode& node);
  Uint128 index_of(const std::string& unknown_name);

  std::vector<TermNode> nodes_;
  std::unordered_map<TermNode, Term, Hash> index_;
  std::vector<std::string> unknown_names_;
  std::unordered_map<std::string, std::size_t> unknown_indexes_;
};

// The value of every Term, zero-extended. Unknowns past the end of `unknowns` are 0.
std::vector<Uint128> evaluate(const TermGraph& graph, Uint128 x,
                              std::span<const Uint128> unknowns = {});
// The same for a graph that has grown since `values` was made.
void evaluate_more(const TermGraph& graph, Uint128 x, std::span<const Uint128> unknowns,
                   std::vector<Uint128>& values);

// A one-bit Term that must be 1 on every input, such as "this signed addition does not overflow".
struct Obligation {
  // What an input that breaks it shows.
  enum class Kind : std::uint8_t {
    fault,   // the code is wrong
    unread,  // it reaches code that was not understood, so there is no verdict
    turns,   // it takes a loop further than that was unrolled
  };
  Term holds = 0;
  std::string failure;  // "signed overflow in *"
  Origin origin;
  Kind kind = Kind::fault;
};

// A piece of code, as the prover sees it.
struct Circuit {
  TermGraph graph;
  // One for each result of the spec, at least as wide as the result type. The bits above that
  // width are checked too, so a narrow result must leave extended.
  std::vector<Term> results;
  std::vector<Obligation> obligations;

  std::vector<Term*> roots();
  // Drops the Terms that neither its own roots nor `others` need.
  void shrink(std::span<Term* const> others = {});
  // Whether the two are built alike, and so are right or wrong together.
  bool is_like(Circuit other) const;
  // Whether every input that breaks an obligation shows a fault.
  bool is_wholly_read() const;
};

}  // namespace byconst
