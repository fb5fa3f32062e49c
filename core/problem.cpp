#include "core/problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/bounds.hpp"
#include "core/error.hpp"

namespace byconst {
namespace {

// Finds the input nearest to one end of a range whose result leaves the result type, by bisection
// pruned with bounds. It gives up on specs whose bounds stay loose, which the proof still catches.
class MisfitSearch {
 public:
  explicit MisfitSearch(const Problem& problem) : problem_(&problem) {}

  std::optional<Int128> first(const Range& inputs, bool rising) {
    const Range range = promised_part(problem_->spec, inputs);
    if (range.lo > range.hi || --steps_left_ < 0) return std::nullopt;
    if (range.lo == range.hi)
      return misfit(*problem_, range.lo) ? std::optional(range.lo) : std::nullopt;
    const SpecBounds bounds(problem_->spec, range);
    const auto fits = [&](const SpecResult& result) {
      return result.wraps || interval_of(problem_->result.range()).holds(bounds.of(result.value));
    };
    if (std::ranges::all_of(problem_->spec.results, fits)) return std::nullopt;
    const Int128 middle = range.lo + (range.hi - range.lo) / 2;
    const Range low{range.lo, middle};
    const Range high{middle + 1, range.hi};
    const auto found = first(rising ? low : high, rising);
    return found ? found : first(rising ? high : low, rising);
  }

 private:
  const Problem* problem_;
  int steps_left_ = 4000;
};

std::optional<Type> roomier_result(const Problem& problem) {
  const SpecBounds bounds(problem.spec, problem.range);
  for (const Type type : all_types) {
    const auto fits = [&](const SpecResult& r) {
      return r.wraps || interval_of(type.range()).holds(bounds.of(r.value));
    };
    if (std::ranges::all_of(problem.spec.results, fits)) return type;
  }
  return std::nullopt;
}

}  // namespace

Range parse_range(std::string_view text) {
  const std::size_t dots = text.find("..");
  if (dots == std::string_view::npos) {
    throw Error(fmt::format("the range '{}' is not of the form A..B", text));
  }
  const auto end = [&](std::string_view part) {
    BigInt value;
    try {
      value = parse_integer(part);
    } catch (const Error&) {
      throw Error(fmt::format("the range '{}' is not of the form A..B, with whole numbers", text));
    }
    if (bit_length(value) > 64) {
      throw Error(fmt::format("the range {} is too wide: no type has more than 64 bits", text));
    }
    return static_cast<Int128>(value);
  };
  const Range range{end(text.substr(0, dots)), end(text.substr(dots + 2))};
  if (range.lo > range.hi) {
    throw Error(fmt::format("the range {} is empty: write the smaller end first", range.text()));
  }
  return range;
}

Problem make_problem(Spec spec, Type type, std::optional<Type> result, std::optional<Range> range) {
  const Range inputs = range.value_or(type.range());
  if (!type.range().contains(inputs.lo) || !type.range().contains(inputs.hi)) {
    const auto wider = smallest_type(inputs);
    throw Error(fmt::format("the range {} is too wide for {}, which holds {}: narrow it{}",
                            inputs.text(), type.name(), type.range().text(),
                            wider ? ", or use --type " + wider->name() : ""));
  }
  if (spec.needs_range) spec = parse_spec(spec.text, std::nullopt, inputs);
  return {std::move(spec), type, result.value_or(type), inputs};
}

std::optional<std::vector<BigInt>> expected(const Problem& problem, Int128 x) {
  auto values = evaluate(problem.spec, x);
  for (std::size_t i = 0; values && i < values->size(); ++i) {
    if (problem.spec.results[i].wraps)
      (*values)[i] = problem.result.wrap(low_bits((*values)[i], 64));
  }
  return values;
}

std::optional<BigInt> misfit(const Problem& problem, Int128 x) {
  for (const BigInt& value : expected(problem, x).value_or(std::vector<BigInt>{})) {
    if (!interval_of(problem.result.range()).holds({value, value})) return value;
  }
  return std::nullopt;
}

void require_fit_at(const Problem& problem, Int128 x) {
  const auto value = misfit(problem, x);
  if (!value) return;
  const auto roomier = roomier_result(problem);
  throw Error(
      fmt::format("at x = {}, {} is {}, which does not fit {}: {}leave that input out with --range",
                  decimal(x), problem.spec.text, value->str(), problem.result.name(),
                  roomier ? "use --result " + roomier->name() + ", or " : ""));
}

void require_results_fit(const Problem& problem) {
  if (std::ranges::all_of(problem.spec.results, &SpecResult::wraps)) return;
  const Range range = promised_part(problem.spec, problem.range);
  if (range.lo > range.hi) {
    throw Error(
        fmt::format("no x in {} divides exactly in {}", problem.range.text(), problem.spec.text));
  }
  const auto above = MisfitSearch(problem).first({std::max<Int128>(range.lo, 0), range.hi}, true);
  const Int128 lowest = above ? std::max(range.lo, 1 - *above) : range.lo;
  const auto below = MisfitSearch(problem).first({lowest, std::min<Int128>(range.hi, -1)}, false);
  if (const auto x = below ? below : above) require_fit_at(problem, *x);
}

}  // namespace byconst
