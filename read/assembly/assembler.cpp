#include "read/assembly/assembler.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "machine/definition.hpp"
#include "read/assembly/names.hpp"
#include "read/assembly/unit.hpp"
#include "system/files.hpp"

namespace byconst::assembly {
namespace {

constexpr std::array entry_macros = {
    "ENTRY",          "WEAK", "SYM_FUNC_START", "SYM_FUNC_START_LOCAL",      "SYM_FUNC_START_WEAK",
    "SYM_CODE_START", "LEAF", "ARM_FUNC_START", "DEFINE_COMPILERRT_FUNCTION"};
constexpr std::array empty_macros = {
    "END",           "ENDPROC", "SYM_FUNC_END",           "SYM_CODE_END",
    "EXPORT_SYMBOL", "UNWIND",  "END_COMPILERRT_FUNCTION"};

// A fragment has lost the headers and flags that might define them. Reserved names are the
// compiler's own, which it does or does not define for the CPU.
void require_known_conditions(const AssemblerInput& input,
                              const std::function<std::string()>& list_macros) {
  std::optional<std::string> macros;
  for (const Line& line : split_lines(input.text)) {
    Scanner in(line.text);
    if (!in.accept("#") || !is_one_of(in.word(), {"if", "ifdef", "ifndef", "elif"})) continue;
    if (!macros) macros = list_macros();
    replace_names(in.rest(), "", [&](std::string_view name) -> std::optional<std::string> {
      const bool is_own = name.starts_with("__") && !name.contains("LINUX");
      if ((!is_letter(name[0]) && name[0] != '_') || name == "defined" || is_own ||
          macros->contains(fmt::format("#define {} ", name))) {
        return std::nullopt;
      }
      throw LineError(line.origin, "this condition asks for " + quote(name) +
                                       ", which the build may define; give it with -D or -U");
    });
  }
}

}  // namespace

Elf assemble(const Cpu& cpu, const Driver& driver, const Build& build,
             const AssemblerInput& input) {
  const TemporaryFolder folder;
  const std::string name = std::string(copy_name) + ".s";
  const std::string text = input.opening.empty()
                               ? input.text + '\n'
                               : fmt::format("{}\n#{} 1 \"{}\"\n{}\n", input.opening,
                                             input.is_preprocessed ? "line" : "", name, input.text);
  CommandLine arguments = {"-x", input.is_preprocessed ? "assembler-with-cpp" : "assembler",
                           folder.write(name, text), "-iquote", build.beside};
  if (!driver.is_clang) arguments.emplace_back("-Xassembler");
  arguments.push_back("-I" + build.beside);
  if (input.is_fragment && input.is_preprocessed) {
    require_known_conditions(input, [&] {
      std::string macros = driver.run(arguments + CommandLine{"-E", "-dM"}).out;
      for (const std::string& undefined : build.values_of("-U"))
        macros += "#define " + undefined + " \n";
      return macros;
    });
  }
  arguments.append_range(toolchain_of(cpu).unrelaxed_flags);
  const RunResult result =
      driver.run(arguments + CommandLine{"-w", "-g", "-c", "-o", folder.file("object")}, true);
  const auto says = [&](const char* words) { return result.err.contains(words); };
  if (result.status != 0 && (says("out of memory") || says("size limit exceeded"))) {
    throw Error("assembling it takes more than 1 GiB of memory, or makes more than 256 MiB");
  }
  if (result.status != 0) throw first_error(result.err);
  Elf elf(read_bytes(folder.file("object"), largest_object));
  // In AT&T syntax, `inc eax` names a variable.
  for (const Elf::Symbol& symbol : elf.symbols) {
    if (symbol.section == SHN_UNDEF && find_register(*cpu.isa, symbol.name)) {
      throw LineError({}, fmt::format("the assembler takes {} for a symbol", quote(symbol.name)));
    }
  }
  return elf;
}

std::string text_of(const Lines& lines) {
  std::string text;
  int number = 1;
  for (const Line& line : lines) {
    text.append(line.origin.line - number, '\n').append(line.text);
    number = line.origin.line;
  }
  return text;
}

std::string kernel_macros(const Isa& isa, const Lines& lines) {
  const std::string& own = isa.definition->notation.kernel_macros;
  bool is_used = false;
  for (const Line& line : lines) {
    Scanner in(line.text);
    if (in.accept("#") && in.accept_word("include")) return "";
    const std::string_view word = in.word();
    is_used |= in.peek() == '(' && (std::ranges::contains(entry_macros, word) ||
                                    std::ranges::contains(empty_macros, word) ||
                                    own.contains(fmt::format("#define {}(x...)", word)));
    is_used |= own.contains(".macro ret ") && word == "ret" && in.rest() == "lr";
  }
  if (!is_used) return "";
  std::string text;
  for (const char* name : entry_macros)
    text += fmt::format("#define {}(name, ...) .globl name; name:\n", name);
  for (const char* name : empty_macros) text += fmt::format("#define {}(...)\n", name);
  return text + own;
}

}  // namespace byconst::assembly
