#include "cli/verify_report.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "emit/report.hpp"

namespace byconst {
namespace {

using Json = nlohmann::ordered_json;

std::string_view verdict_name(Verdict verdict) {
  constexpr std::array<std::string_view, 3> names{"proved", "wrong", "unknown"};
  return names.at(static_cast<std::size_t>(verdict));
}

std::string row(std::string_view label, const std::string& text) {
  return fmt::format("  {:<14}{}\n", label, text);
}

std::string claim_text(const Verification& found) {
  if (!found.problem) return "no product, quotient, remainder or test fits this code; give a SPEC";
  std::string text = problem_text(*found.problem);
  const Tolerance& tolerance = found.tolerance;
  if (tolerance.above != 0) text += ", to within " + tolerance.above.str();
  if (tolerance.modulus != 0) text += ", modulo " + tolerance.modulus.str();
  if (found.is_constant_time) text += ", in constant time on " + found.code.cpu->name;
  return text;
}

// Why the failure is one, where the two values do not say it all.
std::string reason(const Verification& found) {
  const Diagnosis& diagnosis = *found.diagnosis;
  const Type result = found.problem->result;
  if (!diagnosis.unset.empty()) {
    return fmt::format("the result depends on {}, which nothing has set",
                       fmt::join(diagnosis.unset, " and "));
  }
  if (const auto& broken = diagnosis.broken) {
    const Origin& origin = broken->origin;
    return broken->failure + (origin.line > 0 ? " on " + origin.text()
                              : origin.file   ? " at " + origin.text()
                                              : "");
  }
  if (!diagnosis.fits) return "the expected value does not fit " + result.name();
  if (result.wrap(low_bits(diagnosis.got, 64)) != diagnosis.got) {
    return fmt::format("the result is not {} from {} bits",
                       result.is_signed ? "sign-extended" : "zero-extended", result.bits);
  }
  return "";
}

std::string error_text(const WorstError& worst) {
  return fmt::format("{}{} at x = {}{}", worst.error > 0 ? "+" : "", worst.error.str(),
                     decimal(worst.x), worst.is_exact ? "" : " (the worst found)");
}

std::string diagnosis_text(const Verification& found) {
  const Diagnosis& diagnosis = *found.diagnosis;
  const Extent& extent = diagnosis.extent;
  const std::string which = found.code.circuit.results.size() > 1
                                ? fmt::format(" as result {}", diagnosis.result + 1)
                                : "";
  std::string text = row(extent.is_exact ? "first fails" : "fails",
                         fmt::format("x = {}: got {}{}, expected {}", decimal(extent.failure->x),
                                     diagnosis.got.str(), which, diagnosis.expected.str()));
  if (const std::string why = reason(found); !why.empty()) text += row("because", why);
  const std::string range =
      extent.right ? extent.right->text() : "no range from the input nearest 0";
  text += row("right on",
              range + (extent.is_exact ? "" : "; beyond that, undecided within the budget"));
  if (!diagnosis.worst.empty()) {
    text += row("least error", error_text(diagnosis.worst[0])) +
            row("most error", error_text(diagnosis.worst[1]));
  }
  return text;
}

// The compiler and its level; JSON has the whole command.
std::string checked_text(const Code& code) {
  const Provenance& from = code.provenance;
  CommandLine brief{from.command[0]};
  const auto level = std::find_if(
      from.command.rbegin(), from.command.rend(),
      [](const std::string& flag) { return flag.starts_with("-O") || flag.starts_with("-Copt"); });
  if (level != from.command.rend()) brief.push_back(*level);
  std::string text = fmt::format("what {} builds", fmt::join(brief + from.added_flags, " "));
  if (from.built_for != nullptr) text += " for " + from.built_for->name;
  if (code.outputs.empty()) return text;
  if (!code.unread.empty()) text = "not " + text;
  if (from.int_bits == 0) return "the source for panics, and " + text;
  return fmt::format("the source for undefined behaviour, and {}; int has {} bits", text,
                     from.int_bits);
}

std::string provenance_text(const Code& code) {
  const Provenance& from = code.provenance;
  std::string text = from.command.empty() ? "" : row("checked", checked_text(code));
  if (!from.missing_headers.empty()) {
    text += row("passed over", fmt::format("{}, not found", fmt::join(from.missing_headers, ", ")));
  }
  if (from.has_prelude)
    text += row("supplied", "standard headers and type names that the file lacks");
  if (!from.routines.empty())
    text += row("trusted", fmt::to_string(fmt::join(from.routines, ", ")));
  return text;
}

void add_provenance(Json& json, const Code& code) {
  const Provenance& from = code.provenance;
  if (from.command.empty() && from.routines.empty()) return;
  if (!from.command.empty()) {
    json["checked"] = checked_text(code);
    json["command"] = from.command + from.added_flags;
  }
  if (from.int_bits != 0) json["int_bits"] = from.int_bits;
  if (!from.missing_headers.empty()) json["missing_headers"] = from.missing_headers;
  if (from.has_prelude) json["supplied_headers"] = true;
  if (!from.routines.empty()) json["trusted_routines"] = from.routines;
}

std::string code_text(const Verification& found) {
  const Code& code = found.code;
  std::string text = provenance_text(code);
  if (!code.outputs.empty() && code.outputs != std::vector<std::string>{"return"}) {
    text += row("results", fmt::to_string(fmt::join(code.outputs, ", ")));
  }
  if (found.cost) {
    text +=
        row("cost", cost_text({.cpu = code.cpu, .cost = *found.cost}) + " on " + code.cpu->name);
  }
  if (!code.clobbered.empty()) {
    text += row("clobbers", fmt::format("{}, which the caller expects to be kept",
                                        fmt::join(code.clobbered, ", ")));
  }
  if (found.better) {
    text += row(found.diagnosis ? "use instead" : "cheaper", cost_text(*found.better));
    for (const std::string& line : instruction_lines(*found.better)) text += row("", line);
  }
  return text;
}

void add_diagnosis(Json& json, const Verification& found) {
  const Diagnosis& diagnosis = *found.diagnosis;
  const Extent& extent = diagnosis.extent;
  Json& example = json["counterexample"];
  example["x"] = decimal(extent.failure->x);
  example["got"] = diagnosis.got.str();
  example["expected"] = diagnosis.expected.str();
  example["result_index"] = diagnosis.result;
  example["least"] = extent.is_exact;
  if (const std::string why = reason(found); !why.empty()) example["reason"] = why;
  if (const auto& broken = diagnosis.broken) {
    example["line"] = broken->origin.line;
    if (broken->origin.line > 0 && broken->origin.file) example["file"] = *broken->origin.file;
  }
  if (!diagnosis.unset.empty()) example["depends_on"] = diagnosis.unset;
  json["right_range"] = extent.right ? Json(extent.right->text()) : Json();
  for (std::size_t i = 0; i < diagnosis.worst.size(); ++i) {
    Json& worst = json[i == 0 ? "least_error" : "most_error"];
    worst["error"] = diagnosis.worst[i].error.str();
    worst["x"] = decimal(diagnosis.worst[i].x);
    worst["proved"] = diagnosis.worst[i].is_exact;
  }
}

}  // namespace

std::string verification_text(const Verification& found) {
  const Proof& proof = found.proof;
  std::string text = fmt::format("{}: {}\n", verdict_name(proof.verdict), claim_text(found));
  if (found.is_guessed && found.problem) text += row("spec", "guessed from samples, then proved");
  if (proof.verdict == Verdict::proved) text += row("proof", proof.method);
  if (proof.verdict == Verdict::unknown && found.problem) {
    text += row("because",
                "neither a proof nor a failing input was found; raise --effort or narrow --range");
  }
  if (found.diagnosis) text += diagnosis_text(found);
  return text + code_text(found);
}

std::string verification_json(const Verification& found) {
  const Code& code = found.code;
  Json json;
  json["verdict"] = verdict_name(found.proof.verdict);
  if (found.problem) {
    json["spec"] = found.problem->spec.text;
    json["guessed"] = found.is_guessed;
    json["range"] = found.problem->range.text();
  }
  json["type"] = code.type.name();
  json["result"] = code.result.name();
  json["target"] = code.cpu->name;
  if (!code.function.empty()) json["function"] = code.function;
  if (!code.outputs.empty()) json["results"] = code.outputs;
  if (found.tolerance.above != 0) json["max_error"] = found.tolerance.above.str();
  if (found.tolerance.modulus != 0) json["congruent_mod"] = found.tolerance.modulus.str();
  if (found.proof.verdict == Verdict::proved) json["method"] = found.proof.method;
  if (found.is_constant_time) json["constant_time"] = true;
  add_provenance(json, code);
  if (found.diagnosis) add_diagnosis(json, found);
  if (found.cost) {
    json["length"] = found.cost->length;
    json["cycles"] = found.cost->cycles;
    json["bytes"] = found.cost->bytes;
    json["clobbered"] = code.clobbered;
  }
  if (found.better)
    json[found.diagnosis ? "replacement" : "cheaper"] = solution_json(*found.better);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + "\n";
}

}  // namespace byconst
