#include "search/choice.hpp"

#include <algorithm>

namespace byconst {
namespace {

using enum Operation;

enum class Way { select, sign, compare };

Number total(Arithmetic& math, const Bounded& value) { return math.total(value.sum, value.range); }

// The comparison that takes both sides as they are, if one word holds them.
std::optional<Operation> comparison_for(const Hardware& machine, const Alternatives& choice) {
  const Interval both = hull(choice.left.range, choice.right.range);
  if (bits_for(both) > machine.word || (both.lo < 0 && !machine.compares_signed))
    return std::nullopt;
  return both.lo < 0 ? less : below;
}

// 1 if the tested value is negative. If `is_turned` comes back set, 1 if it is not.
Word compared(Arithmetic& math, const Alternatives& choice, bool& is_turned) {
  const auto op = comparison_for(math.machine, choice);
  if (!op) return math.sketch.apply(less, total(math, choice.tested).words.back(), math.word(0));
  const Word left = total(math, choice.left).words[0];
  const Word right = total(math, choice.right).words[0];
  // k < v just if v < k + 1 fails, and there the constant can be an immediate.
  const BigInt bound = choice.left.range.lo + 1;
  is_turned = choice.left.sum.addends.empty() && bound <= choice.right.range.hi;
  return is_turned ? math.sketch.apply(*op, right, math.word(bound))
                   : math.sketch.apply(*op, left, right);
}

Sum by_select(Arithmetic& math, const Alternatives& choice) {
  const int bits = math.machine.word * math.words_for(choice.range);
  Words words = math.modular(choice.if_negative.sum, bits);
  const Words others = math.modular(choice.otherwise.sum, bits);
  bool is_turned = false;
  const Word holds = compared(math, choice, is_turned);
  for (std::size_t i = 0; i < words.size(); ++i)
    words[i] = is_turned ? math.sketch.select(holds, others[i], words[i])
                         : math.sketch.select(holds, words[i], others[i]);
  return math.number(words, choice.range) * 1;
}

// base + (difference & mask), for a mask of -1 or 0.
Sum by_mask(Arithmetic& math, const Sum& base, const Bounded& difference, const Number& mask) {
  if (difference.sum.addends.empty()) return base + mask * -difference.sum.constant;
  const Interval range = hull(difference.range, {0, 0});
  Words words = math.resized(total(math, difference), math.words_for(range));
  for (Word& word : words) word = math.sketch.apply(bit_and, word, mask.words[0]);
  return base + math.number(words, range) * 1;
}

Sum by_sign(Arithmetic& math, const Alternatives& choice) {
  const Number tested = total(math, choice.tested);
  const Number sign = math.sign(tested);
  if (!choice.is_magnitude) return by_mask(math, choice.otherwise.sum, choice.difference, sign);
  return math.flipped(tested, sign,
                      {0, std::max<BigInt>(choice.tested.range.hi, -1 - choice.tested.range.lo)}) *
             1 +
         sign * -1;
}

Sum by_comparison(Arithmetic& math, const Alternatives& choice) {
  bool is_turned = false;
  const Number holds = math.number(compared(math, choice, is_turned), {0, 1});
  const Sum& base = is_turned ? choice.if_negative.sum : choice.otherwise.sum;
  const int sign = is_turned ? -1 : 1;
  const Bounded difference{choice.difference.sum * sign, choice.difference.range * sign};
  if (difference.sum.addends.empty() && abs(difference.sum.constant) == 1)
    return base + holds * difference.sum.constant;
  return by_mask(math, base, difference, math.number(math.sketch.negate(holds.words[0]), {-1, 0}));
}

}  // namespace

Sum build_choice(Arithmetic& math, const Alternatives& choice) {
  const Interval& tested = choice.tested.range;
  if (tested.hi < 0 || tested.lo >= 0)
    return tested.hi < 0 ? choice.if_negative.sum : choice.otherwise.sum;
  const Hardware& machine = math.machine;
  const bool compares = comparison_for(machine, choice).has_value();
  const bool is_step =
      choice.difference.sum.addends.empty() && abs(choice.difference.sum.constant) == 1;
  const bool selects = machine.selects && (compares || machine.compares_signed);
  // The likeliest first.
  std::vector<Way> ways;
  if (selects && !is_step) ways.push_back(Way::select);
  if (compares && (is_step || math.words_for(tested) > 1)) ways.push_back(Way::compare);
  ways.push_back(Way::sign);
  if (compares && !std::ranges::contains(ways, Way::compare)) ways.push_back(Way::compare);
  if (selects && is_step) ways.push_back(Way::select);
  const Way way = ways[math.choose(static_cast<int>(ways.size()))];
  return way == Way::select ? by_select(math, choice)
         : way == Way::sign ? by_sign(math, choice)
                            : by_comparison(math, choice);
}

}  // namespace byconst
