#include "tests/support/questions.hpp"

#include <fmt/format.h>

#include <random>

#include "machine/cpu.hpp"

namespace byconst::test {
namespace {

class Dealer {
 public:
  explicit Dealer(std::uint64_t seed) : random_(seed) {
    for (const Cpu* cpu : known_cpus()) {
      if (!cpu->isa->is_model) cpus_.push_back(cpu->name);
    }
  }

  std::vector<Question> deal(int count) {
    std::vector<Question> questions(count);
    for (Question& question : questions) {
      question.cpu = cpus_[below(cpus_.size())];
      question.type = all_types[below(all_types.size())];
      question.spec = spec(question.type);
      if (below(2) == 0) question.range = range(question.type);
      if (below(4) == 0) question.result = all_types[below(all_types.size())];
      question.settings = {static_cast<Goal>(below(5) % 3), below(7) == 0, below(7) == 0,
                           below(7) == 0, below(8) == 0 ? default_effort : 1};
    }
    return questions;
  }

 private:
  std::uint64_t below(std::uint64_t bound) { return random_() % bound; }
  std::uint64_t of_up_to(int bits) { return random_() >> (63 - below(bits)); }

  // Small, round, beside a power of two, at a type's end, beyond the type, or anything.
  BigInt positive(int bits) {
    switch (below(8)) {
      case 0: return 1 + below(12);
      case 1: return 1 + below(1000);
      case 2: return pow(BigInt(10), 1 + below(1 + bits * 3 / 10));
      case 3:
        return power_of_two(1 + static_cast<int>(below(bits))) + (static_cast<int>(below(3)) - 1);
      case 4:
        return power_of_two(bits - static_cast<int>(below(2))) + (static_cast<int>(below(3)) - 1);
      default: return BigInt(of_up_to(bits)) + 1;
    }
  }

  std::string constant(int bits, bool may_be_negative) {
    const BigInt value = positive(bits);
    return (may_be_negative && below(4) == 0 ? -value : value).str();
  }

  std::string spec(Type type) {
    constexpr auto forms = std::to_array<std::string_view>({"x / {d}",
                                                            "x / {d}",
                                                            "x % {d}",
                                                            "x / {d}, x % {d}",
                                                            "mod(x, {d})",
                                                            "x % {d} == 0",
                                                            "x % {d} != {r}",
                                                            "mod(x, {d}) == {r}",
                                                            "exact(x / {d})",
                                                            "floor(x / {d})",
                                                            "ceil(x / {d})",
                                                            "round(x / {d})",
                                                            "x * {a} / {d}",
                                                            "({a} * x + {b}) / {d}",
                                                            "round(x * {a} / {d})",
                                                            "round(x * 0.{f})",
                                                            "x * {d}",
                                                            "{a} * x + {b}",
                                                            "x * {a}, x * {d}, x * {e}",
                                                            "x / {d} % {e}",
                                                            "x / {e} * 16 + x % {e}",
                                                            "({a} * x + {b}) % {d}",
                                                            "x / {e} + {b}",
                                                            "x % {d} * {e} / {f}",
                                                            "x >> {e} % 9",
                                                            "({a} * x + {b}) >> {e} % 23",
                                                            "x == {b}",
                                                            "x / {d} * {d}",
                                                            "x % {d} == {e}",
                                                            "x / {d} / {e}",
                                                            "x / {e}, x / {d}, x % {e}",
                                                            "min(x, {d})",
                                                            "max(x / {e}, {b})",
                                                            "abs(x) / {e}",
                                                            "abs(x - {b})",
                                                            "clamp((x - {b}) * {e} / {f}, 0, 100)",
                                                            "x < {d}",
                                                            "x >= {b} && x <= {d}",
                                                            "x % 3 == 0 || !(x % {e})",
                                                            "x > {d} ? x % {e} : {r}",
                                                            "x % {e} ? x / {e} : x >> 1",
                                                            "x & {d}",
                                                            "(x & 15) << 4 | x >> 4 & 15",
                                                            "map(x, {b}, {d} + {b}, 0, {e})",
                                                            "q = x / {e}; whole = q, x - q * {e}",
                                                            "floor(x / pi)",
                                                            "round(x / sqrt({e} + 1))"});
    // The last two are irrational. Over 64 bits, the prover cannot always decide their code.
    const std::size_t count = forms.size() - (type.bits == 64 ? 2 : 0);
    const std::string d = constant(type.bits, type.is_signed);
    const std::string a = constant(std::min(type.bits, 20), type.is_signed);
    const std::string b = constant(type.bits / 2, true);
    const std::string e = constant(8, false);
    const std::string f = constant(20, false);
    const int r = static_cast<int>(below(8)) - 2;
    return fmt::format(fmt::runtime(forms[below(count)]), fmt::arg("d", d), fmt::arg("a", a),
                       fmt::arg("b", b), fmt::arg("e", e), fmt::arg("f", f), fmt::arg("r", r));
  }

  Range range(Type type) {
    const auto end = [&] {
      const Int128 value = type.wrap(random_());
      return below(4) == 0 ? (value < 0 ? type.range().lo : type.range().hi)
                           : value >> below(type.bits);
    };
    const Int128 first = below(2) == 0 ? 0 : end();
    const Int128 second = end();
    return {std::min(first, second), std::max(first, second)};
  }

  std::mt19937_64 random_;
  std::vector<std::string> cpus_;
};

}  // namespace

Problem Question::problem() const { return make_problem(parse_spec(spec), type, result, range); }

std::string Question::command() const {
  return fmt::format(
      "byconst find '{}' --target {} --type {} --result {} --range={} --goal {} --effort {}{}{}{}",
      spec, cpu, type.name(), result.value_or(type).name(), range.value_or(type.range()).text(),
      goal_name(settings.goal), settings.effort, settings.no_mul ? " --no-mul" : "",
      settings.constant_time ? " --constant-time" : "", settings.hoist ? " --hoist" : "");
}

std::vector<Question> random_questions(int count, std::uint64_t seed) {
  return Dealer(seed).deal(count);
}

}  // namespace byconst::test
