// Steps that give the quotient outright.
#include <algorithm>
#include <set>

#include "search/divide/multipliers.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

// What stands in for v + 1 where that would overflow.
enum class Nudge { none, set_lowest_bit, saturate };

// ((v + lead) * m + c) >> k, plus 1 where v is negative if `fixes_sign`.
struct Form {
  BigInt m;
  int k = 0;
  BigInt c;
  BigInt lead;
  bool fixes_sign = false;
  Score price = 0;  // a rough one, for sorting
  Nudge nudge = Nudge::none;
};

// Whether the multiply that rounds its high word can add the form's c.
bool rounds_high_word(const Hardware& machine, const Interval& range, const Form& form) {
  return machine.rounds_high && form.c == power_of_two(machine.word - 1) &&
         form.k >= machine.word && range.hi < form.c && range.lo >= -form.c &&
         bit_length(form.m) <= machine.word;
}

// The least k up to `most` for which `works`, which then holds for every greater k.
std::optional<int> least_shift(int most, const std::function<bool(int)>& works) {
  if (!works(most)) return std::nullopt;
  int fails = -1;
  while (most - fails > 1) {
    const int middle = (most + fails) / 2;
    (works(middle) ? most : fails) = middle;
  }
  return most;
}

// Walks the polygon of one Multipliers from its coarsest points, keeping forms whose product takes
// one word or, if `wide`, those whose product takes more.
class FormSearch {
 public:
  FormSearch(Stage& stage, bool wide, bool fixes_sign, std::vector<Form>& forms)
      : stage_(stage),
        division_(stage.division),
        polygon_(division_, fixes_sign ? -1 : 0),
        wide_(wide),
        fixes_sign_(fixes_sign),
        forms_(forms) {
    if (!wide || !division_.is_plain() || bit_test(division_.d | division_.b, 0)) return;
    halved_.emplace(
        Division{.b = division_.b / 2, .d = division_.d / 2, .range = division_.range >> 1}, 0);
  }

  void run() {
    const int bits = bits_for(division_.range);
    const int most = wide_ ? bits + bit_length(division_.d) + 2
                           : stage_.machine.word - bit_length(stage_.quotients.width()) + 1;
    const bool chains = !stage_.rough.multiplies_cheaply() && !wide_;
    const int breadth = (chains ? 4 : 1) << std::min(stage_.context.level(), 4);
    const int depth = chains ? 8 : 3;
    if (most < 0) return;
    const auto first =
        least_shift(most, [&](int k) { return works(ideal(k), k) || works(ideal(k) + 1, k); });
    if (!first) return;
    const BigInt& loaded = division_.loaded;
    for (int k = *first; loaded != 0 && k <= most; ++k) {
      if (abs(ideal(k) - loaded) <= 1) consider(loaded, k);
    }
    for (const int lead : {0, 1}) {
      const auto from = least_shift(
          most, [&](int k) { return k >= *first && polygon_.multipliers(k, lead).width() >= 0; });
      for (int k = from.value_or(0); from && k <= std::min(most, *from + depth); ++k) {
        const Interval ms = polygon_.multipliers(k, lead);
        const BigInt start = std::max<BigInt>(ms.lo, std::min<BigInt>(ideal(k), ms.hi) - breadth);
        for (BigInt m = start; m <= ms.hi && m <= start + 2 * breadth; ++m) consider(m, k);
      }
    }
    for (int k = *first; k <= std::min(most, *first + depth); ++k) {
      for (const int direction : {-1, 1}) {
        const BigInt start = ideal(k) + (direction > 0 ? 1 : 0);
        int i = 0;
        while (i < breadth && consider(start + direction * i, k)) ++i;
      }
    }
  }

 private:
  BigInt ideal(int k) const { return floor_div(division_.a * power_of_two(k), division_.d); }
  bool works(const BigInt& m, int k) const { return polygon_.offsets(m, k).width() >= 0; }

