#include "emit/explain.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "emit/language.hpp"
#include "emit/lifted.hpp"

namespace byconst {
namespace {

constexpr std::size_t max_length_in_x = 22;
constexpr std::size_t max_length = 40;
constexpr int sample_count = 16;

const std::map<Op, std::string_view> symbols = {
    {Op::mul, "*"},    {Op::udiv, "/"},    {Op::sdiv, "/"},    {Op::urem, "%"}, {Op::srem, "%"},
    {Op::bit_or, "|"}, {Op::bit_and, "&"}, {Op::bit_xor, "^"}, {Op::shl, "<<"}, {Op::lshr, ">>"},
    {Op::ashr, ">>"},  {Op::eq, "=="},     {Op::ult, "<"},     {Op::slt, "<"}};

// Writes Terms as sums such as "5x - 3(x >> 2)", stopping at those that have a name. Changes of
// width go unsaid. An empty text means that the formula is too long.
class Formulas {
 public:
  Formulas(const TermGraph& graph, int word_bits, std::map<Term, std::string> names)
      : graph_(graph), word_bits_(word_bits), texts_(std::move(names)), named_(texts_) {}

  std::string of(Term term) {
    if (!texts_.contains(term)) {
      const std::string text = sum(linear(term), graph_.bits(term));
      texts_[term] = text.size() <= max_length ? text : "";
    }
    return texts_[term];
  }

 private:
  Linear linear(Term term) {
    if (!linears_.contains(term)) linears_[term] = expand(term);
    return linears_[term];
  }

  Linear expand(Term term) {
    const TermNode& node = graph_[term];
    const auto [a, b, unused] = node.args;
    if (node.op == Op::constant) return {node.value, {}};
    if (named_.contains(term) || is_half_of_x(term)) return Linear::of(static_cast<int>(term));
    if (arity(node.op) == 1) return linear(a);
    if (node.op == Op::add) return linear(a) + linear(b);
    if (node.op == Op::sub) return linear(a) - linear(b);
    if (arity(node.op) == 2 && graph_.is_constant(b)) {
      if (node.op == Op::mul) return linear(a) * graph_[b].value;
      if (node.op == Op::shl && graph_[b].value < node.bits) {
        return linear(a) * power_of_two(static_cast<int>(graph_[b].value));
      }
    }
    return Linear::of(static_cast<int>(term));
  }

  bool is_half_of_x(Term term) const {
    if (graph_[term].op != Op::trunc || graph_.bits(term) != word_bits_) return false;
    const TermNode& whole = graph_[graph_[term].args[0]];
    if (whole.op == Op::input) return true;
    return whole.op == Op::lshr && graph_[whole.args[0]].op == Op::input &&
           graph_[whole.args[1]].value == 32;
  }

  static std::string enclosed(const std::string& text) {
    return !text.contains(' ') ? text : "(" + text + ")";
  }

  std::string atom(Term term) {
    const TermNode& node = graph_[term];
    if (named_.contains(term)) return named_.at(term);
    if (node.op == Op::input) return "x";
    if (is_half_of_x(term)) return graph_[node.args[0]].op == Op::input ? "x.lo" : "x.hi";
    if (!symbols.contains(node.op)) return "";
    const std::string a = of(node.args[0]);
    const Term right = node.args[1];
    const std::string b = graph_.is_constant(right) ? bit_pattern(graph_[right].value) : of(right);
    if (a.empty() || b.empty()) return "";
    return fmt::format("{} {} {}", enclosed(a), symbols.at(node.op), enclosed(b));
  }

  // Only what is near zero reads as negative.
  static Int128 readable(const BigInt& number, int bits) {
    const Uint128 pattern = low_bits(number, bits);
    const Int128 value = sign_extend(pattern, bits);
    return value >= -static_cast<Int128>(low_mask(bits * 3 / 4)) ? value
                                                                 : static_cast<Int128>(pattern);
  }

