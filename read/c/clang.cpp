// C and C++: the user's compiler preprocesses and builds, and Clang shows what lies between.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "read/assembly/unit.hpp"
#include "read/c/call.hpp"
#include "read/c/front.hpp"
#include "read/c/preprocess.hpp"
#include "system/files.hpp"

namespace byconst::c {
namespace {

constexpr std::string_view caller_name = "byconst_caller";

// Undefined behaviour that leaves no trace in Clang's text.
constexpr std::array folded_hazards = {"unsequenced",          "integer-overflow",
                                       "shift-count-overflow", "shift-count-negative",
                                       "division-by-zero",     "array-bounds"};

// GCC's library counts with a built-in that Clang spells otherwise.
std::string without_integer_packs(std::string text) {
  boost::replace_all(text, "integer_sequence<_Tp, __integer_pack(_Num)...>",
                     "__make_integer_seq<integer_sequence, _Tp, _Num>");
  boost::replace_all(text, "using __type = _Index_tuple<__integer_pack(_Num)...>",
                     "template <class T, T... i> using __tuple = _Index_tuple<i...>; "
                     "using __type = __make_integer_seq<__tuple, size_t, _Num>");
  return text;
}

RunResult show(const Cpu& cpu, const Preprocessed& unit, const std::string& text) {
  // Optimising, it marks the lifetimes of variables and the types of accesses.
  CommandLine command =
      clang_command(cpu) + unit.dialect +
      split_command(
          "-S -emit-llvm -o - -O1 -Xclang -disable-llvm-passes -g -fstandalone-debug -undef "
          "-femit-all-decls -fno-discard-value-names -fno-stack-protector -ffp-contract=off "
          "-fno-builtin -ferror-limit=0 -fno-spell-checking -fno-caret-diagnostics "
          "-fbracket-depth=2000 -Wno-everything -D__malloc__(...)=__malloc__");
  for (const char* hazard : folded_hazards) command.push_back(fmt::format("-W{}", hazard));
  // GCC has these built in, and glibc defines them where it has not.
  if (!text.contains("typedef float _Float32")) {
    command = command + split_command(
                            "-D_Float32=float -D_Float32x=double -D_Float64=double "
                            "-D_Float64x=double -D_Float128=double");
  }
  if (unit.source.language == Language::c) {
    return run(command + split_command("-x c -fgnu89-inline -Wimplicit-function-declaration "
                                       "-Wno-error=implicit-function-declaration -"),
               {.input = text});
  }
  return run(command + split_command("-x c++ -fsized-deallocation -D__float80=double "
                                     "-D__remove_reference(T)=__remove_reference_t(T) -"),
             {.input = without_integer_packs(text)});
}

// The file as one language, with or without the names that pasted code often lacks.
struct Compilation {
  Preprocessed unit;
  RunResult shown;
  std::string prelude;
  bool has_errors = false;  // in the user's own lines
  std::size_t faults = 0;
};

Compilation try_as(const std::string& path, const CRequest& request, Language language,
                   const std::string& prelude) {
  Compilation trial{
      .unit = preprocess(*request.cpu, request.build, path, language, request.function, prelude),
      .prelude = prelude};
  SourceText& source = trial.unit.source;
  if (!trial.unit.macro_call.empty()) {
    const Type type = request.type.value_or(Type{});
    source.text +=
        fmt::format("{} {}({} x) {{ return {}; }}\n", builtin_name(request.result.value_or(type)),
                    caller_name, builtin_name(type), trial.unit.macro_call);
    source.origins.push_back(
        {0, std::make_shared<const std::string>("the macro " + request.function)});
    trial.unit.name = caller_name;
  }
  trial.shown = show(*request.cpu, trial.unit, source.text);
  trial.faults = trial.unit.missing.size();
  for (const Complaint& one : complaints_in(trial.shown.err)) {
    const bool lacks_macro = one.message.contains("likely'") || one.message.contains("'assert'");
    if (!source.is_users(one.origin) || (one.kind != "error" && !lacks_macro)) continue;
    trial.has_errors = true;
    // What we add must not take the place of the file's own.
    const bool clashes =
        one.message.contains("redefinition") || one.message.contains("conflicting");
    trial.faults += clashes && !prelude.empty() ? 1'000'000 : 1;
  }
  return trial;
}

// The standard headers, and those names of Linux and Arduino that the text uses and lacks.
std::string prelude_for(const std::string& source) {
  std::string text;
  for (const char* header :
       {"assert", "limits", "stdbool", "stddef", "stdint", "stdlib", "string"}) {
    text += fmt::format("#include <{}.h>\n", header);
  }
  std::set<std::string, std::less<>> words;
  for (Scanner in(source); !in.at_end();)
    words.emplace(in.peek_word().empty() ? in.take(1) : in.word());
  const auto add = [&](const std::string& name, const std::string& line) {
    const bool is_own = source.contains(' ' + name + ';') || source.contains("define " + name) ||
                        source.contains("using " + name);
    if (words.contains(name) && !is_own) text += line + '\n';
  };
  for (const int bits : {8, 16, 32, 64}) {
    for (const std::string start : {"u", "__u", "s", "__s", "i"}) {
      const std::string name = start + std::to_string(bits);
      add(name, fmt::format("typedef {}int{}_t {};", start.ends_with('u') ? "u" : "", bits, name));
    }
  }
  add("byte", "typedef uint8_t byte;");
  add("likely", "#define likely(condition) (!!(condition))");
  add("unlikely", "#define unlikely(condition) (!!(condition))");
  return text + "#ifndef __always_inline\n#define __always_inline inline\n#endif\n";
}

// The one with the fewest faults, and of those the plainest.
Compilation best_trial(const std::string& path, const CRequest& request) {
  std::optional<Compilation> best;
  std::optional<LineError> failure;
  std::vector languages{request.language};
  const bool is_settled = path.ends_with(".c") && !request.build.compiler.empty();
  if (request.language == Language::c && !is_settled) languages.push_back(Language::cpp);
  for (const Language language : languages) {
    try {
      Compilation plain = try_as(path, request, language, "");
      const std::string prelude = plain.has_errors ? prelude_for(plain.unit.source.text) : "";
      if (!best || plain.faults < best->faults) best = std::move(plain);
      if (!prelude.empty()) {
        Compilation helped = try_as(path, request, language, prelude);
        if (helped.faults < best->faults) best = std::move(helped);
      }
      if (!best->has_errors) break;
    } catch (const LineError& error) {
      // C's complaint about a header of C++ says nothing.
      const bool was_cpp = failure && !std::string_view(failure->what()).contains('.') &&
                           language == Language::cpp &&
                           !std::string_view(failure->what()).contains("#error");
      if (!failure || was_cpp) failure = error;
    }
  }
  if (!best) throw LineError(failure.value());
  return std::move(*best);
}

ir::Compiled compiled(const Cpu& cpu, const Preprocessed& unit, const SourceText& source,
                      std::optional<RunResult> first) {
  Salvaged salvaged = compile_what_can(
      source, "", [&](const std::string& text) { return show(cpu, unit, text); }, std::move(first));
  ir::Compiled result{std::move(salvaged.result.out), source.origins, std::move(salvaged.gaps)};
  result.is_whole = salvaged.is_whole && unit.missing.empty();
  for (const Complaint& one : complaints_in(salvaged.result.err)) {
    if (one.kind != "warning" || one.message.contains("[-Wimplicit")) continue;
    // If an instruction is left, that shows the inputs on which it matters.
    const bool is_operation =
        one.message.contains("[-Wshift") || one.message.contains("[-Wdivision");
    const std::string place = fmt::format("(line: {}, column: {},", one.origin.line, one.column);
    if (is_operation && result.text.contains(place)) continue;
    result.doubts.emplace(one.origin.line, "undefined behaviour: " +
                                               one.message.substr(0, one.message.rfind(" [-W")));
  }
  return result;
}

std::string build(const Driver& driver, const SourceText& source, const std::string& entry,
                  const CommandLine& more) {
  const TemporaryFolder folder;
  const char* const language = source.language == Language::cpp ? "c++-cpp-output" : "cpp-output";
  compile_what_can(source, entry, [&](const std::string& text) {
    return driver.run(more + CommandLine{"-w", "-g1", "-fno-stack-protector", "-c", "-o",
                                         folder.file("object"),
                                         driver.is_clang ? "-ferror-limit=0" : "-fmax-errors=0",
                                         "-x", language, folder.write(copy_name, text)});
  });
  return read_bytes(folder.file("object"), assembly::largest_object);
}

}  // namespace

Front open_c(const std::string& path, const CRequest& request) {
  const Cpu& cpu = *request.cpu;
  Compilation trial = best_trial(path, request);
  const auto unit = std::make_shared<const Preprocessed>(std::move(trial.unit));
  Front front{unit->source,
              compiled(cpu, *unit, unit->source, std::move(trial.shown)),
              unit->name,
              &cpu,
              {unit->driver.command, unit->int_bits, unit->missing, !trial.prelude.empty()}};
  if (unit->source.language == Language::cpp) {
    front.instantiate = [&cpu, unit](Front& same, Type type) {
      same.source.text += fmt::format("auto {0}({1} x) -> decltype({2}(x)) {{ return {2}(x); }}\n",
                                      caller_name, builtin_name(type), same.function);
      same.source.origins.emplace_back();
      same.compiled = compiled(cpu, *unit, same.source, std::nullopt);
      same.function = caller_name;
    };
  }
  front.build = [unit, &cpu](const SourceText& source, const std::string& entry,
                             const CommandLine& more) {
    return build(unit->driver, source, entry, more + toolchain_of(cpu).unrelaxed_flags);
  };
  if (!unit->driver.is_clang) front.leaner = {"-fwhole-program"};
  front.plainer = {"-fno-jump-tables", "-fno-tree-vectorize", "-fno-tree-slp-vectorize"};
  front.plainer.append_range(toolchain_of(cpu).plainer_flags);
  if (unit->source.language == Language::c) front.plainer.emplace_back("-fgnu89-inline");
  return front;
}

}  // namespace byconst::c
