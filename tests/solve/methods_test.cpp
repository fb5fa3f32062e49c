// A step that errs only loses its candidates to the prover, so each is asked for a problem that it
// alone solves this fast.
#include "tests/solve/answers.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

constexpr auto goalposts = std::to_array<Goalpost>({
    // In place of adding 1, and offsets that cost nothing.
    {"rv32im", "u32", "x / 7", 6},
    {"rv32im", "i32", "floor(x / 3600)", 5},
    {"cortex-m4", "i32", "floor(x / 86400)", 4},
    {"cortex-m4", "u16", "round(x * 0.3183)", 3},
    // Three long multiplies for two words.
    {"cortex-m4", "u64", "x / 10", 8},
    {"cortex-m4", "u64", "x / 3600", 10},
    {"cortex-m4", "u64", "x / 7", 13},
    {"cortex-m4", "i64", "x / 60", 13},
    {"cortex-m4", "i64", "x / 1000000", 18},
    {"cortex-m4", "u64", "round(x / 100000000000)", 14},
    {"rv32im", "u64", "x / 1000000000", 17},
    {"rv32im", "i64", "x / 24", 21},
    // No long multiply.
    {"cortex-m0", "u32", "x / 10", 12},
    {"cortex-m0", "u32", "x / 365", 14},
    {"cortex-m0", "i32", "x / 9", 15},
    {"cortex-m0", "u32", "x / 3000000", 12},
    {"cortex-m0", "u32", "x / 15", 10},
    {"cortex-m0", "u64", "x / 10", 31},
    {"cortex-m0", "u64", "x / 1000000000", 42},
    {"cortex-m0", "u64", "x % 998244353", 38},
    {"rv32i", "u64", "x % 10000019", 60},
    {"cortex-m0", "u64", "exact(x / 3)", 15},
    // Shifts between the digits.
    {"rv32i", "u32", "x * 1000 >> 15", 6},
    {"rv32i", "i32", "x * 3300 >> 12", 8},
    {"rv32i", "u32", "round(x * 7 / 8)", 5},
    {"cortex-m0", "i32", "ceil(x * 9 / 16)", 6},
    // Remainders from the fraction.
    {"cortex-m0", "u16", "x % 7", 4},
    {"cortex-m0", "u32", "x % 10", 11},
    {"cortex-m0", "u32", "x % 3329", 14},
    {"cortex-m0", "u64", "x % 10007", 24},
    {"zen3", "u32", "x % 31", 4},
    {"zen3", "i32", "x % 360", 9},
    {"rv32im", "u32", "x % 3329", 9},
    {"rv32im", "u32", "x % 127", 7},
    // One constant from another.
    {"cortex-m4", "u32", "x / 5", 3},
    {"cortex-m0", "u32", "x % 25 == 0", 7},
    {"cortex-m4", "u32", "x % 25 == 0", 6},
    {"rv32im", "u32", "x % 25 == 0", 5},
});

TEST_CASE("each method wins where it should, and is right in the emulator") {
  CHECK(faults_against(goalposts) == no_faults);
}

TEST_CASE("an out-of-order core gets a long multiply, not shifts and carries") {
  CHECK(answer({"zen3", "x % 10", {64, false}}).cost.length <= 8);
}

}  // namespace
}  // namespace byconst::test
