// From the text of a file to its verdict and diagnosis.
#include "read/source.hpp"

#include <fmt/format.h>

#include <sstream>

#include "core/error.hpp"
#include "system/files.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

struct Outcome : Judgement {
  // "proved", or the least failing input.
  std::string summary() const {
    if (diagnosis) return decimal(diagnosis->extent.failure->x);
    return proof.verdict == Verdict::proved ? "proved" : "unknown";
  }
};

Outcome verify(const CodeFile& file, const std::string& spec_text, const std::string& range = "",
               const Tolerance& tolerance = {}) {
  return {judge(file, parse_spec(spec_text),
                range.empty() ? std::nullopt : std::optional(parse_range(range)),
                {.tolerance = tolerance})};
}

// As if pasted on standard input.
CodeFile pasted(const std::string& text, const char* cpu = "cortex-m4") {
  return {"<stdin>", text, notation_of("-", text), &find_cpu(cpu)};
}

CodeFile expression(const std::string& text, const char* type = "u32") {
  return {"<expression>", text, SourceKind::expression, &find_cpu("zen3"), parse_type(type)};
}

CodeFile case_file(const std::string& name) {
  const std::string bytes = read_bytes("tests/cases/" + name);
  return {name, bytes, notation_of(name, bytes)};
}

std::string refusal(const std::string& text) {
  try {
    verify(pasted(text), "x");
  } catch (const Error& error) {
    return error.what();
  }
  return "accepted";
}

std::string guessed(const CodeFile& file, const std::optional<Range>& range = std::nullopt) {
  const auto [code, problem, proof, diagnosis] = judge(file, std::nullopt, range);
  if (!problem) return "none";
  const bool is_whole = problem->range == code.type.range();
  return problem->spec.text + (is_whole ? "" : " on " + problem->range.text());
}

}  // namespace

TEST_CASE("every published case gets its verdict and its first failing input") {
  std::istringstream index(read_text("tests/cases/index.tsv"));
  int rows = 0;
  for (std::string line; std::getline(index, line);) {
    if (line.starts_with('#') || line.starts_with("file\t")) continue;
    INFO(line);
    std::array<std::string, 9> cells;
    std::istringstream row(line);
    for (std::string& cell : cells) row >> cell;
    const auto& [name, target, type, spec, range, in, out, verdict, first_bad] = cells;
    CodeFile file = case_file(name);
    CHECK(notation_of("-", file.bytes) == file.notation);
    file.cpu = &find_cpu(target);
    file.type = parse_type(type);
    if (in != "-") std::tie(file.in, file.out) = std::tie(in, out);
    const Outcome outcome = verify(file, spec, range);
    CHECK(outcome.summary() == (verdict == "proved" ? verdict : first_bad));
    CHECK((!outcome.diagnosis || outcome.diagnosis->extent.is_exact));
    ++rows;
  }
  CHECK(rows == 44);
}

