// Random files are built by the real toolchain and run on every input of a small range. A verdict
// must agree with that run; a refusal is allowed, and counted. `--rng-seed` gives other files.
#include <fmt/format.h>
#include <tbb/parallel_for.h>

#include <random>

#include "read/harness.hpp"
#include "read/source.hpp"
#include "tests/support/catch.hpp"
#include "tests/verify/random_files.hpp"

namespace byconst::test {
namespace {

constexpr Range inputs{0, 255};

struct Result {
  std::string verdict;  // "proved", "wrong" or "refused"
  std::string fault;
};

std::vector<Int128> really_run(const Cpu& cpu, const std::string& object) {
  std::vector<MachineCall> calls;
  for (Int128 x = inputs.lo; x <= inputs.hi; ++x) calls.push_back({0, entry_state(cpu, {}, x, x)});
  std::vector<Int128> values;
  for (const MachineState& state : Harness(cpu, {object, libgcc_path(cpu)}, {"f"}).run(calls)) {
    values.push_back(returned_values(cpu, {}, state).at(0));
  }
  return values;
}

Result compare(const CodeFile& file, const std::string& spec, const std::vector<Int128>& values) {
  const Problem problem = make_problem(parse_spec(spec));
  Int128 first_bad = inputs.lo;
  while (first_bad <= inputs.hi && expected(problem, first_bad)->at(0) == values.at(first_bad))
    ++first_bad;
  try {
    const Judgement found = judge(file, problem.spec, inputs);
    const Int128 said = found.diagnosis ? found.diagnosis->extent.failure->x : inputs.hi + 1;
    const bool agrees = found.proof.verdict != Verdict::unknown && said == first_bad;
    return {found.diagnosis ? "wrong" : "proved",
            agrees ? ""
                   : fmt::format("{} on {}: it fails from {}, not {}\n{}", spec, file.cpu->name,
                                 first_bad, said, file.bytes)};
  } catch (const Error& error) {
    return {fmt::format("refused: {}", error.what())};
  }
}

Result try_file(const Cpu& cpu, bool is_c, std::mt19937_64& random) {
  const TemporaryFolder folder;
  const std::string text = is_c ? random_c(random) : random_assembly(cpu, random);
  CodeFile file{folder.write(is_c ? "f.c" : "f.S", text), text,
                is_c ? SourceKind::c : SourceKind::assembly, &cpu};
  file.function = "f";
  CommandLine compiler = gcc_command(cpu) + CommandLine{"-O2"};
  if (is_c && random() % 2 == 0) {
    compiler = (random() % 2 == 0 ? clang_command(cpu) : gcc_command(cpu)) +
               CommandLine{fmt::format("-O{}", "01s"[random() % 3])};
    file.build.compiler = compiler;
  }
  run_checked(compiler + CommandLine{"-c", file.name, "-o", folder.file("f.o")});
  const std::vector<Int128> values = really_run(cpu, folder.file("f.o"));
  // The line through the first two values, which a file may or may not keep to.
  const Int128 slope = Type{}.wrap(values[1] - values[0] + (random() % 4 == 0 ? 1 : 0));
  return compare(file, is_c ? "x / 7" : fmt::format("x * {} + {}", slope, values[0]), values);
}

void try_files(bool is_c, std::size_t count) {
  constexpr std::array names{"arm1176", "cortex-m0", "cortex-m4", "cortex-a53", "rv32im", "zen3"};
  std::vector<Result> results(count);
  tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) {
    std::mt19937_64 random(Catch::rngSeed() * count + i);
    results[i] = try_file(find_cpu(names[i % names.size()]), is_c, random);
  });
  for (const Result& result : results) {
    INFO(result.fault);
    CHECK(result.fault.empty());
    if (result.verdict.starts_with("refused") && count > 200) fmt::print("{}\n", result.verdict);
  }
  const auto proved = std::ranges::count(results, "proved", &Result::verdict);
  const auto wrong = std::ranges::count(results, "wrong", &Result::verdict);
  fmt::print("{}: {} proved, {} wrong, {} refused\n", is_c ? "C" : "assembly", proved, wrong,
             count - proved - wrong);
  CHECK(proved >= std::ssize(results) / 5);
  CHECK(wrong >= std::ssize(results) / 5);
}

TEST_CASE("no verdict on random assembly differs from a run") { try_files(false, 120); }
TEST_CASE("no verdict on random C differs from a run") { try_files(true, 90); }

TEST_CASE("no verdict on many more files differs from a run", "[.long]") {
  try_files(false, 600);
  try_files(true, 600);
}

}  // namespace
}  // namespace byconst::test
