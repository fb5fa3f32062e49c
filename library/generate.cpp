#include "library/generate.hpp"

#include <fmt/format.h>
#include <tbb/parallel_for.h>
#include <tbb/partitioner.h>

#include <exception>

#include "core/error.hpp"
#include "emit/lifted.hpp"
#include "read/arithmetic.hpp"
#include "solve/solve.hpp"
#include "verify/prove.hpp"

namespace byconst {
namespace {

void rethrow_for(const HelperRequest& request, const std::exception_ptr& failure) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    throw Error(request.origin + ": " + error.what());
  } catch (const Undecided& error) {
    throw Undecided(request.origin + ": " + error.what());
  }
}

std::optional<Body> proved_arithmetic(const Solution& solution, Language language) {
  const Problem& problem = solution.problem;
  const Body body = arithmetic_body(lift(solution).circuit, problem, language);
  const Circuit printed =
      read_arithmetic(body.statements, body.results, problem, language == Language::rust);
  const Verdict verdict = prove(problem, printed, {solution.settings.effort, false}).verdict;
  if (verdict == Verdict::wrong)
    throw std::logic_error("the arithmetic for " + problem.spec.text + " is wrong");
  return verdict == Verdict::proved ? std::optional(body) : std::nullopt;
}

// The shortest serves on other machines. If none is proved, that of a CPU with wide words may be.
void add_arithmetic(Helper& helper, Language language) {
  std::vector<Body> proved;
  for (const Solution& solution : helper.solutions) {
    if (const auto& body = helper.arithmetic.emplace_back(proved_arithmetic(solution, language)))
      proved.push_back(*body);
  }
  for (const char* other : {"cortex-a53", "rv32im", "rv32i"}) {
    if (!proved.empty()) break;
    const Settings settings{.no_mul = helper.solutions[0].settings.no_mul};
    if (const auto body =
            proved_arithmetic(solve(helper.problem(), find_cpu(other), settings), language))
      proved.push_back(*body);
  }
  if (proved.empty()) {
    throw Undecided("the arithmetic for " + helper.name +
                    " could not be proved within the budget: raise --effort");
  }
  helper.fallback = std::ranges::min(proved, {}, [](const Body& body) {
    return fmt::formatted_size("{} {}", fmt::join(body.statements, " "),
                               fmt::join(body.results, " "));
  });
}

std::vector<Helper> with_arithmetic(std::span<const Helper> helpers, Language language) {
  std::vector<Helper> all(helpers.begin(), helpers.end());
  tbb::parallel_for(
      std::size_t{0}, all.size(), [&](std::size_t i) { add_arithmetic(all[i], language); },
      tbb::simple_partitioner());
  return all;
}

}  // namespace

std::string source_file(std::span<const Helper> helpers, const SourceOptions& options) {
  if (options.language == Language::assembly) return write_source(helpers, options);
  return write_source(with_arithmetic(helpers, options.language), options);
}

std::string assembly_header(std::span<const Helper> helpers, SourceOptions options) {
  options.language = Language::assembly;
  return write_header(with_arithmetic(helpers, Language::c), options);
}

std::vector<Helper> solve_helpers(const Manifest& manifest, Progress* progress) {
  const std::size_t cpu_count = manifest.cpus.size();
  std::vector<Helper> helpers;
  helpers.reserve(manifest.helpers.size());
  for (const HelperRequest& request : manifest.helpers) {
    helpers.push_back({request.name, std::vector<Solution>(cpu_count)});
  }
  std::vector<std::exception_ptr> failures(helpers.size() * cpu_count);
  const auto solve_one = [&](std::size_t job) {
    const HelperRequest& request = manifest.helpers[job / cpu_count];
    try {
      helpers[job / cpu_count].solutions[job % cpu_count] =
          solve(request.problem, *manifest.cpus[job % cpu_count], request.settings);
    } catch (...) {
      failures[job] = std::current_exception();
    }
    if (progress != nullptr) progress->advance();
  };
  tbb::parallel_for(std::size_t{0}, failures.size(), solve_one, tbb::simple_partitioner());
  for (std::size_t job = 0; job < failures.size(); ++job) {
    if (failures[job]) rethrow_for(manifest.helpers[job / cpu_count], failures[job]);
  }
  return helpers;
}

}  // namespace byconst
