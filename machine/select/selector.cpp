// The part of a Selector that writes instructions, and delivers the outputs.
#include "machine/select/selector.hpp"

#include <algorithm>
#include <stdexcept>

#include "machine/definition.hpp"

namespace byconst {
namespace {

void list_values(Selected& step) {
  const auto note = [](auto& values, Virtual value) {
    if (!std::ranges::contains(values, value)) values.push_back(value);
  };
  for (const Tie& tie : step.ties) note(step.sources, tie.source);
  for (const Pin& pin : step.pins)
    pin.is_result ? note(step.results, pin.value) : note(step.sources, pin.value);
  for (const Use& use : step.effects.uses) {
    if (!use.reg.is_virtual()) continue;
    const bool is_result =
        use.written || std::ranges::contains(step.ties, use.reg.number, &Tie::result);
    is_result ? note(step.results, use.reg.number) : note(step.sources, use.reg.number);
  }
}

}  // namespace

Selector::Selector(const Sketch& source, const Picks& picks)
    : sketch(source),
      machine(source.machine()),
      word_bits(machine.word),
      narrow_bits(machine.narrow),
      rules_(machine.isa->definition->rules()),
      picks_(picks),
      facts_(source.size()) {
  selection_.steps.reserve(source.size());
}

void Selector::store_outputs(Operand array, int of_bits) {
  const Transfers& transfers = machine.isa->definition->transfers;
  const std::vector<Word>& outputs = sketch.outputs;
  int offset = 0;
  for (std::size_t i = 0; i < outputs.size(); ++i, offset += of_bits / 8) {
    const Operand first = (*this)(outputs[i], std::max(of_bits, narrow_bits));
    if (picks_.pairs_stores && of_bits == word_bits && i + 1 < outputs.size()) {
      const std::array operands{first, (*this)(outputs[i + 1], of_bits),
                                address(array.reg, offset)};
      if (allowed(transfers.store_pair, operands)) {
        emit(transfers.store_pair, operands);
        ++i;
        offset += of_bits / 8;
        continue;
      }
    }
    const auto store = [&] {
      return store_to(*machine.isa, first.reg, of_bits, address(array.reg, offset));
    };
    if (!store()) array = binary(transfers.advance, array, immediate(std::exchange(offset, 0)));
    selection_.steps.push_back({.instruction = store().value()});
  }
}

Selection Selector::run(const Delivery& delivery) {
  count_uses(delivery.bits);
  selection_.inputs.resize(delivery.input_count);
  const int read = std::max(delivery.bits, narrow_bits);
  Operand array;
  if (delivery.stored) {
    array = fresh(machine.isa->pointer_bits());
    selection_.inputs.emplace_back(array.reg.number);
  }
  if (picks_.last_output_first) (*this)(sketch.outputs.back(), read);
  if (delivery.stored) {
    store_outputs(array, delivery.bits);
  } else {
    for (const Word output : sketch.outputs)
      selection_.outputs.push_back((*this)(output, read).reg.number);
  }
  for (Selected& step : selection_.steps) {
    step.effects = effects(step.instruction);
    if (step.skip) step.effects = predicated(effects(*step.skip), step.effects);
    list_values(step);
  }
  return std::move(selection_);
}

Operand Selector::viewed(Register reg, int of_bits) const {
  return direct(view(reg, machine.has_views ? of_bits : word_bits));
}

Operand Selector::fresh(int of_bits) {
  return viewed({static_cast<Virtual>(selection_.value_end++)}, of_bits);
}

std::optional<Instruction> Selector::allowed(std::string_view name,
                                             std::span<const Operand> operands) const {
  auto instruction = machine.isa->match(name, operands);
  const bool restricted = machine.settings.no_mul || machine.settings.constant_time;
  if (instruction && restricted && !machine.allows(effects(*instruction).timing))
    instruction.reset();
  return instruction;
}

bool Selector::takes_immediate(std::string_view name, std::int64_t number) const {
  const std::array operands{viewed({Register::first_virtual}, bits()),
                            viewed({Register::first_virtual + 1}, bits()), immediate(number)};
  return allowed(name, operands) || allowed(name, std::span(operands).subspan(1));
}

Selected& Selector::emit(std::string_view name, std::span<const Operand> operands) {
  if (is_rehearsal_) {
    is_refused_ = is_refused_ || !allowed(name, operands);
    rehearsed_.instruction.operands.assign(operands.begin(), operands.end());
    rehearsed_.ties.clear();
    return rehearsed_;
  }
  auto instruction = machine.isa->match(name, operands);
  if (!instruction)
    throw std::logic_error("no row of " + std::string(name) + " takes the selected operands");
  Selected& step = selection_.steps.emplace_back();
  step.instruction = std::move(*instruction);
  step.word = covering_;
  return step;
}

Operand Selector::op(std::string_view name, int of_bits, OperandList sources) {
  std::array<Operand, 5> operands{fresh(of_bits)};
  std::ranges::copy(sources, operands.begin() + 1);
  emit(name, std::span(operands).first(sources.size() + 1));
  return operands[0];
}

Operand Selector::update(std::string_view name, const Operand& source, OperandList others,
                         bool commutes) {
  const Operand result = op(name, source.reg.bits, others);
  Selected& step = last();
  step.ties.push_back({result.reg.number, source.reg.number});
  step.commutes = commutes && step.instruction.operands.back().kind == Operand::Kind::reg;
  return result;
}

Operand Selector::binary(std::string_view name, const Operand& left, const Operand& right,
                         bool commutes) {
  const Operand result = direct({static_cast<Virtual>(selection_.value_end), left.reg.bits});
  if (allowed(name, std::array{result, left, right})) return op(name, left.reg.bits, {left, right});
  return update(name, left, {right}, commutes);
}

Selection select_instructions(const Sketch& sketch, const Delivery& delivery, const Picks& picks) {
  return Selector(sketch, picks).run(delivery);
}

}  // namespace byconst