TEST_CASE("C is read as people write it") {
  struct Row {
    const char* spec;
    const char* range;
    const char* summary;
    const char* text;
  };
  const std::vector<Row> rows{
      {"x / 10", "", "proved", "uint32_t f(uint32_t x) { return x * UINT64_C(0xCCCCCCCD) >> 35; }"},
      {"x % 255", "", "proved",
       "static __always_inline u32 f(u32 v) { v = (v >> 16) + (v & 0xffff);\n"
       "v = (v >> 8) + (v & 255); v = (v >> 8) + (v & 255); if (unlikely(v >= 255)) v -= 255; "
       "return v; }"},
      {"x / 7", "", "proved",
       "#include <stdio.h>\n#include <stdint.h>\n"
       "static uint32_t mulhi(uint32_t a, uint32_t b) { return (uint64_t)a * b >> 32; }\n"
       "static inline uint32_t half(uint32_t a) { return a >> 1; }\n"
       "uint32_t div7(uint32_t x) { uint32_t t = mulhi(x, 0x24924925); return (half(x - t) + t) >> "
       "2; }\n"
       "int main(void) { for (int i = 0; i < 9; i++) printf(\"%f\", 1.0 * div7(i)); }"},
      {"round(x / 4)", "-1000..1000", "proved",
       "inline int f(int x) { return x < 0 ? -((2 - x) >> 2) : (x + 2) >> 2; }"},
      {"mod(x, 360)", "-720..719", "-720",
       "short f(short a) { if (a >= 360) return a - 360;\n"
       "else if (a < -360 && a != -720) return a + 720; else if (a < 0) return a + 360; return a; "
       "}"},
      {"x / 3", "0..9", "9",
       "int f(unsigned char x) { switch (x) { case 0: case 1: case 2: return 0;\n"
       "case 3 ... 5: break; default: goto two; } return 1; two: return 2; }"},
      {"x / 10, x % 10", "", "proved",
       "void f(uint16_t in, uint16_t *div, uint8_t *mod) { *div = in * 52429u >> 19; *mod = in - "
       "*div * 10; }"},
      {"x % 10", "", "proved",
       "uint16_t f(uint8_t &rest, uint16_t in) { uint16_t q = in * 52429u >> 19; rest = in - q * "
       "10; return q; }"},
      {"x % 10, x / 10", "", "proved",
       "unsigned f(unsigned *n) { unsigned r = *n % 10; *n /= 10; return r; }"},
      {"x / 100, x / 10 % 10, x % 10", "", "proved",
       "void f(uint8_t v, uint8_t out[3]) { out[0] = v * 41 >> 12;\n"
       "v -= out[0] * 100; out[1] = v * 103 >> 10; out[2] = v - out[1] * 10; }"},
      {"x / 60, x % 60", "", "proved",
       "typedef struct { uint32_t q; uint8_t r; } qr;\n"
       "qr f(uint32_t x) { qr v = {0, 1}; v.q = x / 60; v.r = x - v.q * 60; return v; }"},
      {"x / 65536", "", "proved",
       "uint16_t f(uint32_t x) { union { uint32_t all; uint16_t half[2]; } u; u.all = x; return "
       "u.half[1]; }"},
      {"x % 25 == 0", "", "proved",
       "#include <cstdint>\nnamespace n { template <std::uint32_t M> constexpr auto "
       "times(std::uint32_t a, int) { return a * M; }\n"
       "constexpr bool f(std::uint32_t x) noexcept { return times<0xC28F5C29>(x, 0) <= 171798691; "
       "} }"},
      {"x % 100 == 0", "", "proved",
       "bool f(uint32_t x) { x *= 0xC28F5C29; return (x >> 2 | x << 30) <= 42949672; }"},
      {"x * 45", "", "proved",
       "const uint8_t shifts[] = {2, 3};\n#define STEP(v, s) do { v += v << (s); __asm__(\"\" : "
       "\"+r\"(v)); } while (0)\n"
       "uint32_t f(uint32_t x) { STEP(x, shifts[0]); STEP(x, shifts[1]); return x; }"},
      {"x / 8", "", "-2147483648",
       "#include <stdlib.h>\nint f(int x) { int q = abs(x) >> 3; return x < 0 ? -q : q; }"},
      {"x / 2", "", "100",
       "#include <assert.h>\nunsigned f(unsigned x) { assert(x < 100); return x >> 1; }"},
      {"x * 3", "", "1431655766",
       "unsigned f(unsigned x) { unsigned y; return __builtin_mul_overflow(x, 3u, &y) ? ~0u : y; "
       "}"},
      {"x / 10", "0..999", "proved",
       "int f(int x) { int q = 0; while (x >= 10) { x -= 10; q++; } return q; }"},
      {"x / 3", "0..8", "6",
       "static const char t[] = {0, 0, 0, 1, 1, 1};\nint f(int x) { return x == 7 ? 2 : t[x]; }"},
      {"x % 3", "", "proved",
       "unsigned f(unsigned char x) { return (__builtin_popcount(x & 0x55) + 2 * "
       "__builtin_popcount(x & 0xAA)) % 3; }"},
      {"x", "", "0",
       "unsigned f(unsigned x) { return x >> __builtin_ctz(x) << __builtin_ctz(x); }"},
      {"x * 7 / 10", "", "proved",
       "uint8_t f(uint8_t x) { const double k = 0.7; int m = k * 4096 + 1; return x * m >> 12; }"},
      {"x", "", "9", "int f(int x) { int *p = &x; if (x == 9) { int y = x; p = &y; } return *p; }"},
      {"x", "", "3", "int f(int x) { if (x != 3) return x; }"},
      {"x / 2", "0..99", "proved",
       "void halt(void) { for (;;) {} }\nint broken(void) { return NO_SUCH_NAME; }\nno_such_type "
       "v;\n"
       "int f(int x) { if (x > 99) halt(); if (x < 0) broken(); return x >> 1; }"},
      {"x / 2", "0..99", "proved",
       "#include <stdexcept>\nstruct S { static int f(int x) { if (x > 99) throw 1; return x >> 1; "
       "} };"},
      {"x / 10, x % 10", "", "proved",
       "#include <utility>\nstd::pair<unsigned, unsigned> f(unsigned x) { return {x / 10, x % 10}; "
       "}"},
      {"x / 10, x % 10", "", "proved",
       "fn broken() -> u8 { missing() }\npub fn f(n: u16) -> (u16, u8) { let q = (n as u32 * 52429 "
       ">> 19) as u16; (q, (n - q * 10) as u8) }"},
      {"x * 2", "0..3", "proved", "static char t[] = {0, 2, 4, 6};\nint f(int x) { return t[x]; }"},
      {"x / 10", "", "proved",
       "#include <tuple>\nint f(int x) { auto [q, r] = std::tuple{x / 10, x % 10}; return q; }"},
      {"x * 3", "", "86", "pub fn f(n: u8) -> u8 { n * 3 }"},
      {"x * 3", "", "proved", "pub fn f(n: u8) -> u8 { n.wrapping_mul(3) }"},
      {"x / 10", "0..1028", "proved",
       "\xEF\xBB\xBF/* Zehntel, gr\xC3\xB6\xC3\x9F"
       "er */\r\nunsigned f(unsigned v)\r\n{\r\n\treturn v * 205 >> 11;\r\n}"},
  };
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const Row& row = rows[i];
    constexpr std::array cpus{"cortex-m0", "zen3", "rv32im", "cortex-a53"};
    INFO(row.text);
    CHECK(verify(pasted(row.text, cpus[i % cpus.size()]), row.spec, row.range).summary() ==
          row.summary);
  }
}

