#include "read/ir/floats.hpp"

#include <bit>
#include <charconv>
#include <cmath>
#include <map>

#include "machine/parse/scanner.hpp"
#include "read/ir/module.hpp"

namespace byconst::ir {
namespace {

using Function = double (*)(double, double);

Uint128 bits_of(double value, int bits) {
  return bits == 32 ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                    : std::bit_cast<std::uint64_t>(value);
}

Uint128 constant_in(Value value) {
  if (!value.known()) unsupported("floating point that depends on x");
  return *value.known();
}

double number_in(Value value) {
  const auto pattern = static_cast<std::uint64_t>(constant_in(value));
  return value.bits() == 32 ? std::bit_cast<float>(static_cast<std::uint32_t>(pattern))
                            : std::bit_cast<double>(pattern);
}

// Rounding a double to a float gives what float arithmetic does, for the four operations.
const std::map<std::string_view, Function> functions = {
    {"fadd", [](double a, double b) { return a + b; }},
    {"fsub", [](double a, double b) { return a - b; }},
    {"fmul", [](double a, double b) { return a * b; }},
    {"fdiv", [](double a, double b) { return a / b; }},
    {"fneg", [](double a, double) { return -a; }},
    {"fpext", [](double a, double) { return a; }},
    {"fptrunc", [](double a, double) { return a; }},
    {"fabs", [](double a, double) { return std::fabs(a); }},
    {"floor", [](double a, double) { return std::floor(a); }},
    {"ceil", [](double a, double) { return std::ceil(a); }},
    {"round", [](double a, double) { return std::round(a); }},
    {"sqrt", [](double a, double) { return std::sqrt(a); }},
    {"log2", [](double a, double) { return std::log2(a); }},
    {"log10", [](double a, double) { return std::log10(a); }},
    {"log", [](double a, double) { return std::log(a); }},
    {"pow", [](double a, double b) { return std::pow(a, b); }}};

}  // namespace

Uint128 float_literal(std::string_view token, int bits) {
  std::uint64_t pattern = 0;
  double value = 0;
  if (token.starts_with("0x")) {
    std::from_chars(token.data() + 2, token.end(), pattern, 16);
    value = std::bit_cast<double>(pattern);
  } else {
    std::from_chars(token.begin(), token.end(), value);
  }
  return bits_of(value, bits);
}

std::optional<Value> float_operation(std::string_view name, const std::vector<Value>& operands,
                                     int bits) {
  if (operands.empty()) return std::nullopt;
  const Value first = operands[0];
  const auto result = [&](Uint128 pattern) {
    return Value{first.graph, first.graph->constant(pattern, bits)};
  };
  if (name == "sitofp" || name == "uitofp") {
    const auto convert = [&](auto whole) {
      return result(
          bits_of(bits == 32 ? static_cast<float>(whole) : static_cast<double>(whole), bits));
    };
    return name[0] == 's' ? convert(sign_extend(constant_in(first), first.bits()))
                          : convert(constant_in(first));
  }
  if (is_one_of(name, {"fptosi", "fptoui", "lround", "llround"})) {
    const double whole =
        name[0] == 'l' ? std::round(number_in(first)) : std::trunc(number_in(first));
    const double end = std::ldexp(1, name == "fptoui" ? bits : bits - 1);
    if (!(whole < end && whole >= (name == "fptoui" ? 0 : -end)))
      unsupported("a conversion that overflows");
    return result(whole < 0 ? static_cast<Uint128>(static_cast<Int128>(whole))
                            : static_cast<Uint128>(whole));
  }
  if (is_one_of(name, {"oeq", "one", "une", "olt", "ole", "ogt", "oge"})) {
    const auto order = number_in(first) <=> number_in(operands.at(1));
    const bool holds = name == "une"       ? !std::is_eq(order)
                       : std::is_eq(order) ? is_one_of(name, {"oeq", "ole", "oge"})
                       : std::is_lt(order)
                           ? is_one_of(name, {"one", "olt", "ole"})
                           : std::is_gt(order) && is_one_of(name, {"one", "ogt", "oge"});
    return result(holds ? 1 : 0);
  }
  const auto function =
      functions.find(bits == 32 && name.ends_with('f') ? name.substr(0, name.size() - 1) : name);
  if (function == functions.end()) return std::nullopt;
  return result(bits_of(function->second(number_in(first), number_in(operands.back())), bits));
}

}  // namespace byconst::ir
