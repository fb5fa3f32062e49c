#include "read/ir/operations.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "machine/parse/scanner.hpp"
#include "read/ir/module.hpp"

namespace byconst::ir {
namespace {

struct Opcode {
  std::string_view name;
  Op op;
  std::string_view symbol;
};

constexpr std::array<Opcode, 13> opcodes{{{"add", Op::add, "+"},
                                          {"sub", Op::sub, "-"},
                                          {"mul", Op::mul, "*"},
                                          {"udiv", Op::udiv, "/"},
                                          {"sdiv", Op::sdiv, "/"},
                                          {"urem", Op::urem, "%"},
                                          {"srem", Op::srem, "%"},
                                          {"and", Op::bit_and, "&"},
                                          {"or", Op::bit_or, "|"},
                                          {"xor", Op::bit_xor, "^"},
                                          {"shl", Op::shl, "<<"},
                                          {"lshr", Op::lshr, ">>"},
                                          {"ashr", Op::ashr, ">>"}}};

const Opcode& find_opcode(std::string_view name) {
  return *std::ranges::find(opcodes, name, &Opcode::name);
}

Value least(Value like) { return like.like(Uint128{1} << (like.bits() - 1)); }

// No wider Term exists, so a product by a constant is checked by the range of its other factor.
Value fits_128_bits(Op op, bool is_signed, Value a, Value b) {
  const Value result = apply(op, a, b);
  const Op less = is_signed ? Op::slt : Op::ult;
  if (op != Op::mul) {
    const Value fell = op == Op::add ? apply(less, result, a) : apply(less, a, result);
    return apply(Op::eq, fell, apply(less, b, b.like(0)));
  }
  if (a.known()) std::swap(a, b);
  if (!b.known() || !is_signed) unsupported("checking this 128-bit product for overflow");
  if (*b.known() == 0) return result.is_zero();
  if (b == b.like(-1)) return ~apply(Op::eq, a, least(a));
  Value lo = apply(Op::sdiv, least(a), b);
  Value hi = apply(Op::sdiv, ~least(a), b);
  if (b.is_negative().known() == 1) std::swap(lo, hi);
  return ~apply(Op::slt, a, lo) & ~apply(Op::slt, hi, a);
}

Value fits(Op op, bool is_signed, Value a, Value b) {
  if (a.bits() > 64) return fits_128_bits(op, is_signed, a, b);
  const auto wide = [&](Value value) { return value.extend(2 * a.bits(), is_signed); };
  return apply(Op::eq, apply(op, wide(a), wide(b)), wide(apply(op, a, b)));
}

Value funnel(bool left, const std::vector<Value>& arguments) {
  const Value width = arguments[2].like(arguments[2].bits());
  const Value count = apply(Op::urem, arguments[2], width);
  return funnel_right(arguments[0], arguments[1], left ? width - count : count);
}

}  // namespace

bool is_arithmetic(std::string_view opcode) {
  return std::ranges::contains(opcodes, opcode, &Opcode::name);
}

Computed arithmetic(std::string_view opcode, const std::vector<std::string_view>& flags, Value a,
                    Value b, Value count) {
  const auto& [name, op, symbol] = find_opcode(opcode);
  Computed computed{apply(op, a, b)};
  std::vector<Hazard>& hazards = computed.hazards;
  const std::string overflow = fmt::format("signed overflow in {}", symbol);
  if (symbol == "<<" || symbol == ">>") {
    hazards.push_back({apply(Op::ult, count, count.like(b.bits())),
                       fmt::format("the count of {} is outside 0..{}", symbol, b.bits() - 1)});
  } else if (symbol == "/" || symbol == "%") {
    hazards.push_back({~b.is_zero(), "division by zero"});
  } else if (std::ranges::contains(flags, "nsw")) {
    hazards.push_back({fits(op, true, a, b), overflow});
  } else if (std::ranges::contains(flags, "nuw")) {
    hazards.push_back({fits(op, false, a, b), fmt::format("overflow in unchecked {}", symbol)});
  }
  if (op == Op::sdiv || op == Op::srem) {
    hazards.push_back({~(apply(Op::eq, a, least(a)) & apply(Op::eq, b, b.like(-1))), overflow});
  }
  return computed;
}

Value comparison(std::string_view predicate, Value a, Value b) {
  if (predicate == "eq") return apply(Op::eq, a, b);
  if (predicate == "ne") return ~apply(Op::eq, a, b);
  const std::string_view relation = predicate.substr(1);
  if (relation == "gt" || relation == "le") std::swap(a, b);
  const Value less = apply(predicate[0] == 's' ? Op::slt : Op::ult, a, b);
  return relation.ends_with('e') ? ~less : less;
}

Value converted(Value value, bool is_signed, int bits) {
  return bits < value.bits() ? value.low(bits) : value.extend(bits, is_signed);
}

std::optional<std::vector<Value>> built_in(std::string_view name,
                                           const std::vector<Value>& arguments,
                                           std::vector<Hazard>& hazards) {
  using Values = std::vector<Value>;
  if (arguments.empty()) return std::nullopt;
  const Value a = arguments[0];
  if (name == "abs" || name == "labs" || name == "llabs" || name.starts_with("llvm.abs.")) {
    hazards.push_back({~apply(Op::eq, a, least(a)), "signed overflow in abs"});
    if (arguments.size() > 1 && arguments[1].known() == 0) hazards.clear();
    return Values{select(a.is_negative(), -a, a)};
  }
  if (!name.starts_with("llvm.")) return std::nullopt;
  const std::string_view stem = name.substr(5, name.find('.', 5) - 5);
  if (stem == "expect") return Values{a};
  if (stem == "ctpop") return Values{population(a)};
  if (stem == "bswap" || stem == "bitreverse")
    return Values{reversed(a, stem == "bswap" ? 8 : 1, a.bits())};
  if (stem == "ctlz" || stem == "cttz") {
    if (arguments.at(1).known() == 1) {
      hazards.push_back({~a.is_zero(), stem == "ctlz" ? "clz of 0" : "ctz of 0"});
    }
    return Values{stem == "ctlz" ? leading_zeros(a) : trailing_zeros(a)};
  }
  if (stem == "assume") {
    hazards.push_back({a, "an assumption is false"});
    return Values{};
  }
  if (stem == "fshl" || stem == "fshr") return Values{funnel(stem == "fshl", arguments)};
  if (is_one_of(stem, {"umin", "umax", "smin", "smax"})) {
    const Value b = arguments.at(1);
    const Value less = apply(stem[0] == 's' ? Op::slt : Op::ult, a, b);
    return Values{stem.ends_with("min") ? select(less, a, b) : select(less, b, a)};
  }
  if (name.find(".sat.") == 9 && is_one_of(stem.substr(1), {"add", "sub"})) {
    const Op op = find_opcode(stem.substr(1)).op;
    const Value limit = stem[0] == 's' ? select(a.is_negative(), least(a), ~least(a))
                                       : a.like(op == Op::add ? -1 : 0);
    return Values{
        select(fits(op, stem[0] == 's', a, arguments.at(1)), apply(op, a, arguments[1]), limit)};
  }
  if (name.contains(".with.overflow.")) {
    const Op op = find_opcode(stem.substr(1)).op;
    return Values{apply(op, a, arguments.at(1)), ~fits(op, stem[0] == 's', a, arguments[1])};
  }
  return std::nullopt;
}

}  // namespace byconst::ir
