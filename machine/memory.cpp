#include "machine/memory.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

namespace byconst {
namespace {

constexpr std::size_t most_choices = 16'384;
constexpr int deepest_index = 10;  // the operations of an index that are looked into

// base + offset + index
struct Sum {
  Term base = Place::nothing;
  Uint128 offset = 0;
  std::optional<Value> index;

  void add(Value part, int depth = 0) {
    const Op op = depth < deepest_index ? part.node().op : Op::unknown;
    if (const auto constant = part.known()) {
      offset += *constant;
    } else if (part.graph->is_address(part.term) && base == Place::nothing) {
      base = part.term;
    } else if (op == Op::add || op == Op::sub) {
      add(part.operand(0), depth + 1);
      op == Op::add ? add(part.operand(1), depth + 1) : add(-part.operand(1), deepest_index);
    } else {
      index = index ? *index + part : part;
    }
  }
};

// An index is at most `most`, and ends in `zeros` zero bits.
struct Shape {
  Uint128 most = 0;
  int zeros = 0;
};

Shape shape_of(Value value, int depth = 0) {
  const Uint128 all = low_mask(value.bits());
  if (value.bits() > 64) return {all};
  if (const auto constant = value.known()) {
    return {*constant, std::countr_zero(static_cast<std::uint64_t>(*constant))};
  }
  const Op op = value.node().op;
  if (depth == deepest_index || arity(op) == 0 || op == Op::select) return {all};
  const Shape a = shape_of(value.operand(0), depth + 1);
  if (op == Op::zext || op == Op::trunc) return {std::min(a.most, all), a.zeros};
  if (op == Op::sext) return {a.most >> (value.operand(0).bits() - 1) == 0 ? a.most : all, a.zeros};
  const Shape b = shape_of(value.operand(1), depth + 1);
  const bool is_count = value.operand(1).known() && b.most < 64;
  if (op == Op::add) return {std::min(a.most + b.most, all), std::min(a.zeros, b.zeros)};
  if (op == Op::sub) return {all, std::min(a.zeros, b.zeros)};
  if (op == Op::mul) return {std::min(a.most * b.most, all), a.zeros + b.zeros};
  if (op == Op::bit_and) return {std::min(a.most, b.most), std::max(a.zeros, b.zeros)};
  if (op == Op::shl && is_count) {
    return {std::min(a.most << b.most, all), a.zeros + static_cast<int>(b.most)};
  }
  return {op == Op::lshr && is_count ? a.most >> b.most : all};
}

class Chooser {
 public:
  Chooser(int bytes, const Usable& usable) : bytes_(bytes), usable_(usable) {}

  void follow(Value address, Sum sum, Value when) {
    count();
    sum.add(address);
    // What is added to one of two values is added to each.
    while (sum.index && sum.index->node().op == Op::select) {
      const Value choice = *std::exchange(sum.index, std::nullopt);
      follow(choice.operand(1), sum, when & choice.operand(0));
      when = when & ~choice.operand(0);
      sum.add(choice.operand(2));
    }
    const Place start{sum.base, static_cast<std::int64_t>(sign_extend(sum.offset, address.bits()))};
    const Stretch stretch = usable_(start, sum.index.has_value());
    if (!sum.index) {
      if (stretch.holds(start.offset, bytes_)) all.push_back({when, start});
      return;
    }
    const Shape shape = shape_of(*sum.index);
    const std::int64_t stride = std::int64_t{1} << std::min(shape.zeros, 16);
    std::int64_t at = stretch.first + static_cast<std::int64_t>(
                                          (Int128{start.offset} - stretch.first) & (stride - 1));
    const bool only_rises = shape.most >> (address.bits() - 1) == 0;
    if (only_rises) at = std::max(at, start.offset);
    for (; stretch.holds(at, bytes_); at += stride) {
      const Value index = address.like(Int128{at} - start.offset);
      if (only_rises && *index.known() > shape.most) break;
      count();
      all.push_back({when & apply(Op::eq, *sum.index, index), {sum.base, at}});
    }
  }

