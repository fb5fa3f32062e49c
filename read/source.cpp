#include "read/source.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <numeric>

#include "core/error.hpp"
#include "read/assembly.hpp"
#include "system/files.hpp"
#include "verify/claim.hpp"
#include "verify/guess.hpp"

namespace byconst {
namespace {

constexpr std::array<std::pair<std::string_view, SourceKind>, 19> endings{
    {{".rs", SourceKind::rust},
     {".inl", SourceKind::cpp},
     {".ipp", SourceKind::cpp},
     {".ii", SourceKind::cpp},
     {".c", SourceKind::c},
     {".h", SourceKind::c},
     {".i", SourceKind::c},
     {".cpp", SourceKind::cpp},
     {".cc", SourceKind::cpp},
     {".cxx", SourceKind::cpp},
     {".c++", SourceKind::cpp},
     {".hpp", SourceKind::cpp},
     {".hh", SourceKind::cpp},
     {".hxx", SourceKind::cpp},
     {".ino", SourceKind::cpp},
     {".s", SourceKind::assembly},
     {".asm", SourceKind::assembly},
     {".lst", SourceKind::assembly},
     {".o", SourceKind::assembly}}};

constexpr auto other_languages =
    std::to_array<std::pair<std::string_view, std::string_view>>({{".go", "Go"},
                                                                  {".java", "Java"},
                                                                  {".py", "Python"},
                                                                  {".js", "JavaScript"},
                                                                  {".ts", "TypeScript"},
                                                                  {".cs", "C#"},
                                                                  {".zig", "Zig"},
                                                                  {".swift", "Swift"},
                                                                  {".kt", "Kotlin"},
                                                                  {".d", "D"},
                                                                  {".nim", "Nim"},
                                                                  {".pas", "Pascal"},
                                                                  {".adb", "Ada"},
                                                                  {".f90", "Fortran"},
                                                                  {".lua", "Lua"},
                                                                  {".jl", "Julia"},
                                                                  {".rb", "Ruby"},
                                                                  {".php", "PHP"},
                                                                  {".hs", "Haskell"},
                                                                  {".ml", "OCaml"},
                                                                  {".bas", "BASIC"},
                                                                  {".v", "Verilog"},
                                                                  {".sv", "Verilog"},
                                                                  {".vhd", "VHDL"},
                                                                  {".ll", "LLVM's language"},
                                                                  {".wat", "WebAssembly"},
                                                                  {".pl", "Perl"},
                                                                  {".cu", "CUDA"},
                                                                  {".glsl", "GLSL"}});

constexpr int most_lines = 500'000;
constexpr int most_readings = 12;

// Without what is a comment in assembly, since that often quotes the C which it came from.
std::string without_comments(std::string_view text) {
  std::string kept;
  while (!text.empty()) {
    const bool is_block = text.starts_with("/*");
    if (is_block || text.starts_with("//") || text[0] == ';' || text[0] == '@' || text[0] == '#') {
      const std::size_t end = text.find(is_block ? "*/" : "\n", 1);
      text.remove_prefix(end == std::string_view::npos ? text.size() : end + (is_block ? 2 : 0));
      continue;
    }
    if (std::isspace(static_cast<unsigned char>(text[0])) == 0) kept += text[0];
    text.remove_prefix(1);
  }
  return kept;
}

// A body opens after a list of parameters. In assembly, a brace opens only a list of registers.
bool holds_c_function(std::string_view text) {
  const std::string code = without_comments(text);
  return std::ranges::any_of(std::array{"){", "noexcept{", "const{", ")->"},
                             [&](const char* mark) { return code.contains(mark); });
}

std::vector<std::string> split_at_commas(const std::string& list) {
  std::vector<std::string> names;
  if (!list.empty()) names.emplace_back();
  for (const char c : list) {
    if (c == ',') {
      names.emplace_back();
    } else if (c != ' ') {
      names.back() += c;
    }
  }
  return names;
}

std::string as_function(const CodeFile& source) {
  std::string_view expression = source.bytes;
  expression = expression.substr(0, expression.find_last_not_of("; \t\r\n") + 1);
  const Type type = source.type.value_or(Type{});
  return fmt::format(
      "#include <stdint.h>\n{} expression({} x) {{ return (\n#line "
      "1\n{}\n#line 1\n); }}\n",
      source.result.value_or(type).c_name(), type.c_name(), expression);
}

// For each result of the spec, the output that is right on the most inputs.
std::vector<std::size_t> best_outputs(const CCode& code, const Spec& spec) {
  const Problem problem{spec, code.type, code.result, code.type.range()};
  std::vector<std::vector<int>> matches(spec.results.size(), std::vector<int>(code.outputs.size()));
  for (const Int128 x : probing_inputs(problem, 100)) {
    const std::vector<Uint128> values = evaluate(code.circuit.graph, x);
    const std::vector<BigInt> wanted = expected(problem, x).value();
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      for (std::size_t j = 0; j < code.outputs.size(); ++j) {
        if (code.result.wrap(values[code.circuit.results[j]]) == wanted[i]) ++matches[i][j];
      }
    }
  }
  std::vector<std::size_t> best;
  for (const std::vector<int>& counts : matches) {
    best.push_back(std::ranges::max_element(counts) - counts.begin());
  }
  return best;
}

struct Question {
  const CodeFile& source;
  const std::optional<Spec>& spec;
  const std::optional<Range>& range;
  std::vector<Int128> long_runs;  // inputs that took a loop further than it was unrolled

