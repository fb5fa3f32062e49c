// One pass forwards, guided by one pass backwards: a value that will end in a given register,
// itself or through two-address instructions, takes that register if it can, and other values keep
// out of it. When no register is free, the value that is needed last makes room.
#include "search/lower/registers.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "search/lower/housekeeping.hpp"

namespace byconst {
namespace {

constexpr int nowhere = -1;
constexpr int never = 1 << 30;
constexpr RegisterSet any_register = ~RegisterSet{0};

RegisterSet only(int reg) { return RegisterSet{1} << reg; }

struct Life {
  int born = -1;
  int last_read = -1;
  int heir_dies = -1;  // the last read of whatever inherits its register through ties
  int wish = nowhere;  // the register where it, or its heir, has to be
  int reg = nowhere;
  int slot = nowhere;
  int bits = 64;            // how much of it a move has to copy
  RegisterSet shunned = 0;  // that an instruction which reads it needs for another value
  bool hoisted = false;
};

class Assigner {
 public:
  Assigner(const Isa& isa, const Selection& selection, const RegisterPlan& plan)
      : isa_(isa),
        selection_(selection),
        plan_(plan),
        lives_(selection.value_end),
        end_(static_cast<int>(selection.steps.size())) {
    holders_.fill(nowhere);
    done_.program.reserve(selection.steps.size() + 4);
    trace_lives();
    trace_wishes();
  }

  std::optional<Assignment> run() {
    for (std::size_t i = 0; i < selection_.inputs.size(); ++i) {
      if (selection_.inputs[i]) settle(*selection_.inputs[i], plan_.inputs[i]);
    }
    for (; now_ < end_ && !failed_; ++now_) place(selection_.steps[now_]);
    if (!failed_) deliver();
    return failed_ ? std::nullopt : std::optional(std::move(done_));
  }

 private:
  void trace_lives() {
    for (Life& life : lives_) life.bits = 0;
    for (int i = 0; i < end_; ++i) {
      const Selected& step = selection_.steps[i];
      for (const Virtual result : step.results) {
        lives_[result].born = i;
        lives_[result].last_read = i;
      }
      for (const Virtual source : step.sources) {
        Life& life = lives_[source];
        life.hoisted = life.born >= 0 && selection_.steps[life.born].instruction.hoisted &&
                       !step.instruction.hoisted;
        life.last_read = life.hoisted ? end_ : i;
        life.bits = std::max(life.bits, bits_read(step, source));
      }
    }
    for (const Virtual output : selection_.outputs) {
      if (output < Register::first_virtual) continue;
      lives_[output].last_read = end_;
      lives_[output].bits = std::max(lives_[output].bits, plan_.output_bits);
    }
  }

  static int bits_read(const Selected& step, Virtual source) {
    const auto tie = std::ranges::find(step.ties, source, &Tie::source);
    const auto pin = std::ranges::find(step.pins, source, &Pin::value);
    int bits = 0;
    for (const Use& use : step.effects.uses) {
      const int reg = use.reg.number;
      if (reg == source || (tie != step.ties.end() && reg == tie->result) ||
          (pin != step.pins.end() && reg == pin->real))
        bits = std::max<int>(bits, use.reg.bits);
    }
    return bits;
  }

  void trace_wishes() {
    reserved_from_.fill(never);
    const auto wish = [&](Virtual value, int reg) {
      if (value >= Register::first_virtual && lives_[value].wish == nowhere)
        lives_[value].wish = reg;
    };
    for (Life& life : lives_) life.heir_dies = life.last_read;
    for (std::size_t i = 0; i < plan_.outputs.size(); ++i)
      wish(selection_.outputs[i], plan_.outputs[i]);
    for (int i = end_; i-- > 0;) {
      const Selected& step = selection_.steps[i];
      for (const Pin& pin : step.pins) {
        reserve(pin.real, i);
        if (pin.is_result) continue;
        wish(pin.value, pin.real);
        for (const Virtual source : step.sources) {
          if (source != pin.value) lives_[source].shunned |= only(pin.real);
        }
      }
      for (const Tie& tie : step.ties) {
        const Virtual source = dying_source(step, tie, i);
        if (lives_[source].last_read != i) continue;
        lives_[source].heir_dies = lives_[tie.result].heir_dies;
        wish(source, lives_[tie.result].wish);
      }
    }
    for (const Life& life : lives_) {
      if (life.wish != nowhere && life.heir_dies == end_ && life.born >= 0)
        reserve(life.wish, life.born);
    }
  }

