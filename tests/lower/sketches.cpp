#include "tests/lower/sketches.hpp"

#include <algorithm>

#include "core/bits.hpp"
#include "machine/lift.hpp"
#include "search/lower/housekeeping.hpp"

namespace byconst::test {
namespace {

using enum Operation;

bool has_amount(Operation op) { return op >= shl && op <= sext; }
bool is_comparison(Operation op) { return op >= below && op <= less; }

std::size_t arity(Operation op) {
  if (has_amount(op)) return 1;
  return op == Operation::select ? 3 : op >= umlal && op <= wide_sub ? 4 : 2;
}

// With several words, all of them as one number.
Uint128 value_of(const Sketch& sketch, const SketchNode& node, const std::vector<Uint128>& values) {
  const int word = sketch.machine().word;
  const auto u = [&](std::size_t n) { return values[node.args[n]]; };
  const auto s = [&](std::size_t n) { return sign_extend(u(n), word); };
  const auto pair = [&](std::size_t n) { return u(n) | u(n + 1) << word; };
  const auto by = static_cast<int>(node.value);
  const auto rotated = [&](int bits) {
    const Uint128 kept = u(0) & low_mask(bits);
    return (kept >> by | kept << (bits - by)) & low_mask(bits);
  };
  switch (node.op) {
    case add: return u(0) + u(1);
    case sub: return u(0) - u(1);
    case bit_and: return u(0) & u(1);
    case bit_or: return u(0) | u(1);
    case bit_xor: return u(0) ^ u(1);
    case shl: return u(0) << by;
    case lsr: return u(0) >> by;
    case asr: return s(0) >> by;
    case rotate: return rotated(word);
    case rotate_narrow: return rotated(sketch.machine().narrow);
    case zext: return u(0) & low_mask(by);
    case sext: return sign_extend(u(0), by);
    case mul:
    case umull: return u(0) * u(1);
    case rounded_high: return (s(0) * s(1) + (Int128{1} << (word - 1))) >> word;
    case udiv: return u(0) / u(1);
    case sdiv: return s(0) / s(1);
    case urem: return u(0) % u(1);
    case srem: return s(0) % s(1);
    case below: return u(0) < u(1) ? 1 : 0;
    case at_least: return u(0) >= u(1) ? 1 : 0;
    case less: return s(0) < s(1) ? 1 : 0;
    case Operation::select: return u(0) != 0 ? u(1) : u(2);
    case smull: return s(0) * s(1);
    case sumull: return static_cast<Uint128>(s(0)) * u(1);
    case umlal: return u(0) * u(1) + pair(2);
    case smlal: return s(0) * s(1) + pair(2);
    case umaal: return u(0) * u(1) + u(2) + u(3);
    case wide_add: return pair(0) + pair(2);
    case wide_sub: return pair(0) - pair(2);
    case part: return u(0) >> by * word;
    default: return node.value;
  }
}

}  // namespace

std::uint64_t SketchMaker::number() {
  const auto bits = static_cast<int>(1 + below(below(3) == 0 ? 12 : sketch_.machine().word));
  const auto some = static_cast<std::uint64_t>(random_() & low_mask(bits));
  const auto ones = static_cast<std::uint64_t>(low_mask(bits));
  const std::array<std::uint64_t, 9> kinds{some,
                                           some,
                                           -some,
                                           ones,
                                           ~(ones << below(16)),
                                           (some & 0xFF) << below(56),
                                           (some & 0xFFFF'FFFF) * 0x1'0000'0001,
                                           below(3),
                                           255};
  return kinds.at(below(kinds.size()));
}

int SketchMaker::amount(Operation op) {
  const Hardware& machine = sketch_.machine();
  const int end = op == rotate_narrow ? machine.narrow : machine.word;
  const std::array common{1, 2, 3, 8, 16, std::min(32, end - 1), end - 1};
  return below(2) == 0 ? common.at(below(common.size())) : static_cast<int>(1 + below(end - 1));
}

bool SketchMaker::has(Operation op) const {
  const Hardware& machine = sketch_.machine();
  switch (op) {
    case input:
    case constant: return false;
    case mul: return machine.multiplies;
    case rounded_high: return machine.rounds_high;
    case udiv:
    case sdiv: return machine.divides;
    case urem:
    case srem: return machine.takes_remainders;
    case less: return machine.compares_signed;
    case Operation::select: return machine.selects;
    case umull:
    case smull: return machine.multiplies_long;
    case sumull: return machine.multiplies_mixed;
    case umlal:
    case smlal: return machine.accumulates_long;
    case umaal: return machine.accumulates_twice;
    default: return true;
  }
}

// Of several words it gives the first; the others follow it.
Word SketchMaker::make(Operation op, Words args, int value) {
  if (!has(op)) return sketch_.input(0);
  if (op == part)
    return sketch_[args[0]].op == part ? args[0] + value - static_cast<int>(sketch_[args[0]].value)
                                       : args[0];
  while (args.size() < arity(op)) args.push_back(any(1));
  if (op >= udiv && op <= srem) args[1] = sketch_.constant(2 + below(1000));
  if (std::ranges::all_of(args, [&](Word one) { return sketch_.constant_of(one).has_value(); }))
    args[0] = sketch_.input(0);
  if (op == add || op == sub)
    return op == add ? sketch_.add(args[0], args[1]) : sketch_.sub(args[0], args[1]);
  if (op == shl || op == lsr || op == asr) return sketch_.shift(op, args[0], value);
  if (op == zext || op == sext) return sketch_.extend(args[0], value, op == sext);
  if (has_amount(op)) {
    const int bits = op == rotate ? sketch_.machine().word : sketch_.machine().narrow;
    return sketch_.rotate(args[0], value % bits, bits);
  }
  if (op == Operation::select) {
    if (!is_comparison(sketch_[args[0]].op))
      args[0] = sketch_.apply(at_least, sketch_.input(0), any(0));
    return sketch_.select(args[0], args[1], args[2]);
  }
  if (op == wide_add || op == wide_sub)
    return sketch_.wide_sum(op, {args[0], args[1]}, {args[2], args[3]})[below(2)];
  return op >= umull ? sketch_.long_product(op, args)[below(2)]
                     : sketch_.apply(op, args[0], args[1]);
}

Word SketchMaker::any(int depth) {
  if (depth == 0 || below(4) == 0)
    return below(3) == 0 ? sketch_.constant(number()) : sketch_.input(0);
  constexpr std::array likely{add, sub, bit_xor, shl, lsr, asr, zext, zext, sext};
  const auto op = below(3) == 0 ? static_cast<Operation>(below(static_cast<int>(part)))
                                : likely.at(below(likely.size()));
  Words args;
  while (args.size() < arity(op)) args.push_back(any(depth - 1));
  return make(op, args, amount(op));
}

Word SketchMaker::instance(const patterns::Pattern& pattern) {
  if (words_.contains(pattern.variable)) return words_[pattern.variable];
  std::vector<Operation> ops;
  for (int op = 0; op <= static_cast<int>(part); ++op) {
    if (pattern.admits(static_cast<Operation>(op))) ops.push_back(static_cast<Operation>(op));
  }
  const Operation op = ops.at(below(ops.size()));
  Word word = 0;
  if (pattern.admits(input)) {
    word = any(static_cast<int>(below(3)));
  } else if (op == constant) {
    word = sketch_.constant(pattern.value ? *pattern.value : number());
  } else {
    Words args;
    for (const patterns::Pattern& operand : pattern.operands) args.push_back(instance(operand));
    const int drawn = pattern.amount < 0
                          ? amount(op)
                          : amounts_.try_emplace(pattern.amount, amount(op)).first->second;
    const int value = pattern.value ? static_cast<int>(*pattern.value) : drawn;
    word = value < sketch_.machine().word ? make(op, args, value) : sketch_.input(0);
  }
  if (pattern.variable >= 0) words_[pattern.variable] = word;
  return word;
}

Word SketchMaker::user_of(Word word) {
  switch (below(8)) {
    case 0: return make(sext, {word}, sketch_.machine().narrow);
    case 1: return make(Operation::select, {word}, 0);
    case 5:
      return make(sext, {make(Operation::select, {any(1), word}, 0)}, sketch_.machine().narrow);
    case 2: return make(add, {any(1), word}, 0);
    case 3: {
      // With a kindred constant, if it is one.
      const std::uint64_t value = sketch_.constant_of(word).value_or(number());
      const std::array<std::uint64_t, 4> kindred{value + below(100), -value, value >> 1,
                                                 value << 1};
      const Word first =
          make(bit_xor, {sketch_.input(0), sketch_.constant(kindred.at(below(4)))}, 0);
      return make(bit_xor, {first, word}, 0);
    }
    case 4: return make(bit_xor, {make(bit_or, {word}, 0), word}, 0);
    default: return word;
  }
}

std::vector<std::uint64_t> outputs_at(const Sketch& sketch, std::uint64_t x) {
  std::vector<Uint128> values;
  for (Word word = 0; word < sketch.size(); ++word) {
    const SketchNode& node = sketch[word];
    const Uint128 value = node.op == input ? x : value_of(sketch, node, values);
    values.push_back(node.op >= umull && node.op < part ? value
                                                        : value & low_mask(sketch.machine().word));
  }
  std::vector<std::uint64_t> outputs;
  for (const Word output : sketch.outputs)
    outputs.push_back(static_cast<std::uint64_t>(values[output]));
  return outputs;
}

RegisterPlan plan_for(const Isa& isa, const Sketch& sketch) {
  const Type word{isa.word_bits, false};
  const Signature places = isa.signature(word, word, static_cast<int>(sketch.outputs.size()));
  RegisterPlan plan{isa.scratch, {places.argument[0].number}, {}, isa.word_bits};
  for (const auto& result : places.results) plan.outputs.push_back(result[0].number);
  return plan;
}

std::optional<std::uint64_t> disagreement(const Sketch& sketch, Assignment assigned, int bits) {
  const Isa& isa = *sketch.machine().isa;
  const Type word{isa.word_bits, false};
  const auto count = static_cast<int>(sketch.outputs.size());
  if (!add_frame(isa, assigned.program, 0, assigned.slots)) return 0;
  polish(isa, assigned.program);
  const Circuit circuit =
      lift(isa, assigned.program, isa.signature(word, word, count), word, word, count).circuit;
  std::mt19937_64 random(1);
  std::vector<Uint128> junk(circuit.graph.unknown_names().size());
  for (int turn = 0; turn < 48; ++turn) {
    const std::uint64_t some = turn < 4 ? turn / 2 : random() >> random() % 64;
    const auto x = static_cast<std::uint64_t>((turn % 2 == 0 ? some : ~some) & low_mask(word.bits));
    std::ranges::generate(junk, std::ref(random));
    const std::vector<Uint128> values = evaluate(circuit.graph, x, junk);
    const std::vector<std::uint64_t> wanted = outputs_at(sketch, x);
    for (int n = 0; n < count; ++n) {
      if (((values[circuit.results[n]] ^ wanted[n]) & low_mask(bits)) != 0) return x;
    }
  }
  return std::nullopt;
}

std::string listing(const Isa& isa, const Program& program) {
  std::string text;
  for (const Instruction& instruction : program) text += isa.print(instruction) + "; ";
  return text;
}

}  // namespace byconst::test
