#include "tests/verify/random_files.hpp"

#include <fmt/format.h>

#include <array>

#include "machine/family.hpp"

namespace byconst::test {
namespace {

// Each acts on one register, which holds x at first and the result at last.
struct Phrases {
  const char* opening;
  const char* add;    // a number
  const char* shift;  // left, by a number
  const char* load;   // adds the word at an address
  const char* skip;   // to a label, if the value is a number
  const char* jump;
  const char* bytes;  // an addition of 1, as data
  const char* closing;
};

Phrases phrases_of(const Cpu& cpu) {
  if (cpu.isa->family->name == "x86-64") {
    return {"mov %edi, %eax",       "add $({}), %eax", "shl $({}), %eax",  "add {}(%rip), %eax",
            "cmp ${}, %eax; je {}", "jmp {}",          ".byte 0xff, 0xc0", "ret"};
  }
  if (cpu.isa->family->name == "aarch64") {
    return {"nop",
            "add w0, w0, #({})",
            "lsl w0, w0, #({})",
            "adr x1, {}; ldr w1, [x1]; add w0, w0, w1",
            "cmp w0, #{}; b.eq {}",
            "b {}",
            ".inst 0x11000400",
            "ret"};
  }
  if (cpu.isa->family->name.starts_with("rv")) {
    return {".option norelax",           "addi a0, a0, {}",
            "slli a0, a0, {}",           "lw a1, {}; add a0, a0, a1",
            "li a1, {}; beq a0, a1, {}", "j {}",
            ".word 0x00150513",          "ret"};
  }
  return {".syntax unified",
          "adds r0, #({})",
          "lsls r0, r0, #({})",
          "ldr r1, ={}; ldr r1, [r1]; adds r0, r1",
          "cmp r0, #{}; beq {}",
          "b {}",
          cpu.isa->family->name == "a32" ? ".inst 0xe2800001" : ".inst.n 0x3001",
          "bx lr"};
}

class Writer {
 public:
  explicit Writer(std::mt19937_64& random) : random_(random) {}

  int below(int end) { return static_cast<int>(random_() % end); }
  const char* one_of(std::initializer_list<const char*> all) {
    return all.begin()[below(static_cast<int>(all.size()))];
  }

  std::string number() {
    if (below(2) == 0) return std::to_string(below(9));
    return one_of(
        {"010", "K", "N", "M", "1 << 1 + 1", "5 & 3 + 1", "0b11", "7 % 4", "'B - 'A", "-(2 > 1)"});
  }

  std::string statement(const Phrases& say, int depth) {
    const auto inner = [&] { return statement(say, depth + 1); };
    const auto with = [](const char* phrase, const auto&... parts) {
      return fmt::format(fmt::runtime(phrase), parts...) + '\n';
    };
    // The parts of a braced list are made in order.
    const auto all = [](std::initializer_list<std::string> parts) {
      return fmt::to_string(fmt::join(parts, ""));
    };
    const std::string name = fmt::format("m{}", ++names_);
    switch (below(depth > 2 ? 4 : 14)) {
      case 0: return with(say.add, number());
      case 1: return with(say.shift, one_of({"1", "K", "M & 3"}));
      case 2: return with(say.load, fmt::format("table + {}", 4 * below(8)));
      case 3: return all({".set N, ", std::to_string(below(9)), "\n"});
      case 4:
        return all(
            {".rept ", one_of({"0", "2", "K - 1"}), "\n", with(say.add, number()), ".endr\n"});
      case 5: return all({".if ", number(), " > 3\n", inner(), ".else\n", inner(), ".endif\n"});
      case 6:
        return all({"#if",
                    one_of({"def __thumb__", "def __linux__", " M > 2", "ndef __ELF__",
                            " __ARM_FEATURE_IDIV", " __riscv_mul"}),
                    "\n", inner(), "#else\n", inner(), "#endif\n"});
      case 7:
        return all({".macro ", name, " a=2, b:vararg\n", with(say.add, "\\a"), ".endm\n", name,
                    one_of({"\n", " 3 4\n", " a=K\n"}), ".purgem ", name, "\n"});
      case 8: return all({".irp v, 1, K\n", with(say.add, "\\v"), ".endr\n"});
      case 9:
        return all({one_of({".subsection 1\n", ".section .text.other, \"ax\"\n"}), with(say.add, 1),
                    ".previous\n"});
      case 10: return all({with(say.jump, "1f"), with(say.add, 2), "1:\n"});
      case 11: return all({with(say.skip, below(250), "2f"), with(say.add, below(2)), "2:\n"});
      case 12: return below(4) == 0 ? with(say.bytes) : all({"/* ", with(say.add, 1), " */\n"});
      default: return below(8) == 0 ? with(say.load, "variable") : inner();
    }
  }

