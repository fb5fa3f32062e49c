// All steps but the last two are enumerated, and those two are solved from the constant. Only one
// order of each chain is tried: a shift comes just before the first step that reads it (or before
// a second shift and a step that reads both), and of two other neighbours that could change places
// the smaller value comes first. Near the end, two shifts are not made for their sum alone: a
// shift, a sum and a shift give the same.
#include "search/multiply/step_search.hpp"

#include <algorithm>
#include <bitset>

namespace byconst {
namespace {

using Bits = std::uint64_t;

constexpr int deepest = 12;
// Up to here, chains that only tie with the best are offered too, for the CPU to choose among.
constexpr int most_steps_for_ties = 4;
constexpr int work_of_a_chain = 100;

ShiftAdd with_operands(ShiftAdd form, int left, int right) {
  form.left.source = static_cast<std::int16_t>(left);
  form.right.source = static_cast<std::int16_t>(right);
  return form;
}

bool commutes(const ShiftAdd& form) { return form.right.shift == 0 && form.right.sign > 0; }

// The set's steps with two operands, one for each shift.
std::vector<ShiftAdd> binary_forms(const StepForms& forms) {
  std::vector<ShiftAdd> steps;
  for (int shift = 0; shift < forms.bits; ++shift) {
    if (forms.takes(forms.add, shift)) steps.push_back({{0, 0, 1}, {0, shift, 1}});
    if (forms.takes(forms.subtract, shift)) steps.push_back({{0, 0, 1}, {0, shift, -1}});
    if (forms.takes(forms.reverse, shift) && shift != 0)
      steps.push_back({{0, 0, -1}, {0, shift, 1}});
  }
  return steps;
}

ShiftAdd unary_step(int source, int shift, int sign) { return {{source, shift, sign}, no_addend}; }

bool is_shift(const ShiftAdd& step) { return step.right.sign == 0 && step.left.sign > 0; }

unsigned operands_of(const ShiftAdd& step) {
  return 1U << step.left.source | (step.right.sign != 0 ? 1U << step.right.source : 0U);
}

template <typename Visit>
void for_each_bit(Bits bits, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(std::countr_zero(bits));
}

bool has_several(unsigned set) { return (set & (set - 1)) != 0; }

// Holds a hash of each value put in, and so answers most questions about other values with a no.
class Filter {
 public:
  void add(Bits value) { bits_[place(value)] = true; }
  bool may_hold(Bits value) const { return bits_[place(value)]; }

 private:
  static std::size_t place(Bits value) { return value * 0x9E37'79B9'7F4A'7C15 >> 53; }
  std::bitset<1 << 11> bits_;
};

// What is known once some steps are chosen. Sets of values have a bit for each.
struct Prefix {
  int values = 1;
  unsigned unread = 0;
  unsigned due = 0;     // shifts that the next step but a shift must read
  unsigned shifts = 0;  // values that are shifts, and so need not be shifted again
  int unary = 0;        // steps with one operand
  int digits = 1;       // no value has more
};

// Values are shifted to the top of a word, so that they wrap as the constant does.
class StepSearch {
 public:
  StepSearch(const StepForms& forms, Bits constant, int least_adders, std::int64_t most_work,
             Shortlist& shortlist)
      : bits_(forms.bits),
        binary_forms_(binary_forms(forms)),
        negate_(forms.negate & static_cast<Shifts>(low_mask(bits_))),
        target_(constant << (64 - bits_)),
        target_digits_(digit_weight(target_)),
        least_adders_(least_adders),
        most_work_(most_work),
        shortlist_(shortlist) {
    values_[0] = Bits{1} << (64 - bits_);
  }

  bool is_wanted(int length) const {
    return length < shortlist_.shortest() + (length <= most_steps_for_ties ? 1 : 0);
  }

  // False if it stopped before the end.
  bool run(int length) {
    length_ = length;
    // Far below the best chain, a length can only raise the lower bound a little.
    allowance_ = length + 2 < shortlist_.shortest() ? most_work_ / 8 : most_work_;
    work_left_ = allowance_;
    if (length == 1) {
      note_sums(1);
      find_step(1, 0, target_, 0, [&](const ShiftAdd& step) { offer({&step, 1}); });
    } else {
      extend({});
    }
    return !stopped();
  }

