// The recursion that covers the methods of the books. For any guess g,
//   (a * v + b) / d  =  g + (r + b) / d,  where  r = a * v - d * g,
// and a good guess leaves r a far smaller range than v. Only the words of that range are computed.
#include <algorithm>

#include "search/divide/estimate.hpp"
#include "search/divide/planner.hpp"
#include "search/divide/steps.hpp"

namespace byconst {
namespace {

struct Option {
  const Estimate* estimate = nullptr;
  Interval residuals;
  BigInt width;
  Interval corrections;  // the quotient less the guess
  Score price = 0;
};

Option weigh(const Stage& stage, const Estimate& estimate) {
  const Division& division = stage.division;
  const BigInt drift = (division.a << estimate.precision) - division.d * estimate.slope;
  const Interval scaled = division.range * drift + estimate.error * -division.d;
  const Interval residuals{-((scaled * -1) >> estimate.precision).hi,
                           (scaled >> estimate.precision).hi};
  const Interval corrections{floor_div(residuals.lo + division.b, division.d),
                             floor_div(residuals.hi + division.b, division.d)};
  return {
      &estimate, residuals, residuals.width(), corrections,
      estimate.price + (stage.rough.carry() + stage.rough.plain()) * (stage.words(residuals) - 1)};
}

// Whether `a`, which is no dearer, makes `b` pointless. Among the last few corrections, the
// side matters too.
bool dominates(const Option& a, const Option& b) {
  if (b.corrections.width() <= 2) return b.corrections.holds(a.corrections);
  return a.width * 3 <= b.width * (a.price < b.price ? 4 : 3);
}

// Since the price is rough, an option stays until more than `spares` others beat it.
std::vector<Option> shortlist(std::vector<Option> options, int spares) {
  std::ranges::stable_sort(
      options, {}, [](const Option& option) { return std::tie(option.price, option.width); });
  std::vector<Option> kept;
  for (Option& option : options) {
    const auto beaten_by =
        std::ranges::count_if(kept, [&](const Option& other) { return dominates(other, option); });
    if (beaten_by <= spares) kept.push_back(std::move(option));
  }
  return kept;
}

Sum guess_of(Arithmetic& math, const Number& v, const Estimate& estimate) {
  return math.total(estimate.value(math, v)) * power_of_two(estimate.scale);
}

// The residual is kept as sign * r. A bias joins it, less `carried` times d, which joins the
// quotient instead: with the bias of truncation, that leaves the cheaper -1.
void offer_correction(Stage& stage, const Option& option, int sign, int carried) {
  const Division& division = stage.division;
  const BigInt bias = division.bias - carried * division.d;
  const Interval residuals = (option.residuals + Interval{0, 1} * bias) * sign;
  Division next = residual_division(stage, residuals, sign);
  next.loaded = option.estimate->loaded;
  stage.reduce(
      option.estimate->method, next,
      [=, estimate = *option.estimate](Arithmetic& math, const Number& v, const Build& rest) {
        const Sum guess = guess_of(math, v, estimate);
        const Sum negative = math.sign(v) * -1;
        const Parts parts = rest(
            math,
            math.total((v * division.a + guess * -division.d + negative * bias) * sign, residuals));
        return Parts{guess + negative * carried + quotient_of(math, parts, next),
                     parts.remainder + negative * -division.bias};
      });
}

Estimate raised(const Stage& stage, Estimate estimate, const BigInt& lift) {
  estimate.error = estimate.error + lift * power_of_two(estimate.precision);
  estimate.price += stage.rough.plain();
  estimate.value = [lift, inner = std::move(estimate.value)](Arithmetic& math, const Number& v) {
    return inner(math, v) + lift;
  };
  return estimate;
}

// Residuals that are narrow enough for one word may still lie across its end. The guess is then
// raised or lowered to bring them in.
Option weigh_within_a_word(const Stage& stage, Estimate& estimate) {
  Option option = weigh(stage, estimate);
  if (stage.words(stage.division.range) == 1 || estimate.scale != 0 ||
      stage.words(option.residuals) == 1 || stage.words({0, option.width}) > 1)
    return option;
  const BigInt& d = stage.division.d;
  const BigInt middle = floor_div(option.residuals.lo + option.residuals.hi + d, 2 * d);
  for (const BigInt& lift : {middle, floor_div(option.residuals.lo, d)}) {
    if (stage.words(option.residuals + -lift * d) > 1) continue;
    estimate = raised(stage, std::move(estimate), lift);
    return weigh(stage, estimate);
  }
  return option;
}

// With the guess raised to the greater of two quotients, the residual's sign tells them apart, and
// no constant has to be loaded for a comparison.
void offer_raised(Stage& stage, const Option& option) {
  const BigInt lift = option.corrections.hi;
  if (option.corrections.width() != 1 || lift == 0 || option.estimate->scale != 0 ||
      stage.division.bias != 0 || bit_length(stage.division.d) <= 8)
    return;
  const Estimate higher = raised(stage, *option.estimate, lift);
  offer_correction(stage, weigh(stage, higher), 1, 0);
}

// A guess that is always off by the same needs no residual.
void offer_outright(Stage& stage, const Option& option) {
  stage.finish(option.estimate->method, [off = option.corrections.lo, estimate = *option.estimate](
                                            Arithmetic& math, const Number& v) {
    return Parts{guess_of(math, v, estimate) + off};
  });
}

// A guess that is at most 1 too large is mended by comparing v with d times it.
void offer_overshoot(Stage& stage, const Option& option) {
  const Division& division = stage.division;
  const Interval multiples{0, division.range.hi - option.residuals.lo};
  if (!division.is_plain() || division.b != 0 || division.wants_remainder || division.range.lo < 0)
    return;
  if (option.corrections != Interval{-1, 0} || option.estimate->scale != 0 ||
      stage.words(multiples) > 1)
    return;
  stage.finish(option.estimate->method,
               [=, d = division.d, estimate = *option.estimate](Arithmetic& math, const Number& v) {
                 const Sum guess = guess_of(math, v, estimate);
                 return Parts{guess + math.compare(Operation::below, v.words[0],
                                                   math.total(guess * d, multiples).words[0]) *
                                          -1};
               });
}

// To three leading bits, upwards.
BigInt coarse(const BigInt& magnitude) {
  return magnitude | (power_of_two(std::max(0, bit_length(magnitude) - 3)) - 1);
}

}  // namespace

Division residual_division(const Stage& stage, const Interval& residuals, int sign) {
  Division next = stage.division;
  next.a = sign;
  next.bias = 0;
  next.range = residuals;
  next.first_stage = false;
  next.exact = false;
  next.loaded = 0;
  next.accumulated = next.wants_quotient && stage.words(stage.quotients) == 1;

  const Interval quotients = next.quotients();
  Interval rounded{residuals.lo >= 0 ? 0 : -1 - coarse(-1 - residuals.lo),
                   residuals.hi < 0 ? -1 : coarse(residuals.hi)};
  if (quotients.width() <= 16) {
    rounded = meet(rounded, (quotients * next.d + Interval{0, next.d - 1} + -next.b) * sign);
  } else if (rounded.lo < 0 && rounded.hi > 0) {
    rounded = {std::min<BigInt>(rounded.lo, -1 - (rounded.hi >> 3)),
               std::max<BigInt>(rounded.hi, (-1 - rounded.lo) >> 3)};
  }
  if (residuals.width() * 3 >= rounded.width() * 2) next.range = rounded;
  return next;
}

Sum quotient_of(Arithmetic& math, const Parts& parts, const Division& residual) {
  if (residual.accumulated || !residual.wants_quotient) return parts.quotient;
  return math.total(parts.quotient, residual.quotients()) * 1;
}

void steps::estimate_and_correct(Stage& stage) {
  const Division& division = stage.division;
  const bool fresh = division.a != 1 || division.bias != 0;
  if (!division.is_reduced() || (!fresh && stage.quotients.width() <= 1)) return;
  std::vector<Estimate> estimates = product_estimates(stage);
  for (Estimate& estimate : series_estimates(stage)) estimates.push_back(std::move(estimate));

  std::vector<Option> options;
  for (Estimate& estimate : estimates) {
    Option option = weigh_within_a_word(stage, estimate);
    const BigInt spread = option.corrections.width();
    if (spread * 2 <= stage.quotients.width() || (fresh && spread <= 3))
      options.push_back(std::move(option));
  }
  for (const Option& option :
       shortlist(std::move(options), division.first_stage ? stage.context.level() : 0)) {
    if (option.corrections.width() == 0 && division.bias == 0 && !division.wants_remainder) {
      offer_outright(stage, option);
      continue;
    }
    for (const int carried : {0, 1}) {
      if (carried == 1 && 2 * division.bias < division.d) continue;
      offer_correction(stage, option, 1, carried);
      if (option.corrections.width() <= 2 && !stage.machine.has_carry)
        offer_correction(stage, option, -1, carried);
    }
    offer_raised(stage, option);
    offer_overshoot(stage, option);
  }
}

}  // namespace byconst
