// The register allocator, the scheduler, and the choice among rules.
#include "search/lower/lower.hpp"

#include "search/lower/schedule.hpp"
#include "tests/lower/sketches.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

using enum Operation;

constexpr std::array orders{Order::as_selected, Order::as_sketched, Order::by_latency,
                            Order::by_pressure, Order::outputs_last};

// Each of `count` values is read again only after all have been made.
Sketch crowd(const Hardware& machine, int count) {
  Sketch sketch(machine);
  std::vector<Word> values{sketch.input(0)};
  for (int n = 1; n < count; ++n)
    values.push_back(sketch.add(values.back(), sketch.shift(lsr, values.back(), n)));
  Word mixed = values.back();
  for (int n = count - 1; n-- > 0;) mixed = sketch.apply(bit_xor, mixed, values[n]);
  sketch.outputs = {mixed};
  return sketch;
}

Selection selected(const Sketch& sketch) {
  return select_instructions(sketch, {sketch.machine().word, 1});
}

Assignment assigned(const Sketch& sketch, const Selection& selection) {
  return assign_registers(*sketch.machine().isa, selection, plan_for(*sketch.machine().isa, sketch))
      .value();
}

TEST_CASE("registers: what fits is neither moved nor spilled, and what does not is spilled") {
  const Hardware machine(
      find_cpu(GENERATE("cortex-m0", "cortex-m4", "rv32i", "cortex-a53", "zen3")), {});
  const Sketch few = crowd(machine, 3);
  const Assignment roomy = assigned(few, selected(few));
  CHECK((roomy.slots == 0 && !roomy.crowded));
  if (!machine.multiplies_by_immediate) CHECK(roomy.program.size() == selected(few).steps.size());
  CHECK(!disagreement(few, roomy, machine.word));

  const Sketch many = crowd(machine, 24);
  const Assignment tight = assigned(many, selected(many));
  CHECK(tight.crowded);
  CHECK(tight.slots >= 24 - std::ssize(machine.isa->scratch));
  CHECK(tight.slots < 24);
  CHECK(!disagreement(many, tight, machine.word));
  for (const std::uint16_t reg : machine.isa->saved) CHECK((tight.written >> reg & 1) == 0);
}

TEST_CASE("registers: outputs that lie in each other's places change over") {
  const Hardware machine(find_cpu("cortex-m0"), {});
  Sketch sketch(machine);
  const Word x = sketch.input(0);
  sketch.outputs = {sketch.shift(lsr, x, 3), x};
  const Assignment done = assigned(sketch, selected(sketch));
  CHECK(done.program.size() == 2);
  CHECK(!disagreement(sketch, done, 32));
}

TEST_CASE("registers: a pool too small for one instruction is refused") {
  const Hardware machine(find_cpu("rv32i"), {});
  const Sketch sketch = crowd(machine, 3);
  RegisterPlan plan = plan_for(*machine.isa, sketch);
  plan.pool = plan.inputs;
  CHECK(!assign_registers(*machine.isa, selected(sketch), plan));
}

TEST_CASE("every order of a random sketch computes it, with its flags and its fixed registers") {
  const Hardware machine(
      find_cpu(GENERATE("arm1176", "cortex-m0", "cortex-m7", "sifive-u74", "cortex-a53", "zen3")),
      {});
  std::mt19937_64 random(Catch::rngSeed());
  int refused = 0;
  for (int turn = 0; turn < 300; ++turn) {
    Sketch sketch(machine);
    SketchMaker maker(sketch, random);
    sketch.outputs = {maker.any(5), maker.any(3)};
    const Selection selection = selected(sketch);
    for (const Order order : orders) {
      const Selection ordered = reorder(selection, *machine.cpu, order);
      const auto done = assign_registers(*machine.isa, ordered, plan_for(*machine.isa, sketch));
      refused += done ? 0 : 1;
      if (!done) continue;
      INFO(machine.cpu->name << ": " << listing(*machine.isa, done->program));
      REQUIRE(ordered.steps.size() == selection.steps.size());
      REQUIRE(!disagreement(sketch, *done, machine.word));
    }
  }
  CHECK(refused < 15);  // the scratch registers alone are seldom too few for one instruction
}

TEST_CASE("scheduling: other work fills the wait for a product") {
  const Hardware machine(find_cpu("arm1176"), {});
  Sketch sketch(machine);
  const Word x = sketch.input(0);
  const Word waiting = sketch.add(sketch.apply(bit_or, sketch.apply(mul, x, x), x), x);
  const Word other = sketch.apply(bit_xor, sketch.add(x, sketch.constant(5)), x);
  sketch.outputs = {sketch.sub(waiting, other)};
  const auto cycles = [&](Order order) {
    return price(*machine.cpu,
                 assigned(sketch, reorder(selected(sketch), *machine.cpu, order)).program)
        .cycles;
  };
  CHECK(cycles(Order::by_latency) == cycles(Order::as_selected) - 2);
}

TEST_CASE("scheduling: values are read soon after they are made, if registers are short") {
  const Hardware machine(find_cpu("cortex-m0"), {});
  Sketch sketch(machine);
  std::vector<Word> parts;
  for (int n = 1; n <= 8; ++n) parts.push_back(sketch.shift(lsr, sketch.input(0), n));
  for (std::size_t n = 0; n + 1 < parts.size(); n += 2)
    parts.push_back(sketch.add(parts[n], parts[n + 1]));
  sketch.outputs = {parts.back()};
  const auto slots = [&](Order order) {
    return assigned(sketch, reorder(selected(sketch), *machine.cpu, order)).slots;
  };
  CHECK(slots(Order::as_sketched) > 0);
  CHECK(slots(Order::by_pressure) == 0);
}

TEST_CASE("scheduling: hoisted constants come first, and cost nothing") {
  const Hardware machine(find_cpu("rv32im"), {.hoist = true});
  Sketch sketch(machine);
  const Word half = sketch.shift(lsr, sketch.input(0), 1);
  sketch.outputs = {sketch.apply(mul, half, sketch.constant(0x1234'5678))};
  Selection selection = selected(sketch);
  hoist_constants(selection, 1);
  CHECK(selection.steps[0].instruction.hoisted);
  CHECK(price(*machine.cpu, assigned(sketch, selection).program).length == 2);
}

TEST_CASE("cost chooses among the rules that apply") {
  const Hardware machine(find_cpu("cortex-m0"), {});
  Sketch sketch(machine);
  const Word x = sketch.input(0);
  sketch.outputs = {sketch.apply(bit_xor, x, sketch.constant(0x3000))};
  const Lowering lowering(machine, {32, false}, {32, false}, 1);
  CHECK(mnemonic(lowering.lower(sketch, false)->program[0]) == "movs");
  CHECK(mnemonic(lowering.lower(sketch, true)->program[0]) == "ldr");
}

}  // namespace
}  // namespace byconst::test
