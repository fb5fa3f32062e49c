// Every selection rule is forced on random instances of its pattern, and its rows must compute
// them.
#include <fmt/format.h>

#include <set>
#include <sstream>

#include "machine/definition.hpp"
#include "machine/select/rules.hpp"
#include "tests/lower/sketches.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

std::string text_of(const Sketch& sketch) {
  std::string text;
  for (Word word = 0; word < sketch.size(); ++word) {
    text += fmt::format("{}: op{}({}; {:#x}) ", word, static_cast<int>(sketch[word].op),
                        fmt::join(sketch[word].args, ", "), sketch[word].value);
  }
  return text + fmt::format("gives {}", sketch.outputs[0]);
}

// False if the rule did not apply.
bool check_instance(const Hardware& machine, const Rule& rule, std::mt19937_64& random) {
  Sketch sketch(machine);
  SketchMaker maker(sketch, random);
  sketch.outputs = {maker.user_of(maker.instance(rule.pattern))};
  if (random() % 4 == 0) sketch.outputs.push_back(static_cast<Word>(random() % sketch.size()));
  const Operation last = sketch[sketch.outputs.back()].op;
  if (last >= Operation::umull && last < Operation::part) return false;
  const int bits = random() % 2 == 0 ? machine.narrow : machine.word;
  const Picks picks{
      .swaps = {{nullptr, &rule}}, .lists_offers = true, .has_pool = random() % 4 != 0};
  INFO(machine.cpu->name << ": " << rule.identity << "\n"
                         << bits << " bits of " << text_of(sketch));
  const Selection selection = select_instructions(sketch, {bits, 1}, picks);
  if (!std::ranges::contains(selection.rules, &rule)) return false;
  const auto assigned = assign_registers(*machine.isa, selection, plan_for(*machine.isa, sketch));
  if (!assigned) return false;
  if (const auto x = disagreement(sketch, *assigned, bits))
    FAIL("wrong at " << *x << ": " << listing(*machine.isa, assigned->program));
  return true;
}

TEST_CASE("every rule computes its pattern") {
  constexpr int enough = 40;
  constexpr int most_tries = 4000;
  std::map<const Rule*, int> checked;
  const char* name = GENERATE("arm1176 cortex-m4 cortex-m7", "cortex-m0", "cortex-a53 neoverse-n1",
                              "rv32im sifive-u74", "zen3");
  std::istringstream names(name);
  std::mt19937_64 random(Catch::rngSeed());
  for (std::string cpu; names >> cpu;) {
    const Hardware machine(find_cpu(cpu), {});
    for (const Rule& rule : machine.isa->definition->rules().all()) {
      int count = 0;
      for (int tries = 0; count < enough && tries < most_tries; ++tries)
        count += check_instance(machine, rule, random) ? 1 : 0;
      checked[&rule] += count;
    }
  }
  for (const auto& [rule, count] : checked) {
    INFO(name << ": " << rule->identity);
    CHECK(count > 0);
  }
}

TEST_CASE("the CPUs above have the rules of every set") {
  std::set<const Rules*> all;
  for (const Family* family : all_families()) {
    const Isa& isa = Isa::get(*family, 0);
    if (!isa.is_model) all.insert(&isa.definition->rules());
  }
  CHECK(all.size() == 5);
}

}  // namespace
}  // namespace byconst::test