  // False if no c works. An even m adds nothing to its half with one shift less.
  bool consider(const BigInt& m, int k) {
    if (m == 0 || (k > 0 && !bit_test(abs(m), 0)) || !seen_.emplace(k, m).second) return true;
    const int word = stage_.machine.word;
    if (!wide_ && bit_length(division_.range.width() * m) > word) return false;
    const Interval cs = polygon_.offsets(m, k);
    // With w = v >> 1,  (v | 1) * m  =  w * 2m + m.
    if (halved_ && !cs.holds({0, 0}) && halved_->offsets(2 * m, k).holds({m, m}))
      add({.m = m, .k = k, .nudge = Nudge::set_lowest_bit});
    if (cs.width() < 0) return false;
    const bool short_product = stage_.words(division_.range * m) == 1;
    add_offsets(m, k, cs);
    // Scaled up so that whole words are dropped, which takes no shift.
    const int spare = (word - k % word) % word;
    if (wide_ && spare > 0 && (!short_product || stage_.machine.multiplies_long)) {
      add_offsets(m * power_of_two(spare), k + spare,
                  cs * power_of_two(spare) + Interval{0, power_of_two(spare) - 1});
    }
    return true;
  }

  void add_offsets(const BigInt& m, int k, const Interval& cs) {
    if (cs.holds({0, 0})) return add({m, k});
    const BigInt nearest = cs.lo > 0 ? cs.lo : cs.hi;
    const BigInt lead = (nearest > 0) == (m > 0) ? ceil_div(nearest, m) : floor_div(nearest, m);
    if (cs.holds({lead * m, lead * m}) &&
        stage_.words(division_.range + lead) == stage_.words(division_.range))
      add({m, k, 0, lead});
    const BigInt top = power_of_two(stage_.machine.word) - 1;
    if (cs.holds({m, m}) && division_.range.lo >= 0 && division_.range.hi == top &&
        division_.quotient_at(top) == division_.quotient_at(top - 1))
      add({.m = m, .k = k, .price = stage_.rough.plain(), .nudge = Nudge::saturate});
    add_rounded(m, k, cs);
    // An offset that is in a register anyway; umaal multiplies by m - 1.
    const BigInt loaded = wide_ && stage_.machine.accumulates_twice ? m - 1 : m;
    if (cs.holds({loaded, loaded})) add({m, k, loaded, 0, false, -offset_price(loaded) / 2});
    add({m, k, nearest});
    if (bit_length(nearest) > 7 && roundest(cs) != nearest) add({m, k, roundest(cs)});
  }

  // The offset of a rounding multiply is fixed, so the rest is scaled to suit it.
  void add_rounded(const BigInt& m, int k, const Interval& cs) {
    const BigInt half = power_of_two(stage_.machine.word - 1);
    for (int up = 0; stage_.machine.rounds_high && up + bit_length(m) <= stage_.machine.word;
         ++up) {
      const Form form{m * power_of_two(up), k + up, half, 0, false, -offset_price(half)};
      if (cs.holds({half >> up, half >> up}) &&
          rounds_high_word(stage_.machine, division_.range, form))
        return add(form);
    }
  }

  // A constant can be loaded while the product is being made, so that counts half.
  Score offset_price(const BigInt& c) const {
    if (c == 0) return 0;
    return (wide_ ? 2 : 1) *
           (stage_.rough.plain() + std::min(stage_.rough.constant(c), stage_.rough.plain()) / 2);
  }

  void add(Form form) {
    const int words = stage_.words((division_.range + form.lead) * form.m + form.c);
    if ((words > 1) != wide_) return;
    form.fixes_sign = fixes_sign_;
    Estimator& rough = stage_.rough;
    const bool leads = form.lead != 0 || form.nudge != Nudge::none;
    const Score product = wide_ ? stage_.machine.words_for(bit_length(form.m)) * rough.plain(2) +
                                      rough.constant(form.m >> lsb(form.m)) / 2
                          : form.m == division_.loaded ? rough.plain()
                                                       : rough.product(form.m);
    form.price += product + (leads ? rough.plain() : offset_price(form.c)) + rough.shift(form.k) +
                  (fixes_sign_ ? rough.plain() + rough.shift(1) / 2 : 0);
    forms_.push_back(std::move(form));
  }

