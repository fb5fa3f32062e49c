// What it means for a Circuit to be right: on one input, and as a single Term.
#pragma once

#include <optional>
#include <vector>

#include "verify/prove.hpp"

namespace byconst {

struct Claim {
  Problem problem;
  const Circuit* circuit = nullptr;
  Tolerance tolerance;
  std::vector<Int128> probes;  // inputs worth trying
};

// An input, and a value for each of the graph's unknowns.
struct Witness {
  Int128 x = 0;
  std::vector<Uint128> unknowns;
};

struct Trial {
  bool right = true;                   // also where the input breaks the promise of an exact()
  const Obligation* broken = nullptr;  // the first that fails
  std::vector<BigInt> got;  // as the result type, or at full width if it is not extended properly
  std::vector<BigInt> expected;
  std::optional<std::size_t> first_wrong;  // of the results
};

// Runs the circuit in the interpreter. This is the definition of right; all else must agree.
Trial try_input(const Claim& claim, const Witness& witness);

struct ClaimCircuit {
  TermGraph graph;
  Term right = 0;  // one bit, for inputs in the range
};

// The claim as a circuit of its own; nothing if the spec's values need more than 128 bits.
std::optional<ClaimCircuit> claim_circuit(const Claim& claim);

// One that is right only where the check is, and no unknown is among the values that it comes from.
ClaimCircuit regardless_of_unknowns(ClaimCircuit check);

}  // namespace byconst
