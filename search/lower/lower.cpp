#include "search/lower/lower.hpp"

#include <algorithm>
#include <bit>

#include "machine/definition.hpp"
#include "search/lower/housekeeping.hpp"
#include "search/lower/registers.hpp"
#include "search/lower/schedule.hpp"

namespace byconst {
namespace {

constexpr int all_constants = 1 << 16;
constexpr std::size_t most_swaps_tried = 32;
constexpr std::size_t longest_reordered = 300;  // list scheduling is quadratic

// Whether every load can reach the pool that follows the function.
bool reaches_literals(const Isa& isa, const Lowered& lowered) {
  return lowered.cost.bytes <= isa.definition->transfers.literal_reach ||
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

bool keep_better(std::optional<Lowered>& best, Lowered other) {
  if (best && best->rank <= other.rank) return false;
  best = std::move(other);
  return true;
}

// The same on every run, and so are its collisions.
struct Hash {
  void operator()(std::size_t part) {
    value = std::rotl((value ^ part) * 0x9E37'79B9'7F4A'7C15, 29);
  }
  std::size_t value = 1;
};

std::size_t hash_of(const Sketch& sketch, int bits) {
  Hash add;
  add(bits);
  for (Word word = 0; word < sketch.size(); ++word) {
    const SketchNode& node = sketch[word];
    add(static_cast<int>(node.op) << 16 | node.unsigned_bits << 8 | node.signed_bits);
    add(node.value);
    for (const Word operand : node.args) add(operand);
  }
  for (const Word output : sketch.outputs) add(output);
  return add.value;
}

std::size_t hash_of(const Isa& isa, const Selection& selection) {
  Hash add;
  for (const Selected& step : selection.steps) {
    add(step.instruction.row - isa.definition->rows.data());
    for (const Operand& operand : step.instruction.operands) {
      add(operand.value);
      add(std::size_t{operand.reg.number} << 24 | operand.index.number << 8 | operand.amount);
    }
    for (const Virtual source : step.sources) add(source);
  }
  return add.value;
}

}  // namespace

Lowering::Lowering(const Hardware& machine, Type argument, Type result, int result_count)
    : machine_(&machine),
      signature_(machine.isa->signature(argument, result, result_count)),
      savable_(savable_registers(*machine.isa)) {
  const bool stored = signature_.result_array.exists();
  delivery_ = {stored ? std::min(result.bits, machine.word) : signature_.results[0][0].bits,
               static_cast<int>(signature_.argument.size()), stored};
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

// The selections of one Sketch that have been priced, and the best of them.
class Lowering::Attempts {
 public:
  Attempts(const Lowering& lowering, const Sketch& sketch, bool thorough)
      : lowering_(lowering), machine_(*lowering.machine_), sketch_(sketch), thorough_(thorough) {}

  std::optional<Lowered> run() && {
    Picks picks{.lists_offers = thorough_};
    const bool has_derived = attempt(picks);
    if (has_derived) attempt({.lists_offers = thorough_, .derives_constants = false});
    if (!best_) attempt({.lists_offers = thorough_, .has_pool = false});
    if (!thorough_ || !best_) return std::move(best_);
    try_offers();
    picks = picks_;
    picks.derives_constants = !picks.derives_constants;
    attempt(picks);
    if (sketch_.outputs.size() > 1) {
      picks = picks_;
      (lowering_.delivery_.stored ? picks.pairs_stores : picks.last_output_first) = true;
      attempt(picks);
      try_offers();
    }
    return std::move(best_);
  }

 private:
  // Each alternative is tried at all its sites, then at each alone. One that helps is kept, and may
  // bring new ones.
  void try_offers() {
    for (std::size_t tries = 0; tries < most_swaps_tried; ++tries) {
      const std::optional<Swap> swap = next_offer();
      if (!swap) return;
      swaps_tried_.push_back(*swap);
      Picks picks = picks_;
      picks.swaps.push_back(*swap);
      attempt(picks);
    }
  }

  std::optional<Swap> next_offer() const {
    for (const bool everywhere : {true, false}) {
      for (const Swap& offer : offers_) {
        const Swap swap{offer.from, offer.to, everywhere ? std::nullopt : offer.site};
        const auto is_elsewhere = [&](const Swap& other) {
          return other.from == offer.from && other.to == offer.to && other.site != offer.site;
        };
        if ((everywhere || std::ranges::any_of(offers_, is_elsewhere)) &&
            !std::ranges::contains(swaps_tried_, swap))
          return swap;
      }
    }
    return std::nullopt;
  }

  // Whether a constant was made from another.
  bool attempt(const Picks& picks) {
    Selection selection = select_instructions(sketch_, lowering_.delivery_, picks);
    std::vector<Swap> offers = std::move(selection.offers);
    selection.rules.clear();
    if (try_orders(selection)) {
      picks_ = picks;
      offers_ = std::move(offers);
    }
    return selection.has_derived;
  }

  // Whether one of them is the best so far.
  bool try_orders(const Selection& selection) {
    const Cpu& cpu = *machine_.cpu;
    const bool loads_stall =
        !cpu.out_of_order && cpu.timing(Timing::load).latency > cpu.timing(Timing::load).issue;
    bool is_best = false;
    for (const Order order : {Order::as_selected, Order::by_latency, Order::by_pressure,
                              Order::as_sketched, Order::outputs_last}) {
      const bool is_worth_it = thorough_ || (order == Order::by_latency && loads_stall);
      if (order != Order::as_selected &&
          (!is_worth_it || selection.steps.size() > longest_reordered))
        continue;
      Selection ordered = reorder(selection, cpu, order);
      const std::size_t hash = hash_of(*machine_.isa, ordered);
      if (std::ranges::contains(tried_, hash)) {
        if (order == Order::as_selected) break;
        continue;
      }
      tried_.push_back(hash);
      is_best |= try_hoisting(ordered);
    }
    return is_best;
  }

  bool try_hoisting(Selection& selection) {
    bool is_best = false;
    for (const int hoisted : {0, 1, 2, 4, all_constants}) {
      if (hoisted > 0 && !machine_.settings.hoist) break;
      hoist_constants(selection, hoisted);
      auto lowered = lowering_.finish(selection);
      if (lowered && reaches_literals(*machine_.isa, *lowered))
        is_best |= keep_better(best_, std::move(*lowered));
    }
    return is_best;
  }

  const Lowering& lowering_;
  const Hardware& machine_;
  const Sketch& sketch_;
  bool thorough_;
  std::vector<std::size_t> tried_;
  std::vector<Swap> swaps_tried_;
  std::optional<Lowered> best_;
  Picks picks_;               // of the best
  std::vector<Swap> offers_;  // likewise
};

std::optional<Lowered> Lowering::lower(const Sketch& sketch, bool thorough) const {
  return Attempts(*this, sketch, thorough).run();
}

Score Lowering::score_of(const Cost& cost) const {
  const auto [first, second, third] = ranking(cost, machine_->settings.goal);
  // A slow divide must not outweigh the instructions or bytes that it saves.
  return 16 * first +
         (machine_->settings.goal == Goal::speed ? second : std::min(second, 2 * first));
}

Score Lowering::chained_unit() const {
  return score_of({1, 1, machine_->isa->definition->shortest_bytes});
}

Score Lowering::unit() const {
  return chained_unit() /
         (machine_->settings.goal == Goal::speed ? std::min(machine_->cpu->issue_width, 2) : 1);
}

Score Lowering::score(const Sketch& sketch, int bits) const {
  const auto [place, is_new] = scores_.try_emplace(hash_of(sketch, bits));
  if (is_new) place->second = fresh_score(sketch, bits);
  return place->second;
}

Score Lowering::fresh_score(const Sketch& sketch, int bits) const {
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
  if (machine_->has_few_registers) std::ranges::sort(plan.inputs);
  Selection selection = select_instructions(sketch, {bits, input_count});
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
    for (Selected& step : selection.steps) {
      if (step.skip) program.push_back(std::move(*step.skip));
      program.push_back(std::move(step.instruction));
    }
  }
  return score_of(price(*machine_->cpu, program));
}

}  // namespace byconst