  Stage& stage_;
  const Division& division_;
  Multipliers polygon_;
  std::optional<Multipliers> halved_;  // of v >> 1, if the quotient depends on no more
  bool wide_;
  bool fixes_sign_;
  std::vector<Form>& forms_;
  std::set<std::pair<int, BigInt>> seen_;
};

// For an unsigned v and an m of one bit more than a word, with t the high word of v * (m - 2^word):
//   (v * m) >> word  =  v + t,  and  (v + t) >> 1  =  ((v - t) >> 1) + t  does not overflow.
Number halved_product(Arithmetic& math, const Number& v, const BigInt& m) {
  const int word = math.machine.word;
  const Number t = math.shift_right(math.total(v * (m - power_of_two(word))), word);
  const Number half = math.shift_right(math.total(v * 1 + t * -1, {0, v.range.hi}), 1);
  return math.total(t * 1 + half * 1, v.range * m >> (word + 1));
}

// If v * m / 2^k is whole only at 0, the form truncates it, and so -m gives the negative quotient.
bool can_mirror(const Form& form, const Interval& range) {
  return form.fixes_sign && form.m > 0 && form.c == 0 && form.lead == 0 &&
         std::max<BigInt>(-range.lo, range.hi) < power_of_two(std::max(form.k - lsb(form.m), 0));
}

Number led_input(Arithmetic& math, const Number& v, const Form& form) {
  if (form.nudge == Nudge::none) return math.total(v * 1 + form.lead);
  if (form.nudge == Nudge::saturate) {
    const Number step = math.compare(Operation::below, v.words[0], math.word(v.range.hi));
    return math.total(v * 1 + step * 1, v.range);
  }
  Words words = v.words;
  words[0] = math.sketch.apply(Operation::bit_or, words[0], math.word(1));
  return math.number(words, (v.range >> 1) * 2 + 1);
}

// (v * m + 2^(word - 1)) >> word. The multiply is signed, so the top bit of m is added apart.
Number rounded_high_word(Arithmetic& math, const Number& v, const Form& form) {
  const int word = math.machine.word;
  const BigInt digit = floor_mod(form.m + form.c, 2 * form.c) - form.c;
  const Number high{{math.sketch.apply(Operation::rounded_high, v.words[0], math.word(digit))},
                    (v.range * digit + form.c) >> word};
  return math.total(high * 1 + v * ((form.m - digit) >> word), (v.range * form.m + form.c) >> word);
}

Parts build_form(Arithmetic& math, const Number& v, const Form& form) {
  const int word = math.machine.word;
  const Number led = led_input(math, v, form);
  const bool rounds = rounds_high_word(math.machine, led.range, form);
  const bool halves = !led.is_signed() && led.words.size() == 1 && form.c == 0 && form.k > word &&
                      form.m > 0 && bit_length(form.m) == word + 1 &&
                      math.words_for(led.range * form.m) == 3;
  const Number product = halves   ? halved_product(math, led, form.m)
                         : rounds ? rounded_high_word(math, led, form)
                                  : math.total(led * form.m + form.c);
  Sum quotient = math.shift_right(product, form.k - (halves ? word + 1 : rounds ? word : 0)) * 1;
  if (form.fixes_sign) {
    // The product has the sign of v, and outlives it.
    const bool same_sign = form.m > 0 && form.c == 0 && form.lead == 0;
    const int way = math.choose(same_sign ? 4 : 2);
    const Word top = (way >= 2 || form.m < 0 ? product : v).words.back();
    quotient = quotient +
               (way % 2 == 1
                    ? math.number(math.sketch.shift(Operation::lsr, top, word - 1), {0, 1}) * 1
                    : math.number(math.sketch.shift(Operation::asr, top, word - 1), {-1, 0}) * -1);
  }
  return {quotient};
}

