// A product that is shifted right can be made from its lowest digit up, dropping low bits on the
// way. Nested floors are one floor, so nothing is lost, and no sum need be wider than v.
#include <map>

#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

struct Digit {
  int place = 0;
  int sign = 1;
};

struct Spelling {
  std::vector<Digit> digits;  // lowest first; the whole part of a / d has none
  Score price = 0;
};

// The sum so far is (factor * v + the bits of b below `next`) >> place, before a shift to `next`.
Interval partial_sums(const Division& division, const BigInt& factor, int place, int next) {
  return (division.range * factor + low_bits(division.b, next)) >> place;
}

// Each odd remainder of a takes a digit of either sign. Spellings are kept by what they add up to,
// of which there are two at each place.
std::optional<Spelling> shortest_spelling(const Stage& stage) {
  const Division& division = stage.division;
  const int words = stage.words(division.range);
  std::map<BigInt, Spelling> spellings{{0, {}}};
  for (int place = 0; place < static_cast<int>(lsb(division.d)); ++place) {
    std::map<BigInt, Spelling> longer;
    const auto keep = [&](const BigInt& factor, const Spelling& spelling) {
      const auto [kept, is_new] = longer.emplace(factor, spelling);
      if (!is_new && spelling.price < kept->second.price) kept->second = spelling;
    };
    for (const auto& [factor, spelling] : spellings) {
      if (!bit_test(abs(division.a - factor), place)) {
        keep(factor, spelling);
        continue;
      }
      for (const int sign : {1, -1}) {
        const BigInt sum = factor + sign * power_of_two(place);
        const Interval sums = (division.range * sum) >> place;
        const bool is_negated = stage.words(sums) > words;
        if (is_negated && (factor == 0 || stage.words(sums * -1) > words)) continue;
        Spelling next = spelling;
        next.digits.push_back({place, sign});
        next.price += stage.rough.plain(is_negated ? 3 : 2);
        keep(sum, next);
      }
    }
    spellings = std::move(longer);
  }
  std::optional<Spelling> best;
  for (auto& [factor, spelling] : spellings) {
    const BigInt whole = (division.a - factor) / division.d;
    spelling.price += whole == 0 ? 0 : stage.rough.plain() + stage.rough.product(whole);
    if (!best || spelling.price < best->price) best = spelling;
  }
  return best;
}

// A sum that only fits with its sign turned is shifted as  -((-sum + 2^gap - 1) >> gap).
Parts build_spelling(Arithmetic& math, const Number& v, const Division& division,
                     const std::vector<Digit>& digits) {
  Sum sum;
  BigInt factor;
  for (std::size_t i = 0; i < digits.size(); ++i) {
    const int place = digits[i].place;
    const int next =
        i + 1 < digits.size() ? digits[i + 1].place : static_cast<int>(lsb(division.d));
    factor += digits[i].sign * power_of_two(place);
    sum = sum + v * digits[i].sign + (low_bits(division.b, next) >> place);
    Interval sums = partial_sums(division, factor, place, next);
    const int turn = math.words_for(sums) > std::ssize(v.words) && sums.lo < 0 ? -1 : 1;
    if (turn < 0) {
      sum = sum * -1 + (power_of_two(next - place) - 1);
      sums = sums * -1 + (power_of_two(next - place) - 1);
    }
    sum = math.shift_right(math.total(sum, sums), next - place) * turn;
  }
  return {sum + v * ((division.a - factor) / division.d)};
}

}  // namespace

void shift_between_digits(Stage& stage) {
  const Division& division = stage.division;
  if (division.wants_remainder || division.bias != 0 || !division.is_reduced() ||
      !is_power_of_two(division.d) ||
      stage.words(division.range * division.a) <= stage.words(division.range))
    return;
  const std::optional<Spelling> spelling = shortest_spelling(stage);
  if (!spelling) return;
  stage.finish("shift between the digits",
               [division, digits = spelling->digits](Arithmetic& math, const Number& v) {
                 return build_spelling(math, v, division, digits);
               });
}

}  // namespace byconst::steps
