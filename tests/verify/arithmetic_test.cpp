// Printed arithmetic is read by its language's rules, so a slip in printing it cannot be proved.
#include "read/arithmetic.hpp"

#include "tests/support/catch.hpp"
#include "verify/prove.hpp"

namespace byconst::test {
namespace {

bool is_proved(const char* spec, const char* type, const std::string& result,
               bool is_rust = false) {
  const Problem problem = make_problem(parse_spec(spec), parse_type(type));
  return prove(problem, read_arithmetic({}, {&result, 1}, problem, is_rust)).verdict ==
         Verdict::proved;
}

TEST_CASE("printed arithmetic means what its compiler would make of it") {
  CHECK(is_proved("x / 10", "u32", "(uint32_t)(((uint64_t)x * 0xCCCCCCCDu) >> 35)"));
  CHECK(!is_proved("x / 10", "u32", "(uint32_t)((uint64_t)(x * 0xCCCCCCCDu) >> 35)"));
  CHECK(is_proved("floor(x / 4)", "i32", "x >> 2"));
  CHECK(!is_proved("floor(x / 4)", "i32", "int32_t(uint32_t(x) >> 2)"));
  CHECK(!is_proved("x * 3", "i32", "x * 3"));          // it overflows
  CHECK(!is_proved("x * 65535", "u16", "x * 65535"));  // and so does the int that x becomes
  CHECK(is_proved("x * 3", "u32", "x.wrapping_mul(3u32)", true));
  CHECK(!is_proved("x * 3", "u32", "x * 3u32", true));
  CHECK_THROWS_AS(is_proved("x * 3", "u32", "x.wrapping_mul(3u64)", true), Error);
  CHECK_THROWS_AS(is_proved("x", "u32", "x + 1u - 1u"), Error);
}

}  // namespace
}  // namespace byconst::test