TEST_CASE("C has the target's own long, and __int128 where it exists") {
  const std::string text = "unsigned f(unsigned x) { return x * 205ul >> 11; }";
  CHECK(verify(pasted(text, "zen3"), "x * 205 / 2048").summary() == "proved");
  CHECK(verify(pasted(text, "cortex-m4"), "x * 205 / 2048").summary() == "20951060");
  const auto tenth =
      expression("(int64_t)((__int128)x * 0x6666666666666667 >> 66) - (x >> 63)", "i64");
  CHECK(verify(tenth, "x / 10").summary() == "proved");
}

TEST_CASE("undefined behaviour is wrong, even where the machine would give the right answer") {
  const Outcome overflow =
      verify(pasted("int f(int x) {\n  int y = x * 4;\n  return y >> 2 << 2;\n}"), "x * 4");
  CHECK(overflow.summary() == "536870912");
  CHECK(overflow.diagnosis->broken->failure == "signed overflow in *");
  CHECK(overflow.diagnosis->broken->origin.line == 2);
  CHECK(overflow.diagnosis->extent.right == Range{-536870912, 536870911});

  const Outcome shift = verify(expression("x > 77 ? x / 2 + (x >> 32) : x / 2"), "x / 2");
  CHECK(shift.summary() == "78");
  CHECK(shift.diagnosis->broken->failure == "the count of >> is outside 0..31");
  CHECK(verify(expression("x * x / x", "u8"), "x").diagnosis->broken->failure ==
        "division by zero");
}

TEST_CASE("a value that nothing has set is named") {
  const Outcome c =
      verify(pasted("unsigned f(unsigned x) { unsigned q; if (x != 5000) q = x / 4; return q; }"),
             "x / 4");
  CHECK(c.summary() == "5000");
  CHECK(c.diagnosis->broken->failure == "'q' is read before it is set");
  const Outcome arm = verify(pasted("add r0, r0, r0, lsl #1\nadc r0, r0, #0", "arm1176"), "x * 3");
  CHECK(arm.summary() == "0");
  CHECK(arm.diagnosis->unset == std::vector<std::string>{"the carry flag"});
}

