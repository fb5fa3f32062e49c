// Steps for a quotient that has only a few values, which comparisons tell apart.
#include "search/divide/steps.hpp"

namespace byconst::steps {
namespace {

constexpr int most_thresholds = 3;

enum class Test { unsigned_compare, signed_compare, sign_of_difference };

// [v >= threshold], less 1 if `from_above`.
Sum passes(Arithmetic& math, const Number& v, const BigInt& threshold, Test test, bool from_above) {
  if (test == Test::sign_of_difference || (threshold == 0 && from_above)) {
    return from_above ? math.sign(math.total(v * 1 + -threshold)) * 1
                      : math.sign(math.total(v * -1 + (threshold - 1))) * -1;
  }
  const Word word = v.words[0];
  const bool is_unsigned = test == Test::unsigned_compare;
  if (from_above)
    return math.compare(is_unsigned ? Operation::below : Operation::less, word,
                        math.word(threshold)) *
           -1;
  return (is_unsigned ? math.compare(Operation::at_least, word, math.word(threshold))
                      : math.compare(Operation::less, math.word(threshold - 1), word)) *
         1;
}

}  // namespace

void count_thresholds(Stage& stage) {
  const Division& division = stage.division;
  const BigInt spread = stage.quotients.width();
  if (division.wants_remainder || division.bias != 0 || spread > most_thresholds ||
      abs(division.a) > division.d)
    return;
  const auto count = static_cast<int>(spread);
  const int direction = division.a.sign();
  const BigInt first = division.quotient_at(division.range.lo);
  std::vector<BigInt> thresholds;  // the least v of each further quotient
  for (int i = 1; i <= count; ++i) {
    const BigInt edge = (first + direction * i) * division.d + (direction > 0 ? 0 : division.d - 1);
    thresholds.push_back(ceil_div(edge - division.b, division.a));
  }

  std::vector<Test> tests{Test::sign_of_difference};
  if (stage.words(division.range) == 1 && division.range.lo >= 0)
    tests.push_back(Test::unsigned_compare);
  if (stage.machine.compares_signed && stage.words(division.range) == 1 && division.range.lo < 0)
    tests.push_back(Test::signed_compare);
  for (const Test test : tests) {
    // The quotient is counted from its value after `pivot` thresholds.
    for (int pivot = 0; pivot <= count; ++pivot) {
      const BigInt base = first + direction * pivot;
      if (base != 0 && pivot != count && (pivot != 0 || count > 1)) continue;
      stage.finish("compare", [=](Arithmetic& math, const Number& v) {
        Sum quotient{{}, base};
        for (int i = 0; i < count; ++i)
          quotient = quotient + passes(math, v, thresholds[i], test, i < pivot) * direction;
        return Parts{quotient};
      });
    }
  }
}

// With two quotients, t = a * v + b - d * (the greater) is the remainder, or d short of it.
void subtract_if_above(Stage& stage) {
  const Division& division = stage.division;
  if (!division.wants_remainder || division.bias != 0 || stage.quotients.width() != 1) return;
  const BigInt greater = stage.quotients.hi;
  const BigInt offset = division.b - division.d * greater;
  stage.finish("subtract if above", [=](Arithmetic& math, const Number& v) {
    const Number t = math.total(v * division.a + offset);
    const Number short_of = math.sign(t);
    return Parts{short_of * 1 + greater, t * 1 + short_of * -division.d};
  });

  if (bit_length(division.d) > stage.machine.word) return;
  if (stage.words(division.range * division.a + (offset + division.d)) == 1) {
    stage.finish("subtract if above", [=](Arithmetic& math, const Number& v) {
      const Number t = math.total(v * division.a + (offset + division.d));
      const Number above =
          math.total(math.compare(Operation::below, t.words[0], math.word(division.d)) * 1 + -1);
      return Parts{above * -1 + (greater - 1), t * 1 + above * division.d};
    });
  }
  if (!stage.machine.selects) return;
  for (const bool from_below : {true, false}) {
    const BigInt start = from_below ? offset + division.d : offset;
    if (stage.words(division.range * division.a + start) > 1) continue;
    stage.finish("subtract if above", [=](Arithmetic& math, const Number& v) {
      Sketch& sketch = math.sketch;
      const Word t = math.total(v * division.a + start).words[0];
      const Word off = from_below ? sketch.apply(Operation::at_least, t, math.word(division.d))
                                  : sketch.apply(Operation::less, t, math.word(0));
      const Word mended = sketch.add(t, math.word(from_below ? -division.d : division.d));
      const Number flag{{off}, {0, 1}};
      return Parts{from_below ? flag * 1 + (greater - 1) : flag * -1 + greater,
                   math.number(sketch.select(off, mended, t), division.remainders()) * 1};
    });
  }
}

}  // namespace byconst::steps
