// Clamps, masks, tests and named parts get short code that is right on the emulator.
#include "tests/solve/answers.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

constexpr Type i32{32, true};

TEST_CASE("formulas use what the CPU has for them") {
  const auto length = [](const Question& question) { return answer(question).cost.length; };
  CHECK(length({"cortex-m4", "clamp(x, -128, 127)", i32}) == 1);
  CHECK(length({"cortex-m4", "clamp(x, 0, 255)", i32}) == 1);
  CHECK(length({"cortex-a53", "max(x, 0)", i32}) <= 3);
  CHECK(length({"zen3", "x & 0xF0F0"}) == 2);
  CHECK(length({"rv32i", "x >= 10 && x <= 99"}) == 2);
  CHECK(length({"rv32i", "x < 10 || x > 99"}) <= 3);
}

TEST_CASE("days become a civil date as the textbook writes it") {
  const char* spec =
      "z = x + 719468; era = z / 146097; doe = z - era * 146097;"
      "yoe = (doe - doe / 1460 + doe / 36524 - doe / 146096) / 365;"
      "doy = doe - (365 * yoe + yoe / 4 - yoe / 100); mp = (5 * doy + 2) / 153;"
      "m = mp < 10 ? mp + 3 : mp - 9;"
      "year = yoe + era * 400 + (m <= 2), month = m, day = doy - (153 * mp + 2) / 5 + 1";
  const Solution solution = answer({GENERATE("cortex-m0", "cortex-m4"), spec, {}, Range{0, 65535}});
  CHECK(expected(solution.problem, 19782) == std::vector<BigInt>{2024, 2, 29});
}

}  // namespace
}  // namespace byconst::test