  void reserve(int reg, int from) { reserved_from_[reg] = std::min(reserved_from_[reg], from); }

  // Of the operands that may be overwritten, one that dies here; of two, the younger.
  Virtual dying_source(const Selected& step, const Tie& tie, int at) const {
    if (!step.commutes) return tie.source;
    const Virtual other = step.instruction.operands.back().reg.number;
    const auto merit = [&](Virtual value) {
      const Life& life = lives_[value];
      return std::tuple(life.last_read == at,
                        life.reg != nowhere && life.reg == lives_[tie.result].wish, life.born);
    };
    return merit(other) > merit(tie.source) ? other : tie.source;
  }

  void append(const std::optional<Instruction>& instruction) {
    failed_ = failed_ || !instruction;
    if (instruction) done_.program.push_back(*instruction);
  }

  void settle(Virtual value, int reg) {
    vacate(value);
    lives_[value].reg = reg;
    holders_[reg] = value;
  }

  void vacate(Virtual value) {
    if (lives_[value].reg != nowhere) holders_[lives_[value].reg] = nowhere;
    lives_[value].reg = nowhere;
  }

  void copy(int to, Virtual value) {
    const Life& life = lives_[value];
    done_.written |= only(to);
    append(life.reg != nowhere ? copy_register(isa_, to, life.reg, life.bits)
                               : load_slot(isa_, to, life.slot));
  }

  void move(Virtual value, int to) {
    copy(to, value);
    settle(value, to);
  }

  int free_register(Virtual value, RegisterSet allowed) const {
    const Life& life = lives_[value];
    const auto drawback = [&](int reg) {
      const bool in_the_way =
          reserved_from_[reg] < life.heir_dies || (life.shunned & only(reg)) != 0;
      const bool is_spent = (done_.written & only(reg)) != 0 || reg == plan_.inputs[0] ||
                            (!plan_.outputs.empty() && reg == plan_.outputs[0]);
      return std::tuple(reg != life.wish, in_the_way, !is_spent);
    };
    int best = nowhere;
    for (const int reg : plan_.pool) {
      if ((allowed & only(reg)) == 0 || holders_[reg] != nowhere) continue;
      if (life.hoisted &&
          std::ranges::count(plan_.outputs, reg) + std::ranges::contains(plan_.inputs, reg))
        continue;
      if (best == nowhere || drawback(reg) < drawback(best)) best = reg;
    }
    return best;
  }

  int next_read(Virtual value) const {
    int at = now_;
    while (at < end_ && !std::ranges::contains(selection_.steps[at].sources, value)) ++at;
    return at;
  }

  // Moves a value to another register or, failing that, to the stack.
  void evict(Virtual value) {
    Life& life = lives_[value];
    if (const int spare = free_register(value, ~busy_); spare != nowhere) return move(value, spare);
    done_.crowded = true;
    if (life.slot == nowhere) {
      const auto unused = std::ranges::find_if(
          slot_holders_, [&](Virtual holder) { return lives_[holder].last_read < now_; });
      life.slot = static_cast<int>(unused - slot_holders_.begin());
      unused == slot_holders_.end() ? slot_holders_.push_back(value) : void(*unused = value);
      done_.slots = static_cast<int>(slot_holders_.size());
      append(store_slot(isa_, life.reg, life.slot));
    }
    vacate(value);
  }

