#include "core/spec.hpp"

#include "core/bounds.hpp"
#include "core/error.hpp"
#include "core/problem.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

BigInt at(std::string_view spec, long long x) {
  return evaluate(parse_spec(spec), x).value_or(std::vector<BigInt>{}).at(0);
}

template <class Action>
bool fails_with(std::string_view part, Action action) {
  try {
    action();
  } catch (const Error& error) {
    UNSCOPED_INFO(error.what());
    return std::string_view(error.what()).contains(part);
  }
  return false;
}

TEST_CASE("specs are evaluated exactly") {
  struct Case {
    const char* spec;
    long long x;
    long long value;
  };
  for (const Case& c : std::initializer_list<Case>{{"x * 9 / 5 + 32", -41, -41},
                                                   {"x / -10", 25, -2},
                                                   {"x % -10", -25, -5},
                                                   {"mod(x, 360)", -1, 359},
                                                   {"floor(x / -10)", 25, -3},
                                                   {"ceil(x / 10)", -25, -2},
                                                   {"round(x / 10)", -25, -3},
                                                   {"round(x / 10)", 24, 2},
                                                   {"round(x * 3.3 / 4095 * 1000)", 2048, 1650},
                                                   {"trunc(x / 3 + x / 6)", -3, -1},
                                                   {"x / 3 + x / 6", 5, 1},
                                                   {"x >> 1", -3, -2},
                                                   {"1 + x << 2", 1, 8},
                                                   {"x % 7 != 3", 10, 0},
                                                   {"x % 25 == 0", 50, 1},
                                                   {"(x * 16 + 1664) / 3329 % 16", 3328, 0},
                                                   {"X * 0x10 + 0b11 + 1'000 + 1_000", 1, 2019},
                                                   {"x * 10UL + 1e6 + 1.5e3", 1, 1001510},
                                                   {"floor(x * 1e-3)", 2999, 2},
                                                   {"(x << 100) >> 99", 3, 6},
                                                   {"exact(x / 12)", -24, -2},
                                                   {"- -x\t*\r\n-8", 2, -16},
                                                   {"-7 / 2 + -7 % 2", 0, -4}}) {
    INFO(c.spec);
    CHECK(at(c.spec, c.x) == c.value);
  }
  CHECK_FALSE(evaluate(parse_spec("exact(x / 12)"), 13));
}

TEST_CASE("a malformed spec is refused at its column") {
  for (const auto& test : std::initializer_list<std::pair<std::string, std::string>>{
           {"x / 0", "column 3: division by zero"},
           {"x % (3 - 3)", "division by zero"},
           {"x * 3.3", "column 5: a decimal"},
           {"x * x", "constant"},
           {"10 / x", "constant"},
           {"x +", "column 4"},
           {"", "column 1"},
           {"(x", "expected ')'"},
           {"x)", "closes nothing"},
           {"y", "unknown name"},
           {"2x", "expected *"},
           {"x / 010", "ambiguous"},
           {"x ^ 2", "power"},
           {"x << 999", "shift count"},
           {"x * 1e999999999999", "256 bits"},
           {"x * c", "--for"},
           {"floor(x / 3 % 2)", "whole"},
           {"0x", "base 16"},
           {std::string(100, '(') + "x", "nest"},
           {std::string(5000, 'x'), "too long"}}) {
    INFO(test.first);
    CHECK(fails_with(test.second, [&] { parse_spec(test.first); }));
  }
}

TEST_CASE("c is filled in") {
  CHECK(parse_spec(" ceil(x  /  C)", BigInt(-3)).text == "ceil(x / -3)");
  CHECK(mentions_c("x * c"));
  CHECK_FALSE(mentions_c("ceil(x / 0xc)"));
}

TEST_CASE("only results without division wrap") {
  const Type i8{8, true};
  CHECK(expected(make_problem(parse_spec("x * 3"), i8), 100) == std::vector<BigInt>{44});
  CHECK(expected(make_problem(parse_spec("x / -1"), i8), -128) == std::vector<BigInt>{-128});
  const auto fit = [](const char* spec, Type type) {
    return [=] { require_results_fit(make_problem(parse_spec(spec), type)); };
  };
  CHECK(fails_with("at x = 72, x * 9 / 5 is 129, which does not fit i8: use --result i16",
                   fit("x * 9 / 5", i8)));
  CHECK(fails_with("at x = -20,", fit("x / 2 - 119", i8)));
  CHECK(fails_with("at x = 160,", fit("x / 10 * 16 + x % 10", {8, false})));
  CHECK(fails_with("at x = 10,", fit("x / -10", {64, false})));
  CHECK(fails_with("at x = 1000000000,", fit("exact(x / -1000000000)", {64, false})));
  CHECK(fails_with("no x in", fit("exact((2 * x + 1) / 4)", i8)));
  CHECK_NOTHROW(fit("x - x / 10 * 10", {64, false})());
}

TEST_CASE("ranges are checked") {
  CHECK(parse_range("-5..0x10") == Range{-5, 16});
  CHECK(fails_with("empty", [] { parse_range("5..4"); }));
  CHECK(fails_with("A..B", [] { parse_range("1...5"); }));
  CHECK(fails_with("--type u16",
                   [] { make_problem(parse_spec("x"), {8, false}, {}, Range{0, 256}); }));
}

TEST_CASE("bounds hold on every input") {
  for (const char* text :
       {"x / 10 * 16 + x % 10", "x - round(x / 6) * 6", "ceil(x / 7) - x % 3 * 2",
        "mod(3 - x, 50) + x", "(x % 5 == 2) - x / -9"}) {
    const Spec spec = parse_spec(text);
    for (const Range range : {Range{-100, 100}, Range{-19, -12}, Range{4, 40}}) {
      const Interval bounds = SpecBounds(spec, range).of(spec.results[0].value);
      for (auto x = static_cast<long long>(range.lo); x <= range.hi; ++x)
        REQUIRE(bounds.holds({at(text, x), at(text, x)}));
    }
  }
}

TEST_CASE("probing inputs keep the promise of exact()") {
  const auto inputs = probing_inputs(make_problem(parse_spec("exact((x + 1) / 1000003)")), 30);
  CHECK(inputs.size() > 20);
  for (const Int128 x : inputs) CHECK(static_cast<int>((x + 1) % 1000003) == 0);
}

}  // namespace
}  // namespace byconst
