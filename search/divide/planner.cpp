#include "search/divide/planner.hpp"

#include <algorithm>
#include <array>

#include "search/divide/steps.hpp"

namespace byconst {
namespace {

constexpr Score no_limit = 1 << 24;

struct StepRow {
  void (*run)(Stage&);
  int least_instructions;        // it is not tried where a plan must be shorter
  bool works_by_stages = false;  // and so takes more, the more words and bits there are
};

constexpr auto step_table = std::to_array<StepRow>({
    {steps::mask_low_bits, 0},
    {steps::count_thresholds, 0},
    {steps::multiply_and_shift, 0},
    {steps::multiply_by_inverse, 0},
    {steps::hardware_divide, 0},
    {steps::peel_offset, 0},
    {steps::negate, 0},
    {steps::remainder_from_quotient, 1},
    {steps::subtract_if_above, 1},
    {steps::shift_out_zeros, 2},
    {steps::round_after_shift, 2},
    {steps::move_range, 2},
    {steps::multiply_first, 2},
    {steps::peel_whole_part, 2},
    {steps::add_bias, 2},
    {steps::mask_both_signs, 2},
    {steps::multiply_wide_and_shift, 2},
    {steps::shift_between_digits, 2},
    {steps::remainder_from_fraction, 2},
    {steps::by_complement, 3},
    {steps::by_magnitude, 4},
    {steps::multiply_in_two_parts, 4},
    {steps::multiply_by_words, 5},
    {steps::fold_around, 4},
    {steps::add_digits, 6},
    {steps::fold, 4},
    {steps::estimate_and_correct, 3, true},
    {steps::periodic_series, 8},
    {steps::long_division, 4, true},
    {steps::quotient_from_remainder, 10},
});

// Whether `easy` is `hard` on a part of its range.
bool is_easier(const Division& easy, const Division& hard) {
  if (!hard.range.holds(easy.range)) return false;
  Division widened = easy;
  widened.range = hard.range;
  return !(widened < hard) && !(hard < widened);
}

Score best_certain(const std::vector<Plan>& plans) {
  Score best = no_limit;
  for (const Plan& plan : plans) best = plan.certain ? std::min(best, plan.score) : best;
  return best;
}

Score bound_of(const std::vector<Plan>& plans, Score limit, Score slack) {
  return std::min(limit, best_certain(plans) + slack + 1);
}

// The best `count` certain plans, and any others that score better.
std::vector<Plan> best_of(std::vector<Plan>& plans, Score limit, std::size_t count) {
  std::ranges::stable_sort(plans, {}, &Plan::score);
  std::vector<Plan> best;
  std::size_t certain = 0;
  for (const Plan& plan : plans) {
    if (plan.score >= limit || certain == count) break;
    certain += plan.certain ? 1 : 0;
    best.push_back(plan);
  }
  return best;
}

}  // namespace

Planner::Planner(SearchContext& shared)
    : context(shared), estimator(shared.machine, shared.lowering), unit_(shared.lowering.unit()) {}

bool Planner::is_worth_keeping(const BigInt& factor) const {
  const Hardware& machine = context.machine;
  return estimator.multiplies_cheaply() && !machine.multiplies_long &&
         bit_length(factor) > machine.word / 3;
}

Score Planner::guess(const Division& division) const {
  return estimator.division(bit_length(division.quotients().width()),
                            context.machine.words_for(bits_for(division.range)),
                            division.bias != 0);
}

void Planner::follow(Stage& stage, Score limit, Score slack) {
  std::vector<Stage::Reduction> reductions = std::exchange(stage.reductions_, {});
  std::ranges::stable_sort(reductions, {}, &Stage::Reduction::outlook);
  std::vector<std::pair<const Division*, Score>> floors;  // what the rest of each costs at least
  for (const Stage::Reduction& reduction : reductions) {
    const Score left = bound_of(stage.plans_, limit, slack) - reduction.score;
    const bool hopeless = left <= 0 || std::ranges::any_of(floors, [&](const auto& floor) {
                            return floor.second >= left && is_easier(*floor.first, reduction.next);
                          });
    const std::vector<Plan> rests =
        hopeless ? std::vector<Plan>{} : search(reduction.next, left, slack / 2);
    floors.emplace_back(&reduction.next, rests.empty() ? left : rests[0].score);
    if (best_certain(rests) == no_limit) stage.reductions_.push_back(reduction);
    for (const Plan& rest : rests) {
      Plan plan{reduction.score + rest.score, rest.methods, nullptr, rest.certain};
      if (!reduction.method.empty()) plan.methods.insert(plan.methods.begin(), reduction.method);
      plan.build = [head = reduction.build, tail = rest.build](Arithmetic& math, const Number& v) {
        return head(math, v, tail);
      };
      stage.plans_.push_back(std::move(plan));
    }
  }
}

std::vector<Plan> Planner::search(const Division& division, Score limit, Score slack) {
  std::unique_ptr<Stage>& place = stages_[division];
  if (!place) {
    place = std::make_unique<Stage>(*this, division);
    place->steps_run_.assign(step_table.size(), steps::simplify(*place));
  }
  Stage& stage = *place;
  const auto bound = [&] { return bound_of(stage.plans_, limit, slack); };
  if (!stage.open_ && bound() > stage.searched_below_) {
    stage.open_ = true;
    for (std::size_t i = 0; i < step_table.size(); ++i) {
      const Score least = step_table[i].least_instructions * unit_ +
                          (step_table[i].works_by_stages ? guess(division) / 3 : 0);
      if (stage.steps_run_[i] || least >= bound()) continue;
      stage.steps_run_[i] = true;
      step_table[i].run(stage);
    }
    follow(stage, limit, slack);
    stage.searched_below_ = bound();
    stage.open_ = false;
  }
  return best_of(stage.plans_, bound(), 1 + slack * (2 + 3 * context.level()) / unit_);
}

Plan Planner::best_plan(const Division& division) { return search(division, no_limit, 0).back(); }

std::vector<Plan> Planner::plans(const Division& division) {
  series.allow_deep_searches(6 << std::min(context.level(), 8));
  // Prices of several words are rougher, since registers run short. With a multiplier there are so
  // few plans that more can be kept.
  const bool is_wide = context.machine.words_for(bits_for(division.range)) > 1;
  return search(
      division, no_limit,
      unit_ * (1 + context.level()) * (is_wide || estimator.multiplies_cheaply() ? 2 : 1));
}

}  // namespace byconst
