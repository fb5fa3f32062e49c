// The part of a Selector that finds the rules which apply, and takes one.
#include <algorithm>
#include <stdexcept>

#include "machine/select/selector.hpp"

namespace byconst {

using patterns::Pattern;
using patterns::Sharing;

Selector::Rehearsal::Rehearsal(Selector& selector)
    : selector_(selector),
      was_rehearsal_(std::exchange(selector.is_rehearsal_, true)),
      was_refused_(std::exchange(selector.is_refused_, false)),
      value_end_(selector.selection_.value_end) {}

Selector::Rehearsal::~Rehearsal() {
  selector_.is_rehearsal_ = was_rehearsal_;
  selector_.is_refused_ = was_refused_;
  selector_.selection_.value_end = value_end_;
}

bool Selector::matches(const Pattern& pattern, Word word) {
  const SketchNode& self = sketch[word];
  if (!pattern.admits(self.op) || pattern.value.value_or(self.value) != self.value) return false;
  if (pattern.sharing == Sharing::none ? !is_own(word)
                                       : pattern.sharing == Sharing::unmade && is_covered(word))
    return false;
  const auto bind = [](int& place, int found) {
    return (place < 0 ? place = found : place) == found;
  };
  if (pattern.variable >= 0 && !bind(match_.words[pattern.variable], word)) return false;
  if (pattern.amount >= 0 && !bind(match_.amounts[pattern.amount], amount(word))) return false;
  return pattern.operands.empty() ||
         std::ranges::equal(pattern.operands, self.args,
                            [this](const Pattern& part, Word one) { return matches(part, one); });
}

bool Selector::binds(const Rule& rule) {
  match_.words.fill(-1);
  match_.amounts.fill(-1);
  return (rule.want == Want::constant || matches(rule.pattern, match_.root)) &&
         (!rule.condition || rule.condition(*this));
}

bool Selector::has_rows(const Rule& rule) {
  return can([&] { rule.write(*this); });
}

// The last rule of all is for whatever is left, and needs no rehearsal.
const Rule& Selector::first_rule(std::span<const Rule* const> rules) {
  for (const bool admits_rare : {false, true}) {
    for (const Rule* rule : rules) {
      if (!binds(*rule) || (!admits_rare && rule->is_rare && rule->is_rare(*this))) continue;
      if ((rule == rules.back() && !rule->condition) || has_rows(*rule)) return *rule;
    }
  }
  throw std::logic_error("no rule covers an operation of a sketch");
}

// It leaves the variables bound for that rule.
const Rule& Selector::chosen_rule(std::span<const Rule* const> rules) {
  const Rule* taken = &first_rule(rules);
  if (picks_.swaps.empty() && !picks_.lists_offers) return *taken;
  const auto applies = [&](const Rule* rule) { return binds(*rule) && has_rows(*rule); };
  for (const Swap& swap : picks_.swaps) {
    if ((swap.from == taken || swap.from == nullptr) &&
        swap.site.value_or(covering_) == covering_ && std::ranges::contains(rules, swap.to) &&
        applies(swap.to))
      taken = swap.to;
  }
  if (picks_.lists_offers) {
    selection_.rules.push_back(taken);
    for (const Rule* rule : rules) {
      const bool is_offered = rule != taken && applies(rule);
      if (is_offered) selection_.offers.push_back({taken, rule, covering_});
      if (rule->is_best && (is_offered || rule == taken)) break;
    }
  }
  binds(*taken);
  return *taken;
}

Operand Selector::decide(Want want, Operation root_op, const Match& wanted) {
  const Match outer = std::exchange(match_, wanted);
  const Operand made = chosen_rule(rules_.of(want, root_op)).write(*this);
  match_ = outer;
  return made;
}

Operand Selector::cover(Want want, Ref word, int of_bits) {
  if (is_rehearsal_) return fresh(of_bits);
  return decide(want, node(word).op, {(*this)[word], of_bits});
}

Operand Selector::operator()(Ref word, int of_bits) {
  if (is_rehearsal_) return fresh(of_bits);
  const Word index = (*this)[word];
  const SketchNode& self = sketch[index];
  if (self.op == Operation::constant) return constant(self.value, of_bits);
  const bool is_extension = self.op == Operation::zext || self.op == Operation::sext;
  if (is_extension && demand(index) <= amount(index)) return (*this)(self.args[0], of_bits);
  if (!is_covered(index)) {
    const Word outer = std::exchange(covering_, index);
    if (self.op == Operation::input) {
      facts_[index].reg = fresh(word_bits).reg;
      selection_.inputs[self.value] = facts_[index].reg.number;
    } else if (self.op == Operation::part) {
      cover(Want::value, self.args[0], word_bits);
    } else {
      facts_[index].reg = cover(Want::value, index, width(index)).reg;
    }
    covering_ = outer;
  }
  return viewed(facts_[index].reg, of_bits);
}

void Selector::set_part(int index, const Operand& made) {
  if (!is_rehearsal_) facts_[root() + 1 + index].reg = made.reg;
}

Operand Selector::operand(std::string_view instruction, Ref word, int of_bits) {
  if (is_rehearsal_) return fresh(of_bits);
  return decide(Want::operand, node(word).op, {(*this)[word], of_bits, instruction});
}

Condition Selector::flags(Ref comparison) {
  if (is_rehearsal_) return Condition::eq;
  const auto condition =
      static_cast<Condition>(cover(Want::flags, comparison, width(comparison)).value);
  held_flags_ = {(*this)[comparison], condition, step_count()};
  return condition;
}

Operand Selector::constant(std::uint64_t number, int of_bits) {
  if (is_rehearsal_) return fresh(of_bits);
  const std::size_t first = step_count();
  const Match wanted{.bits = of_bits,
                     .value = number & static_cast<std::uint64_t>(low_mask(of_bits))};
  const Register made = decide(Want::constant, Operation::constant, wanted).reg;
  const auto is_made = [&](const Held& held) { return held.reg.number == made.number; };
  if (std::ranges::none_of(constants_, is_made)) {
    const Match outer = std::exchange(match_, wanted);
    constants_.push_back({held_value(), made});
    match_ = outer;
  }
  for (Selected& step : std::span(selection_.steps).subspan(first))
    step.constant = static_cast<int>(constants_.size());
  return viewed(made, of_bits);
}

Operand Selector::derived_from(Register known) {
  selection_.has_derived |= !is_rehearsal_;
  return viewed(known, word_bits);
}

}  // namespace byconst