TEST_CASE("what is not plain arithmetic is refused at its line") {
  const std::vector<std::pair<const char*, const char*>> rows{
      {"int f(int x) {\nint q = 0;\nwhile (x >= 10) {\nx -= 10;\nq++;\n}\nreturn q; }",
       ":3: a loop of more than 1000 turns"},
      {"int g(int);\nint f(int x) { return g(x); }", ":2: a call to 'g'"},
      {"int f(int x) { return x ? f(x - 1) : 0; }", ":1: recursion"},
      {"int f(int x) {\nreturn *(int*)(long)x; }", ":2: memory at a computed address"},
      {"int f(int x) {\nif (x == 77) return g(x).y;\nreturn x; }", ":2: member reference"},
      {"#include \"absent.h\"\nint f(int x) {\n#if FAST\nx++;\n#endif\nreturn x; }",
       ":3: `absent.h` was not found, and may define the `FAST`"},
      {"#include \"absent.h\"\n#ifndef K\n#define K 1\n#endif\nint f(int x) { return x * K; }",
       ":2: `absent.h` was not found"},
      {"#include \"absent.h\"\nnamespace n { static int g(long x) { return x; }\nint g(int x, T = "
       "0); }\n"
       "int f(int x) { return n::g(x); }",
       "not found: absent.h"},
      {"int f(int x) {\nreturn x + (2147483647 + 1) * 0; }", ":2: undefined behaviour"},
      {"static int k[] = {1};\nvoid set(void) { k[0]++; }\nint f(int x) { return x * *k; }",
       ":3: the global variable 'k'"},
      {"int k = 3;\nint f(int x) { return x * k; }", ":2: the global variable 'k'"},
      {"int f(int x) {\nreturn x * 0.1; }", ":2: floating point"},
      {"int f(int x) {\n__asm__(\"mrs %0, psp\" : \"+r\"(x)); return x; }",
       ":2: unknown instruction"},
      {"int f(int x) {\nreturn x +; }", ":2: expected expression"},
      {"int f(int x, int d) { return x / d; }", ":1: 'f' must take one integer"},
      {"int f(int x) { return x; }\nint g(int x) { return -x; }", "--function: f, g"},
  };
  for (const auto& [text, message] : rows) {
    const std::string said = refusal(text);
    INFO(said);
    CHECK(said.contains(message));
  }
}

TEST_CASE("the worst errors are exact, and the weaker claims follow them") {
  const CodeFile echo = case_file("echo-to-cm.c");
  const Diagnosis diagnosis = *verify(echo, "x * 34 / 1000").diagnosis;
  REQUIRE(diagnosis.worst.size() == 2);
  CHECK((diagnosis.worst[0].error == -3 && diagnosis.worst[0].is_exact));
  CHECK((diagnosis.worst[1].error == 2 && diagnosis.worst[1].is_exact));
  CHECK(verify(echo, "x * 34 / 1000", "", {3, 3}).summary() == "proved");
  CHECK(verify(echo, "x * 34 / 1000", "", {2, 2}).proof.verdict == Verdict::wrong);

  const CodeFile barrett = expression("x - ((x * 20159) >> 26) * 3329", "i16");
  CHECK(verify(barrett, "mod(x, 3329)").summary() == "-3329");
  CHECK(verify(barrett, "mod(x, 3329)", "", {0, 0, 3329}).summary() == "proved");
  CHECK(verify(barrett, "mod(x, 3329)", "", {0, 0, 3328}).summary() == "-3329");
}

TEST_CASE("the least failure is the positive one on a tie, and lies within the range") {
  const CodeFile file = expression("x / 5 + (x == 70000 || x == -70000)", "i64");
  const Outcome outcome = verify(file, "x / 5");
  CHECK(outcome.summary() == "70000");
  CHECK(outcome.diagnosis->extent.right == Range{-69999, 69999});
  CHECK(verify(file, "x / 5", "-1e12..-5").diagnosis->extent.right == Range{-69999, -5});
  CHECK(verify(file, "x / 5", "70001..1e15").summary() == "proved");
}

