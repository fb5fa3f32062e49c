#include "machine/cost.hpp"

#include <algorithm>
#include <boost/container/small_vector.hpp>

#include "core/bits.hpp"
#include "machine/scoreboard.hpp"

namespace byconst {
namespace {

class LiteralPool {
 public:
  // The bytes by which the pool grows to hold the instruction's literal, if it has one.
  int add(const Instruction& instruction) {
    if (instruction.operands.empty()) return 0;
    const Operand& last = instruction.operands.back();
    if (last.kind != Operand::Kind::literal) return 0;
    const int bits = instruction.operands.front().reg.bits;
    const std::pair entry{static_cast<std::uint64_t>(last.value & low_mask(bits)), bits};
    if (std::ranges::find(entries_, entry) != entries_.end()) return 0;
    entries_.push_back(entry);
    return bits / 8;
  }

 private:
  boost::container::small_vector<std::pair<std::uint64_t, int>, 32> entries_;
};

}  // namespace

Cost price(const Cpu& cpu, const Program& program) {
  Cost cost;
  Scoreboard scoreboard(cpu);
  LiteralPool pool;
  const auto is_predicate = [&](std::size_t i) {
    return skips_next(program, i) && scoreboard.predicates(effects(program[i + 1]));
  };
  for (std::size_t i = 0; i < program.size(); ++i) {
    const Instruction& instruction = program[i];
    if (instruction.hoisted) {
      scoreboard.hoist(effects(instruction));
      continue;
    }
    if (i > 0 && is_predicate(i - 1)) {
      scoreboard.run_predicated(effects(program[i - 1]), effects(instruction));
    } else if (!is_predicate(i)) {
      scoreboard.run(effects(instruction));
    }
    ++cost.length;
    cost.bytes += encoded_bytes(instruction) + pool.add(instruction);
  }
  cost.cycles = scoreboard.cycles();
  return cost;
}

bool is_constant_time(const Cpu& cpu, const Program& program) {
  return std::ranges::none_of(program, [&](const Instruction& instruction) {
    return flow(instruction) == Flow::jump ||
           (!instruction.hoisted && cpu.timing(effects(instruction).timing).data_dependent);
  });
}

}  // namespace byconst