  // A register for `value`, which then counts as busy for this instruction.
  int claim(Virtual value, RegisterSet allowed, RegisterSet reusable = 0) {
    int reg = free_register(value, allowed & (~busy_ | reusable));
    if (reg == nowhere) {
      done_.crowded = true;
      for (const int other : plan_.pool) {
        if ((allowed & ~busy_ & only(other)) == 0 || holders_[other] == nowhere) continue;
        if (reg == nowhere || next_read(holders_[other]) > next_read(holders_[reg])) reg = other;
      }
      if (reg == nowhere) {
        failed_ = true;
        return plan_.pool[0];
      }
      evict(holders_[reg]);
    }
    busy_ |= only(reg);
    return reg;
  }

  static RegisterSet allowed_for(const Selected& step, Virtual value) {
    RegisterSet allowed = any_register;
    for (const Use& use : step.effects.uses) {
      if (use.reg.number == value) allowed &= use.allowed;
    }
    return allowed;
  }

  // An output that has to move anyway does so now, if it lies where a result of the step belongs.
  void make_way(const Selected& step) {
    for (const Virtual result : step.results) {
      const int place = lives_[result].wish;
      const int holder = place != nowhere ? holders_[place] : nowhere;
      if (holder == nowhere || lives_[holder].last_read != end_ || lives_[holder].hoisted) continue;
      const int home = lives_[holder].wish;
      if (home != nowhere && holders_[home] == nowhere) move(holder, home);
    }
  }

  // As with cdq and then idiv.
  bool next_pin_is_same(const Pin& pin) const {
    const auto is_same = [&](const Pin& next) {
      return next.value == pin.value && next.real == pin.real;
    };
    return now_ + 1 < end_ && lives_[pin.value].last_read == now_ + 1 &&
           std::ranges::any_of(selection_.steps[now_ + 1].pins, is_same);
  }

  void fill_pins(const Selected& step) {
    for (const Pin& pin : step.pins) busy_ |= only(pin.real);
    for (const Pin& pin : step.pins) {
      const int holder = holders_[pin.real];
      if (pin.is_result) {
        if (holder != nowhere && lives_[holder].last_read > now_) evict(holder);
      } else if (holder != pin.value) {
        if (holder != nowhere) evict(holder);
        const bool stays =
            std::ranges::count(step.pins, pin.real, &Pin::real) == 1 && next_pin_is_same(pin);
        stays ? move(pin.value, pin.real) : copy(pin.real, pin.value);
      }
    }
  }

  static bool names(const Instruction& instruction, Virtual value) {
    return std::ranges::any_of(instruction.operands, [&](const Operand& o) {
      return o.reg.number == value || o.index.number == value;
    });
  }

  void fetch_sources(const Selected& step, const Instruction& instruction) {
    const auto read_in_place = [&](Virtual value) {
      return names(instruction, value) || (step.skip && names(*step.skip, value));
    };
    for (const Virtual source : step.sources) {
      if (lives_[source].reg != nowhere) busy_ |= only(lives_[source].reg);
    }
    for (const Virtual source : step.sources) {
      const RegisterSet allowed =
          allowed_for(step, source) &
          (step.commutes ? allowed_for(step, step.ties[0].result) : any_register);
      const int reg = lives_[source].reg;
      if (!read_in_place(source) || (reg != nowhere && (allowed & only(reg)) != 0)) continue;
      move(source, claim(source, allowed));
    }
  }

  // The register in which a two-address instruction finds `tie.source` and leaves `tie.result`.
  int prepare(const Selected& step, const Tie& tie, RegisterSet taken) {
    const RegisterSet allowed = allowed_for(step, tie.result);
    const int reg = lives_[tie.source].reg;
    if (reg != nowhere && (allowed & ~taken & only(reg)) != 0) {
      if (lives_[tie.source].last_read == now_) return reg;
      if (reg == lives_[tie.result].wish && !lives_[tie.source].hoisted) {
        move(tie.source, claim(tie.source, allowed));
        return reg;
      }
    }
    const int other = claim(tie.result, allowed);
    copy(other, tie.source);
    return other;
  }