 private:
  bool stopped() const { return work_left_ < 0 || !is_wanted(length_); }

  Bits sum(const ShiftAdd& form, int left, int right) const {
    return values_[left] * form.left.sign + (values_[right] << form.right.shift) * form.right.sign;
  }

  void note_sums(int count) {
    Filter& sums = sums_[count] = sums_[count - 1];
    for (const ShiftAdd& form : binary_forms_) {
      for (int other = 0; other < count; ++other) {
        sums.add(sum(form, count - 1, other));
        sums.add(sum(form, other, count - 1));
      }
    }
  }

  void extend(const Prefix& prefix) {
    const int steps_left = length_ + 1 - prefix.values;
    if (std::popcount(prefix.unread) > steps_left + 1 || stopped()) return;
    if (target_digits_ > prefix.digits << steps_left) return;
    note_sums(prefix.values);
    if (steps_left == 2) {
      solve_last_two(prefix);
      return;
    }
    const bool may_be_unary = prefix.unary + least_adders_ < length_;
    for (int left = 0; left < prefix.values; ++left) {
      if (may_be_unary && !has_several(prefix.due) && (prefix.shifts >> left & 1) == 0) {
        for (int shift = 1; shift < bits_; ++shift) take(prefix, unary_step(left, shift, 1));
      }
      for_each_bit(may_be_unary ? negate_ : 0,
                   [&](int shift) { take(prefix, unary_step(left, shift, -1)); });
      for (int right = 0; right < prefix.values; ++right) {
        if ((prefix.due & ~(1U << left | 1U << right)) != 0) continue;
        for (const ShiftAdd& form : binary_forms_) {
          if (!commutes(form) || left < right) take(prefix, with_operands(form, left, right));
        }
      }
    }
  }

  void take(const Prefix& prefix, const ShiftAdd& step) {
    if (prefix.values == 1 && !stopped()) work_left_ = allowance_;
    --work_left_;
    const int last = prefix.values - 1;
    const Bits value = step_value(step, values_);
    const unsigned read = operands_of(step);
    const auto* const end = values_.cbegin() + prefix.values;
    if (value == 0 || std::find(values_.cbegin(), end, value) != end) return;
    const bool shifts = is_shift(step);
    if (!shifts && (prefix.due & ~read) != 0) return;
    // The step before may be tied to a shift, in which case the two cannot change places.
    const bool could_swap =
        last > 0 && (read >> last & 1) == 0 &&
        (shifts ? prefix.due != 0 : (operands_of(steps_[last - 1]) & prefix.shifts) == 0);
    if (could_swap && value < values_[last]) return;
    steps_[last] = step;
    values_[prefix.values] = value;
    const unsigned bit = 1U << prefix.values;
    extend({prefix.values + 1, (prefix.unread & ~read) | bit, shifts ? prefix.due | bit : 0,
            prefix.shifts | (shifts ? bit : 0), prefix.unary + (step.right.sign == 0 ? 1 : 0),
            std::max(prefix.digits, digit_weight(value) + 1)});
  }

  // The last step reads the one before, whose value is therefore known, but for the top bits that
  // the last step shifts out.
  void solve_last_two(const Prefix& prefix) {
    const int next = prefix.values;
    const bool two_shifts = has_several(prefix.due);
    const auto need = [&](Bits shifted_value, int shift, const ShiftAdd& last) {
      if (two_shifts && (operands_of(last) & prefix.due) == 0) return;
      if (std::countr_zero(shifted_value) < 64 - bits_ + shift) return;
      find_step(next, (prefix.unread & ~operands_of(last)) | prefix.due, shifted_value, shift,
                [&](const ShiftAdd& step) { offer(std::array{step, last}); });
    };
    if (!two_shifts && std::countr_zero(target_) > 64 - bits_) solve_sum_and_shift(prefix);
    for_each_bit(negate_, [&](int shift) { need(-target_, shift, unary_step(next, shift, -1)); });
    for (const ShiftAdd& form : binary_forms_) {
      const int shift = form.right.shift;
      if (shift != 0) {
        const Bits factor = (Bits(form.right.sign) << shift) + form.left.sign;
        need(target_ * odd_inverse(factor), 0, with_operands(form, next, next));
      }
      for (int other = 0; other < next; ++other) {
        need((target_ - (values_[other] << shift) * form.right.sign) * form.left.sign, 0,
             with_operands(form, next, other));
        if (commutes(form)) continue;
        need((target_ - values_[other] * form.left.sign) * form.right.sign, shift,
             with_operands(form, other, next));
      }
    }
  }