  std::string datum() {
    return one_of({".long 5\n", ".zero 8\n", ".byte 1, 2\n.balign 4, 3\n", ".ascii \"a\\tb\\0\"\n",
                   ".fill 2, 4, 9\n", ".short 1, K\n", ".quad 0x700000006\n", ".space 4, 1\n",
                   ".long end - table\n", ".float 1.5\n"});
  }

  std::string expression(int depth) {
    const auto part = [&] { return expression(depth + 1); };
    const auto form = [&](const char* text) {
      const std::array parts{part(), part(), std::to_string(1 + below(30)),
                             std::to_string(random_() % 99'999 + 1)};
      return fmt::format(fmt::runtime(text), parts[0], parts[1], parts[2], parts[3]);
    };
    if (depth > 2) return one_of({"x", "x", "a", "b", "K", "77u"});
    return form(one_of({"({0} + {1})",
                        "({0} - {1})",
                        "({0} ^ {1})",
                        "({0} & {1})",
                        "({0} * {3}u)",
                        "({0} / {3}u)",
                        "({0} % {2}u)",
                        "({0} >> {2})",
                        "({0} << ({1} & 31))",
                        "({0} < {1} ? x : {3}u)",
                        "(u32)(signed char){0}",
                        "(u32)(char){0}",
                        "(u32)(fast)({0} << 20)",
                        "(u32)(((fast){0} << 20) >> 20)",
                        "(u32)((int){0} >> {2})",
                        "table[{0} & 7]",
                        "(u32)__builtin_popcount({0})",
                        "(u32)__builtin_clz({0} | 1)",
                        "(u32)({0} * {3}ull >> {2})",
                        "helper({0}, {2})",
                        "(u32)({2} * 0.37) * {0}",
                        "(u32)({0} && {1})"}));
  }

  std::string c_statement() {
    const std::array parts{expression(1), expression(2), std::to_string(1 + below(5))};
    return fmt::format(
        fmt::runtime(
            one_of({"a = {0};\n", "b += {0};\n", "if ({0} & 1) a ^= {1}; else b--;\n",
                    "for (int i = 0; i < {2}; i++) {{ if ({1} & 4) continue; a += b >> i; }}\n",
                    "for (u32 n = x; n; n >>= {2}) b += n;\n",
                    "switch ({0} & 3) {{ case 0: a++; case 1: b = {1}; break; case 2: b = a; }}\n",
                    "{{ u32 v[2] = {{a, b}}; v[x & 1] = {0}; a = v[0] - v[1]; }}\n",
                    "{{ u32* p = x & {2} ? &a : &b; *p = {0}; }}\n"})),
        parts[0], parts[1], parts[2]);
  }

 private:
  std::mt19937_64& random_;
  int names_ = 0;
};

}  // namespace

std::string random_assembly(const Cpu& cpu, std::mt19937_64& random) {
  Writer writer(random);
  const Phrases say = phrases_of(cpu);
  std::string text = fmt::format("#define M {}\n.equ K, 3\n.set N, 1\n.data\nvariable: .long 4\n",
                                 writer.below(6));
  text += ".section .rodata\n.balign 8\ntable:\n";
  for (int i = 0; i < 8; ++i) text += writer.datum();
  text += fmt::format("end:\n.text\n.globl f\n.type f, %function\nf:\n{}\n", say.opening);
  for (int i = 0; i < 8; ++i) text += writer.statement(say, 0);
  return text + say.closing + '\n';
}

std::string random_c(std::mt19937_64& random) {
  Writer writer(random);
  std::string text = R"(typedef unsigned u32;
typedef __UINT_FAST16_TYPE__ fast;
#if defined __OPTIMIZE_SIZE__ || defined __clang__
#define K 3u
#else
#define K 5u
#endif
static const u32 table[8] = {3, 1, 4, 1, 5, 9, 2};
static inline u32 helper(u32 v, u32 n) { return v / n + (v >> n); }
u32 f(u32 x) {
u32 a = x, b = 1;
)";
  for (int i = 0; i < 3; ++i) text += writer.c_statement();
  return text + fmt::format("return x / 7 + ((a + b) % 251 == {});\n}}\n", writer.below(251));
}

}  // namespace byconst::test