  // Those on which a loop is likeliest to run longest.
  std::vector<Int128> inputs(Type type) const {
    const Range all = range.value_or(type.range());
    std::vector<Int128> found{all.lo, all.hi, all.hi - 1};
    for (int bit = 0; bit < type.bits; ++bit) {
      const Int128 power = Int128{1} << bit;
      found.insert(found.end(), {power, power - 1, -power});
    }
    std::erase_if(found, [&](Int128 x) { return !all.contains(x); });
    found.insert(found.end(), long_runs.begin(), long_runs.end());
    return found;
  }

  std::vector<std::size_t> pick(const CCode& code) const {
    if (!spec || spec->results.size() == code.outputs.size()) {
      std::vector<std::size_t> all(code.outputs.size());
      std::iota(all.begin(), all.end(), 0);
      return all;
    }
    if (spec->results.size() > code.outputs.size() || !source.out.empty()) {
      throw Error(fmt::format("the spec has {} results, but '{}' gives {}: {}",
                              spec->results.size(), code.function, code.outputs.size(),
                              fmt::join(code.outputs, ", ")));
    }
    return best_outputs(code, *spec);
  }
};

Code read_c_code(const Question& question, const Cpu* named, const Build& build) {
  const CodeFile& source = question.source;
  if (!source.in.empty()) throw Error("--in names a register, so it applies only to assembly");
  const Cpu& cpu = named != nullptr ? *named : find_cpu("host");
  const std::string text = source.notation == SourceKind::expression
                               ? as_function(source)
                               : as_text(source.bytes, source.name);
  const c::Language language = source.notation == SourceKind::cpp    ? c::Language::cpp
                               : source.notation == SourceKind::rust ? c::Language::rust
                                                                     : c::Language::c;
  CCode c = read_c(source.name, text,
                   {&cpu, language, build, source.function, source.type, source.result,
                    split_at_commas(source.out), source.constant_time,
                    [&](Type type) { return question.inputs(type); },
                    [&](const CCode& code) { return question.pick(code); }});
  if (!c.shows_faults) throw Error(c.unread);
  return {std::move(c.circuit), c.type,  c.result, &cpu, c.function, c.outputs, {}, {},
          c.provenance,         c.unread};
}

bool is_test(const Spec& spec) { return spec.results.size() == 1 && spec.results[0].is_test; }

Code read_code(const Question& question) {
  const CodeFile& source = question.source;
  Build build = source.build;
  build.beside = std::filesystem::absolute(source.name).parent_path();
  const Cpu* cpu =
      source.cpu != nullptr || source.notation == SourceKind::rust ? source.cpu : build.cpu();
  if (source.notation != SourceKind::assembly) return read_c_code(question, cpu, build);
  const Type type = source.type.value_or(Type{});
  const Type result = source.result.value_or(type);
  const std::optional<Spec>& spec = question.spec;
  AssemblyCode code =
      read_assembly(source.name, source.bytes,
                    {.cpu = cpu,
                     .type = type,
                     .result = result,
                     .result_count = spec ? static_cast<int>(spec->results.size()) : 1,
                     .function = source.function,
                     .in = source.in,
                     .out = source.out,
                     .build = build,
                     .syntax = source.syntax,
                     .semicolon = source.semicolon,
                     .constant_time = source.constant_time,
                     .is_test = !source.result && spec && is_test(*spec),
                     .inputs = question.inputs(type)});
  Provenance provenance{.routines = code.routines};
  if (!code.assembler.empty()) provenance.command = {code.assembler};
  return {std::move(code.circuit), type,           result,    code.cpu, code.function, {},
          std::move(code.program), code.clobbered, provenance};
}

}  // namespace

