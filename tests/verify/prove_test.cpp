#include "verify/prove.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <iterator>
#include <map>
#include <random>
#include <set>
#include <sstream>

#include "system/process.hpp"
#include "tests/support/catch.hpp"
#include "tests/verify/word.hpp"
#include "verify/claim.hpp"
#include "verify/integers/argue.hpp"
#include "verify/run_all.hpp"
#include "verify/z3.hpp"

namespace byconst::test {
namespace {

using integers::Answer;

struct Job {
  Problem problem;
  Circuit circuit;

  Job(const std::string& spec, const std::string& type,
      const std::function<TermWord(TermWord)>& code)
      : problem(make_problem(parse_spec(spec), parse_type(type))) {
    circuit.results = {code({&circuit.graph, circuit.graph.input(problem.type.bits)}).term};
  }
  explicit Job(const Example& example) : Job(example.spec, example.type, example.code) {}

  Proof prove(const Tolerance& tolerance = {}) const {
    return byconst::prove(problem, circuit, {.long_runs = false, .tolerance = tolerance});
  }
};

// The circuit with one constant or one operation changed a little.
Circuit mutated(const Circuit& circuit, std::mt19937_64& random) {
  constexpr std::array<Op, 8> swaps{Op::add,     Op::sub,  Op::bit_or, Op::bit_xor,
                                    Op::bit_and, Op::lshr, Op::ashr,   Op::shl};
  const TermGraph& old = circuit.graph;
  const Term victim = 1 + random() % (old.size() - 1);
  Circuit copy;
  TermGraph& graph = copy.graph;
  std::vector<Term> renamed(old.size());
  for (Term term = 0; term < old.size(); ++term) {
    TermNode node = old[term];
    if (term == victim) {
      node.value += random() % 2 == 0 ? 1 : -1;
      if (std::ranges::contains(swaps, node.op)) node.op = swaps[random() % swaps.size()];
    }
    const Term a = renamed[node.args[0]];
    const Term b = renamed[node.args[1]];
    renamed[term] = node.op == Op::input      ? graph.input(node.bits)
                    : node.op == Op::unknown  ? graph.unknown("x0", node.bits)
                    : node.op == Op::constant ? graph.constant(node.value, node.bits)
                    : node.op == Op::select   ? graph.select(a, b, renamed[node.args[2]])
                    : arity(node.op) == 1     ? graph.resize(node.op, a, node.bits)
                                              : graph.apply(node.op, a, b);
  }
  copy.results = {renamed[circuit.results[0]]};
  return copy;
}

// Any operations at all, on x and on one another.
TermWord random_code(TermWord x, std::mt19937_64& random) {
  constexpr std::array<Op, 22> ops{
      Op::add,  Op::add,     Op::sub,    Op::sub,     Op::mul,  Op::udiv, Op::sdiv, Op::urem,
      Op::srem, Op::bit_and, Op::bit_or, Op::bit_xor, Op::shl,  Op::lshr, Op::lshr, Op::ashr,
      Op::eq,   Op::ult,     Op::slt,    Op::select,  Op::zext, Op::sext};
  std::vector<TermWord> values{x};
  const auto pick = [&] { return values[random() % values.size()]; };
  for (auto steps = 1 + random() % 6; steps > 0; --steps) {
    const Op op = ops[random() % ops.size()];
    const TermWord a = random() % 3 == 0 ? pick() : values.back();
    const bool is_shift = op == Op::shl || op == Op::lshr || op == Op::ashr;
    const std::uint64_t limit = is_shift || random() % 2 == 0 ? x.bits() + 2 : 1 << x.bits();
    const TermWord b = random() % (is_shift ? 12 : 2) == 0 ? pick() : x.number(random() % limit);
    if (op == Op::select) {
      values.push_back(a.choose(b, pick()));
    } else if (arity(op) == 1) {
      values.push_back(a.to(1 + random() % (x.bits() - 1)).to(x.bits(), op));
    } else {
      values.push_back(a.apply(op, b).to(x.bits(), random() % 2 == 0 ? Op::zext : Op::sext));
    }
  }
  return values.back();
}

// The integer translation on its own: no sampling comes before it and no run after.
Answer argued(const Claim& claim) {
  const integers::Argument argument = integers::argue(claim, 1'000'000);
  if (argument.answer == Answer::fails) CHECK(!try_input(claim, argument.witness).right);
  if (argument.answer == Answer::holds) {
    for (const integers::Facts& facts : argument.parts) CHECK(z3_confirms(facts, nullptr));
  }
  return argument.answer;
}

std::optional<Int128> first_failure(const Claim& claim) {
  for (Int128 x = claim.problem.range.lo; x <= claim.problem.range.hi; ++x) {
    if (!try_input(claim, {x}).right) return x;
  }
  return std::nullopt;
}

}  // namespace

TEST_CASE("every method of division is proved without a run, with the same result on any thread") {
  const std::vector<Example> all = examples();
  std::vector<Proof> proofs(all.size());
  tbb::parallel_for(std::size_t{0}, all.size(),
                    [&](std::size_t i) { proofs[i] = Job(all[i]).prove(); });
  for (std::size_t i = 0; i < all.size(); ++i) {
    INFO(all[i].name << ": " << all[i].type << " " << all[i].spec);
    CHECK(proofs[i].verdict == Verdict::proved);
    CHECK(!proofs[i].method.starts_with("running"));
    if (i % 16 == 0) CHECK(Job(all[i]).prove().method == proofs[i].method);
  }
}

TEST_CASE("mutants of 16-bit sequences get the verdict of running every input") {
  std::mt19937_64 random(1);
  std::map<Answer, int> answers;
  for (const Example& example : examples()) {
    if (!example.type.ends_with("16")) continue;
    const Job job(example);
    for (int i = 0; i < 20; ++i) {
      INFO(example.name << ": " << example.type << " " << example.spec << ", mutant " << i);
      const Circuit mutant = mutated(job.circuit, random);
      const Claim claim{job.problem, &mutant};
      const bool right = !Runner(*claim_circuit(claim)).first_failure(job.problem.range);
      const Answer answer = argued(claim);
      ++answers[answer];
      CHECK(answer != (right ? Answer::fails : Answer::holds));
      CHECK(prove(job.problem, mutant).verdict == (right ? Verdict::proved : Verdict::wrong));
    }
  }
  CHECK(answers[Answer::holds] > 50);
  CHECK(answers[Answer::fails] > 200);
  CHECK(answers[Answer::open] < 10);
}

// Random code is nearly always wrong, and plainly so. Claiming the exact bounds of its error, and
// then bounds that are one tighter, puts the translation on the edge where a fault would show.
TEST_CASE("the error bounds of random 8-bit and 16-bit programs are decided exactly") {
  const std::array<const char*, 10> specs{
      "x * 5 + 3",     "x / 3",        "x % 7",      "round(x / 6)",     "ceil(x * 3 / 10)",
      "mod(x - 9, 5)", "exact(x / 6)", "x % 4 == 1", "exact(x * 3 / 4)", "x / 10 * 16 + x % 10"};
  const std::array<const char*, 4> types{"u8", "i8", "u16", "i16"};
  std::mt19937_64 random(2);
  std::map<Answer, int> answers;
  for (int i = 0; i < 1200; ++i) {
    INFO("program " << i);
    Job job(specs[i % specs.size()], types[random() % 2 + (i % 8 == 0 ? 2 : 0)],
            [&](TermWord x) { return random_code(x, random); });
    Range& range = job.problem.range;
    if (job.problem.type.bits == 16) range.lo += random() % 60000;
    range.hi = std::min(range.hi, range.lo + 2000);
    Claim claim{job.problem, &job.circuit};
    std::set<BigInt> errors;
    for (Int128 x = range.lo; x <= range.hi; ++x) {
      const Trial trial = try_input(claim, {x});
      if (!trial.got.empty()) errors.insert(trial.got[0] - trial.expected[0]);
    }
    const BigInt below = -*errors.begin();
    const BigInt above = *errors.rbegin();
    for (const Tolerance& tolerance :
         {Tolerance{below, above}, {below - 1, above}, {below, above - 1}, {1, 1, 4}}) {
      if (tolerance.below + tolerance.above < 0) continue;
      claim.tolerance = tolerance;
      const std::optional<Int128> failure = first_failure(claim);
      CHECK((Runner(*claim_circuit(claim)).first_failure(range) == failure));
      const Answer answer = argued(claim);
      ++answers[answer];
      CHECK(answer != (failure ? Answer::holds : Answer::fails));
    }
  }
  CHECK(answers[Answer::holds] > 900);
  CHECK(answers[Answer::fails] > 2500);
}

TEST_CASE("a fault on one input in 2^64 is found") {
  const Job job("x / 10", "u64", [](TermWord x) {
    const TermWord rare = (x * 0x9E3779B97F4A7C15 + 12345).below(1);
    return (x.high_product(0xCCCCCCCCCCCCCCCD) >> 3) + rare;
  });
  const Proof proof = job.prove();
  REQUIRE(proof.verdict == Verdict::wrong);
  CHECK(static_cast<std::uint64_t>(*proof.failing_input) * 0x9E3779B97F4A7C15 + 12345 == 0);
}

TEST_CASE("linear programs are proved by algebra") {
  const auto code = [](TermWord x) { return (x << 5) - ((x + (x << 2)) << 1) + 1; };
  CHECK(Job("22 * x + 1", "u32", code).prove().method == "Z3, bit-vector algebra");
  CHECK(Job("22 * x", "u32", code).prove().verdict == Verdict::wrong);
  CHECK(Job("x * 22 + 1", "i8", [&](TermWord x) { return code(x).to(32, Op::sext); })
            .prove()
            .verdict == Verdict::proved);
  CHECK(Job("x * 22 + 1", "i8", [&](TermWord x) { return code(x.to(32, Op::sext)); })
            .prove()
            .verdict == Verdict::wrong);
}

TEST_CASE("a result that does not fit is wrong unless the spec wraps") {
  const auto code = [](TermWord x) { return ((x.to(64) * 3) >> 1).to(32); };
  Job job("x * 3 / 2", "u32", code);
  job.problem.range.hi = 2863311530;
  CHECK(job.prove().verdict == Verdict::proved);
  ++job.problem.range.hi;
  CHECK((job.prove().failing_input == 2863311531));
}

TEST_CASE("obligations and unknowns count") {
  Job job("x / 4", "u32", [](TermWord x) { return x >> 2; });
  const TermWord x{&job.circuit.graph, job.circuit.graph.input(32)};
  SECTION("an obligation that fails on one input") {
    job.circuit.obligations.push_back({(x.apply(Op::eq, 123456789) ^ 1).term, "overflow"});
    CHECK((job.prove().failing_input == 123456789));
  }
  SECTION("an unknown that matters at one of its values") {
    const TermWord unset{x.graph, x.graph->unknown("r4", 32)};
    job.circuit.results = {((x >> 2) + unset.apply(Op::eq, 77).to(32)).term};
    job.problem.range.hi = 100;
    CHECK((job.prove().unknowns == std::vector<Uint128>{77}));
  }
}

TEST_CASE("what the integers cannot express is run, or left unknown") {
  const auto code = [](TermWord x) { return (x >> 1) + ((x * x + x) & 1); };
  CHECK(Job("x / 2", "u16", code).prove().method == "running all 65536 inputs");
  CHECK(Job("x / 2", "u64", code).prove().verdict == Verdict::unknown);
}

TEST_CASE("the queries that are written out are unsatisfiable for another run of Z3") {
  const Job job("x / 10", "u32", [](TermWord x) { return x.high_product(0xCCCCCCCD) >> 3; });
  std::string queries;
  REQUIRE(prove(job.problem, job.circuit, {.smt2 = &queries}).verdict == Verdict::proved);
  std::istringstream answers(run_checked({"z3", "-in"}, {queries}));
  const std::vector<std::string> words{std::istream_iterator<std::string>(answers), {}};
  CHECK(words.size() >= 2);
  CHECK(std::ranges::count(words, "unsat") == std::ssize(words));

  const Job wrong("x / 10", "u16", [](TermWord x) { return (x * 205) >> 11; });
  queries.clear();
  REQUIRE(prove(wrong.problem, wrong.circuit, {.smt2 = &queries}).verdict == Verdict::wrong);
  CHECK(run_checked({"z3", "-in"}, {queries}) == "sat\n");
}

TEST_CASE("Z3 rejects a false or circular step") {
  const Linear x = Linear::of(0);
  integers::Facts facts{{x - Linear{3}, true}, {x * 2 - Linear{6}, false, {0}, {}, true}};
  CHECK(z3_confirms(facts, nullptr));
  facts[1].nonnegative = x * 2 - Linear{7};
  CHECK(!z3_confirms(facts, nullptr));
  facts[1].premises = {1};
  CHECK(!z3_confirms(facts, nullptr));
}

}  // namespace byconst::test