TEST_CASE("without a spec, the plainest one is guessed and proved") {
  CHECK(guessed(case_file("arm-div10-short.s")) == "x / 10 on 0..81919");
  CHECK(guessed(case_file("date-month.c")) == "(x * 41 + 3789) / 1255 on 0..4345");
  CHECK(guessed(case_file("div1000-u64.c")) == "x / 1000 on 0..15534100272597517998");
  CHECK(guessed(case_file("mod7-wrapmul.c")) == "x % 7");
  CHECK(guessed(case_file("scale8-led.c")) == "x * 101 / 256");
  CHECK(guessed(expression("(x << 6) - (x << 2) + 1")) == "x * 60 + 1");
  CHECK(guessed(expression("(x * 205) >> 11", "u16")) == "x / 10 on 0..1028");
  CHECK(guessed(expression("x / -7", "i32")) == "x / -7");
  CHECK(guessed(expression("x >> 4", "i32")) == "floor(x / 16)");
  CHECK(guessed(expression("(x + 5) / 10", "u16")) == "round(x / 10)");
  CHECK(guessed(expression("x % 1000000007 != 5", "u64")) == "x % 1000000007 != 5");
  CHECK(guessed(pasted("int f(int x, int* r) { *r = x % 60; return x / 60; }")) ==
        "x / 60, x % 60");
  CHECK(guessed(expression("x * x ^ x >> 3")) == "none");
}

TEST_CASE("a long chain of cases is proved, and one wrong case in it is found") {
  std::string cases;
  for (int i = 0; i < 100; ++i) cases += fmt::format("if (x == {}) return {};\n", 7 * i, i);
  const auto summary = [&](const char* more) {
    return verify(
               pasted(fmt::format("unsigned f(unsigned x) {{ {}{} return x / 7; }}", cases, more)),
               "x / 7")
        .summary();
  };
  CHECK(summary("") == "proved");
  CHECK(summary("if (x == 333) return 48;") == "333");
  CHECK(summary("if (x == 77777777) return 1;") == "77777777");
}

TEST_CASE("in a file of many functions, a message still names the line") {
  std::string text;
  for (int i = 0; i < 3000; ++i) text += fmt::format(".globl f{0}\nf{0}: wfi\n", i);
  CodeFile file = pasted(text);
  file.function = "f1000";
  CHECK_THROWS_WITH(verify(file, "x"), Catch::StartsWith("<stdin>:2002: unknown instruction"));
}

TEST_CASE("a guess explains the whole of a range that is given") {
  CHECK(guessed(expression("x * 845007 >> 20"), Range{0, 4095}) == "x * 220 / 273 on 0..4095");
  CHECK(guessed(expression("x * 205 >> 11"), Range{0, 5000}) == "x * 205 / 2048 on 0..5000");
  CHECK(guessed(expression("x / 10 + (x == 900)"), Range{0, 999}) == "none");
  CHECK(guessed(expression("x * 845007 >> 20")).starts_with("x * 220 / 273 on 0..50"));
}

TEST_CASE("time that depends on x is a fault if constant time is asked for") {
  const auto line = [](const char* cpu, const std::string& text, const char* spec) {
    CodeFile file = pasted(text, cpu);
    file.constant_time = true;
    const Outcome outcome = verify(file, spec);
    return outcome.diagnosis ? outcome.diagnosis->broken.value().origin.line : 0;
  };
  const std::string product = "unsigned f(unsigned x) {\nreturn x * 0xCCCCCCCDull >> 35; }";
  CHECK(line("cortex-m4", product, "x / 10") == 0);
  CHECK(line("cortex-m3", product, "x / 10") == 2);
  CHECK(line("cortex-m0", "unsigned f(unsigned x) {\nreturn x / 10; }", "x / 10") == 2);
  CHECK(line("rv32i", "nop\nbgez a0, 1f\n1: ret", "x") == 2);
  CHECK(line("rv32i", "li a1, 3\n1: add a0, a0, a0\naddi a1, a1, -1\nbnez a1, 1b\nret", "x * 8") ==
        0);
}

}  // namespace byconst::test
