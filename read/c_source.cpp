#include "read/c_source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "core/spec.hpp"
#include "read/assembly.hpp"
#include "read/c/call.hpp"
#include "read/c/front.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

using namespace c;

// Why there is no such function: it may be among what did not compile.
[[noreturn]] void throw_not_found(const std::vector<LineError>& gaps, const std::string& own,
                                  const std::string& wanted) {
  const auto in_file = std::ranges::find_if(
      gaps, [](const LineError& gap) { return gap.origin.line > 0 && !gap.origin.file; });
  if (in_file != gaps.end()) throw LineError(*in_file);
  if (own.empty()) {
    throw Error(wanted.empty()
                    ? "no function is defined here; name a template or a macro with --function"
                    : fmt::format("no function '{}' is defined here", wanted));
  }
  throw Error(fmt::format("no function '{}' is defined here, only {}", wanted, own));
}

// `module` is left as that of the front's text.
Candidate find_function(Front& front, std::optional<ir::Module>& module, const CRequest& request) {
  std::vector<Candidate> all = functions_in(module.emplace(front.compiled.text), front.source);
  std::vector<Candidate> found = named(all, front.function);
  if (!found.empty()) return choose(*module, std::move(found), request.type);
  const std::vector<LineError> gaps = front.compiled.gaps;
  const std::string own = names_of(named(all, ""));
  if (front.instantiate && !front.function.empty() &&
      front.function.find_first_of("(){};\n\"") == std::string::npos) {
    front.instantiate(front, request.type.value_or(Type{}));
    found = named(functions_in(module.emplace(front.compiled.text), front.source), front.function);
  }
  if (found.empty()) throw_not_found(gaps, own, request.function);
  return choose(*module, std::move(found), request.type);
}

std::vector<Outcome> kept(const std::vector<Outcome>& all, const std::vector<std::string>& names) {
  if (names.empty()) return all;
  std::vector<Outcome> outcomes;
  for (const std::string& name : names) {
    const auto found = std::ranges::find(all, name, &Outcome::name);
    if (found == all.end()) {
      std::string known;
      for (const Outcome& outcome : all) known += (known.empty() ? "" : ", ") + outcome.name;
      throw Error(fmt::format("--out: the function has no result '{}', only {}", name, known));
    }
    outcomes.push_back(*found);
  }
  return outcomes;
}

// The narrowest type that holds every outcome or, if none does, u64.
Type common_type(const std::vector<Outcome>& outcomes) {
  Range all;
  for (const Outcome& outcome : outcomes) {
    all = {std::min(all.lo, outcome.type.range().lo), std::max(all.hi, outcome.type.range().hi)};
  }
  return smallest_type(all).value_or(Type{64, false});
}

void set_results(CCode& code, const std::vector<Outcome>& outcomes) {
  code.outputs.clear();
  code.circuit.results.clear();
  for (const Outcome& outcome : outcomes) {
    code.outputs.push_back(outcome.name);
    code.circuit.results.push_back(
        ir::converted(outcome.value, outcome.type.is_signed, code.result.bits).term);
  }
}

// The results become the object's. Code that cannot be read is built once more, without jump tables
// and vectors; but not if its timing is in question.
void read_built(const std::string& name, const Front& front, const std::string& entry,
                const CommandLine& flags, const CRequest& request, CCode& code) {
  const AssemblyRequest reading{.cpu = front.cpu,
                                .type = code.type,
                                .result = code.result,
                                .result_count = static_cast<int>(code.outputs.size()),
                                .function = std::string(entry_name),
                                .constant_time = request.constant_time,
                                .stores_results = true,
                                .inputs = request.inputs(code.type),
                                .origins = front.source.origins};
  std::optional<AssemblyCode> built;
  for (const CommandLine& added : {CommandLine{}, front.plainer}) {
    const std::string object = front.build(front.source, entry, flags + added);
    try {
      AssemblyCode read = read_assembly(name, object, reading);
      const bool is_whole = !std::ranges::contains(read.circuit.obligations,
                                                   Obligation::Kind::unread, &Obligation::kind);
      if (!built || is_whole) {
        built = std::move(read);
        code.provenance.added_flags = added;
      }
      if (is_whole || !code.circuit.is_wholly_read()) break;
    } catch (const Error& error) {
      code.unread =
          fmt::format("{} (in the code that {} builds)", error.what(), front.provenance.command[0]);
    }
    if (request.constant_time) break;
  }
  if (!built) return;
  code.unread.clear();
  code.provenance.routines = built->routines;
  code.circuit.graph.take(built->circuit.graph, built->circuit.roots());
  code.circuit.results = built->circuit.results;
  std::ranges::move(built->circuit.obligations, std::back_inserter(code.circuit.obligations));
}

CCode read_function(const std::string& name, Front& front, const CRequest& request) {
  std::optional<ir::Module> module;
  const Candidate callee = find_function(front, module, request);
  CCode code{.function = callee.name.starts_with("byconst_") ? request.function : callee.name,
             .type = request.type.value_or(callee.types[callee.input].members[0].type),
             .provenance = front.provenance};
  if (front.cpu != request.cpu) code.provenance.built_for = front.cpu;
  TermGraph& graph = code.circuit.graph;
  const Build tools =
      request.language == Language::rust ? Build{.beside = request.build.beside} : request.build;
  ir::Interpreter interpreter(*module, front.compiled, {*front.cpu, tools},
                              request.inputs(code.type), code.circuit);
  std::vector<Outcome> all =
      call(*module, callee, {&graph, graph.input(code.type.bits)}, code.type, interpreter);
  if (all.empty())
    throw LineError(callee.origin, fmt::format("'{}' returns and stores nothing", callee.name));
  all = kept(all, request.outputs);
  code.result = request.result.value_or(common_type(all));
  set_results(code, all);
  std::vector<Outcome> outcomes;
  for (const std::size_t index : request.pick(code)) outcomes.push_back(all[index]);
  if (std::ssize(outcomes) > max_spec_results)
    throw Error("the function has too many results; choose some with --out");
  set_results(code, outcomes);
  for (const Outcome& outcome : outcomes) {
    interpreter.access().state.path().require(
        outcome.is_set, fmt::format("'{}' is never set by the function", outcome.name),
        callee.origin);
  }

  read_built(name, front,
             entry_source(front.source.language, callee, code.type, code.result, outcomes),
             interpreter.asks_for_constants() ? CommandLine{} : front.leaner, request, code);
  code.shows_faults = code.unread.empty() || !interpreter.asks_for_constants();
  code.circuit.shrink();
  return code;
}

}  // namespace

CCode read_c(const std::string& name, const std::string& text, const CRequest& request) {
  const TemporaryFolder folder;
  std::error_code ignored;
  // A header may include itself again, so it is read where it lies.
  const std::string path = std::filesystem::is_regular_file(name, ignored) && name[0] != '<'
                               ? std::filesystem::absolute(name).lexically_normal().string()
                               : folder.write(std::string(copy_name) + ".h", text);
  std::string lacking;
  try {
    Front front =
        request.language == Language::rust ? open_rust(text, request) : open_c(path, request);
    const std::vector<std::string>& missing = front.provenance.missing_headers;
    if (!missing.empty())
      lacking = fmt::format(" (not found: {}; name its folder with -I)", fmt::join(missing, ", "));
    return read_function(name, front, request);
  } catch (const LineError& error) {
    throw Error(error.in(name).what() + lacking);
  } catch (const Error& error) {
    throw Error(fmt::format("{}: {}{}", name, error.what(), lacking));
  }
}

}  // namespace byconst
