#include "search/multiply/builder.hpp"

#include <algorithm>

namespace byconst {
namespace {

bool is_free(const StepForms& forms, const ShiftAdd& step) {
  return forms.unbounded && step.right.sign == 0;
}

}  // namespace

int chain_length(const StepForms& forms, const Chain& chain) {
  return static_cast<int>(std::ranges::count_if(
      chain.steps, [&](const ShiftAdd& step) { return !is_free(forms, step); }));
}

int ChainBuilder::emit(const ShiftAdd& step) {
  const Uint128 value = step_value(step, values_) & forms_->mask();
  const auto known = std::find(values_.begin(), values_.end(), value);
  if (known != values_.end()) return static_cast<int>(known - values_.begin());
  steps_.push_back(step);
  values_.push_back(value);
  length_ += is_free(*forms_, step) ? 0 : 1;
  return static_cast<int>(steps_.size());
}

Addend ChainBuilder::shifted(const Addend& addend) {
  if (addend.shift == 0) return addend;
  return {emit({{addend.source, addend.shift, 1}, no_addend}), 0, addend.sign};
}

// The sign left pending if one step adds `other` to the unshifted `plain`; 0 if none can.
int ChainBuilder::sign_in_one_step(const Addend& plain, const Addend& other,
                                   int wished_sign) const {
  if (forms_->unbounded) {
    const Uint128 sum = step_value(ShiftAdd{plain, other}, values_);
    return static_cast<Int128>(sum) < 0 ? -1 : 1;
  }
  if (plain.sign == other.sign) return forms_->takes(forms_->add, other.shift) ? plain.sign : 0;
  for (const int sign : {wished_sign, -wished_sign}) {
    if (forms_->takes(sign == plain.sign ? forms_->subtract : forms_->reverse, other.shift)) {
      return sign;
    }
  }
  return 0;
}

bool ChainBuilder::adds_in_one_step(const Addend& a, const Addend& b) const {
  const int gap = std::abs(a.shift - b.shift);
  return gap >= forms_->bits ||
         forms_->takes(a.sign == b.sign ? forms_->add : forms_->subtract, gap);
}

Addend ChainBuilder::add(Addend a, Addend b, int wished_sign, int most_pending) {
  if (a.shift > b.shift) std::swap(a, b);
  if (!forms_->unbounded && b.shift >= forms_->bits) return a;
  const int pending = std::min<int>(a.shift, most_pending);
  a.shift -= pending;
  b.shift -= pending;
  if (a.shift != 0 && sign_in_one_step(a, b, wished_sign) == 0) std::swap(a, b);
  a = shifted(a);
  if (sign_in_one_step(a, b, wished_sign) == 0) b = shifted(b);
  const int sign = sign_in_one_step(a, b, wished_sign);
  a.sign *= sign;
  b.sign *= sign;
  if (a.sign < 0 && b.shift == 0) std::swap(a, b);
  return {emit(ShiftAdd{a, b}), pending, sign};
}

int ChainBuilder::settle(Addend addend) {
  if (addend.sign > 0) return shifted(addend).source;
  if (!forms_->takes(forms_->negate, addend.shift)) addend = shifted(addend);
  return emit(ShiftAdd{addend, no_addend});
}

int ChainBuilder::append(const Chain& chain, int input) {
  std::vector<int> place{input};
  for (ShiftAdd step : chain.steps) {
    step.left.source = static_cast<std::int16_t>(place[step.left.source]);
    step.right.source =
        static_cast<std::int16_t>(step.right.sign == 0 ? 0 : place[step.right.source]);
    place.push_back(emit(step));
  }
  return place[chain.outputs.front()];
}

Chain ChainBuilder::finish(std::span<const int> outputs) const {
  boost::container::small_vector<bool, 32> needed(values_.size(), false);
  for (const int output : outputs) needed[output] = true;
  for (std::size_t value = steps_.size(); value > 0; --value) {
    if (needed[value])
      needed[steps_[value - 1].left.source] = needed[steps_[value - 1].right.source] = true;
  }
  Chain chain;
  chain.steps.reserve(steps_.size());
  boost::container::small_vector<std::int16_t, 32> place(values_.size(), 0);
  for (std::size_t value = 1; value < values_.size(); ++value) {
    if (!needed[value]) continue;
    ShiftAdd step = steps_[value - 1];
    step.left.source = place[step.left.source];
    step.right.source = place[step.right.source];
    chain.steps.push_back(step);
    place[value] = static_cast<std::int16_t>(chain.steps.size());
  }
  for (const int output : outputs) chain.outputs.push_back(place[output]);
  return chain;
}

}  // namespace byconst