  void place(const Selected& step) {
    Instruction instruction = step.instruction;
    std::optional<Instruction> skip = step.skip;
    auto ties = step.ties;
    if (step.commutes && dying_source(step, ties[0], now_) != ties[0].source) {
      std::swap(ties[0].source, instruction.operands.back().reg.number);
    }
    busy_ = 0;
    make_way(step);
    fill_pins(step);
    fetch_sources(step, instruction);
    boost::container::small_vector<std::pair<Virtual, int>, 2> results;
    RegisterSet taken = 0;
    for (const Tie& tie : ties)
      taken |= only(results.emplace_back(tie.result, prepare(step, tie, taken)).second);
    for (const Pin& pin : step.pins) {
      if (pin.is_result) taken |= only(results.emplace_back(pin.value, pin.real).second);
    }

    RegisterSet reusable = 0;
    for (const Virtual source : step.sources) {
      const int reg = lives_[source].reg;
      rename(instruction, source, reg);
      if (skip) rename(*skip, source, reg);
      if (lives_[source].last_read != now_ || reg == nowhere) continue;
      vacate(source);
      reusable |= only(reg);
    }
    auto wishful_first = step.results;
    if (lives_[wishful_first.empty() ? 0 : wishful_first[0]].wish == nowhere)
      std::ranges::reverse(wishful_first);
    for (const Virtual result : wishful_first) {
      if (std::ranges::contains(results, result, &std::pair<Virtual, int>::first)) continue;
      taken |= only(
          results.emplace_back(result, claim(result, allowed_for(step, result), reusable & ~taken))
              .second);
    }
    for (const auto& [result, reg] : results) {
      rename(instruction, result, reg);
      if (lives_[result].last_read > now_) settle(result, reg);
    }
    done_.written |= taken;
    if (skip) append(skip);
    append(instruction);
  }

  static void rename(Instruction& instruction, Virtual value, int reg) {
    for (Operand& operand : instruction.operands) {
      if (operand.reg.number == value) operand.reg.number = static_cast<std::uint16_t>(reg);
      if (operand.index.number == value) operand.index.number = static_cast<std::uint16_t>(reg);
    }
  }

  // Moves each output to its register, after moving aside any other output that is there.
  void deliver() {
    busy_ = 0;
    for (const int reg : plan_.outputs) busy_ |= only(reg);
    const auto count = std::ssize(plan_.outputs);
    const bool reverse = count == 2 && holders_[plan_.outputs[0]] == selection_.outputs[1];
    for (int turn = 0; turn < count; ++turn) {
      const int i = reverse ? 1 - turn : turn;
      const Virtual output = selection_.outputs[i];
      const int reg = plan_.outputs[i];
      if (output < Register::first_virtual)
        lives_[output] = {.reg = output, .bits = isa_.word_bits};
      if (holders_[reg] == output) continue;
      if (turn + 1 < count && holders_[reg] == selection_.outputs[1 - i]) evict(holders_[reg]);
      copy(reg, output);
    }
  }

  const Isa& isa_;
  const Selection& selection_;
  const RegisterPlan& plan_;
  std::vector<Life> lives_;
  int end_;
  int now_ = 0;
  std::array<int, Register::first_virtual> holders_{};
  std::array<int, Register::first_virtual> reserved_from_{};
  std::vector<Virtual> slot_holders_;
  RegisterSet busy_ = 0;  // what the instruction being placed has a claim on
  Assignment done_;
  bool failed_ = false;
};

}  // namespace

std::optional<Assignment> assign_registers(const Isa& isa, const Selection& selection,
                                           const RegisterPlan& plan) {
  return Assigner(isa, selection, plan).run();
}

}  // namespace byconst