SourceKind notation_of(const std::string& name, std::string_view bytes) {
  std::string ending = std::filesystem::path(name).extension();
  for (char& c : ending) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  for (const auto& [known, notation] : endings) {
    if (ending == known) return notation;
  }
  for (const auto& [known, language] : other_languages) {
    if (ending != known) continue;
    throw Error(
        fmt::format("{}: {} is not read; verify takes assembly, C, C++, Rust, or an ELF "
                    "object that its compiler made",
                    name, language));
  }
  if (is_object_file(bytes) || !holds_c_function(bytes)) return SourceKind::assembly;
  const bool is_rust = bytes.starts_with("fn ") || bytes.contains("\nfn ") ||
                       bytes.contains("pub fn ") || bytes.contains("const fn ");
  return is_rust ? SourceKind::rust : SourceKind::c;
}

Judgement judge(const CodeFile& source, const std::optional<Spec>& spec,
                const std::optional<Range>& range, const ProofOptions& options) {
  if (!is_object_file(source.bytes) && std::ranges::count(source.bytes, '\n') > most_lines) {
    throw Error(fmt::format("{} has more than {} lines", source.name, most_lines));
  }
  for (Question question{source, spec, range};;) {
    Judgement found{read_code(question)};
    const Code& code = found.code;
    found.problem = spec ? make_problem(*spec, code.type, code.result, range)
                         : guess_problem(code.circuit, code.type, code.result, range, options);
    if (found.problem) found.proof = prove(*found.problem, code.circuit, options);
    if (found.proof.verdict != Verdict::wrong) {
      if (!code.unread.empty()) throw Error(code.unread);
      return found;
    }
    Witness witness{found.proof.failing_input.value(), found.proof.unknowns};
    const auto obstacle = [&]() -> const Obligation* {
      const Obligation* broken =
          try_input({*found.problem, &code.circuit, options.tolerance}, witness).broken;
      return broken != nullptr && broken->kind != Obligation::Kind::fault ? broken : nullptr;
    };
    if (obstacle() == nullptr) {
      found.diagnosis = diagnose(*found.problem, code.circuit, options, found.proof);
      witness = found.diagnosis->extent.failure.value();
    }
    const Obligation* const unread = obstacle();
    if (unread == nullptr) return found;
    if (unread->kind == Obligation::Kind::unread || question.long_runs.size() == most_readings) {
      throw LineError(unread->origin,
                      fmt::format("{}; x = {} gets here", unread->failure, decimal(witness.x)))
          .in(source.name);
    }
    question.long_runs.push_back(witness.x);
  }
}

}  // namespace byconst
