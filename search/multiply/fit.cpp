// A shape's coefficient is a polynomial in its edge weights, of degree one in each: a term for each
// path from x to the output. Call an edge's *place* its shift plus the least total shift from its
// node to the output. Every path through the edge is a multiple of 2^place. So once the edges of
// places below p have weights and the rest count as 0, the coefficient is already right modulo 2^p.
// Giving out weights by rising place, the next place is therefore at most the lowest wrong bit: two
// or three choices of shift instead of 32 or 64. The last edge's weight is solved outright.
#include "search/multiply/fit.hpp"

#include <algorithm>

namespace byconst {
namespace {

using Bits = std::uint64_t;
using EdgeSet = unsigned;

constexpr int closed = 128;  // the base of an edge that cannot have a weight yet

struct OpenEdge {
  int index = 0;
  int base = closed;      // the place that a shift of 0 would have
  int earliest = closed;  // the least place left for it
};

// Words are shifted to the top, so that they wrap as the constant does.
template <int Open>
struct Partial {
  // The polynomial in the open edges less the constant. Bit i of the index stands for edges[i].
  std::array<Bits, (1 << Open)> terms;
  std::array<OpenEdge, Open> edges;
  EdgeSet open;
};

class Fitter {
 public:
  Fitter(const Shape& shape, const FitTarget& target, std::int64_t most_work)
      : shape_(shape), target_(target), most_work_(most_work), all_((1U << shape.adders) - 1) {
    for (int edge = 0; edge < shape.adders; ++edge) describe(edge);
    count_paths(shape.nodes, 0);
    paths_within_ = paths_;
    for (EdgeSet edge = 1; edge <= all_; edge <<= 1) {
      for (EdgeSet set = edge; set <= all_; set = (set + 1) | edge) {
        paths_within_[set] += paths_within_[set ^ edge];
      }
    }
  }

  template <int Open = 1>
  Fits run() {
    if constexpr (Open < most_shape_adders) {
      if (shape_.adders > Open) return run<Open + 1>();
    }
    const int spare = 64 - target_.bits;
    Partial<Open> start{};
    start.open = all_;
    for (EdgeSet set = 0; set <= all_; ++set) start.terms[set] = Bits(paths_[set]) << spare;
    start.terms[0] -= target_.constant << spare;
    const EdgeSet first = first_edges_of_leads(shape_.nodes);
    for (int i = 0; i < Open; ++i) {
      start.edges[i] = {i};
      if ((first >> i & 1) != 0) start.edges[i] = {i, spare, spare + least_shift_[i]};
    }
    if constexpr (Open == 1) {
      solve_last(start.terms[0], start.terms[1], 0);
    } else {
      descend(start);
    }
    fits_.complete = fits_.work <= most_work_;
    return std::move(fits_);
  }

 private:
  bool repeats_previous(int edge) const {
    return edge > 0 && edge < shape_.adders && shape_.edges[edge] == shape_.edges[edge - 1];
  }

  // The edges into `node` and into its leads, but for those that wait for an equal edge.
  EdgeSet first_edges_of_leads(int node) const {
    EdgeSet edges = 0;
    for (; node != 0; node = shape_.lead[node]) {
      for (int i = 0; i < shape_.adders; ++i) {
        if (shape_.edges[i].node == node && !repeats_previous(i)) edges |= 1U << i;
      }
    }
    return edges;
  }

  // Equal edges are kept in the non-adjacent form: two or more places apart.
  void describe(int edge) {
    opens_[edge] = first_edges_of_leads(shape_.edges[edge].source);
    twin_[edge] = repeats_previous(edge + 1) ? edge + 1 : -1;
    least_shift_[edge] = shape_.least_shift(edge, target_.either_sign);
  }

  void count_paths(int node, EdgeSet taken) {
    if (node == 0) {
      ++paths_[taken];
      return;
    }
    count_paths(shape_.lead[node], taken);
    for (int i = 0; i < shape_.adders; ++i) {
      if (shape_.edges[i].node == node) count_paths(shape_.edges[i].source, taken | 1U << i);
    }
  }

