#include "search/multiply/beam.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>

#include "search/multiply/vectors.hpp"

namespace byconst {
namespace {

using Bits = std::uint64_t;

constexpr std::size_t most_graphs = 16;
constexpr int widest_factor_after_digit = 24;
constexpr int least_bits_saved_after_digit = 4;
constexpr int widest_reused_value = 20;

// parent = (sign * child * factor << shift) + digit, where a digit is x or the reused value.
struct Undo {
  const Factor* factor = nullptr;
  int sign = 1;
  int shift = 0;
  Addend digit{0, 0, 0};
};

// An odd constant still to be made, of which the low `bits` bits matter.
struct Rest {
  int score = 0;  // lower is more promising; 0 if there is nothing left to make
  int bits = 0;
  Bits value = 0;
  const Rest* parent = nullptr;
  Undo undo;
};

// The rests that are reached at one cost.
struct Level {
  std::vector<Rest> rests;
  int cutoff = INT_MAX;

  void keep_best(std::size_t width) {
    std::ranges::stable_sort(rests, {},
                             [](const Rest& rest) { return std::pair(rest.score, rest.value); });
    const auto repeats = [](const Rest& a, const Rest& b) {
      return a.value == b.value && a.score != 0;
    };
    rests.erase(std::unique(rests.begin(), rests.end(), repeats), rests.end());
    if (rests.size() < width) return;
    rests.resize(width);
    cutoff = rests.back().score;
  }
};

// The shifts s for which start + (step << s) is below `limit`, as a set.
BYCONST_VECTORIZED Bits shifts_below(Bits start, Bits step, Bits limit) {
  Bits shifts = 0;
  for (Bits shift = 0; shift < 64; ++shift)
    shifts |= Bits{start + (step << shift) < limit} << shift;
  return shifts;
}

class Beam {
 public:
  Beam(const StepForms& forms, int width, const Factor* reused)
      : forms_(forms), width_(width), reused_(reused) {
    if (reused != nullptr) digits_.push_back(reused->value);
  }

  // Only graphs of about `most_steps` or fewer are looked for.
  std::vector<AdderGraph> run(Bits constant, int most_steps) {
    const int zeros = std::countr_zero(constant);
    const Rest whole{0, forms_.bits, constant};
    last_level_ = most_steps - (reused_ != nullptr ? steps(reused_->shift, reused_->sign) : 0);
    if (last_level_ < 0) return {};
    levels_.resize(last_level_ + 1);
    reach(0, whole, constant >> zeros, {nullptr, 1, zeros});
    std::vector<AdderGraph> graphs;
    for (int cost = 0; cost <= last_level_; ++cost) {
      levels_[cost].keep_best(width_);
      for (const Rest& rest : levels_[cost].rests) {
        if (rest.score != 0) {
          expand(cost, rest);
        } else if (graphs.size() < most_graphs) {
          graphs.push_back(graph_of(rest));
          last_level_ = std::min(last_level_, cost + 1);  // there the sign may come out right
        }
      }
    }
    return graphs;
  }

 private:
  int steps(int shift, int sign) const {
    return forms_.takes(sign > 0 ? forms_.add : forms_.subtract, shift) ? 1 : 2;
  }

  // Values are kept as magnitudes: of a residue, that of the nearest to zero.
  void reach(int cost, const Rest& parent, Bits value, Undo undo) {
    const int bits = forms_.unbounded ? 64 : parent.bits - undo.shift;
    if (cost > last_level_ || bits <= 0) return;
    if (!forms_.unbounded && sign_extend(value, bits) < 0) {
      value = -value;
      undo.sign = -undo.sign;
    }
    value &= static_cast<Bits>(low_mask(bits));
    Level& level = levels_[cost];
    const int score = std::ranges::contains(digits_, value) ? 0 : intricacy(value);
    if (score >= level.cutoff || value % 2 == 0) return;
    level.rests.push_back({score, bits, value, &parent, undo});
    if (level.rests.size() >= 3 * width_ + 16) level.keep_best(width_);
  }

  // Takes away one digit, and the low zeros that this leaves.
  void take_digit(int cost, const Rest& rest, const Addend& digit) {
    const Int128 left = rest.value - (Int128{digits_[digit.source]} << digit.shift) * digit.sign;
    const int shift = std::countr_zero(static_cast<Bits>(left));
    if (shift == 64 || (!forms_.unbounded && shift + digit.shift >= rest.bits)) return;
    reach(cost + steps(shift + digit.shift, left < 0 ? -digit.sign : digit.sign), rest,
          static_cast<Bits>((left < 0 ? -left : left) >> shift),
          {nullptr, left < 0 ? -1 : 1, shift, digit});
  }

