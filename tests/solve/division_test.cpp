#include <fmt/format.h>
#include <tbb/task_arena.h>

#include <boost/algorithm/string/split.hpp>
#include <fstream>

#include "machine/lift.hpp"
#include "search/divide/multipliers.hpp"
#include "tests/solve/answers.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

constexpr Settings quick{.effort = 1};

std::string listing(const Solution& solution) {
  std::string text;
  for (const Instruction& instruction : solution.program)
    text += solution.cpu->isa->print(instruction) + "\n";
  return text;
}

// The offsets that work, by looking at every input.
Interval offsets_by_inspection(const Division& division, int m, int k) {
  Interval offsets{-power_of_two(40), power_of_two(40)};
  for (BigInt v = division.range.lo; v <= division.range.hi; ++v) {
    offsets = meet(offsets, Interval{0, power_of_two(k) - 1} +
                                (division.quotient_at(v) * power_of_two(k) - m * v));
  }
  return offsets;
}

TEST_CASE("the polygon has the whole polygon and nothing more") {
  std::mt19937 random(7);
  const auto from = [&](int lo, int hi) { return lo + static_cast<int>(random() % (hi - lo + 1)); };
  for (int round = 0; round < 400; ++round) {
    const int d = from(2, 90);
    const Division division{from(1, 120) * (round % 5 == 0 ? -1 : 1),
                            from(-50, 50),
                            d,
                            round % 3 == 0 ? d - 1 : 0,
                            {from(-150, -1), from(0, 300)}};
    const int k = from(0, 14);
    const auto m = static_cast<int>(division.a * power_of_two(k) / d) + from(-2, 2);
    REQUIRE(Multipliers(division, 0).offsets(m, k) == offsets_by_inspection(division, m, k));
  }
}

TEST_CASE("every 8-bit divisor is right on every input") {
  const std::array<const char*, 4> cpus{"cortex-m0", "rv32i", "cortex-m4", "zen3"};
  for (const Type type : {Type{8, false}, Type{8, true}}) {
    for (auto d = static_cast<int>(type.range().lo); d <= type.range().hi; ++d) {
      if (d == 0) continue;
      const Question question{cpus[d & 3], fmt::format("x / {0}, x % {0}", d), type, {}, quick};
      INFO(question.command());
      const Solution solution = answer(question);
      const Isa& isa = *solution.cpu->isa;
      const Circuit circuit =
          lift(isa, solution.program, isa.signature(type, type, 2), type, type, 2).circuit;
      int wrong = 0;
      for (auto x = static_cast<int>(type.range().lo); x <= type.range().hi; ++x) {
        const std::vector<Uint128> values = evaluate(circuit.graph, x);
        wrong += type.wrap(values[circuit.results[0]]) != type.wrap(x / d) ||
                         type.wrap(values[circuit.results[1]]) != x % d
                     ? 1
                     : 0;
      }
      REQUIRE(wrong == 0);
    }
  }
}

TEST_CASE("edge divisors are right in the emulator") {
  std::vector<Question> questions;
  const std::vector<const Cpu*> cpus = known_cpus();
  std::size_t turn = 0;
  for (const Type type : all_types) {
    const BigInt most = type.range().hi;
    const BigInt half = power_of_two(type.bits / 2);
    for (const BigInt& size :
         std::vector<BigInt>{1, 2, half - 1, half, half + 1, most, most + 1, 3 * most}) {
      for (const char* form :
           {"x / {0}, x % {0}", "floor(x / -{0}), mod(x, {0})", "round(x / {0})"}) {
        const Cpu* cpu = cpus[++turn % cpus.size()];
        if (!cpu->isa->is_model)
          questions.push_back(
              {cpu->name, fmt::format(fmt::runtime(form), size.str()), type, {}, quick});
      }
    }
  }
  int answered = 0;
  CHECK(faults_in_answers(questions, &answered) == no_faults);
  CHECK(answered > 130);
}

TEST_CASE("ranges of one value, and divisors wider than the input, are right on every CPU") {
  std::vector<Question> questions;
  for (const Cpu* cpu : known_cpus()) {
    if (cpu->isa->is_model) continue;
    const Settings small{.goal = Goal::size, .effort = 1};
    questions.push_back({cpu->name, "x % 3 == 0", {8, false}, Range{255, 255}, small});
    questions.push_back({cpu->name, "x % (1 << 64) == 0", {64, false}, Range{0, 1LL << 35}, small});
    questions.push_back({cpu->name, "mod(x, 1e18)", {64, true}, Range{-1000, 0}, small});
    questions.push_back(
        {cpu->name, "exact(x / -1e19)", {64, true}, Range{-(1LL << 58), 502}, small});
  }
  CHECK(faults_in_answers(questions) == no_faults);
}

