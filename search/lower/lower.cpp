#include "search/lower/lower.hpp"

#include <algorithm>
#include <bit>

#include "search/lower/housekeeping.hpp"
#include "search/lower/registers.hpp"
#include "search/lower/schedule.hpp"

namespace byconst {
namespace {

using Pool = SelectionStyle::Pool;

constexpr int all_constants = 1 << 16;
constexpr std::size_t longest_reordered = 300;  // list scheduling is quadratic

// Whether every load can reach the pool that follows the function.
bool reaches_literals(const Isa& isa, const Lowered& lowered) {
  const int reach = isa.family == Family::thumb1 ? 1000 : 4000;
  return lowered.cost.bytes <= reach ||
         std::ranges::none_of(lowered.program, [](const Instruction& instruction) {
           return !instruction.operands.empty() &&
                  instruction.operands.back().kind == Operand::Kind::literal;
         });
}

// With length as the goal, a shorter program is not bought with a register.
Rank rank_of(const Cost& cost, Goal goal, int registers) {
  const auto [first, second, third] = ranking(cost, goal);
  return goal == Goal::length ? Rank{first, registers, second, third}
                              : Rank{first, second, third, registers};
}

void keep_better(std::optional<Lowered>& best, std::optional<Lowered> other) {
  if (other && (!best || other->rank < best->rank)) best = std::move(other);
}

bool same_steps(const Selection& a, const Selection& b) {
  return std::ranges::equal(a.steps, b.steps, [](const Step& x, const Step& y) {
    return x.instruction.row == y.instruction.row &&
           x.instruction.operands == y.instruction.operands;
  });
}

}  // namespace

Lowering::Lowering(const Hardware& machine, Type argument, Type result, int result_count)
    : machine_(&machine),
      signature_(machine.isa->signature(argument, result, result_count)),
      savable_(savable_registers(*machine.isa)) {
  const bool stored = signature_.result_array.exists();
  delivery_ = {stored ? std::min(result.bits, machine.word) : signature_.results[0][0].bits,
               static_cast<int>(signature_.argument.size()), stored};
  const Goal goal = machine.settings.goal;
  const bool pool =
      goal == Goal::length || (goal == Goal::size && machine.isa->family == Family::thumb2);
  likeliest_.literals = pool ? Pool::preferred : Pool::last_resort;
}

// Saves one more register at a time, for as long as values crowd each other.
std::optional<Lowered> Lowering::finish(const Selection& selection) const {
  const Isa& isa = *machine_->isa;
  RegisterPlan plan{.pool = isa.scratch, .output_bits = std::min(delivery_.bits, isa.word_bits)};
  for (const Register reg : signature_.argument) plan.inputs.push_back(reg.number);
  if (delivery_.stored) plan.inputs.push_back(signature_.result_array.number);
  RegisterSet outputs = 0;
  for (const auto& result : signature_.results) {
    for (const Register reg : result)
      outputs |= RegisterSet{1} << plan.outputs.emplace_back(reg.number);
  }

  std::optional<Lowered> best;
  RegisterSet saved = 0;
  for (std::size_t count = 0;; ++count) {
    auto done = assign_registers(isa, selection, plan);
    if (done && add_frame(isa, done->program, saved & done->written, done->slots)) {
      polish(isa, done->program);
      const Cost cost = price(*machine_->cpu, done->program);
      keep_better(best, Lowered{std::move(done->program), cost,
                                rank_of(cost, machine_->settings.goal,
                                        std::popcount(done->written & ~outputs))});
    }
    if ((done && !done->crowded) || count == savable_.size()) return best;
    saved |= RegisterSet{1} << plan.pool.emplace_back(savable_[count]);
  }
}

std::optional<Lowered> Lowering::lower(const Sketch& sketch, bool thorough) const {
  std::optional<Lowered> best;
  std::vector<Selection> tried;
  const auto try_orders = [&](const Selection& selection) {
    const std::size_t earlier = tried.size();
    for (const Order order : {Order::as_selected, Order::by_latency, Order::by_pressure,
                              Order::as_sketched, Order::outputs_last}) {
      const bool stalls =
          order == Order::by_latency && !machine_->cpu->out_of_order &&
          machine_->cpu->timing(Timing::load).latency > machine_->cpu->timing(Timing::load).issue;
      if (order != Order::as_selected &&
          (!(thorough || stalls) || selection.steps.size() > longest_reordered))
        continue;
      Selection ordered = reorder(selection, *machine_->cpu, order);
      if (std::ranges::any_of(tried,
                              [&](const Selection& other) { return same_steps(other, ordered); })) {
        if (tried.size() == earlier) return;
        continue;
      }
      tried.push_back(ordered);
      for (const int hoisted : {0, 1, 2, 4, all_constants}) {
        if (hoisted > 0 && !machine_->settings.hoist) break;
        hoist_constants(ordered, hoisted);
        auto lowered = finish(ordered);
        if (lowered && reaches_literals(*machine_->isa, *lowered))
          keep_better(best, std::move(lowered));
      }
    }
  };
  const auto attempt = [&](SelectionStyle style) {
    const Selection selection = select_instructions(sketch, delivery_, style);
    try_orders(selection);
    style.derives = false;
    if (selection.has_derived) try_orders(select_instructions(sketch, delivery_, style));
  };
  attempt(likeliest_);
  if (!best) attempt({.literals = Pool::never});
  for (int variant = 0; thorough && variant < (sketch.outputs.size() > 1 ? 16 : 8); ++variant) {
    attempt({.literals = variant % 2 == 0 ? Pool::last_resort : Pool::preferred,
             .shares = (variant & 2) == 0,
             .last_output_first = (variant & 8) != 0 && !delivery_.stored,
             .pairs_stores = (variant & 8) != 0 && delivery_.stored,
             .fuse = (variant & 4) == 0});
  }
  if (thorough && machine_->has_few_registers)
    attempt({.literals = Pool::preferred, .shares_bytes = false});
  return best;
}

Score Lowering::score_of(const Cost& cost) const {
  const auto [first, second, third] = ranking(cost, machine_->settings.goal);
  return 16 * first + second;
}

Score Lowering::unit() const {
  const int bytes =
      machine_->isa->family == Family::a32 || machine_->isa->family == Family::aarch64 ? 4 : 2;
  return score_of({1, 1, bytes}) /
         (machine_->settings.goal == Goal::speed ? std::min(machine_->cpu->issue_width, 2) : 1);
}

Score Lowering::score(const Sketch& sketch, int bits) const {
  const Isa& isa = *machine_->isa;
  RegisterPlan plan{isa.scratch};
  plan.pool.insert(plan.pool.end(), savable_.begin(), savable_.end());
  plan.inputs = plan.pool;
  plan.output_bits = bits;
  int input_count = 0;
  for (Word word = 0; word < sketch.size(); ++word) {
    if (sketch[word].op == Operation::input)
      input_count = std::max(input_count, static_cast<int>(sketch[word].value) + 1);
  }
  if (isa.family == Family::thumb1) std::ranges::sort(plan.inputs);
  Selection selection = select_instructions(sketch, {bits, input_count}, likeliest_);
  // A fragment too wide for the registers is priced as if they were enough.
  Program program;
  auto done = input_count < std::ssize(plan.pool) - 2 && !machine_->settings.hoist
                  ? assign_registers(isa, selection, plan)
                  : std::nullopt;
  if (done) {
    program = std::move(done->program);
    polish(isa, program);
  } else {
    hoist_constants(selection, machine_->settings.hoist ? all_constants : 0);
    for (Step& step : selection.steps) {
      if (step.skip) program.push_back(std::move(*step.skip));
      program.push_back(std::move(step.instruction));
    }
  }
  return score_of(price(*machine_->cpu, program));
}

}  // namespace byconst
