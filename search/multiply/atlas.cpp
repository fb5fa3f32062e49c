#include "search/multiply/atlas.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <atomic>

#include "search/multiply/lower.hpp"
#include "search/multiply/shapes.hpp"

namespace byconst {
namespace {

using Bits = std::uint64_t;

constexpr int most_adders = 5;
constexpr std::size_t shapes_in_batch = 2;
constexpr std::size_t few_enough_to_search = 128;

// A code is, from the top: the adders, the shape, then a shift and a sign for each edge. Of all the
// codes for a constant the least is kept, which makes the atlas the same on any number of threads.
constexpr int weight_bits = 6;
constexpr int shape_place = most_adders * weight_bits;
constexpr int adders_place = shape_place + 16;
constexpr Bits no_code = ~Bits{0};

AdderGraph decode(Bits code) {
  const auto adders = static_cast<int>(code >> adders_place);
  if (adders == 0) return {};
  EdgeWeights weights{};
  for (int edge = 0; edge < adders; ++edge) {
    const Bits weight = code >> (edge * weight_bits) & low_mask(weight_bits);
    weights[edge] = {static_cast<std::uint8_t>(weight >> 1),
                     static_cast<std::int8_t>((weight & 1) != 0 ? -1 : 1)};
  }
  AdderGraph graph =
      make_graph(shapes_of(adders)[code >> shape_place & low_mask(16)], weights, 0, 1);
  if (static_cast<Int128>(coefficient(graph)) < 0) graph.output.sign = -1;
  return graph;
}

// What the walks of one batch share. `settled` has a bit for each constant that an earlier batch
// reached: it stays in cache where the codes do not, and it is all that most graphs touch.
struct Survey {
  std::vector<Bits>& codes;
  std::vector<Bits> settled;
  std::vector<Bits> reached;
  int addend_bits;

  std::size_t odd_constants_missing() const {
    std::size_t missing = codes.size() / 2 + 1;
    for (const Bits word : reached) missing -= std::popcount(word & 0xAAAA'AAAA'AAAA'AAAA);
    return missing;
  }

  void record(Bits constant, Bits code) {
    constant = std::min<Bits>(constant, codes.size());
    if ((settled[constant / 64] >> (constant % 64) & 1) == 0) record_new(constant, code);
  }

  [[gnu::noinline]] void record_new(Bits constant, Bits code) {
    const std::atomic_ref least(codes[constant]);
    Bits seen = least.load(std::memory_order_relaxed);
    if (seen == no_code) std::atomic_ref(reached[constant / 64]) |= Bits{1} << (constant % 64);
    while (code < seen && !least.compare_exchange_weak(seen, code, std::memory_order_relaxed)) {
    }
  }
};

// Gives the edges of one shape every weight, from the first node's to the output's.
class Walk {
 public:
  Walk(const Shape& shape, Survey& survey) : shape_(shape), survey_(survey) {}

  void from_first_shift(int shift, Bits code) {
    const int edge = shape_.adders - 1;
    if (shift >= shape_.least_shift(edge)) weigh(edge, 1, shift, shift, code);
  }

 private:
  void weigh(int edge, std::int64_t sum, int least_shift, int most_shift, Bits code) {
    const std::int64_t source = values_[shape_.edges[edge].source];
    const int length = std::bit_width(Bits(std::abs(source)));
    most_shift = std::min(most_shift, survey_.addend_bits - length);
    for (int shift = least_shift; shift <= most_shift; ++shift) {
      const std::int64_t addend = source << shift;
      const int place = edge * weight_bits;
      const Bits added = code | Bits(2 * shift) << place;
      const Bits subtracted = added | Bits{1} << place;
      if (edge == 0) {
        survey_.record(std::abs(sum + addend), added);
        survey_.record(std::abs(sum - addend), subtracted);
      } else {
        go_on(edge - 1, sum + addend, shift, added);
        go_on(edge - 1, sum - addend, shift, subtracted);
      }
    }
  }

  void go_on(int edge, std::int64_t sum, int last_shift, Bits code) {
    const Shape::Edge& last = shape_.edges[edge + 1];
    const Shape::Edge& next = shape_.edges[edge];
    if (next.node != last.node) {
      if (sum == 0) return;
      values_[last.node] = sum;
      sum = values_[shape_.lead[next.node]];
    }
    weigh(edge, sum, next == last ? last_shift + 2 : shape_.least_shift(edge), 64, code);
  }

  const Shape& shape_;
  Survey& survey_;
  std::array<std::int64_t, most_adders + 1> values_{1};
};

}  // namespace

int AdderAtlas::bits_for(std::uint64_t constant) {
  const int bits = std::bit_width(std::max<std::uint64_t>(constant, 1) - 1);
  return std::max(12, bits + bits % 2);
}

AdderAtlas::AdderAtlas(int bits) : bits_(bits), codes_((std::size_t{1} << bits) + 1, no_code) {
  std::vector<Bits> reached(codes_.size() / 64 + 1, 0);
  reached.back() = Bits{1} << (codes_.size() % 64);  // stands for all that are too large
  Survey survey{codes_, reached, reached, addend_bits()};
  survey.record(1, 0);
  const std::size_t shifts = addend_bits() + 1;
  for (int adders = 1; adders <= most_adders; ++adders) {
    const std::span<const Shape> shapes = shapes_of(adders);
    for (std::size_t first = 0; first < shapes.size(); first += shapes_in_batch) {
      if (adders == most_adders && survey.odd_constants_missing() <= few_enough_to_search) return;
      survey.settled = survey.reached;
      const std::size_t end = std::min(first + shapes_in_batch, shapes.size());
      tbb::parallel_for(first * shifts, end * shifts, [&](std::size_t task) {
        const Bits code = Bits(adders) << adders_place | Bits(task / shifts) << shape_place;
        Walk(shapes[task / shifts], survey).from_first_shift(static_cast<int>(task % shifts), code);
      });
    }
  }
  tried_every_shape_ = true;
}

// An even constant can be cheaper than its odd part, as 2 * 39757 is.
std::optional<AdderGraph> AdderAtlas::graph(std::uint64_t constant) const {
  int best = std::countr_zero(constant);
  for (int shift = best - 1; shift >= 0; --shift) {
    if (codes_[constant >> shift] >> adders_place < codes_[constant >> best] >> adders_place) {
      best = shift;
    }
  }
  if (codes_[constant >> best] == no_code) return std::nullopt;
  AdderGraph found = decode(codes_[constant >> best]);
  found.output.shift = best;
  return found;
}

std::optional<Chain> AdderAtlas::chain(std::uint64_t constant) const {
  std::optional<AdderGraph> found = graph(constant);
  for (int shift = 0; !found && tried_every_shape_ && constant >> shift > 1; ++shift) {
    const std::uint64_t rest = constant - (std::uint64_t{1} << shift);
    found = graph(rest);
    if (found) found->output = {found->add({found->output, {0, shift, 1}})};
  }
  if (!found) return std::nullopt;
  ChainBuilder builder(unbounded_forms);
  const int output = lower_into(builder, *found);
  return builder.finish({&output, 1});
}

}  // namespace byconst