TEST_CASE("many results, which spill and are stored, are right on every CPU") {
  std::string spec = "x * 3";
  for (int i = 1; i < max_spec_results; ++i)
    spec += fmt::format(", x * {}", 7 * i * i * i + 12 * i);
  std::vector<Question> questions;
  for (const char* cpu : {"cortex-m0-smallmul", "arm1176", "cortex-m4", "rv32i", "cortex-a53",
                          "sifive-u74", "zen3"}) {
    for (const Type type : {Type{16, true}, Type{64, false}})
      questions.push_back({cpu, spec, type, {}, {.no_mul = true, .effort = 1}});
  }
  CHECK(faults_in_answers(questions) == no_faults);
}

TEST_CASE("division on RV32I is as short as the shortest published") {
  const std::map<int, int> published{{3, 17},     {5, 14},      {7, 15},    {10, 14},
                                     {60, 14},    {100, 21},    {1000, 20}, {10000, 23},
                                     {86400, 23}, {1000000, 19}};
  for (const auto& known : published) {
    INFO(known.first);
    CHECK(answer({"rv32i", fmt::format("x / {}", known.first)}).cost.length <= known.second);
  }
}

TEST_CASE("each test in the leap-year rule does without its remainder") {
  const Solution rule = answer({"cortex-m0", "(x % 4 == 0) - (x % 100 == 0) + (x % 400 == 0)"});
  CHECK(!rule.method.contains("estimate"));
  CHECK(rule.cost.cycles <= 30);
}

TEST_CASE("no row of the everyday workload is slower than the compilers") {
  std::ifstream table("bench/workloads/everyday-compilers.tsv");
  std::vector<std::string> heading;
  int rows = 0;
  for (std::string line; std::getline(table, line);) {
    if (line.starts_with('#')) continue;
    std::vector<std::string> cells;
    boost::split(cells, line, [](char c) { return c == '\t'; });
    if (heading.empty()) heading = std::exchange(cells, {});
    for (std::size_t column = 3; column < cells.size(); ++column) {
      const auto range = cells[1] == "-" ? std::nullopt : std::optional(parse_range(cells[1]));
      const Question question{heading[column], cells[2], parse_type(cells[0]), range, quick};
      INFO(question.command());
      CHECK(answer(question).cost.cycles <= std::stoi(cells[column]));
    }
    rows += cells.empty() ? 0 : 1;
  }
  CHECK(rows == 40);
}

TEST_CASE("the settings steer the search") {
  const auto on_m3 = [](const Settings& settings) {
    return answer({"cortex-m3", "x / 1000", {}, {}, settings});
  };
  CHECK(listing(on_m3({})).contains("umull"));
  CHECK(listing(on_m3({.goal = Goal::size})).contains("udiv"));
  CHECK(!listing(on_m3({.constant_time = true})).contains("umull"));
  CHECK(!listing(on_m3({.no_mul = true})).contains("mul"));
  CHECK(on_m3({.hoist = true}).cost.cycles == on_m3({}).cost.cycles - 2);
}

TEST_CASE("a result made of a word of x and a hoisted constant costs nothing") {
  const Settings settings{.goal = Goal::size, .hoist = true};
  const Solution solution =
      answer({"cortex-m7", "exact(x / 9223372036854775809)", {64, false}, {}, settings});
  CHECK(solution.cost.length == 0);
  CHECK(solution.faults.empty());
}

TEST_CASE("threads change nothing, and more effort is never worse") {
  for (const char* spec : {"x / 4242", "x % 97", "round(x * 0.61803)"}) {
    Question question{"rv32i", spec};
    const Solution usual = answer(question);
    CHECK(listing(tbb::task_arena(1).execute([&] { return answer(question); })) == listing(usual));
    question.settings = quick;
    CHECK(usual.cost.cycles <= answer(question).cost.cycles);
  }
}

TEST_CASE("a product on a range is still shown shortest") {
  const Solution solution =
      answer({"arm1176", "x * 1374", {}, Range{0, 1000}, {.goal = Goal::length, .no_mul = true}});
  CHECK(solution.optimality.optimal);
  CHECK(solution.optimality.lower_bound == 5);
}

TEST_CASE("on ARM1176, 11 is the first factor that needs a scratch register") {
  const auto needs_scratch = [](int factor) {
    const Solution solution = answer(
        {"arm1176", fmt::format("x * {}", factor), {}, {}, {.goal = Goal::length, .no_mul = true}});
    CHECK(solution.optimality.optimal);
    return listing(solution).contains("r1");
  };
  for (int factor = 2; factor <= 11; ++factor) CHECK(needs_scratch(factor) == (factor == 11));
}

}  // namespace
}  // namespace byconst::test
