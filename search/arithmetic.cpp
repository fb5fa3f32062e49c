#include "search/arithmetic.hpp"

#include <algorithm>

namespace byconst {

using enum Operation;

Interval Sum::range() const {
  Interval range{constant, constant};
  for (const Multiple& addend : addends) range = range + addend.value.range * addend.factor;
  return range;
}

Sum operator+(Sum a, const Sum& b) {
  for (const Multiple& addend : b.addends) {
    const auto same = std::ranges::find_if(a.addends, [&](const Multiple& other) {
      return other.value.words == addend.value.words &&
             other.value.is_signed() == addend.value.is_signed();
    });
    same == a.addends.end() ? a.addends.push_back(addend) : void(same->factor += addend.factor);
  }
  a.constant += b.constant;
  return a;
}

Sum operator+(Sum a, const BigInt& constant) {
  a.constant += constant;
  return a;
}

Sum operator*(Sum a, const BigInt& factor) {
  for (Multiple& addend : a.addends) addend.factor *= factor;
  a.constant *= factor;
  return a;
}

Sum operator*(const Number& value, const BigInt& factor) { return {{{value, factor}}}; }

int bits_for(const Interval& range) {
  if (range.lo >= 0) return bit_length(range.hi);
  return std::max(bit_length(range.lo + 1), range.hi > 0 ? bit_length(range.hi) : 0) + 1;
}

Interval operator>>(const Interval& range, int amount) {
  return {range.lo >> amount, range.hi >> amount};
}

BigInt factor_after(const ShiftAdd& step, const std::vector<BigInt>& factors) {
  return factors[step.left.source] * (step.left.sign * power_of_two(step.left.shift)) +
         factors[step.right.source] * (step.right.sign * power_of_two(step.right.shift));
}

int Arithmetic::choose(int count) {
  if (choices_ == nullptr || count < 2) return 0;
  const std::size_t point = choices_->counts.size();
  choices_->counts.push_back(count);
  return point < choices_->taken.size() ? std::min(choices_->taken[point], count - 1) : 0;
}

Number Arithmetic::number(Words words, const Interval& range) {
  if (range.lo == range.hi) return {constant_words(range.lo, words_for(range)), range};
  words = resized({words, range}, words_for(range));
  const int top_bits = bits_for(range) - machine.word * (static_cast<int>(words.size()) - 1);
  sketch.know(words.back(), range.lo < 0 ? machine.word : top_bits,
              range.lo < 0 ? top_bits : top_bits + 1);
  return {std::move(words), range};
}

Number Arithmetic::next_input(const Interval& range) {
  Words words;
  for (int i = 0; i < words_for(range); ++i) words.push_back(sketch.input(inputs_++));
  return number(words, range);
}

Words Arithmetic::constant_words(const BigInt& value, int count) {
  Words words;
  for (int i = 0; i < count; ++i) words.push_back(word(value >> i * machine.word));
  return words;
}

Words Arithmetic::resized(const Number& value, int count) {
  Words words = value.words;
  words.resize(count, count > std::ssize(words) ? sign(value).words[0] : 0);
  return words;
}

Number Arithmetic::sign(const Number& value) {
  if (!value.is_signed()) return {{sketch.constant(0)}, {0, 0}};
  return number(sketch.shift(asr, value.words.back(), machine.word - 1),
                {-1, value.range.hi < 0 ? -1 : 0});
}

Number Arithmetic::flipped(const Number& value, const Number& mask, const Interval& range) {
  Words words = resized(value, words_for(range));
  for (Word& each : words) each = sketch.apply(bit_xor, each, mask.words[0]);
  return number(words, range);
}

Number Arithmetic::is_zero(const Number& value) {
  if (value.range == Interval{0, 1}) {
    return {{sketch.apply(bit_xor, value.words[0], sketch.constant(1))}, value.range};
  }
  Word any = sketch.constant(0);
  for (Word each : value.words) {
    // Bits that a mask would clear can be shifted out.
    if (const SketchNode node = sketch[each]; node.op == zext && choose(2) == 1) {
      each = sketch.shift(shl, node.args[0], machine.word - static_cast<int>(node.value));
    }
    any = sketch.apply(bit_or, any, each);
  }
  return compare(below, any, sketch.constant(1));
}

Number Arithmetic::shift_right(const Number& value, int amount) {
  const Interval range = value.range >> amount;
  const int skipped = amount / machine.word;
  const int within = amount % machine.word;
  const auto size = static_cast<int>(value.words.size());
  if (skipped >= size) return sign(value);
  Words words;
  for (int i = skipped; i < skipped + words_for(range); ++i) {
    if (i + 1 == size) {
      words.push_back(sketch.shift(value.is_signed() ? asr : lsr, value.words[i], within));
    } else {
      words.push_back(sketch.funnel(value.words[i], value.words[i + 1], within));
    }
  }
  return number(words, range);
}

Number Arithmetic::low_bits(const Number& value, int bits) {
  const Interval range{0, power_of_two(bits) - 1};
  if (range.holds(value.range)) return value;
  Words words = resized(value, words_for(range));
  words.back() = sketch.extend(words.back(), bits - machine.word * (words_for(range) - 1), false);
  return number(words, range);
}

Words Arithmetic::shift_left(const Number& value, int amount, int count) {
  const Words source = resized(value, count);
  if (amount == 1 && count > 1 && machine.has_carry && value.words.size() > 1)
    return sketch.wide_sum(wide_add, source, source);
  const int within = amount % machine.word;
  Words words(std::min(amount / machine.word, count), sketch.constant(0));
  for (int i = 0; std::ssize(words) < count; ++i) {
    const Word carried = i == 0 ? sketch.constant(0) : source[i - 1];
    if (i >= std::ssize(value.words)) {
      words.push_back(sketch.shift(value.is_signed() ? asr : lsr, carried, machine.word - within));
    } else {
      words.push_back(sketch.funnel(carried, source[i], machine.word - within));
    }
  }
  return words;
}

// The running sum has only the words that its own range needs. It starts with a positive addend if
// there is one, and with the constant if a long multiply can add that for nothing.
Words Arithmetic::accumulate(const Sum& sum, int bits, int demand) {
  const int count = machine.words_for(bits);
  std::vector<const Multiple*> order;
  for (const Multiple& addend : sum.addends) {
    if (addend.factor != 0) order.push_back(&addend);
  }
  if (count > 1)
    std::stable_partition(order.begin(), order.end(), [&](const Multiple* a) {
      return words_for(a->value.range * a->factor) == 1;
    });
  const auto positive =
      std::ranges::find_if(order, [](const Multiple* a) { return a->factor > 0; });
  if (positive != order.end()) std::rotate(order.begin(), positive, positive + 1);
  const bool constant_first =
      count > 1 && (positive == order.end() || (machine.accumulates_long && sum.constant > 0 &&
                                                order.size() == 1 && order[0]->factor > 1));

  Number running{{sketch.constant(0)}, {0, 0}};
  const auto grow = [&](const Interval& step) {
    const Interval range = running.range + step;
    return running = {resized(running, count == 1 ? 1 : std::min(count, words_for(range))), range};
  };
  const auto add_constant = [&] {
    const Words words = grow({sum.constant, sum.constant}).words;
    const bool subtracts = sum.constant < 0 && count > 1;
    running.words = sketch.wide_sum(
        subtracts ? wide_sub : wide_add, words,
        constant_words(subtracts ? -sum.constant : sum.constant, static_cast<int>(words.size())));
  };
  bool has_constant = constant_first || sum.constant == 0;
  if (constant_first) add_constant();
  for (const Multiple* addend : order) {
    // The last chance to add it in one word.
    if (!has_constant && count > 1 && addend != order.front() &&
        words_for(running.range + sum.constant) == 1 &&
        words_for(running.range + addend->value.range * addend->factor) > 1) {
      add_constant();
      has_constant = true;
    }
    const Words words = grow(count == 1 ? Interval{} : addend->value.range * addend->factor).words;
    const int width = machine.word * static_cast<int>(words.size());
    running.words = add_product(words, addend->value, addend->factor, std::min(bits, width),
                                std::min(demand, width));
  }
  if (!has_constant) add_constant();
  return resized(running, count);
}

Number Arithmetic::total(const Sum& sum, const Interval& range) {
  const int bits = machine.word * words_for(range);
  return number(accumulate(sum, bits, bits_for(range) <= machine.narrow ? machine.narrow : bits),
                range);
}

Words Arithmetic::modular(const Sum& sum, int bits) {
  Sum reduced = sum;
  const BigInt half = power_of_two(bits - 1);
  reduced.constant = floor_mod(sum.constant + half, 2 * half) - half;
  return accumulate(reduced, bits, bits);
}

std::vector<Number> Arithmetic::run_chain(const Chain& chain, const Number& value, int count) {
  std::vector<Number> values{value};
  std::vector<BigInt> factors{1};
  for (const ShiftAdd& step : chain.steps) {
    Interval range;
    if (count > 1) {
      factors.push_back(factor_after(step, factors));
      range = value.range * factors.back();
    }
    const int size = std::min(count, words_for(range));
    Words words(size, sketch.constant(0));
    for (const int sign : {1, -1}) {
      const Operation op = sign > 0 ? wide_add : wide_sub;
      if (step.left.sign == sign)
        words =
            sketch.wide_sum(op, words, shift_left(values[step.left.source], step.left.shift, size));
      if (step.right.sign == sign)
        words = sketch.wide_sum(op, words,
                                shift_left(values[step.right.source], step.right.shift, size));
    }
    values.push_back({words, range});
  }
  std::vector<Number> products;
  products.reserve(chain.outputs.size());
  for (const int output : chain.outputs) products.push_back(values[output]);
  return products;
}

}  // namespace byconst
