// Short ways to write operands.
#pragma once

#include <initializer_list>
#include <optional>
#include <string_view>
#include <utility>

#include "machine/isa.hpp"

namespace byconst {

using OperandList = std::initializer_list<Operand>;

inline Operand direct(Register reg) { return {.kind = Operand::Kind::reg, .reg = reg}; }

inline Operand shifted(Register reg, Shift shift, int amount) {
  return {.kind = Operand::Kind::reg,
          .reg = reg,
          .shift = shift,
          .amount = static_cast<std::uint8_t>(amount)};
}

inline Operand immediate(std::int64_t value) {
  return {.kind = Operand::Kind::immediate, .value = value};
}

inline Operand address(Register base, std::int64_t offset, Register index = {}, int shift = 0) {
  return {.kind = Operand::Kind::memory,
          .reg = base,
          .index = index,
          .amount = static_cast<std::uint8_t>(shift),
          .value = offset};
}

inline Operand when(Condition condition) {
  return {.kind = Operand::Kind::condition, .value = static_cast<std::int64_t>(condition)};
}

inline Register view(Register reg, int bits) {
  return {reg.number, static_cast<std::uint8_t>(bits)};
}

inline std::optional<Instruction> match(const Isa& isa, std::string_view name,
                                        OperandList operands) {
  return isa.match(name, {operands.begin(), operands.size()});
}

}  // namespace byconst