  // Each path still open adds one signed power of two, so the error can have no more digits.
  bool may_close(Bits error, EdgeSet open) const {
    return error != 0 && digit_weight(error) <= paths_within_[all_] - paths_within_[all_ ^ open];
  }

  // error + weight * factor == 0. The top bit keeps zero away from the count of low zeros.
  [[gnu::always_inline]] void solve_last(Bits error, Bits factor, int edge) {
    constexpr Bits top = Bits{1} << 63;
    const int shift = std::countr_zero(error | top) - std::countr_zero(factor | top);
    const Bits term = factor << (shift & 63);
    if (term == error || term == -error) [[unlikely]] {
      if (shift >= 0 && error != 0) record(error, term, edge, shift);
    }
  }

  [[gnu::noinline]] void record(Bits error, Bits term, int edge, int shift) {
    for (const int sign : {1, -1}) {
      if (error + term * sign != 0) continue;
      weights_[edge] = {static_cast<std::uint8_t>(shift), static_cast<std::int8_t>(sign)};
      fits_.weights.push_back(weights_);
      fits_.work += work_of_a_fit;
    }
  }

  // What giving `chosen` this place means for another open edge.
  OpenEdge after(OpenEdge other, const OpenEdge& chosen, int place) const {
    if (other.index == twin_[chosen.index]) return {other.index, chosen.base, place + 2};
    if (other.base == closed && (opens_[chosen.index] >> other.index & 1) != 0) {
      return {other.index, place, place + least_shift_[other.index]};
    }
    other.earliest = std::max(other.earliest, place + (other.index < chosen.index ? 1 : 0));
    return other;
  }

  template <int Open, int Chosen>
  void try_edge(const Partial<Open>& partial, int last_place) {
    constexpr unsigned bit = 1U << Chosen;
    const OpenEdge& chosen = partial.edges[Chosen];
    for (int place = chosen.earliest; place <= last_place; ++place) {
      const int shift = place - chosen.base;
      Partial<Open - 1> next;
      next.open = partial.open & ~(1U << chosen.index);
      if constexpr (Open > 2) {
        for (int i = 0; i < Open - 1; ++i) {
          next.edges[i] = after(partial.edges[i < Chosen ? i : i + 1], chosen, place);
        }
      }
#pragma GCC unroll 2
      for (int sign = 1; sign >= -1; sign -= 2) {
        const Bits weight = Bits(sign) << shift;
#pragma GCC unroll 8
        for (unsigned set = 0; set < next.terms.size(); ++set) {
          const unsigned from = (set & (bit - 1)) | (set & ~(bit - 1)) << 1;
          next.terms[set] = partial.terms[from] + weight * partial.terms[from | bit];
        }
        weights_[chosen.index] = {static_cast<std::uint8_t>(shift), static_cast<std::int8_t>(sign)};
        if constexpr (Open == 2) {
          solve_last(next.terms[0], next.terms[1], partial.edges[1 - Chosen].index);
        } else {
          descend(next);
        }
      }
    }
    if constexpr (Chosen + 1 < Open) try_edge<Open, Chosen + 1>(partial, last_place);
  }

  template <int Open>
  void descend(const Partial<Open>& partial) {
    if (++fits_.work > most_work_ || !may_close(partial.terms[0], partial.open)) return;
    try_edge<Open, 0>(partial, std::countr_zero(partial.terms[0]));
  }

  static constexpr int work_of_a_fit = 200;  // for the caller to lower it

  const Shape& shape_;
  FitTarget target_;
  std::int64_t most_work_;
  EdgeSet all_;
  std::array<int, 1 << most_shape_adders> paths_{};         // that take just these edges
  std::array<int, 1 << most_shape_adders> paths_within_{};  // that take no others
  std::array<EdgeSet, most_shape_adders> opens_{};  // the edges that this one joins to the output
  std::array<int, most_shape_adders> twin_{};       // the next equal edge
  std::array<int, most_shape_adders> least_shift_{};
  EdgeWeights weights_{};
  Fits fits_;
};

}  // namespace

Fits fit_shape(const Shape& shape, const FitTarget& target, std::int64_t most_work) {
  return Fitter(shape, target, most_work).run();
}

}  // namespace byconst
