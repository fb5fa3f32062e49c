// Symbolic little-endian memory at known offsets from a few unknown bases. What is stored whole
// and loaded whole comes back as the same Term.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

#include "machine/constants.hpp"
#include "machine/value.hpp"

namespace byconst {

struct Place {
  static constexpr Term nothing = ~Term{0};

  Term base = nothing;  // an unknown: sp, or the address of an array or a variable
  std::int64_t offset = 0;

  bool is_fixed() const { return base == nothing; }
  auto operator<=>(const Place&) const = default;
};

// An address as a Term and the constant added to it.
Place place_of(Value address);

// One of the places that an address may be.
struct Choice {
  Value when;
  Place place;
};

// The memory that may be used near a place, with or without an index that is not a constant.
using Usable = std::function<Stretch(Place place, bool is_indexed)>;

// All the usable places of `bytes` bytes that an address may be: of a table's entries, or of
// pointers that a condition chooses between. Throws Error if they are too many.
std::vector<Choice> choices(Value address, int bytes, const Usable& usable);
// Of at least one choice: whether the address is any of them, and what is found there if so.
Value any_of(const std::vector<Choice>& all);
Value chosen(const std::vector<Choice>& all, const std::function<Value(Place)>& read);

class Memory {
 public:
  explicit Memory(TermGraph& graph) : graph_(&graph) {}

  // Bytes that were never stored are unknowns named like "[sp+8]".
  Value load(Place place, int bits) const;
  void store(Place place, Value value);
  void store(const std::vector<Choice>& all, Value value);
  // Of the bytes with its base, those before `place`.
  void forget_below(Place place);
  void forget(Term base);
  // Takes the contents of `other` where `condition` holds.
  void merge(Value condition, const Memory& other);

 private:
  struct Cell {
    Value whole;
    int byte = 0;  // which byte of `whole` lies here

    bool operator==(const Cell&) const = default;
  };
  Cell cell(Place place) const;
  Value unset(Place place, int bits) const;

  TermGraph* graph_;
  std::map<Place, Cell> cells_;
};

}  // namespace byconst
