#include "machine/machine.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "machine/definition.hpp"

namespace byconst {
namespace {

using Kind = Operand::Kind;

constexpr std::array<const char*, 4> flag_names = {"the sign flag", "the zero flag",
                                                   "the carry flag", "the overflow flag"};

std::size_t index_of(Flag flag) { return static_cast<std::size_t>(flag); }

}  // namespace

Value shifted(Value value, Shift shift, Value amount) {
  const int width = amount.bits();
  switch (shift) {
    case Shift::lsr: return apply(Op::lshr, value, amount);
    case Shift::asr: return apply(Op::ashr, value, amount);
    case Shift::ror: return funnel_right(value, value, amount & amount.like(width - 1));
    case Shift::uxtb: value = value.low(8).zext(width); break;
    case Shift::uxth: value = value.low(16).zext(width); break;
    case Shift::uxtw: value = value.low(32).zext(width); break;
    case Shift::sxtb: value = value.low(8).sext(width); break;
    case Shift::sxth: value = value.low(16).sext(width); break;
    case Shift::sxtw: value = value.low(32).sext(width); break;
    default: break;
  }
  return apply(Op::shl, value, amount);
}

Machine::Machine(const Isa& isa, Circuit& circuit, const Constants& constants)
    : isa_(&isa),
      circuit_(&circuit),
      constants_(&constants),
      memory_(circuit.graph),
      path_(circuit),
      red_zone_(isa.definition->convention.red_zone) {
  admit_memory(isa.stack_pointer);
}

Value Machine::guard(const Instruction& instruction) {
  instruction_ = &instruction;
  return row().guard != nullptr ? row().guard(*this) : holds(instruction.condition);
}

void Machine::execute(const Instruction& instruction) {
  instruction_ = &instruction;
  jump_target_.reset();
  lowest_before_ = lowest_kept();
  row().semantics(*this);
  memory_.forget_below({regions_[0].base, lowest_kept()});
}

void Machine::merge(Machine other) {
  const Value theirs = path_.join(other.path_);
  for (const auto& entry : other.registers_) registers_.emplace(entry.first, whole(entry.first));
  for (auto& [number, value] : registers_) value = select(theirs, other.whole(number), value);
  auto flags = flags_;
  for (std::size_t i = 0; i < flags.size(); ++i) {
    const auto which = static_cast<Flag>(i);
    if (flags_[i] != other.flags_[i]) flags[i] = select(theirs, other.flag(which), flag(which));
  }
  flags_ = flags;
  memory_.merge(theirs, other.memory_);
}

void Machine::admit_memory(Register pointer, Stretch writable, int alignment) {
  auto region = std::ranges::find(regions_, pointer.number, &Region::number);
  if (region == regions_.end()) region = regions_.emplace(region);
  *region = {circuit_->graph.address(isa_->register_name(pointer), isa_->word_bits), pointer.number,
             writable, alignment};
}

Value Machine::initial(int number) const {
  const auto region = std::ranges::find(regions_, number, &Region::number);
  if (region != regions_.end()) return {&circuit_->graph, region->base};
  const int width = isa_->word_bits;
  const Register view{static_cast<std::uint16_t>(number), static_cast<std::uint8_t>(width)};
  return unknown(isa_->register_name(view), width);
}

bool Machine::has_changed(int number) const {
  const auto found = registers_.find(number);
  return found != registers_.end() && found->second != initial(number);
}

Value Machine::get(int index) {
  const Operand& from = operand(index);
  const int width = row().slots[index].bits;
  if (from.kind == Kind::memory) return load(address(index, isa_->word_bits), width);
  if (from.kind != Kind::reg) return constant(from.value, width) << from.amount;
  const Value value = reg(from.reg);
  if (!is_shifted(from)) return value;
  if (from.shift == Shift::rrx) return join(flag(Flag::carry), value.field(1, width - 1));
  if (from.index.exists()) return shifted(value, from.shift, reg(from.index).low(8).zext(width));
  return shifted(value, from.shift, constant(from.amount, bits()));
}

void Machine::set(int index, Value value) {
  if (operand(index).kind == Kind::memory) {
    store(address(index, isa_->word_bits), value);
  } else {
    set_reg(operand(index).reg, value);
  }
}

Value Machine::address(int index, int width) {
  const Operand& at = operand(index);
  // x86 can form an address from 32-bit registers, and then it wraps at 32 bits.
  const Register first = at.reg.exists() ? at.reg : at.index;
  const int formed = first.exists() ? std::min<int>(width, first.bits) : width;
  const Value base = at.reg.exists() ? reg(at.reg).low(formed) : constant(0, formed);
  if (const int due = isa_->definition->stack_alignment; at.reg == isa_->stack_pointer) {
    require(constant(place_of(base).offset % due == 0 ? 1 : 0, 1),
            fmt::format("an access through a stack pointer that is no multiple of {}", due));
  }
  Value sum = base;
  if (at.index.exists()) {
    const Value part = reg(at.index).low(std::min<int>(formed, at.index.bits));
    sum = sum + shifted(part, at.shift, constant(at.amount, formed));
  }
  sum = sum + constant(at.value, formed);
  if (at.writeback != Writeback::none) set_reg(at.reg, sum);
  return (at.writeback == Writeback::after ? base : sum).zext(width);
}

Value Machine::constant(Int128 value, int width) const {
  return {&circuit_->graph, circuit_->graph.constant(static_cast<Uint128>(value), width)};
}

Value Machine::unknown(const std::string& name, int width) const {
  return {&circuit_->graph, circuit_->graph.unknown(name, width)};
}

Value Machine::whole(int number) const {
  if (number == isa_->definition->zero_register) return constant(0, isa_->word_bits);
  const auto found = registers_.find(number);
  return found != registers_.end() ? found->second : initial(number);
}

Value Machine::reg(Register view) const {
  if (view.number == isa_->definition->program_counter) {
    throw Error("the code computes with its own address, which is not known");
  }
  return whole(view.number).field(view.offset, view.bits);
}

void Machine::set_reg(Register view, Value value) {
  if (view.number == isa_->definition->program_counter) {
    jump(value);
    return;
  }
  registers_[view.number] =
      view.bits < 32 ? insert(whole(view.number), value, view.offset) : value.zext(isa_->word_bits);
}

const Machine::Region* Machine::region_of(Place place) const {
  const auto found = std::ranges::find(regions_, place.base, &Region::base);
  return found != regions_.end() ? &*found : nullptr;
}

// An interrupt may overwrite the stack below this offset, or all of it if sp points elsewhere.
std::int64_t Machine::lowest_kept() const {
  const Place top = place_of(whole(isa_->stack_pointer.number));
  return top.base == regions_[0].base ? top.offset - red_zone_ : 0;
}

std::vector<Choice> Machine::reach(Value address, int width, bool stores) {
  const int bytes = width / 8;
  const std::vector<Choice> all = choices(address, bytes, [&](Place place, bool is_indexed) {
    const Region* region = region_of(place);
    if (region == nullptr) {
      return place.is_fixed() && !stores ? constants_->around(place.offset, is_indexed) : Stretch{};
    }
    if (!is_indexed) return everywhere;
    return region == regions_.data() ? Stretch{lowest_kept(), 0} : region->writable;
  });
  if (all.empty()) {
    throw Error(place_of(address).is_fixed() && !stores
                    ? "this loads memory that the file does not define as a constant"
                    : "this memory access is to neither a stack slot nor a constant in the file");
  }
  const Origin origin = instruction_ != nullptr ? instruction_->origin : Origin{};
  path_.require(any_of(all), "this memory access leaves its table", origin,
                Obligation::Kind::unread);

  const Alignment rule = isa_->definition->alignment;
  const bool is_multiple = instruction_ != nullptr && (row().timing == Timing::load_multiple ||
                                                       row().timing == Timing::store_multiple);
  const bool is_strict =
      rule == Alignment::natural || (rule == Alignment::of_multiples && is_multiple);
  for (const auto& [when, place] : all) {
    const Region* region = region_of(place);
    const int known = region != nullptr ? region->alignment : bytes;
    if (is_strict && known != 0 && (place.offset % bytes != 0 || known < bytes)) {
      require(~when, "a misaligned memory access");
    }
    if (stores && !region->writable.holds(place.offset, bytes)) {
      require(~when, region == regions_.data() ? "a store to the caller's part of the stack"
                                               : "a store outside the array of results");
    }
  }
  return all;
}

Value Machine::load(Value address, int width) {
  return chosen(reach(address, width, false), [&](Place place) {
    if (place.is_fixed()) {
      return constant(static_cast<Int128>(constants_->read(place.offset, width).value()), width);
    }
    const bool is_lost =
        place.base == regions_[0].base && place.offset < std::min(lowest_before_, lowest_kept());
    return is_lost ? path_.fresh("memory below the stack pointer", width)
                   : memory_.load(place, width);
  });
}

void Machine::store(Value address, Value value) {
  memory_.store(reach(address, value.bits(), true), value);
}

void Machine::require(Value condition, const std::string& failure) {
  path_.require(condition, failure, instruction_ != nullptr ? instruction_->origin : Origin{});
}

Value Machine::flag(Flag which) const {
  if (const auto& value = flags_[index_of(which)]) return *value;
  if (which == Flag::less) return flag(Flag::negative) ^ flag(Flag::overflow);
  return unknown(flag_names.at(index_of(which)), 1);
}

void Machine::set_flag(Flag which, Value value) {
  if (which == Flag::negative || which == Flag::overflow) flags_[index_of(Flag::less)].reset();
  flags_[index_of(which)] = value;
}

Value Machine::undefined(std::string_view what, int width) const {
  return path_.fresh(fmt::format("{} that {} leaves undefined on {}", what, row().name,
                                 instruction_->origin.text()),
                     width);
}

void Machine::leave_undefined(std::initializer_list<Flag> flags) {
  for (const Flag which : flags) set_flag(which, undefined(flag_names.at(index_of(which)), 1));
}

Value Machine::borrow() const {
  return isa_->definition->borrow_sets_carry ? flag(Flag::carry) : ~flag(Flag::carry);
}

void Machine::set_borrow(Value value) {
  set_flag(Flag::carry, isa_->definition->borrow_sets_carry ? value : ~value);
}

Value Machine::holds(Condition condition) const {
  switch (condition) {
    case Condition::eq: return flag(Flag::zero);
    case Condition::lo: return borrow();
    case Condition::mi: return flag(Flag::negative);
    case Condition::vs: return flag(Flag::overflow);
    case Condition::ls: return borrow() | flag(Flag::zero);
    case Condition::lt: return flag(Flag::less);
    case Condition::le: return flag(Flag::less) | flag(Flag::zero);
    case Condition::always: return constant(1, 1);
    default: return ~holds(opposite(condition));
  }
}

}  // namespace byconst
