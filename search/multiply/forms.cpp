#include "search/multiply/forms.hpp"

#include <map>
#include <mutex>

#include "machine/select/selection.hpp"

namespace byconst {
namespace {

// Asks the set's rules which forms take one instruction.
StepForms probe(const Cpu& cpu) {
  const Hardware machine(cpu, {.goal = Goal::length});
  StepForms forms;
  for (int shift = 1; shift < machine.word; ++shift) {
    Sketch sketch(machine);
    const Word plain = sketch.input(0);
    const Word scaled = sketch.shift(Operation::shl, sketch.input(1), shift);
    const auto add_if_one = [&](Shifts& form, Word step) {
      sketch.outputs = {step};
      form |= Shifts{select_instructions(sketch, {machine.word, 2}).steps.size() == 1} << shift;
    };
    add_if_one(forms.add, sketch.add(plain, scaled));
    add_if_one(forms.subtract, sketch.sub(plain, scaled));
    add_if_one(forms.reverse, sketch.sub(scaled, plain));
    add_if_one(forms.negate, sketch.negate(scaled));
  }
  return forms;
}

}  // namespace

StepForms step_forms(const Cpu& cpu, int bits) {
  if (cpu.isa->is_model) return unbounded_forms;
  // In several words, a shift is a step of its own.
  if (bits > cpu.isa->word_bits) return {.bits = std::min(bits, 64)};
  static std::mutex mutex;
  static std::map<const Isa*, StepForms> probed;
  const std::scoped_lock lock(mutex);
  const auto [place, is_new] = probed.try_emplace(cpu.isa);
  if (is_new) place->second = probe(cpu);
  StepForms forms = place->second;
  forms.bits = bits;
  return forms;
}

}  // namespace byconst
