// Seeded random problems across specs, types, ranges, goals and CPUs. The hidden case [long] is the
// same with many more.
#include "tests/solve/answers.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

// Some specs do not fit their result type, so rounds go on until enough have had an answer.
void run_until(int wanted, std::uint64_t seed) {
  for (int answered = 0; answered < wanted;) {
    const int before = answered;
    for (const std::string& fault : faults_in_answers(
             random_questions(std::min(wanted, 1000), seed + (std::uint64_t(answered) << 32)),
             &answered))
      FAIL_CHECK(fault);
    REQUIRE(answered > before);
  }
}

TEST_CASE("random problems get right code") { run_until(300, 1); }

TEST_CASE("many random problems get right code", "[.][long]") {
  run_until(20'000, Catch::rngSeed() + 2);
}

}  // namespace
}  // namespace byconst::test