  std::string sum(const Linear& linear, int bits) {
    std::vector<std::string> parts;
    for (const auto& [term, coefficient] : linear.terms) {
      const Int128 factor = readable(coefficient, bits);
      if (factor == 0) continue;
      const std::string text = atom(term);
      if (text.empty()) return "";
      if (factor == 1 && linear.terms.size() == 1 && linear.constant == 0) return text;
      const std::string count =
          factor == 1 || factor == -1 ? "" : decimal(factor < 0 ? -factor : factor);
      const bool is_register = !count.empty() && named_.contains(term);
      parts.push_back((factor < 0 ? "- " : "+ ") + count + (is_register ? "*" : "") +
                      enclosed(text));
    }
    std::stable_partition(parts.begin(), parts.end(),
                          [](const std::string& part) { return part[0] == '+'; });
    const Int128 constant = readable(linear.constant, bits);
    if (constant != 0 || parts.empty()) {
      parts.push_back(constant < 0 ? "- " + decimal(-constant) : "+ " + decimal(constant));
    }
    parts[0] = (parts[0][0] == '-' ? "-" : "") + parts[0].substr(2);
    return fmt::format("{}", fmt::join(parts, " "));
  }

  const TermGraph& graph_;
  int word_bits_;
  std::map<Term, std::string> texts_;
  std::map<Term, std::string> named_;
  std::map<Term, Linear> linears_;
};

// Finds Terms that stay close to a multiple of x across the range.
class Estimates {
 public:
  Estimates(const TermGraph& graph, const Problem& problem) : graph_(graph) {
    std::vector<Int128> inputs = telling_inputs(problem, sample_count);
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

std::vector<std::string> result_texts(const Spec& spec) {
  std::vector<std::string> texts(1);
  int depth = 0;
  for (const char letter : spec.text) {
    depth += static_cast<int>(letter == '(') - static_cast<int>(letter == ')');
    if (letter == ',' && depth == 0) {
      texts.emplace_back();
    } else if (letter != ' ' || !texts.back().empty()) {
      texts.back() += letter;
    }
  }
  return texts;
}

// The Terms that are results, or halves of results, with the spec's words for them.
std::map<Term, std::string> result_names(const Solution& solution, const Lifted& lifted) {
  const std::vector<std::string> texts = result_texts(solution.problem.spec);
  const Signature signature = signature_of(solution);
  std::map<int, Term> last_values;
  for (const auto& writes : lifted.writes) {
    for (const Write& write : writes) last_values[write.reg.number] = write.value;
  }
  std::map<Term, std::string> names;
  for (std::size_t i = 0; i < texts.size(); ++i) {
    names[lifted.circuit.results[i]] = texts[i];
    if (signature.result_array.exists()) continue;
    const auto& registers = signature.results[i];
    for (std::size_t half = 0; half < registers.size(); ++half) {
      if (!last_values.contains(registers[half].number)) continue;
      names[last_values[registers[half].number]] =
          registers.size() == 1 ? texts[i]
                                : fmt::format("({}).{}", texts[i], half == 0 ? "lo" : "hi");
    }
  }
  return names;
}

}  // namespace

std::vector<std::string> explain(const Solution& solution) {
  const Isa& isa = *solution.cpu->isa;
  const Lifted lifted = lift(solution);
  const TermGraph& graph = lifted.circuit.graph;
  const std::map<Term, std::string> results = result_names(solution, lifted);
  const Estimates estimates(graph, solution.problem);
  Formulas in_x(graph, isa.word_bits, {});
  std::map<int, Write> held;

  const auto describe = [&](Term term) -> std::string {
    if (results.contains(term)) return "= " + results.at(term);
    const std::string exact = in_x.of(term);
    if (!exact.empty() && exact.size() <= max_length_in_x) return "= " + exact;
    if (const std::string near = estimates.of(term); !near.empty()) return "~ " + near;
    std::map<Term, std::string> names;
    for (const auto& [number, write] : held) names[write.value] = isa.register_name(write.reg);
    const std::string local = Formulas(graph, isa.word_bits, names).of(term);
    return local.empty() ? "" : "= " + local;
  };

  std::vector<std::string> notes;
  for (const std::vector<Write>& writes : lifted.writes) {
    std::vector<std::string> parts;
    for (const Write& write : writes) {
      const std::string text = describe(write.value);
      if (!text.empty()) parts.push_back(isa.register_name(write.reg) + " " + text);
    }
    for (const Write& write : writes) held[write.reg.number] = write;
    notes.push_back(fmt::format("{}", fmt::join(parts, ", ")));
  }
  return notes;
}

}  // namespace byconst
