// Products by constants: the ways to make one, each priced once for a search.
#include <algorithm>

#include "machine/definition.hpp"
#include "search/arithmetic.hpp"

namespace byconst {
namespace {

using enum Operation;

constexpr std::size_t chains_kept_in_a_division = 3;

// Of least magnitude modulo 2^bits.
BigInt balanced(const BigInt& value, int bits) {
  if (bit_length(value) < bits) return value;
  const BigInt half = power_of_two(bits - 1);
  return floor_mod(value + half - 1, 2 * half) - half + 1;
}

// In the signed binary form with the fewest digits.
BigInt lowest_digit(const BigInt& value) {
  const int zeros = lsb(value);
  return bit_test(value, zeros + 1) ? -power_of_two(zeros) : power_of_two(zeros);
}

int signed_digits(const BigInt& value) {
  return value == 0 ? 0 : 1 + signed_digits(value - lowest_digit(value));
}

// What the chain multiplies by, with nothing wrapped.
BigInt whole_factor(const Chain& chain) {
  std::vector<BigInt> factors{1};
  for (const ShiftAdd& step : chain.steps) factors.push_back(factor_after(step, factors));
  return factors[chain.outputs[0]];
}

// ±factor, whole or with its trailing zeros left to a shift that the last addition may absorb.
std::vector<ProductWay> framings(const ProductKey& key, bool wide) {
  std::vector<ProductWay> ways{{key.factor}};
  if (key.accumulates || wide) ways.push_back({-key.factor, true});
  // In several words a negative factor is dearer than its opposite, unless negating takes a step.
  if (wide && (key.factor > 0 || key.accumulates))
    ways.erase(ways.begin() + (key.factor > 0 ? 1 : 0));
  const int zeros = lsb(key.factor);
  for (std::size_t i = 0, count = ways.size(); zeros > 0 && i < count; ++i) {
    ways.push_back({ways[i].factor / power_of_two(zeros), ways[i].negated, zeros});
  }
  return ways;
}

ProductWays chain_ways(SearchContext& context, const ProductKey& key, const ProductWay& frame,
                       Score to_beat) {
  const bool wide = key.bits > context.machine.word;
  StepForms forms = step_forms(*context.machine.cpu, key.bits);
  const int bits = forms.bits = std::min(key.bits - frame.shift, 64);
  const auto constant = static_cast<std::uint64_t>(low_bits(frame.factor, bits));
  if (key.bits > 64 && bit_length(frame.factor) > 63) return {};
  const auto steps_at = [&](Score each) {
    return std::min(to_beat / each + 1, ChainLimits{}.useful_steps);
  };
  const int useful_steps = steps_at(context.lowering.unit());
  // In a chain of least length, nearly every step waits for the last.
  ChainLimits limits{context.effort, steps_at(context.lowering.chained_unit())};
  const bool is_whole_problem =
      context.products_only && !key.accumulates && !wide && frame.shift == 0;
  if (!is_whole_problem) {
    if (estimate_steps(forms, constant) > useful_steps + 1) return {};
    limits.effort = std::max<std::int64_t>(1, context.effort / default_effort);
    limits.useful_steps = std::min(useful_steps, context.level() + 3);
  }
  const auto [place, is_new] = context.chains.try_emplace({forms, constant, limits});
  if (is_new) place->second = find_chains(forms, std::span(&constant, 1), limits);
  const Chains& found = place->second;
  std::vector<ProductWay> ways;
  for (const Chain& chain : found.chains) {
    if (!context.products_only && ways.size() == chains_kept_in_a_division) break;
    if (key.bits > 64 && whole_factor(chain) != frame.factor) continue;
    ways.push_back({frame.factor, frame.negated, frame.shift, chain});
  }
  return {std::move(ways), is_whole_problem ? found.lower_bound : 0};
}

}  // namespace

const ProductWays& Arithmetic::ways(const BigInt& factor, const Number& multiplied, int bits,
                                    int demand, bool accumulates) {
  // Widths are rounded up to half words, which select other instructions, so that prices are
  // shared.
  const int half = machine.narrow / 2;
  const int source_bits =
      std::min(bits_for(multiplied.range), machine.words_for(bits) * machine.word);
  const ProductKey key{
      factor,     bits, demand, (source_bits + half - 1) / half * half, multiplied.is_signed(),
      accumulates};
  if (const auto known = context.products.find(key); known != context.products.end())
    return known->second;
  const bool wide = key.bits > machine.word;
  const BigInt top = power_of_two(key.source_bits - (key.source_is_signed ? 1 : 0));
  const Interval source{key.source_is_signed ? -top : 0, top - 1};
  std::vector<ProductWay> all;
  Score best = 1 << 20;
  const auto offer = [&](ProductWay way) {
    Arithmetic trial(context);
    const Number value = trial.next_input(source);
    const Words sum = key.accumulates
                          ? trial.next_input({0, power_of_two(key.bits) - 1}).words
                          : Words(machine.words_for(key.bits), trial.sketch.constant(0));
    const Words product = trial.add_product_by(way, sum, value);
    trial.sketch.outputs.assign(product.begin(), product.end());
    way.score = context.lowering.score(trial.sketch, std::min(key.demand, machine.word));
    best = std::min(best, way.score);
    all.push_back(std::move(way));
  };

  const std::vector<ProductWay> frames = framings(key, wide);
  for (const ProductWay& frame : frames) {
    if (!machine.multiplies && !wide) break;
    offer(frame);
    if (frame.factor < 0 && key.bits < machine.narrow)
      offer({frame.factor + power_of_two(key.bits), frame.negated, frame.shift});
  }
  const Score to_beat = best;
  int least_steps = 0;
  for (const ProductWay& frame : frames) {
    // Where words are kept sign-extended, a last shift does that too.
    if (frame.shift != 0 && !key.accumulates && !machine.isa->definition->convention.signs_words)
      continue;
    ProductWays chains = chain_ways(context, key, frame, to_beat);
    least_steps = std::max(least_steps, chains.least_steps);
    for (ProductWay& way : chains.ways) offer(std::move(way));
  }
  // Where instructions overlap, the lowest digit can be added while the rest is being made. Where
  // registers are few, that spares one.
  const bool chains_stall = machine.cpu->timing(Timing::alu_shifted).early > 0;
  const bool is_tight = machine.has_few_registers && key.accumulates;
  if ((machine.cpu->issue_width > 1 || chains_stall || is_tight) && !wide &&
      machine.settings.goal == Goal::speed &&
      signed_digits(key.factor) <= (key.accumulates ? 3 : 2)) {
    offer({.factor = key.factor - lowest_digit(key.factor), .first = lowest_digit(key.factor)});
  }
  std::ranges::stable_sort(all, {}, &ProductWay::score);
  const Score worst = best + 2 * context.lowering.unit();
  // Where chains stall, a multiply stays second: other work may hide the wait for it and for its
  // constant.
  const auto multiply =
      std::ranges::find_if(all, [](const ProductWay& way) { return !way.chain && way.first == 0; });
  const bool hides = chains_stall && !wide && multiply != all.end() && multiply != all.begin();
  if (hides) std::rotate(all.begin() + 1, multiply, multiply + 1);
  if (!context.products_only) {
    all.erase(std::remove_if(all.begin() + (hides ? 2 : 1), all.end(),
                             [&](const ProductWay& way) { return way.score > worst; }),
              all.end());
  }
  return context.products[key] = {std::move(all), least_steps};
}

int Arithmetic::least_steps(const Number& value, const BigInt& factor, int bits) {
  const BigInt reduced = balanced(factor, bits);
  if (reduced == 0 || is_power_of_two(abs(reduced))) return 0;
  return ways(reduced, value, bits, bits, false).least_steps;
}

Words Arithmetic::add_product(const Words& sum, const Number& value, const BigInt& unreduced,
                              int bits, int demand) {
  const auto count = static_cast<int>(sum.size());
  const BigInt factor = balanced(unreduced, bits);
  if (factor == 0) return sum;
  if (value.range.lo == value.range.hi)
    return sketch.wide_sum(wide_add, sum, constant_words(value.range.lo * factor, count));
  if (lsb(factor) >= machine.word) {
    Words words =
        add_product({sum.begin() + 1, sum.end()}, value, factor / power_of_two(machine.word),
                    bits - machine.word, bits - machine.word);
    words.insert(words.begin(), sum[0]);
    return words;
  }
  if (value.range == Interval{-1, 0} &&
      (abs(factor) != 1 || (count > 1 && !machine.has_carry && choose(2) == 1))) {
    // As it was written, it may be a constant that the code has already.
    const BigInt& weight = bit_length(unreduced) <= bits ? unreduced : factor;
    const bool subtracts = weight > 0;
    Words masked = constant_words(abs(weight), count);
    for (Word& each : masked) each = sketch.apply(bit_and, value.words[0], each);
    return sketch.wide_sum(subtracts ? wide_sub : wide_add, sum, masked);
  }
  if (is_power_of_two(abs(factor))) {
    return sketch.wide_sum(factor > 0 ? wide_add : wide_sub, sum,
                           shift_left(value, lsb(factor), count));
  }
  const bool accumulates =
      !std::ranges::all_of(sum, [&](Word each) { return sketch.is_zero(each); });
  const auto& options = ways(factor, value, bits, demand, accumulates).ways;
  return add_product_by(options[choose(static_cast<int>(options.size()))], sum, value);
}

Word Arithmetic::add_word_product(Word sum, Word value, const BigInt& factor) {
  const Interval range{0, power_of_two(sketch[value].unsigned_bits) - 1};
  return add_product({sum}, {{value}, range}, factor, machine.word, machine.word)[0];
}

Words Arithmetic::add_product_by(const ProductWay& way, const Words& sum, const Number& value) {
  const auto count = static_cast<int>(sum.size());
  if (way.first != 0) {
    const Words begun = add_product(sum, value, way.first, machine.word, machine.word);
    return add_product(begun, value, way.factor, machine.word, machine.word);
  }
  Number product{{}, count == 1 ? Interval{} : value.range * way.factor};
  if (way.chain) {
    product = run_chain(*way.chain, value, count)[0];
  } else if (count == 1) {
    product.words = {sketch.apply(
        mul, value.words[0],
        preloaded_ && way.factor == preloaded_->first ? preloaded_->second : word(way.factor))};
  } else if (!way.negated && way.shift == 0) {
    return add_by_rows(sum, value, way.factor);
  } else {
    product.words = add_by_rows(
        Words(std::min(count, words_for(product.range)), sketch.constant(0)), value, way.factor);
  }
  return sketch.wide_sum(way.negated ? wide_sub : wide_add, sum,
                         shift_left(product, way.shift, count));
}

// Schoolbook multiplication, a row for each word of the factor. A negative value is its words read
// as unsigned, less 2^(its words), so the factor is taken off again there.
Words Arithmetic::add_by_rows(Words sum, const Number& value, const BigInt& factor) {
  const std::size_t count = sum.size();
  const std::size_t size = std::min(value.words.size(), count);
  const bool signed_and_short = value.is_signed() && size < count;
  if (signed_and_short && size == 1 && machine.multiplies_long)
    return add_by_signed_rows(sum, value, factor);
  if (size == 2 && count == 2 && machine.multiplies_long && choose(2) == 1)
    return add_by_columns(sum, value, factor);
  const Word zero = sketch.constant(0);
  const auto add_from = [&](std::size_t first, Operation op, Words addend) {
    addend.insert(addend.begin(), first, zero);
    addend.resize(count, zero);
    sum = sketch.wide_sum(op, sum, addend);
  };
  for (std::size_t row = 0; row < count; ++row) {
    const BigInt digit = byconst::low_bits(factor >> row * machine.word, machine.word);
    if (digit == 0) continue;
    if (digit == 1) {
      add_from(row, wide_add, value.words);
      continue;
    }
    if (size == 1 && row + 2 == count && machine.accumulates_long && !sketch.is_zero(sum[row]) &&
        !sketch.is_zero(sum[row + 1])) {
      const Words both =
          sketch.long_product(umlal, {value.words[0], word(digit), sum[row], sum[row + 1]});
      std::ranges::copy(both, sum.end() - 2);
      continue;
    }
    Word carry = zero;
    std::size_t at = row;
    for (; at < count && at - row < size; ++at) {
      const Word part = value.words[at - row];
      if (at + 1 == count) {
        sum[at] = add_word_product(sketch.add(sum[at], carry), part, digit);
      } else {
        const Words both = multiply_add_twice(part, digit, sum[at], carry);
        sum[at] = both[0];
        carry = both[1];
      }
    }
    if (at < count) add_from(at, wide_add, {carry});
  }
  if (signed_and_short) {
    const int bits = machine.word * static_cast<int>(count);
    sum = add_product(sum, sign(value), factor << size * machine.word, bits, bits);
  }
  return sum;
}

// Two words by two, the upper column first, so that the long multiply can overwrite its factor.
Words Arithmetic::add_by_columns(const Words& sum, const Number& value, const BigInt& factor) {
  const BigInt digit = byconst::low_bits(factor, machine.word);
  const Word crossed = add_word_product(sum[1], value.words[0], factor >> machine.word);
  const Word upper = add_word_product(crossed, value.words[1], digit);
  if (machine.accumulates_long && !sketch.is_zero(sum[0]))
    return sketch.long_product(umlal, {value.words[0], word(digit), sum[0], upper});
  const Words both = multiply_add_twice(value.words[0], digit, sum[0], sketch.constant(0));
  return {both[0], sketch.add(upper, both[1])};
}

// The factor's low word is read as signed, unless the set multiplies mixed signs, and what that
// leaves over starts a word higher.
Words Arithmetic::add_by_signed_rows(const Words& sum, const Number& value, const BigInt& factor) {
  const auto count = static_cast<int>(sum.size());
  const BigInt digit =
      Type{machine.word, !machine.multiplies_mixed}.wrap(static_cast<Uint128>(factor));
  const Operation op = bit_length(digit) == machine.word && digit > 0 ? sumull : smull;
  const Word multiplier = word(digit);
  Words added;
  if (count == 2 && machine.accumulates_long && !sketch.constant_of(sum[0])) {
    added = sketch.long_product(smlal, {value.words[0], multiplier, sum[0], sum[1]});
  } else {
    const Number product{sketch.long_product(op, {value.words[0], multiplier}),
                         value.range * digit + Interval{-1, 0}};
    added = sketch.wide_sum(wide_add, sum, resized(product, count));
  }
  return add_product(added, value, factor - digit, count * machine.word, count * machine.word);
}

Words Arithmetic::multiply_add_twice(Word value, const BigInt& factor, Word first, Word second) {
  const Word zero = sketch.constant(0);
  if (sketch.is_zero(first)) std::swap(first, second);
  Words both;
  if (sketch[value].unsigned_bits + bit_length(factor) <= machine.word) {
    both = {add_word_product(zero, value, factor), zero};
  } else if (!machine.multiplies_long || is_power_of_two(factor)) {
    both = {add_word_product(zero, value, factor), high_word_by_halves(value, factor)};
  } else if (machine.accumulates_twice && !sketch.is_zero(second)) {
    return sketch.long_product(umaal, {value, word(factor), first, second});
  } else if (machine.accumulates_twice && !sketch.is_zero(first) && choose(2) == 0) {
    // The value itself as the second addend spares a zero.
    return sketch.long_product(umaal, {value, word(factor - 1), first, value});
  } else if (machine.accumulates_long && !sketch.is_zero(first)) {
    both = sketch.long_product(umlal, {value, word(factor), std::exchange(first, zero), zero});
  } else {
    both = sketch.long_product(umull, {value, word(factor)});
  }
  return sketch.wide_sum(wide_add, sketch.wide_sum(wide_add, both, {first, zero}), {second, zero});
}

// The high word of a product from products that fit one word. With v = h * 2^p + l,
//   floor(v * c / 2^n) = floor((h * c + floor(l * c / 2^p)) / 2^(n - p)),
// and likewise with the factor split. If both are long, the middle sum is carried in two goes.
Word Arithmetic::high_word_by_halves(Word value, const BigInt& factor) {
  const int half = machine.word / 2;
  const int zeros = lsb(factor);
  const BigInt odd = factor >> zeros;
  const int drop = machine.word - zeros;
  const Word zero = sketch.constant(0);
  const auto down = [&](Word word, int amount) { return sketch.shift(lsr, word, amount); };
  const auto low = [&](Word word, int bits) { return sketch.extend(word, bits, false); };
  if (odd == 1 || sketch[value].unsigned_bits + bit_length(odd) <= machine.word)
    return down(add_word_product(zero, value, odd), drop);
  if (bit_length(odd) <= half) {
    const int split = std::min(half, drop);
    const Word carried = down(add_word_product(zero, low(value, split), odd), split);
    return down(add_word_product(carried, down(value, split), odd), drop - split);
  }
  const BigInt upper = factor >> half;
  const BigInt lower = factor - (upper << half);
  const Word l = low(value, half);
  const Word h = down(value, half);
  const Word first = add_word_product(down(add_word_product(zero, l, lower), half), l, upper);
  if (sketch.is_zero(h)) return down(first, half);
  const Word second = add_word_product(low(first, half), h, lower);
  const Word carried = down(first, half);
  return add_word_product(sketch.add(carried, down(second, half)), h, upper);
}

}  // namespace byconst
