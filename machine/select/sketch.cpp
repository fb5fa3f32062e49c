#include "machine/select/sketch.hpp"

#include <algorithm>
#include <utility>

#include "core/bits.hpp"

namespace byconst {

using enum Operation;

std::optional<std::uint64_t> Sketch::constant_of(Word word) const {
  if (nodes_[word].op != Operation::constant) return std::nullopt;
  return nodes_[word].value;
}

void Sketch::know(Word word, int unsigned_bits, int signed_bits) {
  SketchNode& node = nodes_[word];
  node.unsigned_bits = std::clamp(unsigned_bits, 0, node.unsigned_bits);
  node.signed_bits = std::clamp(std::min(signed_bits, node.unsigned_bits + 1), 1, node.signed_bits);
}

void Sketch::derive_facts(Word word) {
  const SketchNode node = nodes_[word];
  const int all = machine_->word;
  const auto amount = static_cast<int>(node.value);
  const SketchNode& a = nodes_[node.args.empty() ? word : node.args.front()];
  const SketchNode& b = nodes_[node.args.empty() ? word : node.args.back()];
  const int wider = std::max(a.unsigned_bits, b.unsigned_bits);
  const int wider_signed = std::max(a.signed_bits, b.signed_bits);
  know(word, all, all);
  switch (node.op) {
    case Operation::constant: {
      const Int128 value = sign_extend(node.value, all);
      return know(word, bit_length(Uint128{node.value}),
                  bit_length(value < 0 ? ~value : value) + 1);
    }
    case Operation::add: return know(word, wider + 1, wider_signed + 1);
    case Operation::sub: return know(word, all, wider_signed + 1);
    case bit_and: return know(word, std::min(a.unsigned_bits, b.unsigned_bits), wider_signed);
    case bit_or:
    case bit_xor: return know(word, wider, wider_signed);
    case shl: return know(word, a.unsigned_bits + amount, a.signed_bits + amount);
    case lsr: return know(word, a.unsigned_bits - amount, all);
    case asr: return know(word, all, a.signed_bits - amount);
    case rotate_narrow: return know(word, machine_->narrow, all);
    case zext: return know(word, amount, all);
    case sext: return know(word, all, amount);
    case mul: return know(word, a.unsigned_bits + b.unsigned_bits, a.signed_bits + b.signed_bits);
    case below:
    case at_least:
    case less: return know(word, 1, 2);
    default: return;
  }
}

Word Sketch::make(Operation op, const Words& args, std::uint64_t value) {
  for (Word word = args.empty() ? 0 : *std::ranges::max_element(args); word < size(); ++word) {
    const SketchNode& node = nodes_[word];
    if (node.op == op && node.value == value && node.args == args) return word;
  }
  if (nodes_.empty()) nodes_.reserve(32);
  nodes_.push_back({op, args, value});
  derive_facts(size() - 1);
  return size() - 1;
}

Word Sketch::input(int index) { return make(Operation::input, {}, index); }

Word Sketch::constant(std::uint64_t value) {
  return make(Operation::constant, {},
              value & static_cast<std::uint64_t>(low_mask(machine_->word)));
}

Word Sketch::add(Word a, Word b) {
  if (constant_of(a)) std::swap(a, b);
  if (is_zero(b)) return a;
  if (constant_of(a)) return constant(nodes_[a].value + nodes_[b].value);
  const auto negated = [&](Word w) {
    return nodes_[w].op == Operation::sub && is_zero(nodes_[w].args[0]);
  };
  if (negated(a) && constant_of(b) == 1U) {
    const SketchNode bit = nodes_[nodes_[a].args[1]];
    if (bit.op == below) return make(at_least, bit.args);
    if (bit.op == bit_xor && bit.unsigned_bits == 1 && constant_of(bit.args[1]) == 1U)
      return bit.args[0];
  }
  if (negated(b)) return sub(a, nodes_[b].args[1]);
  if (negated(a)) return sub(b, nodes_[a].args[1]);
  return make(Operation::add, {a, b});
}

bool Sketch::is_low_part(Word part, Word whole) const {
  const SketchNode& low = nodes_[part];
  const SketchNode& all = nodes_[whole];
  return low.op == zext && (low.args[0] == whole || (all.op == zext && all.args[0] == low.args[0] &&
                                                     all.value > low.value));
}

Word Sketch::sub(Word a, Word b) {
  if (a == b) return constant(0);
  if (const auto value = constant_of(b)) return add(a, constant(-*value));
  const SketchNode right = nodes_[b];
  if (is_low_part(b, a)) {
    const auto bits = static_cast<int>(right.value);
    if (right.args[0] == a) return shift(shl, shift(lsr, a, bits), bits);
    return apply(bit_and, right.args[0],
                 constant(low_mask(static_cast<int>(nodes_[a].value)) >> bits << bits));
  }
  if (right.op == Operation::sub && is_zero(right.args[0])) return add(a, right.args[1]);
  if (right.op == Operation::sub && is_zero(a)) return sub(right.args[1], right.args[0]);
  return make(Operation::sub, {a, b});
}

Word Sketch::apply(Operation op, Word a, Word b) {
  const bool commutes = op == bit_and || op == bit_or || op == bit_xor || op == mul;
  if (commutes && constant_of(a)) std::swap(a, b);
  const auto value = constant_of(b);
  if (value == 0U && (op == bit_and || op == mul || op == below)) return b;
  if (value == 0U && commutes) return a;
  if (value && constant_of(a) && op == below) return constant(nodes_[a].value < *value ? 1 : 0);
  if (value == 1U && op == mul) return a;
  if (value && op == bit_and) {
    if (constant_of(a)) return constant(nodes_[a].value & *value);
    if (nodes_[b].signed_bits == 1) return a;
    if (std::has_single_bit(*value + 1)) {
      const int bits = nodes_[b].unsigned_bits;
      return nodes_[a].signed_bits == 1 ? shift(lsr, a, machine_->word - bits)
                                        : extend(a, bits, false);
    }
  }
  return make(op, {a, b});
}

Word Sketch::shift(Operation op, Word a, int amount) {
  const int all = machine_->word;
  const SketchNode node = nodes_[a];
  if (op == asr && node.unsigned_bits < all) op = lsr;
  if (op == asr) amount = node.signed_bits == 1 ? 0 : std::min(amount, all - 1);
  if (amount == 0) return a;
  if (amount >= (op == lsr ? node.unsigned_bits : all)) return constant(0);
  if (node.op == Operation::constant) {
    return constant(op == shl ? node.value << amount
                    : op == lsr
                        ? node.value >> amount
                        : static_cast<std::uint64_t>(sign_extend(node.value, all) >> amount));
  }
  if (op == node.op && op != shl)
    return shift(op, node.args[0], amount + static_cast<int>(node.value));
  // Only copies of the sign are left, and the operand of the asr has enough of them.
  if (op == lsr && node.op == asr && amount >= nodes_[node.args[0]].signed_bits - 1)
    return shift(lsr, node.args[0], amount);
  if (op == lsr && node.op == zext && std::cmp_not_equal(node.value, machine_->narrow)) {
    return extend(shift(lsr, node.args[0], amount), static_cast<int>(node.value) - amount, false);
  }
  return make(op, {a}, amount);
}

Word Sketch::funnel(Word low, Word high, int amount) {
  const Word lower = shift(lsr, low, amount);
  return add(lower, shift(shl, high, machine_->word - amount));
}

Word Sketch::rotate(Word a, int amount, int bits) {
  if (amount == 0) return extend(a, bits, false);
  if (machine_->rotates && bits >= machine_->narrow)
    return make(bits == machine_->word ? Operation::rotate : rotate_narrow, {a}, amount);
  const Word lower = shift(lsr, extend(a, bits, false), amount);
  return extend(add(lower, shift(shl, a, bits - amount)), bits, false);
}

Word Sketch::extend(Word a, int bits, bool is_signed) {
  const SketchNode node = nodes_[a];
  if ((is_signed ? node.signed_bits : node.unsigned_bits) <= bits) return a;
  if (bits == 0) return constant(0);
  if (node.op == Operation::constant) {
    return constant(static_cast<std::uint64_t>(Type{bits, is_signed}.wrap(node.value)));
  }
  const bool is_extension = node.op == zext || node.op == sext;
  if (is_extension && static_cast<int>(node.value) >= bits)
    return extend(node.args[0], bits, is_signed);
  return make(is_signed ? sext : zext, {a}, bits);
}

Word Sketch::select(Word comparison, Word if_true, Word if_false) {
  if (const auto holds = constant_of(comparison)) return *holds != 0 ? if_true : if_false;
  return make(Operation::select, {comparison, if_true, if_false});
}

Words Sketch::parts(Word whole, std::size_t count) {
  Words words;
  for (std::size_t i = 0; i < count; ++i) words.push_back(make(part, {whole}, i));
  return words;
}

Words Sketch::long_product(Operation op, const Words& args) { return parts(make(op, args), 2); }

// A sum carries if it is below an operand, and a difference borrows if its first operand is below
// the second. The two carries out of one word never both occur.
Words Sketch::sum_by_comparisons(Operation op, const Words& a, const Words& b) {
  const auto step = [&](Word left, Word right) {
    const Word word = op == wide_add ? add(left, right) : sub(left, right);
    if (is_zero(right) || (op == wide_add && is_zero(left))) return std::pair(word, constant(0));
    return std::pair(
        word, op == wide_add
                  ? apply(below, word,
                          constant_of(left) || (right > left && !constant_of(right)) ? right : left)
                  : apply(below, left, right));
  };
  Words sum;
  Word carry = constant(0);
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto [partial, first] = step(a[i], b[i]);
    const auto [word, second] = step(partial, carry);
    sum.push_back(word);
    carry = add(first, second);
  }
  return sum;
}

Words Sketch::wide_sum(Operation op, const Words& a, const Words& b) {
  const auto small = [&](Word w) { return nodes_[w].unsigned_bits < machine_->word; };
  const auto never_carries = [&](Word left, Word right) {
    if (op == wide_sub) return is_zero(right) || is_low_part(right, left);
    return is_zero(right) || is_zero(left) || (small(left) && small(right));
  };
  Words sum;
  std::size_t i = 0;
  for (; i < a.size() && (i + 1 == a.size() || never_carries(a[i], b[i])); ++i) {
    sum.push_back(op == wide_add ? add(a[i], b[i]) : sub(a[i], b[i]));
  }
  if (i == a.size()) return sum;
  Words left(a.begin() + static_cast<std::ptrdiff_t>(i), a.end());
  Words right(b.begin() + static_cast<std::ptrdiff_t>(i), b.end());
  if (op == wide_add && constant_of(left[0])) std::swap(left, right);
  Words args = left;
  args.insert(args.end(), right.begin(), right.end());
  const Words rest = machine_->has_carry ? parts(make(op, args), left.size())
                                         : sum_by_comparisons(op, left, right);
  sum.insert(sum.end(), rest.begin(), rest.end());
  return sum;
}

}  // namespace byconst
