#include "machine/isa.hpp"

#include <algorithm>
#include <bit>
#include <map>
#include <mutex>

#include "machine/definition.hpp"
#include "machine/operands.hpp"

namespace byconst {
namespace {

void index_rows(Definition& set) {
  std::ranges::stable_sort(set.rows, {}, &Row::name);
  for (const Row& row : set.rows) {
    std::span<const Row>& group = set.rows_by_name[row.name];
    group = {group.empty() ? &row : group.data(), group.size() + 1};
  }
}

// The registers of one value, taken from `numbers` at `next`.
std::vector<Register> take(const std::vector<std::uint16_t>& numbers, std::size_t& next, int count,
                           int bits) {
  std::vector<Register> registers;
  for (; count > 0; --count) {
    registers.push_back({numbers[next++], static_cast<std::uint8_t>(bits)});
  }
  return registers;
}

}  // namespace

const Isa& Isa::get(const Family& family, unsigned features) {
  static std::mutex mutex;
  static std::map<std::pair<const Family*, unsigned>, Definition> sets;
  const std::scoped_lock lock(mutex);
  const auto [place, is_new] = sets.try_emplace({&family, features});
  Definition& set = place->second;
  if (is_new) {
    set.isa.family = &family;
    set.isa.features = features;
    set.isa.definition = &set;
    family.define(set);
    index_rows(set);
  }
  return set.isa;
}

std::optional<Instruction> Isa::match(std::string_view name,
                                      std::span<const Operand> operands) const {
  const auto fit = [this](const Slot& slot, const Operand& operand) {
    return fits(*this, slot, operand);
  };
  for (const Row& row : definition->rows_named(name)) {
    if (!std::ranges::equal(row.slots, operands, fit)) continue;
    if (row.rule != nullptr && !row.rule(operands)) continue;
    return Instruction{&row, {operands.begin(), operands.end()}};
  }
  return std::nullopt;
}

unsigned Isa::features_needed(const Instruction& instruction) const {
  const std::span operands(instruction.operands.data(), instruction.operands.size());
  unsigned needed = 0;
  for (unsigned rest = features; rest != 0; rest &= rest - 1) {
    const unsigned feature = rest & -rest;
    if (!get(*family, features & ~feature).match(mnemonic(instruction), operands))
      needed |= feature;
  }
  return needed;
}

std::optional<Instruction> store_to(const Isa& isa, Register value, int bits,
                                    const Operand& address) {
  const Definition& set = *isa.definition;
  const std::string_view name = set.transfers.stores.at(std::countr_zero(bits / 8U));
  if (set.transfers.stores_name_address_first)
    return match(isa, name, {address, direct(view(value, bits))});
  const int named = set.abilities.has_views ? std::max(bits, isa.narrow_bits) : isa.word_bits;
  return match(isa, name, {direct(view(value, named)), address});
}

Encoding encoding_after(const Notation& notation, std::string_view directive) {
  if (std::ranges::contains(notation.compact.directives, directive)) return Encoding::compact;
  return std::ranges::contains(notation.full.directives, directive) ? Encoding::full
                                                                    : Encoding::unstated;
}

Signature Isa::signature(Type argument, Type result, int result_count) const {
  const Convention& convention = definition->convention;
  const auto words = [this](Type type) { return std::max(1, type.bits / word_bits); };
  const auto view = [&](Type type) {
    return std::min(word_bits, std::max(type.bits, convention.narrow_bits));
  };

  Signature places;
  std::size_t next = 0;
  places.argument = take(convention.arguments, next, words(argument),
                         convention.extends_arguments ? view(argument) : argument.bits);
  if (result_count * words(result) > std::ssize(convention.results)) {
    places.result_array = take(convention.arguments, next, 1, pointer_bits())[0];
    return places;
  }
  next = 0;
  for (int i = 0; i < result_count; ++i) {
    places.results.push_back(take(convention.results, next, words(result), view(result)));
  }
  return places;
}

}  // namespace byconst