  void solve_sum_and_shift(const Prefix& prefix) {
    for_each_sum(prefix.values, prefix.unread, [&](const ShiftAdd& step, Bits value) {
      const int shift = std::countr_zero(target_) - std::countr_zero(value);
      if (shift <= 0 || value << shift != target_) return;
      offer(std::array{step, unary_step(prefix.values, shift, 1)});
    });
  }

  // Visits each step over the first `count` values that reads all of `unread`, and whose value is
  // `wanted` once shifted by `later`.
  template <typename Visit>
  void find_step(int count, unsigned unread, Bits wanted, int later, const Visit& visit) {
    --work_left_;
    if (later != 0 || sums_[count].may_hold(wanted)) {
      for_each_sum(count, unread, [&](const ShiftAdd& step, Bits value) {
        if (value << later == wanted) visit(step);
      });
    }
    if (has_several(unread) || wanted == 0) return;
    for_each_bit(unread != 0 ? unread : (1U << count) - 1, [&](int source) {
      const Bits value = values_[source] << later;
      const int shift = std::countr_zero(wanted) - std::countr_zero(value);
      if (shift > 0 && value << shift == wanted) visit(unary_step(source, shift, 1));
      if (shift >= 0 && value << shift == -wanted && (negate_ >> shift & 1) != 0) {
        visit(unary_step(source, shift, -1));
      }
    });
  }

  template <typename Visit>
  void for_each_sum(int count, unsigned unread, const Visit& visit) {
    for (int left = 0; left < count; ++left) {
      const unsigned others = unread & ~(1U << left);
      if (has_several(others)) continue;
      for_each_bit(others != 0 ? others : (1U << count) - 1, [&](int right) {
        --work_left_;
        for (const ShiftAdd& form : binary_forms_) {
          visit(with_operands(form, left, right), sum(form, left, right));
        }
      });
    }
  }

  void offer(std::span<const ShiftAdd> last_steps) {
    work_left_ -= work_of_a_chain;
    Chain chain{{steps_.begin(), steps_.begin() + length_ - std::ssize(last_steps)}, {length_}};
    chain.steps.insert(chain.steps.end(), last_steps.begin(), last_steps.end());
    shortlist_.offer(chain);
  }

  int bits_;
  std::vector<ShiftAdd> binary_forms_;
  Shifts negate_;
  Bits target_;
  int target_digits_;
  int least_adders_;
  std::int64_t most_work_;
  std::int64_t allowance_ = 0;
  std::int64_t work_left_ = 0;
  Shortlist& shortlist_;
  int length_ = 0;
  std::array<ShiftAdd, deepest> steps_{};
  std::array<Bits, deepest + 1> values_{};
  std::array<Filter, deepest + 1> sums_{};  // by count: of the steps on two of so many values
};

}  // namespace

int search_steps(const StepForms& forms, std::uint64_t constant, int least_steps, int most_steps,
                 std::int64_t most_work, Shortlist& shortlist) {
  // A last shift may be one of the steps that search_graphs() counted.
  StepSearch search(forms, constant, least_steps - (constant % 2 == 0 ? 1 : 0), most_work,
                    shortlist);
  int length = least_steps;
  while (length <= std::min(most_steps, deepest) && search.run(length)) ++length;
  return length;
}

}  // namespace byconst
