#include "search/enumerate.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <array>

namespace byconst {
namespace {

using enum Operation;

constexpr int lanes = 16;
constexpr int largest_constant = 16;
constexpr int moves_with_constants = 3 * 31 + 4 * 2 * largest_constant;
constexpr int widest_range_bits = 17;
constexpr std::size_t most_found = 6;

using Lanes = std::array<std::uint32_t, lanes>;

// op(value[a], value[b]), or op(value[a], constant) if b is negative. Value 0 is x.
struct Move {
  Operation op = add;
  int a = 0;
  int b = -1;
  int constant = 0;

  auto operator<=>(const Move&) const = default;
};

using Moves = std::vector<Move>;

std::uint32_t result_of(Operation op, std::uint32_t a, std::uint32_t b) {
  switch (op) {
    case add: return a + b;
    case sub: return a - b;
    case bit_and: return a & b;
    case bit_or: return a | b;
    case bit_xor: return a ^ b;
    case shl: return a << b;
    case lsr: return a >> b;
    default: return static_cast<std::uint32_t>(static_cast<std::int32_t>(a) >> b);
  }
}

// Every operation whose newest operand is value `last`, those with a constant first. A `sub`
// without a b is a negation.
Moves moves_reading(int last) {
  constexpr std::array commuting{add, bit_and, bit_or, bit_xor};
  Moves moves;
  for (const Operation op : {lsr, asr, shl}) {
    for (int amount = 1; amount < 32; ++amount) moves.push_back({op, last, -1, amount});
  }
  for (const Operation op : commuting) {
    for (int size = 1; size <= largest_constant; ++size)
      moves.insert(moves.end(), {{op, last, -1, size}, {op, last, -1, -size}});
  }
  moves.push_back({sub, last});
  for (int other = 0; other < last; ++other) {
    for (const Operation op : commuting) moves.push_back({op, other, last});
    moves.insert(moves.end(), {{sub, other, last}, {sub, last, other}});
  }
  return moves;
}

template <class Values>
std::uint32_t run(const Move& move, const Values& value) {
  if (move.op == sub && move.b < 0) return -value(move.a);
  return result_of(move.op, value(move.a), move.b < 0 ? move.constant : value(move.b));
}

struct Samples {
  std::vector<std::uint32_t> inputs;  // the likeliest to refute first
  std::vector<std::uint32_t> outputs;
};

// Inputs with large results come first, as few wrong programs hit those by chance.
Samples samples_of(const Problem& problem) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> pairs;
  for (const Int128 x : probing_inputs(problem, 200)) {
    pairs.emplace_back(static_cast<std::uint32_t>(expected(problem, x)->front()),
                       static_cast<std::uint32_t>(x));
  }
  std::ranges::sort(pairs, std::greater{});
  pairs.erase(std::unique(pairs.begin(), pairs.end()), pairs.end());
  Samples samples;
  const std::size_t stride = pairs.size() / lanes + 1;
  for (std::size_t start = 0; start < stride; ++start) {
    for (std::size_t i = start; i < pairs.size(); i += stride) {
      samples.outputs.push_back(pairs[i].first);
      samples.inputs.push_back(pairs[i].second);
    }
  }
  return samples;
}

class Enumerator {
 public:
  Enumerator(const Samples& samples, const std::vector<Moves>& moves, int length)
      : samples_(samples), moves_(moves), length_(length) {
    for (int lane = 0; lane < lanes; ++lane) {
      values_[0][lane] = samples.inputs[lane % samples.inputs.size()];
      wanted_[lane] = samples.outputs[lane % samples.inputs.size()];
    }
  }

  void extend(const Move& move) {
    const auto count = static_cast<int>(program_.size()) + 1;
    program_.push_back(move);
    if (count == length_) {
      if (passes()) found.push_back(program_);
    } else {
      for (int lane = 0; lane < lanes; ++lane)
        values_[count][lane] = run(move, [&](int value) { return values_[value][lane]; });
      if (std::find(values_.begin(), values_.begin() + count, values_[count]) ==
          values_.begin() + count)
        follow(count);
    }
    program_.pop_back();
  }

  std::vector<Moves> found;

 private:
  // Two operations in a row that do not depend on each other are tried in one order only.
  void follow(int newest) {
    if (newest + 1 == length_) return finish(newest);
    const Move previous = program_.back();
    for (int last = 0; last <= newest; ++last) {
      for (const Move& move : moves_[last]) {
        if (last == newest || previous < move) extend(move);
      }
    }
  }

