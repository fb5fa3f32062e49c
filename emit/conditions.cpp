#include "emit/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <ranges>
#include <set>

#include "emit/names.hpp"
#include "machine/definition.hpp"

namespace byconst {
namespace {

constexpr std::string_view target_macro = "BYCONST_TARGET";

std::string in_language(const MacroTest& test, Language language) {
  return std::string(language == Language::rust ? test.rust : test.c);
}

std::string tests_for(const Cpu& cpu, unsigned features, Language language) {
  std::string text;
  for (const Feature& feature : cpu.isa->family->features) {
    const std::string test = in_language(feature.test, language);
    if ((features & 1) != 0 && !test.empty())
      text += (language == Language::rust ? ", " : " && ") + test;
    features >>= 1;
  }
  return text;
}

// One that changes only sizes has no test.
unsigned visible_features(const Cpu& cpu) {
  unsigned visible = 0;
  for (const auto& [bit, feature] : std::views::enumerate(cpu.isa->family->features))
    visible |= feature.test.c.empty() ? 0 : 1U << bit;
  return cpu.isa->features & visible;
}

bool are_twins(const Cpu& a, const Cpu& b) {
  return a.isa->family == b.isa->family && visible_features(a) == visible_features(b);
}

std::string named_by_user(const Cpu& cpu) { return fmt::format("defined({})", cpu_macro(cpu)); }

std::string asked_for(const Cpu& cpu, const Cpu& first_twin) {
  const std::string& own = cpu.spelling.condition;
  if (own.empty() || own == first_twin.spelling.condition) return named_by_user(cpu);
  return fmt::format("({} || ({}))", named_by_user(cpu), own);
}

unsigned features_used(const Solution& solution) {
  unsigned used = 0;
  for (const Instruction& instruction : solution.program) {
    used |= solution.cpu->isa->features_needed(instruction);
  }
  return used;
}

// Macros do not name a core, so a test admits every CPU that we know to pass it, and all of those
// have to keep the promise. Where none breaks it, so does the rest of the family: if the sequence
// has no multiply, or if the makers list multiplies as independent of their data.
std::string promise_test(const Solution& solution, std::span<const Cpu* const> listed) {
  const Cpu& own = *solution.cpu;
  std::vector<const Cpu*> all = known_cpus();
  all.insert(all.end(), listed.begin(), listed.end());
  std::set<std::string> keeping;
  std::set<std::string> breaking;
  for (const Cpu* cpu : all) {
    if (cpu->isa->family != own.isa->family || (features_used(solution) & ~cpu->isa->features) != 0)
      continue;
    (is_constant_time(*cpu, solution.program) ? keeping : breaking).insert(cpu->spelling.condition);
  }
  const bool multiplies = std::ranges::any_of(solution.program, [](const Instruction& one) {
    return is_multiply_or_divide(effects(one).timing);
  });
  if (breaking.empty() &&
      (!multiplies || own.isa->definition->inline_assembly.multiplies_in_constant_time ||
       keeping.contains("")))
    return "";
  std::string text = " && (" + named_by_user(own);
  for (const std::string& test : keeping) {
    if (!test.empty() && !breaking.contains(test) && !breaking.contains(""))
      text += test.contains("&&") ? " || (" + test + ")" : " || " + test;
  }
  return text + ")";
}

}  // namespace

std::vector<CpuChoice> cpu_choices(std::span<const Cpu* const> cpus, Language language) {
  std::vector<CpuChoice> asked;
  std::vector<CpuChoice> defaults;
  for (std::size_t index = 0; index < cpus.size(); ++index) {
    const Cpu& cpu = *cpus[index];
    if (cpu.isa->is_model) continue;
    unsigned shared = visible_features(cpu);
    for (const Cpu* other : cpus) {
      if (other->isa->family == cpu.isa->family) shared &= visible_features(*other);
    }
    const std::string condition = in_language(cpu.isa->family->test, language) +
                                  tests_for(cpu, visible_features(cpu) & ~shared, language);
    const auto is_twin = [&](const Cpu* other) { return are_twins(cpu, *other); };
    if (std::ranges::none_of(cpus.first(index), is_twin)) {
      defaults.push_back(
          {index, language == Language::rust ? "all(" + condition + ")" : condition});
    } else if (language != Language::rust) {
      asked.push_back(
          {index, condition + " && " + asked_for(cpu, **std::ranges::find_if(cpus, is_twin))});
    }
  }
  asked.insert(asked.end(), defaults.begin(), defaults.end());
  std::ranges::stable_sort(asked, std::greater{}, [&](const CpuChoice& choice) {
    return std::popcount(visible_features(*cpus[choice.index]));
  });
  return asked;
}

std::string cpu_macro(const Cpu& cpu) { return "BYCONST_CPU_" + macro_case(cpu.name); }

std::string target_test(std::size_t index) {
  return fmt::format("{} == {}", target_macro, index + 1);
}

std::string sequence_test(const Solution& solution, std::size_t index,
                          std::span<const Cpu* const> cpus) {
  return target_test(index) + tests_for(*solution.cpu, features_used(solution), Language::c) +
         (solution.settings.constant_time ? promise_test(solution, cpus) : "");
}

std::string assembly_test(const Solution& solution, std::size_t index,
                          std::span<const Cpu* const> cpus) {
  const InlineAssembly& set = solution.cpu->isa->definition->inline_assembly;
  const bool needs_all = std::ranges::any_of(solution.program, [&](const Instruction& one) {
    return std::ranges::any_of(effects(one).uses, [&](const Use& use) {
      return (set.optional_registers & only(use.reg.number)) != 0;
    });
  });
  return sequence_test(solution, index, cpus) +
         (needs_all ? fmt::format(" && {}", set.has_all_registers) : "");
}

std::string with_target(const std::string& code, std::span<const Cpu* const> cpus,
                        bool links_assembly) {
  if (!code.contains(target_macro)) return code;
  std::string text =
      links_assembly
          ? fmt::format("#if !defined(__ELF__) || defined(__ARMEB__)\n#define {} 0\n", target_macro)
          : "";
  for (const CpuChoice& choice : cpu_choices(cpus, Language::c)) {
    text += fmt::format("#{} {}\n#define {} {}  /* {} */\n", text.empty() ? "if" : "elif",
                        choice.condition, target_macro, choice.index + 1, cpus[choice.index]->name);
  }
  return fmt::format("\n{0}#else\n#define {1} 0\n#endif\n{2}\n#undef {1}\n", text, target_macro,
                     code);
}

}  // namespace byconst
