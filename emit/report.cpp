#include "emit/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "core/bounds.hpp"
#include "emit/explain.hpp"
#include "emit/lifted.hpp"
#include "machine/assembly.hpp"
#include "machine/definition.hpp"

namespace byconst {
namespace {

// In the order of Goal.
constexpr auto units = std::to_array<std::string_view>({"cycle", "byte", "instruction"});

std::string counted(int count, std::string_view unit) {
  return fmt::format("{} {}{}", count, unit, count == 1 ? "" : "s");
}

// High word first: "r1:r0".
std::string place_name(const Isa& isa, const std::vector<Register>& registers) {
  const std::string low = isa.register_name(registers[0]);
  return registers.size() == 1 ? low : isa.register_name(registers[1]) + ":" + low;
}

// The registers that the sequence overwrites, other than those of its argument and results.
std::vector<std::string> scratch_registers(const Solution& solution) {
  const Isa& isa = *solution.cpu->isa;
  const Signature signature = signature_of(solution);
  std::map<int, Register> written;
  for (const Instruction& instruction : solution.program) {
    for (const Use& use : effects(instruction).uses) {
      if (use.written && use.reg.bits > written[use.reg.number].bits)
        written[use.reg.number] = use.reg;
    }
  }
  for (const Register reg : signature.argument) written.erase(reg.number);
  for (const auto& result : signature.results) {
    for (const Register reg : result) written.erase(reg.number);
  }
  written.erase(isa.stack_pointer.number);
  written.erase(isa.definition->zero_register);
  written.erase(isa.definition->program_counter);
  std::vector<std::string> names;
  for (const auto& [number, reg] : written) names.push_back(isa.register_name(reg));
  return names;
}

std::string registers_line(const Solution& solution) {
  const Isa& isa = *solution.cpu->isa;
  if (isa.is_model) return "";
  const Signature signature = signature_of(solution);
  std::vector<std::string> results;
  for (const auto& result : signature.results) results.push_back(place_name(isa, result));
  if (results.empty()) results = {"the array at " + isa.register_name(signature.result_array)};
  const std::vector<std::string> scratch = scratch_registers(solution);
  return fmt::format(
      "registers  x in {}, result{} in {}, {}scratch{}{}\n", place_name(isa, signature.argument),
      result_count(solution.problem) == 1 ? "" : "s", fmt::join(results, " and "),
      scratch.empty() ? "no " : "", scratch.empty() ? "" : " ", fmt::join(scratch, " "));
}

std::string listing(const Solution& solution) {
  if (solution.program.empty()) return "  (no instructions: x is already the result)\n";
  const std::vector<std::string> lines = instruction_lines(solution);
  const std::vector<std::string> notes = explain(solution);
  const std::size_t width = std::ranges::max(lines, {}, &std::string::size).size();
  std::string text;
  for (std::size_t i = 0; i < lines.size(); ++i) {
    const std::string note =
        i == notes.size() ? "" : notes[i] + (solution.program[i].hoisted ? " (hoisted)" : "");
    text += note.empty() ? fmt::format("  {}\n", lines[i])
                         : fmt::format("  {:{}}   {} {}\n", lines[i], width,
                                       comment_marker(*solution.cpu->isa), note);
  }
  return text;
}

std::string settings_text(const Settings& settings) {
  return fmt::format(
      "goal {}{}{}{}", goal_name(settings.goal), settings.no_mul ? ", no multiply" : "",
      settings.constant_time ? ", constant time" : "", settings.hoist ? ", constants hoisted" : "");
}

}  // namespace

std::string problem_text(const Problem& problem) {
  std::string text = fmt::format("{} for {}", problem.spec.text, problem.type.name());
  if (problem.range != problem.type.range()) text += " in " + problem.range.text();
  return problem.result == problem.type ? text : text + ", as " + problem.result.name();
}

std::vector<Int128> first_wraps(const Problem& problem) {
  if (problem.range == problem.type.range()) return {};
  const Interval allowed = interval_of(problem.result.range());
  const auto wraps_at = [&](Int128 x) {
    return std::ranges::any_of(problem.spec.results, [&](const SpecResult& result) {
      if (!result.wraps) return false;
      const Interval value = SpecBounds(problem.spec, {x, x}).of(result.value);
      return !allowed.holds(value);
    });
  };
  const Int128 start = std::clamp<Int128>(0, problem.range.lo, problem.range.hi);
  if (wraps_at(start)) return {start};
  std::vector<Int128> found;
  for (Int128 bad : {problem.range.hi, problem.range.lo}) {
    if (!wraps_at(bad)) continue;
    for (Int128 good = start; good - bad > 1 || bad - good > 1;) {
      const Int128 middle = (good + bad) / 2;
      (wraps_at(middle) ? bad : good) = middle;
    }
    found.push_back(bad);
  }
  return found;
}

std::string wrapping_text(const Problem& problem) {
  const std::vector<Int128> inputs = first_wraps(problem);
  if (inputs.empty()) return "";
  return fmt::format("from x = {}, where the value leaves {}", fmt::join(inputs, " and from x = "),
                     problem.result.name());
}

std::string cost_text(const Solution& solution) {
  const Cost& cost = solution.cost;
  if (solution.cpu->isa->is_model) return counted(cost.length, "adder");
  return fmt::format("{}, {}, {} (modelled)", counted(cost.cycles, "cycle"),
                     counted(cost.length, "instruction"), counted(cost.bytes, "byte"));
}

std::string optimality_text(const Solution& solution) {
  const Optimality& claim = solution.optimality;
  const std::string among = claim.program_class.empty() ? "" : " among " + claim.program_class;
  if (claim.optimal) return "optimal" + among;
  const bool is_model = solution.cpu->isa->is_model;
  const auto unit = is_model ? "adder" : units.at(static_cast<std::size_t>(solution.settings.goal));
  return fmt::format("best found; lower bound {}{}", counted(claim.lower_bound, unit), among);
}

std::vector<std::string> instruction_lines(const Solution& solution) {
  return assembly_lines(*solution.cpu->isa, solution.program);
}

std::string solution_text(const Solution& solution, bool is_host) {
  const std::string wraps = wrapping_text(solution.problem);
  return fmt::format(
      "{} on {}{}, {}\n\n{}\n"
      "cost       {}\n"
      "{}{}"
      "method     {}\n"
      "proved     {}\n"
      "search     {}\n",
      problem_text(solution.problem), solution.cpu->name,
      is_host ? " (the nearest to this host)" : "", settings_text(solution.settings),
      listing(solution), cost_text(solution), registers_line(solution),
      wraps.empty() ? "" : "wraps      " + wraps + "\n", solution.method, solution.proof,
      optimality_text(solution));
}

nlohmann::ordered_json solution_json(const Solution& solution) {
  const Problem& problem = solution.problem;
  nlohmann::ordered_json json;
  json["spec"] = problem.spec.text;
  json["type"] = problem.type.name();
  json["result"] = problem.result.name();
  json["range"] = problem.range.text();
  for (const Int128 x : first_wraps(problem)) json["wraps_from"].push_back(decimal(x));
  json["target"] = solution.cpu->name;
  json["goal"] = goal_name(solution.settings.goal);
  json["instructions"] = instruction_lines(solution);
  json["length"] = solution.cost.length;
  json["cycles"] = solution.cost.cycles;
  json["bytes"] = solution.cost.bytes;
  json["scratch"] = scratch_registers(solution);
  json["method"] = solution.method;
  json["proved"] = true;  // a Solution cannot be otherwise
  json["proof"] = solution.proof;
  json["optimal"] = solution.optimality.optimal;
  json["lower_bound"] = solution.optimality.lower_bound;
  json["class"] = solution.optimality.program_class;
  return json;
}

std::string solution_json_text(const Solution& solution) {
  return solution_json(solution).dump(2) + "\n";
}

}  // namespace byconst