  void expand(int cost, const Rest& rest) {
    if (cost >= last_level_) return;
    const int length = std::bit_width(rest.value);
    for (int source = 0; source < std::ssize(digits_); ++source) {
      take_digit(cost, rest, {source, 0, 1});
      take_digit(cost, rest, {source, 0, -1});
      const int top = length - bit_length(digits_[source]);
      for (int shift = std::max(top, 1); shift <= top + 1; ++shift) {
        take_digit(cost, rest, {source, shift, 1});
      }
    }
    for (const Factor& factor : factors_below(std::min(length + 1, rest.bits))) {
      const int dearer = cost + steps(factor.shift, factor.sign);
      const Bits quotient = rest.value * factor.inverse;
      const Window window = smaller_than(rest, factor, rest.value);
      if (window.holds(quotient) && is_exact(quotient, factor, rest.value)) {
        reach(dearer, rest, quotient, {&factor});
      }
      if (factor.shift <= widest_factor_after_digit && dearer < last_level_) {
        divide_after_digit(dearer, rest, factor);
      }
    }
  }

  // A digit in the middle makes nothing smaller by itself, but may make a factor divide the rest.
  void divide_after_digit(int cost, const Rest& rest, const Factor& factor) {
    const Bits quotient = rest.value * factor.inverse;
    const Window window = smaller_than(rest, factor, rest.value >> least_bits_saved_after_digit);
    const Bits inside = static_cast<Bits>(low_mask(std::bit_width(rest.value))) & ~Bits{1};
    for (int source = 0; source < std::ssize(digits_); ++source) {
      for (const int sign : {1, -1}) {
        const Bits step = digits_[source] * factor.inverse * -sign;
        Bits shifts = inside & shifts_below((quotient + window.offset) << window.spare,
                                            step << window.spare, window.size);
        for (; shifts != 0; shifts &= shifts - 1) {
          const int shift = std::countr_zero(shifts);
          const Bits smaller = quotient + (step << shift);
          if (is_exact(smaller, factor, rest.value - (Int128{digits_[source]} << shift) * sign)) {
            reach(cost + steps(shift, sign), rest, smaller, {&factor, 1, 0, {source, shift, sign}});
          }
        }
      }
    }
  }

  // The quotients worth a look, as a range of words with the bits that matter at the top.
  struct Window {
    Bits offset;
    int spare;
    Bits size;
    bool holds(Bits quotient) const { return (quotient + offset) << spare < size; }
  };

  Window smaller_than(const Rest& rest, const Factor& factor, Bits limit) const {
    if (forms_.unbounded)
      return {0, 0, std::min(limit, rest.value >> std::max(factor.shift - 2, 0))};
    const int spare = 64 - rest.bits;
    return {limit, spare, 2 * limit << spare};
  }

  bool is_exact(Bits quotient, const Factor& factor, Int128 product) const {
    return !forms_.unbounded || Uint128{quotient} * factor.value == static_cast<Uint128>(product);
  }

  AdderGraph graph_of(const Rest& last) const {
    AdderGraph graph;
    if (reused_ != nullptr) graph.add(reused_->times(0));
    Addend& made = graph.output;
    made.source = last.value == 1 ? 0 : 1;
    for (const Rest* rest = &last; rest->parent != nullptr; rest = rest->parent) {
      const Undo& undo = rest->undo;
      if (undo.factor != nullptr) made.source = graph.add(undo.factor->times(made.source));
      made.sign *= undo.sign;
      made.shift = undo.shift;
      if (undo.digit.sign != 0) made = {graph.add({made, undo.digit})};
    }
    return graph;
  }

  const StepForms& forms_;
  std::size_t width_;
  const Factor* reused_;
  std::vector<Bits> digits_{1};  // by node
  std::vector<Level> levels_;    // by cost
  int last_level_ = 0;
};

}  // namespace

void search_beam(const StepForms& forms, std::uint64_t constant, int width, Shortlist& shortlist) {
  for (const AdderGraph& graph : Beam(forms, width, nullptr).run(constant, shortlist.shortest())) {
    shortlist.offer(graph);
  }
}

void search_beams_with_reuse(const StepForms& forms, std::uint64_t constant, int width,
                             Shortlist& shortlist) {
  const std::span<const Factor> reused =
      factors_below(std::min(widest_reused_value, forms.bits - 1));
  std::vector<std::vector<AdderGraph>> found(reused.size());
  tbb::parallel_for(std::size_t{0}, reused.size(), [&](std::size_t i) {
    found[i] = Beam(forms, width, &reused[i]).run(constant, shortlist.shortest() - 1);
  });
  for (const std::vector<AdderGraph>& graphs : found) {
    for (const AdderGraph& graph : graphs) shortlist.offer(graph);
  }
}

}  // namespace byconst
