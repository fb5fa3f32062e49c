#include "tests/isa/samples.hpp"

#include <algorithm>
#include <random>

#include "machine/definition.hpp"
#include "machine/family.hpp"

namespace byconst::test {
namespace {

using Kind = Operand::Kind;

class Sampler {
 public:
  Sampler(const Isa& isa, const Row& row, RegisterSet avoided)
      : isa_(isa), row_(row), avoided_(avoided), random_(&row - isa.definition->rows.data()) {}

  std::optional<Instruction> draw() {
    std::vector<Operand> operands;
    previous_ = -1;
    for (const Slot& slot : row_.slots) {
      const auto operand = fitting(slot);
      if (!operand) return std::nullopt;
      operands.push_back(*operand);
    }
    auto instruction = isa_.match(row_.name, operands);
    if (!instruction || instruction->row != &row_) return std::nullopt;
    if (can_be_conditional() && below(3) == 0) {
      instruction->condition = static_cast<Condition>(below(14));
    }
    return instruction;
  }

 private:
  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }

  bool can_be_conditional() const {
    if (row_.name == "b") return true;
    if (isa_.family->name == "a32") return row_.name != "blx";
    return isa_.family->name == "thumb2" && row_.timing != Timing::if_then &&
           row_.guard == nullptr && row_.name != "muls";
  }

  // Repeats and low numbers are likely, since short encodings need them.
  Register draw_register(RegisterSet allowed, int bits) {
    allowed &= ~avoided_;
    if (allowed == 0) return {};
    const int repeats = below(6);
    int number = repeats < 2 ? previous_ + repeats : -1;
    while (number < 0 || (allowed & only(number)) == 0) number = below(8 << below(4));
    if (previous_ < 0) previous_ = number;
    return {static_cast<std::uint16_t>(number), static_cast<std::uint8_t>(bits)};
  }

  std::int64_t draw_value(const Slot& slot) {
    const int way = below(4);
    if (slot.rule != nullptr || way == 0) return edge_values()[below(edge_values().size())];
    if (way == 1) return below(2) == 0 ? slot.lo : slot.hi;
    return slot.lo + below(std::min<std::int64_t>(slot.hi - slot.lo, 1 << 30) + 1);
  }

  std::uint8_t draw_amount() {
    constexpr std::array<std::uint8_t, 12> amounts = {1, 2, 3, 4, 8, 12, 16, 24, 31, 32, 48, 63};
    return amounts.at(below(amounts.size()));
  }

  Operand shifted_register(const Slot& slot) {
    Operand operand{Kind::reg, draw_register(slot.allowed, slot.bits)};
    if (row_.slots.back().kind == Kind::list && below(2) == 0) operand.writeback = Writeback::after;
    if (slot.rule == nullptr || below(2) == 0) return operand;
    operand.shift = static_cast<Shift>(1 + below(11));
    if (slot.indexes != 0 && operand.shift <= Shift::ror && below(3) == 0) {
      operand.index = draw_register(slot.indexes, 32);
    } else if (operand.shift != Shift::rrx) {
      operand.amount = draw_amount();
    }
    return operand;
  }

  Operand address(const Slot& slot) {
    Operand at{Kind::memory, draw_register(slot.allowed, isa_.word_bits)};
    const bool is_x86 = isa_.family->name == "x86-64";
    if (is_x86) at.bits = static_cast<std::uint8_t>(slot.bits);
    if (slot.indexes != 0 && below(2) == 0) {
      at.index = draw_register(slot.indexes, isa_.word_bits);
      at.amount = static_cast<std::uint8_t>(below(4));
      if (at.amount != 0 && !is_x86) at.shift = Shift::lsl;
    } else if (!is_x86 && below(3) == 0) {
      at.writeback = below(2) == 0 ? Writeback::before : Writeback::after;
    }
    if (!at.index.exists() || is_x86) at.value = draw_value(slot);
    return at;
  }

  Operand candidate(const Slot& slot) {
    if (slot.kind == Kind::reg) return shifted_register(slot);
    if (slot.kind == Kind::memory) return address(slot);
    Operand operand{slot.kind};
    if (slot.kind == Kind::immediate) operand.value = draw_value(slot);
    if (slot.kind == Kind::immediate && below(3) == 0) operand.amount = draw_amount();
    if (slot.kind == Kind::literal) operand.value = 0x12345678 + below(100);
    if (slot.kind == Kind::condition) operand.value = below(14);
    if (slot.kind == Kind::list) {
      operand.value =
          below(below(2) == 0 ? 1 << 8 : 1 << 15) & static_cast<int>(slot.allowed & ~avoided_);
    }
    return operand;
  }

