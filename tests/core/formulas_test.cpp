// The operators of C, named parts, and irrational numbers.
#include <cmath>

#include "core/bounds.hpp"
#include "core/error.hpp"
#include "core/problem.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

using Catch::Contains;

Problem on(const char* spec, Range range) {
  return make_problem(parse_spec(spec), {64, range.lo < 0}, {}, range);
}

TEST_CASE("formulas mean what they do in C, and stay within their bounds") {
  struct Case {
    const char* spec;
    long (*value)(long);
  };
  const auto cases = std::to_array<Case>({
      {"min(x * 6 / 5, 255)", [](long x) { return std::min(x * 6 / 5, 255L); }},
      {"max(3 * x, 100 - x)", [](long x) { return std::max(3 * x, 100 - x); }},
      {"clamp((x - 40) * 100 / 320, 0, 50)",
       [](long x) { return std::clamp((x - 40) * 100 / 320, 0L, 50L); }},
      {"abs(x - 7) * 10 / 16", [](long x) { return std::abs(x - 7) * 10 / 16; }},
      {"floor(min(x / 3, 17 / 2) * 2)",
       [](long x) { return std::lround(std::floor(std::min(x * 2 / 3.0, 17.0))); }},
      {"(x < 5) + 2 * (x <= 6) + 4 * (x > 7) + 8 * (x >= 9)",
       [](long x) {
         return (x < 5 ? 1L : 0) + (x <= 6 ? 2 : 0) + (x > 7 ? 4 : 0) + (x >= 9 ? 8 : 0);
       }},
      {"x % 4 == 0 && x % 100 || !(x % 400)",
       [](long x) { return long{(x % 4 == 0 && x % 100 != 0) || x % 400 == 0}; }},
      {"x < 0 ? -1 : x >= 100 ? 7 : x % 3 ? x : 2",
       [](long x) { return x < 0        ? -1
                           : x >= 100   ? 7
                           : x % 3 != 0 ? x
                                        : 2; }},
      {"x >> 2 & 0x2D", [](long x) { return x >> 2 & 0x2D; }},
      {"x & ~6", [](long x) { return x & ~6; }},
      {"x & 1 == 0", [](long) { return 0L; }},
      {"(x & 9) | x / 4 << 8 | x & 6", [](long x) { return (x & 9) | x / 4 * 256 | (x & 6); }},
      {"(x > 3) & (x < 9) | (x == 20)", [](long x) { return long{(x > 3 && x < 9) || x == 20}; }},
      {"map(x, 10, 1023, 255, 0)", [](long x) { return (x - 10) * -255 / 1013 + 255; }},
      {"Q = x / 7; r = x - q * 7; q + R;", [](long x) { return x / 7 + x % 7; }},
      {"floor(x * pi)",
       [](long x) { return std::lround(std::floor(x * 3.14159265358979323846L)); }},
      {"round(x / sqrt(2) + ln(3))",
       [](long x) { return std::lround(x / std::sqrt(2.0L) + std::log(3.0L)); }},
      {"trunc((x - 5) * log2(10) / 7)",
       [](long x) { return static_cast<long>((x - 5) * std::log2(10.0L) / 7); }},
      {"ceil(x / 3 - log10(2))",
       [](long x) { return std::lround(std::ceil(x / 3.0L - std::log10(2.0L))); }},
      {"floor(x * sqrt(2.25) + log2(1 / 8) + ln(1))", [](long x) { return (3 * x - 6) >> 1; }},
  });
  for (const auto& [spec, value] : cases) {
    INFO(spec);
    const Problem problem = on(spec, {-500, 500});
    for (long x = -500; x <= 500; ++x) {
      INFO(x);
      REQUIRE(evaluate(problem.spec, x)->front() == value(x));
      const Range around{std::max(x - x % 37, -500L), std::min(x + 40, 500L)};
      if (around.contains(x))
        REQUIRE(SpecBounds(problem.spec, around)
                    .of(problem.spec.results[0].value)
                    .holds({value(x), value(x)}));
    }
  }
}

TEST_CASE("an irrational number is the true one, even on 64 bits") {
  const Problem root = on("floor(x / sqrt(2))", Type{64, false}.range());
  // Beside the convergents of the root, where 2y^2 is within 1 of x^2.
  for (BigInt x = 1, y = 1; bit_length(x) <= 64; std::tie(x, y) = std::pair{x + 2 * y, x + y}) {
    CHECK(evaluate(root.spec, x)->front() == (x * x > 2 * y * y ? y : y - 1));
  }
  CHECK(parse_integer("floor(1e30 * pi)") == BigInt("3141592653589793238462643383279"));
  CHECK(evaluate(on("floor(x * pi)", {0, 1000}).spec, 113)->front() == 354);
}

TEST_CASE("results have their names and their texts") {
  const Spec spec = parse_spec("m = x / 60; Hour = m / 60,\n m % 60");
  REQUIRE(spec.results.size() == 2);
  CHECK(spec.results[0].name == "Hour");
  CHECK(spec.results[1].name.empty());
  CHECK(spec.results[1].text == "m % 60");
}

TEST_CASE("a formula that cannot be meant is refused with its cause") {
  for (const auto& [spec, cause] : std::initializer_list<std::pair<const char*, const char*>>{
           {"x / 60 << 5 | x % 60", "both have bit 5"},
           {"x - 1 | 256", "both have bit 8"},
           {"x & x / 2", "one side of & must be a constant"},
           {"100 / x", "the divisor must be a constant"},
           {"x % 2 ? 0 : exact(x / 2)", "promise about every input"},
           {"clamp(x, 9, 1)", "lower end"},
           {"x * pi", "needs a rounding function"},
           {"floor(x * sqrt(2) * sqrt(2))", "too near"},
           {"floor(x * pi + x % 7)", "only one value"},
           {"round(sqrt(x))", "takes a constant"},
           {"round(x * ln(0))", "positive"},
           {"q = x; q = 2; q", "has a meaning"},
           {"x + 1; x", "only the last statement"},
           {"map(x, 3, 3, 0, 1)", "division by zero"}}) {
    INFO(spec);
    CHECK_THROWS_WITH(on(spec, {0, 100'000}), Contains(cause));
  }
}

}  // namespace
}  // namespace byconst
