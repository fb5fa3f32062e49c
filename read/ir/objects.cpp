#include "read/ir/objects.hpp"

#include <fmt/format.h>

#include <bit>

namespace byconst::ir {
namespace {

constexpr std::int64_t largest_local = 1 << 14;

int whole_bytes(int bits) { return (bits + 7) / 8; }

}  // namespace

void State::merge(State other) {
  const Value theirs = path_.join(other.path_);
  memory.merge(theirs, other.memory);
  marks.merge(theirs, other.marks);
  std::erase_if(carried, [&](const auto& entry) { return !other.carried.contains(entry.first); });
  for (auto& [name, values] : carried) {
    for (std::size_t i = 0; i < values.size(); ++i) {
      values[i] = select(theirs, other.carried[name].at(i), values[i]);
    }
  }
}

Value Objects::add_global(const std::string& name) {
  const Term base =
      graph_->address(fmt::format("the address of {} ({})", name, objects_.size()), pointer_bits_);
  objects_[base] = {name};
  return {graph_, base};
}

void Objects::make_constant(Value global, const Layout& layout, const Values& values) {
  Object& object = objects_.at(global.term);
  object.kind = Kind::constant;
  object.size = layout.size;
  const auto leaves = layout.leaves();
  for (std::size_t i = 0; i < leaves.size(); ++i) {
    constants_.store({global.term, leaves[i].first},
                     values.at(i).zext(8 * whole_bytes(leaves[i].second)));
  }
}

Value Objects::add_local(State& state, const std::string& name, std::int64_t size) {
  if (size > largest_local) unsupported("a variable of more than 16 KiB");
  const Value address = add_global(name);
  objects_[address.term] = {name, Kind::local, size};
  mark(state, address, Mark::unset);
  return address;
}

Value Objects::marks_of(Mark mark, int bits) const {
  return {graph_, graph_->constant(~Uint128{0} / 255 * static_cast<int>(mark), bits)};
}

void Objects::mark(State& state, Value local, Mark mark) {
  const auto found = objects_.find(local.term);
  if (found == objects_.end()) return;
  Object& object = found->second;
  object.may_be_dead |= mark == Mark::dead;
  for (std::int64_t at = 0; at < object.size;) {
    const auto bytes = static_cast<int>(
        std::bit_floor<std::uint64_t>(std::min<std::int64_t>(object.size - at, 8)));
    state.marks.store({local.term, at}, marks_of(mark, 8 * bytes));
    state.memory.store({local.term, at}, marks_of(Mark::dead, 8 * bytes));
    at += bytes;
  }
}

void Objects::remove(State& state, Value local) {
  objects_.at(local.term).kind = Kind::gone;
  state.memory.forget(local.term);
  state.marks.forget(local.term);
}

std::string Objects::name_of(Value address) const {
  const auto found = objects_.find(place_of(address).base);
  return found != objects_.end() ? "'" + found->second.name + "'" : "an element";
}

// Empty if the access is a fault on every input.
std::vector<Choice> Objects::reach(Access at, Value address, int bits) const {
  std::string failure = "a memory access outside its variable";
  std::vector<Choice> all = choices(address, whole_bytes(bits), [&](Place place, bool is_indexed) {
    const auto found = objects_.find(place.base);
    if (found == objects_.end()) {
      if (is_indexed || place.offset != 0) unsupported("memory at a computed address");
      failure = "a null pointer is used";
      return Stretch{};
    }
    const Object& object = found->second;
    if (object.kind == Kind::unknown) {
      unsupported(fmt::format("the global variable '{}', which is not a constant,", object.name));
    }
    if (object.kind != Kind::gone) return Stretch{0, object.size};
    failure = fmt::format("'{}' is used after its function has returned", object.name);
    return Stretch{};
  });
  at.state.path().require(all.empty() ? address.like(0).low(1) : any_of(all), failure, at.origin);
  for (const auto& [when, place] : all) {
    const Object& object = objects_.at(place.base);
    if (!object.may_be_dead) continue;
    at.state.path().require(~(when & at.state.marks.load(place, 8).is_zero()),
                            fmt::format("'{}' is used outside its scope", object.name), at.origin);
  }
  return all;
}

Value Objects::load(Access at, Value address, int bits) const {
  const std::vector<Choice> all = reach(at, address, bits);
  if (all.empty()) return marks_of(Mark::dead, bits);
  return chosen(all, [&](Place place) {
    const bool is_constant = objects_.at(place.base).kind == Kind::constant;
    return (is_constant ? constants_ : at.state.memory)
        .load(place, 8 * whole_bytes(bits))
        .low(bits);
  });
}

Value Objects::marks_at(Access at, Value address, int bits) const {
  const std::vector<Choice> all = reach(at, address, bits);
  const Value set = marks_of(Mark::set, 8 * whole_bytes(bits));
  if (all.empty()) return set;
  return chosen(all, [&](Place place) {
    return objects_.at(place.base).kind == Kind::constant ? set
                                                          : at.state.marks.load(place, set.bits());
  });
}

Value Objects::is_set(Access at, Value address, int bits) const {
  const Value marks = marks_at(at, address, bits);
  return apply(Op::eq, marks, marks_of(Mark::set, marks.bits()));
}

void Objects::put(Access at, Value address, Value value, Value marks) {
  const std::vector<Choice> all = reach(at, address, value.bits());
  for (const auto& [when, place] : all) {
    Object& object = objects_.at(place.base);
    if (object.kind == Kind::constant) unsupported("writing to a constant");
    object.written = std::max(object.written, place.offset + value.bits() / 8);
  }
  at.state.memory.store(all, value);
  at.state.marks.store(all, marks);
}

void Objects::store(Access at, Value address, Value value) {
  const int bits = 8 * whole_bytes(value.bits());
  put(at, address, value.zext(bits), marks_of(Mark::set, bits));
}

void Objects::copy(Access at, Value to, Value from, std::int64_t size) {
  if (size > largest_local) unsupported("copying more than 16 KiB");
  std::vector<std::pair<Value, Value>> bytes;
  for (std::int64_t i = 0; i < size; ++i) {
    bytes.emplace_back(load(at, offset_by(from, i), 8), marks_at(at, offset_by(from, i), 8));
  }
  for (std::int64_t i = 0; i < size; ++i)
    put(at, offset_by(to, i), bytes[i].first, bytes[i].second);
}

}  // namespace byconst::ir
