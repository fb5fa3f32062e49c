// Every `=` in the comments of a listing, worked out on whole numbers, against the register's
// value.
#include <fmt/format.h>

#include <map>
#include <random>

#include "bench/compare.hpp"
#include "core/bounds.hpp"
#include "emit/explain.hpp"
#include "emit/lifted.hpp"
#include "emit/report.hpp"
#include "machine/parse.hpp"
#include "machine/parse/scanner.hpp"
#include "read/assembly/lines.hpp"
#include "solve/solve.hpp"
#include "tests/emit/samples.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

using Names = std::map<std::string, BigInt, std::less<>>;

// Operators other than + and - stand alone in their brackets.
class Calculator {
 public:
  Calculator(std::string_view text, const Names& names) : in_(text), names_(names) {}

  BigInt whole() {
    BigInt value = expression();
    if (!in_.at_end()) in_.fail("the end");
    return value;
  }

 private:
  BigInt expression() {
    BigInt a = term();
    while (in_.peek() == '+' || in_.peek() == '-')
      a += in_.take(1) == "+" ? term() : BigInt(-term());
    if (in_.accept(">>")) return floor_div(a, power_of_two(static_cast<int>(term())));
    if (in_.accept("==")) return a == term() ? 1 : 0;
    if (in_.accept("<")) return a < term() ? 1 : 0;
    if (in_.accept("/")) return a / term();
    if (in_.accept("%")) return a % term();
    if (in_.accept("&")) return a & term();
    if (in_.accept("|")) return a | term();
    return in_.accept("^") ? BigInt(a ^ term()) : a;
  }

  BigInt term() {
    if (in_.accept("-")) return -term();
    BigInt value = factor();
    while (in_.accept("*") || in_.peek() == '(' || in_.peek() == 'x') value *= term();
    return value;
  }

  BigInt factor() {
    if (is_digit(in_.peek())) {
      const std::string_view word = in_.peek_word();
      return BigInt(std::string(in_.take(word.starts_with("0x")   ? word.size()
                                         : word.find('x') + 1 > 0 ? word.find('x')
                                                                  : word.size())));
    }
    if (!in_.accept("(")) return names_.at(std::string(in_.word()));
    const bool is_cast = (in_.peek() == 'u' || in_.peek() == 'i') && is_digit(in_.rest()[1]);
    if (!is_cast) {
      BigInt inner = expression();
      in_.expect(")");
      return inner;
    }
    const bool is_signed = in_.take(1) == "i";
    const BigInt size = power_of_two(std::stoi(std::string(in_.word())));
    in_.expect(")");
    const BigInt value = floor_mod(factor(), size);
    return is_signed && 2 * value >= size ? BigInt(value - size) : value;
  }

  Scanner in_;
  const Names& names_;
};

// A result goes by the spec's own words, which become a name.
std::string with_results_named(std::string text, const std::vector<std::string_view>& specs) {
  for (std::size_t i = 0; i < specs.size(); ++i) {
    const std::string own = fmt::format("({})", specs[i]);
    if (text == specs[i]) return fmt::format("result{}", i);
    if (text == own + ".lo" || text == own + ".hi")
      return fmt::format("result{}{}", i, text.substr(own.size()));
    if (text.ends_with(')' + own) && text.find(')') + 1 + own.size() == text.size()) {
      return fmt::format("{}result{}", text.substr(0, text.size() - own.size()), i);
    }
  }
  return text;
}

// Gives how many claims it checked.
int check_notes(const Solution& solution, std::mt19937_64& random) {
  const Problem& problem = solution.problem;
  const Isa& isa = *solution.cpu->isa;
  const Lifted lifted = lift(solution);
  const std::vector<std::string> notes = explain(solution);
  std::vector<std::string_view> results;
  for (const SpecResult& result : problem.spec.results)
    results.emplace_back(result.name.empty() ? result.text : result.name);
  int claims = 0;
  for (const Int128 x : probing_inputs(problem, 20)) {
    std::vector<Uint128> unknowns(lifted.circuit.graph.unknown_names().size());
    std::ranges::generate(unknowns, std::ref(random));
    const std::vector<Uint128> values = evaluate(lifted.circuit.graph, x, unknowns);
    Names names;
    const auto name = [&](const std::string& own, const BigInt& value) {
      names[own] = value;
      names[own + ".lo"] = floor_mod(value, power_of_two(32));
      names[own + ".hi"] = floor_div(value, power_of_two(32));
    };
    name("x", x);
    const std::vector<BigInt> wanted = expected(problem, x).value();
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const SpecResult& result = problem.spec.results[i];
      name(fmt::format("result{}", i),
           result.wraps ? SpecBounds(problem.spec, {x, x}).of(result.value).lo : wanted[i]);
    }
    for (std::size_t i = 0; i < notes.size(); ++i) {
      for (const std::string_view claim : assembly::split_list(notes[i])) {
        Scanner in(claim);
        const Register reg = find_register(isa, in.word()).value();
        if (!in.accept("=")) continue;
        const auto write = std::ranges::find(lifted.writes[i], reg.number,
                                             [](const Write& one) { return one.reg.number; });
        const std::string text = with_results_named(std::string(in.rest()), results);
        ++claims;
        if (low_bits(Calculator(text, names).whole() - BigInt(values[write->value]), reg.bits) == 0)
          continue;
        FAIL_CHECK(claim << " fails at x = " << decimal(x) << '\n' << solution_text(solution));
        return claims;
      }
      for (const Write& write : lifted.writes[i])
        names[isa.register_name(write.reg)] = values[write.value];
    }
  }
  return claims;
}

void check_random_notes(int count) {
  std::mt19937_64 random(Catch::rngSeed());
  for (const Cpu* cpu : real_cpus()) {
    int claims = 0;
    for (const Helper& helper : random_helpers(*cpu, count, random()))
      claims += check_notes(helper.solutions[0], random);
    CHECK(claims > 20 * count);
  }
}

TEST_CASE("each = in a comment holds for the whole register") {
  check_random_notes(30);
  const auto notes = [](const char* spec) {
    return explain(solve(make_problem(parse_spec(spec)), find_cpu("cortex-m0")));
  };
  CHECK(notes("x % 256 * 29").front().ends_with(" = (u8)x"));
  CHECK(std::ranges::contains(notes("x / 10"), "r0 = (u16)(x >> 1)"));
}

TEST_CASE("each = in many comments holds", "[.][long]") { check_random_notes(400); }

}  // namespace
}  // namespace byconst::test
