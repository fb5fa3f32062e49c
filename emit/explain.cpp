#include "emit/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "emit/formulas.hpp"
#include "emit/lifted.hpp"

namespace byconst {
namespace {

constexpr std::size_t max_length_in_x = 22;
constexpr int sample_count = 16;

// Finds Terms that stay close to a multiple of x across the range.
class Estimates {
 public:
  Estimates(const TermGraph& graph, const Problem& problem) : graph_(graph) {
    std::vector<Int128> inputs = probing_inputs(problem, sample_count);
    std::ranges::sort(inputs, {}, [](Int128 x) { return x < 0 ? x : -x; });
    for (std::size_t i = 0; i < inputs.size(); i += inputs.size() / sample_count + 1) {
      samples_.emplace_back(static_cast<double>(inputs[i]), evaluate(graph, inputs[i]));
    }
    is_signed_ = problem.range.lo < 0;
  }

  // "0.8x", to as many digits as every sample bears out; empty if that is under three.
  std::string of(Term term) const {
    const auto value = [&](const auto& sample) {
      return static_cast<double>(Type{graph_.bits(term), is_signed_}.wrap(sample.second[term]));
    };
    const double largest = value(samples_.front());
    const double slope = largest / samples_.front().first;
    double error = 1;
    for (const auto& sample : samples_) {
      error = std::max(error, std::abs(value(sample) - slope * sample.first));
    }
    if (!(std::abs(largest) > 1000 * error)) return "";
    return fmt::format("{:.{}g}x", slope,
                       std::min(6, static_cast<int>(std::log10(std::abs(largest) / error))));
  }

 private:
  const TermGraph& graph_;
  std::vector<std::pair<double, std::vector<Uint128>>> samples_;  // the largest x first
  bool is_signed_ = false;
};

// What such an instruction leaves in a register is not sure to be there.
bool may_be_skipped(const Program& program, std::size_t index) {
  return index > 0 && skips_next(program, index - 1);
}

struct ResultName {
  std::string text;
  int bits = 0;  // of the view of the register that equals it
};

// The Terms that are results, or halves of results, with the spec's words for them. A cast shows
// where a register holds other than the exact value: it has wrapped, or has RV64's extension.
std::map<Term, ResultName> result_names(const Solution& solution, const Lifted& lifted) {
  const Problem& problem = solution.problem;
  std::vector<std::string> texts;
  for (const SpecResult& result : problem.spec.results)
    texts.push_back(result.name.empty() ? result.text : result.name);
  const Signature signature = signature_of(solution);
  const SpecBounds bounds(problem.spec, problem.range);
  std::map<int, Term> last_values;
  for (std::size_t i = 0; i < lifted.writes.size(); ++i) {
    for (const Write& write : lifted.writes[i]) {
      last_values[write.reg.number] = write.value;
      if (may_be_skipped(solution.program, i)) last_values.erase(write.reg.number);
    }
  }
  std::map<Term, ResultName> names;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const auto name = [&](int bits) -> ResultName {
      Type held = problem.result;
      held.is_signed |= bits == 64 && held.bits == 32;
      const Interval values = bounds.of(problem.spec.results[i].value);
      const Interval possible = problem.spec.results[i].wraps
                                    ? values
                                    : meet(values, interval_of(problem.result.range()));
      const bool is_exact = bits == held.bits || solution.cpu->isa->is_model ||
                            interval_of(held.range()).holds(possible);
      return {is_exact ? texts[i] : fmt::format("({})({})", held.name(), texts[i]), bits};
    };
    const Term whole = lifted.circuit.results[i];
    names[whole] = name(lifted.circuit.graph.bits(whole));
    if (signature.result_array.exists()) continue;
    const auto& registers = signature.results[i];
    for (std::size_t half = 0; half < registers.size(); ++half) {
      const auto last = last_values.find(registers[half].number);
      if (last == last_values.end() ||
          lifted.circuit.graph.bits(last->second) < registers[half].bits)
        continue;
      names[last->second] =
          registers.size() == 1
              ? name(registers[0].bits)
              : ResultName{fmt::format("({}).{}", texts[i], half == 0 ? "lo" : "hi"), 32};
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> explain(const Solution& solution) {
  const Isa& isa = *solution.cpu->isa;
  const Lifted lifted = lift(solution);
  const TermGraph& graph = lifted.circuit.graph;
  const std::map<Term, ResultName> results = result_names(solution, lifted);
  const Estimates estimates(graph, solution.problem);
  Formulas in_x(graph, solution.problem, isa.word_bits);
  std::map<int, Write> held;

  const auto describe = [&](Term term) -> std::string {
    const std::string exact = in_x.of(term);
    if (!exact.empty() && exact.size() <= max_length_in_x) return "= " + exact;
    if (const std::string near = estimates.of(term); !near.empty()) return "~ " + near;
    std::map<Term, std::string> names;
    for (const auto& [number, write] : held) names[write.value] = isa.register_name(write.reg);
    const std::string local = Formulas(graph, solution.problem, isa.word_bits, names).of(term);
    return local.empty() ? "" : "= " + local;
  };

  std::vector<std::string> notes;
  for (const std::vector<Write>& writes : lifted.writes) {
    std::vector<std::string> parts;
    for (const Write& write : writes) {
      Register view = write.reg;
      const auto result = results.find(write.value);
      if (result != results.end()) view.bits = static_cast<std::uint8_t>(result->second.bits);
      const std::string text =
          result != results.end() ? "= " + result->second.text : describe(write.value);
      if (!text.empty()) parts.push_back(isa.register_name(view) + " " + text);
    }
    for (const Write& write : writes) {
      held[write.reg.number] = write;
      if (may_be_skipped(solution.program, notes.size())) held.erase(write.reg.number);
    }
    notes.push_back(fmt::format("{}", fmt::join(parts, ", ")));
  }
  return notes;
}

}  // namespace byconst
