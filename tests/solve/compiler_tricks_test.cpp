// One problem for each trick that the compilers know and a plain search would miss.
#include "machine/assembly.hpp"
#include "tests/solve/answers.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

// The cycles are those of the better of GCC 12.2 and Clang 23.1 at -O2.
constexpr auto tricks = std::to_array<Goalpost>({
    // Short forward branches, and what RV64 leaves in the upper half of a word.
    {"sifive-u74", "i32", "x / 2", 2},
    {"sifive-u74", "i64", "x / 128", 2},
    {"sifive-u74", "i32", "x % 16", 4},
    {"sifive-u74", "i32", "x % 4096", 5},
    {"sifive-u74", "u32", "x % 3221225472", 3},
    {"sifive-u74", "u32", "x % 33554431 == 0", 3},
    {"sifive-u74", "u32", "x / 512 * 512", 1},
    // Tests for zero, and for one value.
    {"cortex-m0", "u16", "x % 256 == 0", 3},
    {"cortex-m0", "u32", "x % 512 != 0", 3},
    {"cortex-m0", "i32", "x % 128 == 63", 6},
    {"arm1176", "u8", "x % 8 == 0", 3},
    {"arm1176", "u32", "x % 512 != 0", 3},
    {"arm1176", "u32", "x % 770 == 0", 11},
    {"arm1176", "u32", "x % 10000 != 0", 11},
    {"arm1176", "i64", "x % 549755813888 == 0", 6},
    {"cortex-a53", "u16", "x % 1024 == 0", 2},
    {"cortex-a53", "u32", "x % 4096 == 3057", 3},
    {"neoverse-n1", "i8", "x % 2 == 0", 1},
    {"neoverse-n1", "u64", "ceil(x / 1024)", 2},
    {"zen3", "i64", "x % 8388608 == 0", 2},
    {"zen3", "u32", "x % 512 != 0", 2},
    {"zen3", "u8", "x % 127 == 0", 4},
    {"rv32im", "u64", "x % 113 == 0", 14},
    // Masks.
    {"arm1176", "u32", "x % 512", 3},
    {"arm1176", "i32", "x % 512", 6},
    {"arm1176", "u32", "x % 1048576", 2},
    {"arm1176", "u32", "x % 65", 12},
    {"arm1176", "u16", "x / 4096 * 4096", 1},
    {"neoverse-n1", "u16", "x / 4096 * 4096", 1},
    {"cortex-m4", "i32", "x % 128 == 63", 4},
    {"cortex-m4", "u64", "x / 8 * 8", 1},
    {"rv32i", "u64", "x / 8 * 8", 1},
    // Negative constants.
    {"cortex-m4", "i32", "x / -17", 4},
    {"cortex-m4", "i64", "x * -427", 5},
    {"arm1176", "i64", "x * -31", 6},
    {"rv32im", "i64", "x * -383", 6},
    // Two words.
    {"cortex-m4", "u64", "x / 2", 2},
    {"rv32im", "i64", "x / 2", 8},
    {"rv32im", "u64", "ceil(x / 1024)", 9},
    {"cortex-m4", "u64", "x % 565", 13},
    {"cortex-m3", "u64", "x % 976", 19},
    {"cortex-m4", "u64", "x % 308", 12},
    {"cortex-m4", "i64", "x % 43", 17},
    {"cortex-m4", "u64", "x * 51 + 75", 5},
    {"cortex-m4", "u64", "x / 256, x % 256", 11},
    {"arm1176", "u64", "x * 52395847619173669", 14},
    {"rv32i", "u64", "x * 67108865", 8},
    // Work that hides behind other work.
    {"rv32im", "i16", "x * 813", 3},
    {"arm1176", "i32", "x % -13168", 17},
    {"cortex-a53", "i32", "x % 514", 11},
    {"cortex-a53", "i16", "x / 2", 5},
    {"cortex-a53", "u8", "x / 57", 4},
    {"neoverse-n1", "u8", "x / 255", 2},
    {"sifive-u74", "i64", "x / 65", 9},
    {"neoverse-n1", "i64", "x * 333", 3},
    {"neoverse-n1", "i64", "x % 7", 10},
    {"neoverse-n1", "i32", "x / 512, x % 512", 3},
    {"cortex-m0", "u8", "x / 1000, x % 1000", 2},
});

TEST_CASE("no trick of the compilers is faster, and each answer is right in the emulator") {
  CHECK(faults_against(tricks) == no_faults);
}

TEST_CASE("the divide instruction takes no more bytes than the compilers' at -Os") {
  const auto bytes = [](const char* cpu, const char* type, const char* spec) {
    return answer({cpu, spec, parse_type(type), {}, {.goal = Goal::size}}).cost.bytes;
  };
  CHECK(bytes("zen3", "u32", "x / 7") <= 11);
  CHECK(bytes("zen3", "i32", "x % 308") <= 12);
  CHECK(bytes("cortex-a53", "i32", "x / -5159") <= 8);
  CHECK(bytes("cortex-a53", "u64", "x % 1729382256910270464") <= 12);
}

TEST_CASE("a branch is used only where the CPU predicates it, and never in constant time") {
  const auto lines = [](const char* cpu, const char* spec, const Settings& settings = {}) {
    const Solution solution = answer({cpu, spec, {32, true}, {}, settings});
    return assembly_lines(*solution.cpu->isa, solution.program);
  };
  CHECK(lines("sifive-u74", "x / 16") ==
        std::vector<std::string>{"bge a0, zero, 1f", "addi a0, a0, 15", "1: srai a0, a0, 4"});
  CHECK(lines("sifive-u74", "x / 16", {.constant_time = true}).front() == "srli a1, a0, 60");
  CHECK(lines("rv32im", "x / 16").front().starts_with("sr"));
}

}  // namespace
}  // namespace byconst::test