  std::vector<Choice> all;

 private:
  void count() {
    if (++count_ <= most_choices) return;
    throw Error(fmt::format("this address may be any of more than {} places", most_choices));
  }

  int bytes_;
  const Usable& usable_;
  std::size_t count_ = 0;
};

}  // namespace

Place place_of(Value address) {
  Sum sum;
  sum.add(address);
  if (sum.index) return {address.term};
  return {sum.base, static_cast<std::int64_t>(sign_extend(sum.offset, address.bits()))};
}

std::vector<Choice> choices(Value address, int bytes, const Usable& usable) {
  Chooser chooser(bytes, usable);
  chooser.follow(address, {}, address.like(1).low(1));
  return std::move(chooser.all);
}

Value any_of(const std::vector<Choice>& all) {
  if (all.size() == 2 && all[0].when == ~all[1].when) return all[0].when.like(1);
  Value any = all[0].when;
  for (const Choice& choice : all) any = any | choice.when;
  return any;
}

Value chosen(const std::vector<Choice>& all, const std::function<Value(Place)>& read) {
  Value value = read(all.back().place);
  for (std::size_t i = all.size() - 1; i-- > 0;) {
    value = select(all[i].when, read(all[i].place), value);
  }
  return value;
}

Value Memory::unset(Place place, int bits) const {
  const auto base = static_cast<std::size_t>((*graph_)[place.base].value);
  const std::string name = fmt::format("[{}{:+}]", graph_->unknown_names()[base], place.offset);
  return {graph_, graph_->unknown(name, bits)};
}

Memory::Cell Memory::cell(Place place) const {
  const auto found = cells_.find(place);
  return found != cells_.end() ? found->second : Cell{unset(place, 8), 0};
}

Value Memory::load(Place place, int bits) const {
  const int size = bits / 8;
  const auto at = [&](int byte) { return Place{place.base, place.offset + byte}; };
  if (cells_.lower_bound(place) == cells_.lower_bound(at(size))) return unset(place, bits);

  const Cell first = cell(place);
  int run = 1;
  while (run < size && cell(at(run)) == Cell{first.whole, first.byte + run}) ++run;
  const Value low = first.whole.field(8 * first.byte, 8 * run);
  return run == size ? low : join(load(at(run), bits - 8 * run), low);
}

void Memory::store(Place place, Value value) {
  for (int byte = 0; byte < value.bits() / 8; ++byte) {
    cells_[{place.base, place.offset + byte}] = {value, byte};
  }
}

void Memory::store(const std::vector<Choice>& all, Value value) {
  for (const auto& [when, place] : all) {
    store(place, all.size() == 1 ? value : select(when, value, load(place, value.bits())));
  }
}

void Memory::forget_below(Place place) {
  cells_.erase(cells_.lower_bound({place.base, std::numeric_limits<std::int64_t>::min()}),
               cells_.lower_bound(place));
}

void Memory::forget(Term base) { forget_below({base, std::numeric_limits<std::int64_t>::max()}); }

void Memory::merge(Value condition, const Memory& other) {
  for (const auto& entry : other.cells_) {
    if (!cells_.contains(entry.first)) cells_.emplace(entry.first, cell(entry.first));
  }
  for (auto& [place, ours] : cells_) {
    const Cell theirs = other.cell(place);
    if (theirs == ours) continue;
    if (ours.byte == theirs.byte && ours.whole.bits() == theirs.whole.bits()) {
      ours.whole = select(condition, theirs.whole, ours.whole);
    } else {
      ours = {select(condition, theirs.whole.field(8 * theirs.byte, 8),
                     ours.whole.field(8 * ours.byte, 8)),
              0};
    }
  }
}

}  // namespace byconst