  // The last operation reads the newest value, or the program would be shorter. Its constant
  // follows from the first sample, whose result is the largest.
  void finish(int newest) {
    const std::uint32_t have = values_[newest][0];
    const std::uint32_t want = wanted_[0];
    const auto attempt = [&](const Move& move) {
      const auto hits = [&](int lane) {
        return run(move, [&](int value) { return values_[value][lane]; }) == wanted_[lane];
      };
      if (hits(0) && hits(lanes / 2) && found.size() < most_found) extend(move);
    };
    const auto with_constant = [&](Operation op, int constant, int least, int most) {
      if (least <= constant && constant <= most) attempt({op, newest, -1, constant});
    };
    with_constant(add, static_cast<int>(want - have), -largest_constant, largest_constant);
    with_constant(bit_xor, static_cast<int>(want ^ have), -largest_constant, largest_constant);
    with_constant(lsr, std::countl_zero(want) - std::countl_zero(have), 1, 31);
    with_constant(shl, std::countr_zero(want) - std::countr_zero(have), 1, 31);
    for (int amount = 1; amount < 32 && have >> 31 != 0 && want >> 31 != 0; ++amount)
      with_constant(asr, amount, 1, 31);
    if (have >> 31 == 0) with_constant(asr, std::countl_zero(want) - std::countl_zero(have), 1, 31);
    for (int constant = -largest_constant;
         constant <= largest_constant && ((have & want) == want || (have | want) == want);
         ++constant) {
      attempt({bit_and, newest, -1, constant});
      attempt({bit_or, newest, -1, constant});
    }
    for (const Move& move : std::span(moves_[newest]).subspan(moves_with_constants)) attempt(move);
  }

  bool passes() const {
    for (std::size_t i = 0; i < samples_.inputs.size(); ++i) {
      std::array<std::uint32_t, most_enumerated + 1> value{samples_.inputs[i]};
      for (int step = 0; step < length_; ++step)
        value[step + 1] = run(program_[step], [&](int index) { return value[index]; });
      if (value[length_] != samples_.outputs[i]) return false;
    }
    return true;
  }

  const Samples& samples_;
  const std::vector<Moves>& moves_;
  int length_;
  Moves program_;
  std::array<Lanes, most_enumerated> values_{};
  Lanes wanted_{};
};

Recipe recipe_of(const Problem& problem, const Moves& program) {
  return {"enumeration",
          [&problem, program](Arithmetic& math) {
            Sketch& sketch = math.sketch;
            Words values = read_argument(math, problem).words;
            for (const Move& move : program) {
              const Word a = values[move.a];
              const Word b = move.b < 0 ? math.word(move.constant) : values[move.b];
              const bool shifts = move.op == shl || move.op == lsr || move.op == asr;
              values.push_back(shifts           ? sketch.shift(move.op, a, move.constant)
                               : move.op == add ? sketch.add(a, b)
                               : move.op != sub ? sketch.apply(move.op, a, b)
                               : move.b < 0     ? sketch.negate(a)
                                                : sketch.sub(a, b));
            }
            write_result(math, problem, {values.back()}, true);
          },
          false};
}

}  // namespace

bool suits_enumeration(const Problem& problem, const Hardware& machine) {
  const bool one_word = machine.word == 32 && problem.type.bits <= 32 &&
                        problem.result.bits <= 32 && problem.spec.results.size() == 1;
  return one_word && problem.spec.nodes.size() > 1 &&
         (problem.range.hi - problem.range.lo) >> widest_range_bits == 0;
}

Enumeration enumerate(const Problem& problem, int most_operations) {
  const Samples samples = samples_of(problem);
  if (samples.inputs == samples.outputs || samples.outputs[0] == 0) return {};
  std::vector<Moves> moves;
  Enumeration result{{}, 1};
  for (int length = 1; length <= most_operations && result.recipes.empty(); ++length) {
    moves.push_back(moves_reading(length - 1));
    std::vector<std::vector<Moves>> found(moves[0].size());
    tbb::parallel_for(
        tbb::blocked_range<std::size_t>(0, found.size(), length < 3 ? found.size() : 1),
        [&](const auto& firsts) {
          for (std::size_t i = firsts.begin(); i < firsts.end(); ++i) {
            Enumerator enumerator(samples, moves, length);
            enumerator.extend(moves[0][i]);
            found[i] = std::move(enumerator.found);
          }
        });
    for (const auto& programs : found) {
      for (const Moves& program : programs) {
        if (result.recipes.size() < 2 * most_found)
          result.recipes.push_back(recipe_of(problem, program));
      }
    }
    result.lower_bound = result.recipes.empty() ? length + 1 : length;
  }
  return result;
}

}  // namespace byconst
