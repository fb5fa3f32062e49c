// A file for one CPU is plain assembly. One for several, or with a header, needs the C
// preprocessor.
#include <fmt/format.h>

#include "core/error.hpp"
#include "emit/conditions.hpp"
#include "emit/writers.hpp"
#include "machine/assembly.hpp"
#include "machine/definition.hpp"

namespace byconst {
namespace {

// A linker turns CET, BTI and PAC off unless every object has this note, and a program that has
// them on needs a landing pad in each function. Without the preprocessor, neither is assembled.
constexpr std::string_view protection_opening = R"(#if defined(__ELF__) && {}
#define BYCONST_PROTECTED .Lprotected
#endif
	.set .Lprotected, 1
)";
constexpr std::string_view protection_note = R"(	.ifdef BYCONST_PROTECTED
	.section .note.gnu.property,"a"
	.p2align 3
	.long 4, 16, 5, 0x554E47, {}, 0
	.endif
)";

// In several sections a linker can drop each function that nothing calls.
std::string function_text(const Helper& helper, const Solution& solution, bool has_section) {
  const Isa& isa = *solution.cpu->isa;
  std::string text = comment_on(helper, {&solution, 1}, "/* ", " */");
  if (has_section) text += fmt::format("\t.section .text.{},\"ax\",%progbits\n", helper.name);
  const auto& protection = isa.definition->file.protection;
  const std::string pad = !protection ? ""
                                      : fmt::format("\t.ifdef BYCONST_PROTECTED\n\t{}\n\t.endif\n",
                                                    protection->landing_pad);
  return text + assembly_function(isa, solution.program, helper.name, pad);
}

std::string plain_file(std::span<const Helper> helpers) {
  const Isa& isa = *helpers[0].solutions[0].cpu->isa;
  const auto& protection = isa.definition->file.protection;
  std::string text =
      (protection ? fmt::format(protection_opening, protection->test) : "") + assembly_opening(isa);
  for (const Helper& helper : helpers)
    text += "\n" + function_text(helper, helper.solutions[0], helpers.size() > 1);
  if (protection) text += fmt::format(protection_note, protection->property);
  return text + assembly_closing(isa);
}

// The compiler's flags alone say what the object is for, so it links with whatever they build.
std::string choosing_file(std::span<const Helper> helpers, const std::vector<const Cpu*>& cpus) {
  std::string code;
  for (std::size_t index = 0; index < cpus.size(); ++index) {
    for (const Helper& helper : helpers) {
      const Solution& solution = helper.solutions[index];
      code += fmt::format("\n#if {}\n", assembly_test(solution, index, cpus));
      for (const std::string& line : solution.cpu->isa->definition->file.opening) {
        const bool marks_object = line.starts_with(".arch") || line.starts_with(".option");
        if (!marks_object) code += fmt::format("\t{}\n", line);
      }
      code += function_text(helper, solution, true) + "#endif\n";
    }
  }
  std::string text = "#if 0\n\t.error \"this file needs the C preprocessor: name it .S\"\n#endif\n";
  std::vector<std::string_view> tests;
  std::string notes;
  for (const Family* family : all_families()) {
    const auto& protection = Isa::get(*family, 0).definition->file.protection;
    if (!protection) continue;
    tests.push_back(protection->test);
    notes += fmt::format("#if {}\n{}#endif\n", protection->test,
                         fmt::format(protection_note, protection->property));
  }
  text += fmt::format(protection_opening, fmt::format("(({}))", fmt::join(tests, ") || (")));
  text += with_target(code, cpus, true) + "\n" + notes;
  return text +
         "#if defined(__ELF__) && defined(__linux__)\n\t.section "
         ".note.GNU-stack,\"\",%progbits\n#endif\n";
}

}  // namespace

std::string assembly_source(std::span<const Helper> helpers, const SourceOptions& options) {
  const std::vector<const Cpu*> cpus = cpus_of(helpers);
  for (const Cpu* cpu : cpus) {
    if (!cpu->isa->is_model) continue;
    throw Error(cpu->name + " is a model with no assembler; name a real CPU with --target");
  }
  return fmt::format("/* {} */\n", notice(options)) + (cpus.size() == 1 && !options.has_header
                                                           ? plain_file(helpers)
                                                           : choosing_file(helpers, cpus));
}

}  // namespace byconst