  std::optional<Operand> fitting(const Slot& slot) {
    for (int attempt = 0; attempt < 200; ++attempt) {
      const Operand operand = candidate(slot);
      const bool needs_register = slot.kind == Kind::reg || slot.kind == Kind::memory;
      if (needs_register && !operand.reg.exists()) break;
      if (fits(isa_, slot, operand)) return operand;
    }
    return std::nullopt;
  }

  const Isa& isa_;
  const Row& row_;
  RegisterSet avoided_;
  std::mt19937_64 random_;
  int previous_ = -1;
};

// The architectures call it unpredictable to transfer a base that moves, or to load one register
// twice. Rows let that pass, since no tool writes it.
bool is_unpredictable(const Isa& isa, const Instruction& instruction) {
  if (isa.definition->notation.immediate_mark != "#") return false;
  const Effects all = effects(instruction);
  const bool moves = std::ranges::any_of(instruction.operands, [](const Operand& operand) {
    return operand.writeback != Writeback::none;
  });
  if (all.transfers == 0 || (all.transfers == 1 && !moves)) return false;
  RegisterSet seen = 0;
  for (const Use& use : all.uses) {
    if ((seen & only(use.reg.number)) != 0) return true;
    seen |= only(use.reg.number);
  }
  return false;
}

}  // namespace

std::vector<Cpu> cpus_with_every_row() {
  std::vector<Cpu> cpus;
  for (const char* name :
       {"arm1176", "cortex-m0", "cortex-m4", "cortex-a53", "rv32im-zba", "sifive-u74", "zen3"}) {
    cpus.push_back(find_cpu(name));
  }
  Cpu newer = cpus[0];
  newer.name = "cortex-a15";
  newer.isa = &find_isa("a32", {"movw", "divide"});
  newer.spelling = {{"-mcpu=cortex-a15", "-marm"}, {"-mcpu=cortex-a15", "-marm"}, "", "cortex-a15"};
  cpus.push_back(newer);
  return cpus;
}

const std::vector<std::int64_t>& edge_values() {
  static const std::vector<std::int64_t> values = [] {
    std::vector<std::int64_t> all = {0,
                                     3,
                                     5,
                                     12,
                                     20,
                                     124,
                                     200,
                                     508,
                                     1020,
                                     0x1FE,
                                     0x3FC00,
                                     0xFFF000,
                                     0x123000,
                                     0xAB00AB,
                                     0xAB00AB00,
                                     0xABABABAB,
                                     0xF000000F,
                                     0xFF000000,
                                     0x55555555,
                                     0x0FF00FF0,
                                     0xFFFF1234,
                                     0xCCCCCCCD,
                                     0x123400000000,
                                     0x3333333333333333};
    for (const int bit : {1, 3, 5, 7, 8, 10, 11, 12, 15, 16, 24, 31, 32, 48, 62}) {
      const std::int64_t power = std::int64_t{1} << bit;
      all.insert(all.end(), {power - 1, power, power + 1, -power, -power - 1});
    }
    return all;
  }();
  return values;
}

Program sample_row(const Isa& isa, const Row& row, int count, RegisterSet avoided) {
  Sampler sampler(isa, row, avoided);
  Program samples;
  for (int attempt = 0; attempt < 100 + 5 * count && std::ssize(samples) < count; ++attempt) {
    const auto drawn = sampler.draw();
    if (!drawn || is_unpredictable(isa, *drawn)) continue;
    const bool is_new = std::ranges::none_of(samples, [&](const Instruction& other) {
      return other.operands == drawn->operands && other.condition == drawn->condition;
    });
    if (is_new) samples.push_back(*drawn);
  }
  return samples;
}

std::string assembler_text(const Isa& isa, const Instruction& instruction) {
  const bool needs_block = isa.family->name == "thumb2" &&
                           instruction.condition != Condition::always &&
                           mnemonic(instruction) != "b";
  const std::string block = "it " + std::string(condition_name(instruction.condition)) + "\n";
  return (needs_block ? block : "") + isa.print(instruction) + "\n";
}

}  // namespace byconst::test