void offer_forms(Stage& stage, bool wide, std::size_t count) {
  std::vector<Form> forms;
  FormSearch(stage, wide, false, forms).run();
  if (stage.division.bias > 0 && stage.division.a > 0) FormSearch(stage, wide, true, forms).run();
  std::ranges::stable_sort(forms, {}, &Form::price);
  // The rough price cannot tell which shape suits the CPU, so each shape gets its turn.
  std::map<std::tuple<bool, bool, Nudge, bool, bool>, std::size_t> offered;
  for (const Form& form : forms) {
    if (form.price > forms[0].price + stage.rough.plain(3)) break;
    const std::size_t turn = offered[{form.c != 0, form.lead != 0, form.nudge, form.fixes_sign,
                                      form.k % stage.machine.word == 0}]++;
    if (turn >= (form.price <= forms[0].price + stage.rough.plain() ? count : 1)) continue;
    stage.finish(is_power_of_two(abs(form.m)) ? "shift" : "multiply and shift",
                 [form](Arithmetic& math, const Number& v) { return build_form(math, v, form); });
    if (!can_mirror(form, stage.division.range)) continue;
    Form mirrored = form;
    mirrored.m = -form.m;
    stage.finish("multiply and shift", [mirrored](Arithmetic& math, const Number& v) {
      return Parts{build_form(math, v, mirrored).quotient * -1};
    });
  }
}

}  // namespace

void multiply_and_shift(Stage& stage) {
  const Division& division = stage.division;
  if (division.wants_remainder || stage.words(division.range) > 1) return;
  offer_forms(stage, false, division.first_stage ? 2 + 2 * stage.context.level() : 2);
}

void multiply_wide_and_shift(Stage& stage) {
  const Division& division = stage.division;
  if (division.wants_remainder || division.a < 0) return;
  const bool only_shifts = is_power_of_two(division.d);
  // Without a long multiply it is dear, but so is every residual of a ratio with several words.
  const bool by_halves = division.first_stage &&
                         (stage.words(division.range * division.a) > 2 ||
                          (stage.rough.multiplies_cheaply() && stage.words(division.range) == 1));
  if (stage.machine.multiplies_long || by_halves || only_shifts)
    offer_forms(stage, true, division.first_stage ? 2 : 1);
}

void hardware_divide(Stage& stage) {
  const Division& division = stage.division;
  const Hardware& machine = stage.machine;
  const bool is_signed = division.range.lo < 0;
  const bool truncates = division.bias == (is_signed ? division.d - 1 : 0);
  if (!machine.divides || division.a != 1 || division.b != 0 || !truncates) return;
  if (stage.words({division.range.lo, std::max(division.range.hi, division.d)}) > 1) return;
  if (division.wants_remainder && !machine.multiplies) return;
  stage.finish("the divide instruction", [=](Arithmetic& math, const Number& v) {
    Sketch& sketch = math.sketch;
    const int sign = division.negated && is_signed ? -1 : 1;
    const Word divisor = math.word(division.d * sign);
    if (!division.wants_quotient && math.machine.takes_remainders) {
      const Word remainder =
          sketch.apply(is_signed ? Operation::srem : Operation::urem, v.words[0], divisor);
      return Parts{{}, math.number(remainder, division.remainders()) * 1};
    }
    const Number quotient = math.number(
        sketch.apply(is_signed ? Operation::sdiv : Operation::udiv, v.words[0], divisor),
        division.quotients() * sign);
    if (!division.wants_remainder) return Parts{quotient * sign};
    // The divisor is in a register already.
    const Word multiple = sketch.apply(Operation::mul, quotient.words[0], divisor);
    return Parts{quotient * sign,
                 math.number(sketch.sub(v.words[0], multiple), division.remainders()) * 1};
  });
}

}  // namespace byconst::steps
