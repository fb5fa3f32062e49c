#include "emit/conditions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "emit/names.hpp"

namespace byconst {
namespace {

constexpr std::string_view target_macro = "BYCONST_TARGET";

struct Test {
  std::string_view c;
  std::string_view rust;

  std::string in(Language language) const {
    return std::string(language == Language::rust ? rust : c);
  }
};

// In the order of Family. Stable Rust shows no Arm features, but ARMv6-M alone lacks atomics.
constexpr auto family_tests = std::to_array<Test>({
    {"defined(__arm__) && !defined(__thumb__) && __ARM_ARCH >= 6",
     R"(target_arch = "arm", target_has_atomic = "64")"},
    {"defined(__thumb__) && !defined(__thumb2__) && __ARM_ARCH >= 6",
     R"(target_arch = "arm", not(target_has_atomic = "32"))"},
    {"defined(__thumb2__)", R"(target_arch = "arm", target_has_atomic = "32")"},
    {"defined(__aarch64__)", R"(target_arch = "aarch64")"},
    {"defined(__riscv) && __riscv_xlen == 32", R"(target_arch = "riscv32")"},
    {"defined(__riscv) && __riscv_xlen == 64", R"(target_arch = "riscv64")"},
    {"defined(__x86_64__)", R"(target_arch = "x86_64")"},
});

constexpr auto tests_of_features = std::to_array<std::pair<Feature, Test>>({
    {feature_divide, {"defined(__ARM_FEATURE_IDIV)", ""}},
    {feature_dsp, {"defined(__ARM_FEATURE_DSP)", ""}},
    {feature_movw, {"__ARM_ARCH >= 7", ""}},
    {feature_m, {"defined(__riscv_muldiv)", R"(target_feature = "m")"}},
    {feature_zba, {"defined(__riscv_zba)", R"(target_feature = "zba")"}},
    {feature_bmi2, {"defined(__BMI2__)", R"(target_feature = "bmi2")"}},
});

std::string tests_for(unsigned features, Language language) {
  std::string text;
  for (const auto& [feature, test] : tests_of_features) {
    if ((features & feature) == 0 || test.in(language).empty()) continue;
    text += (language == Language::rust ? ", " : " && ") + test.in(language);
  }
  return text;
}

// Compressed encodings change no sequence's validity, and have no test.
unsigned visible_features(const Cpu& cpu) { return cpu.isa->features & ~unsigned{feature_c}; }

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
// has no multiply, or on x86-64, whose makers list multiplies as independent of their data.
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
      (!multiplies || own.isa->family == Family::x86_64 || keeping.contains("")))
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
    if (cpu.isa->family == Family::adders) continue;
    unsigned shared = visible_features(cpu);
    for (const Cpu* other : cpus) {
      if (other->isa->family == cpu.isa->family) shared &= visible_features(*other);
    }
    const std::string condition =
        family_tests.at(static_cast<std::size_t>(cpu.isa->family)).in(language) +
        tests_for(visible_features(cpu) & ~shared, language);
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
  return target_test(index) + tests_for(features_used(solution), Language::c) +
         (solution.settings.constant_time ? promise_test(solution, cpus) : "");
}

std::string assembly_test(const Solution& solution, std::size_t index,
                          std::span<const Cpu* const> cpus) {
  const auto is_beyond_rv32e = [](const Instruction& one) {
    return std::ranges::any_of(effects(one).uses,
                               [](const Use& use) { return use.reg.number >= 16; });
  };
  const bool needs_all =
      solution.cpu->isa->is_riscv() && std::ranges::any_of(solution.program, is_beyond_rv32e);
  return sequence_test(solution, index, cpus) +
         (needs_all ? " && !defined(__riscv_e) && !defined(__riscv_32e)" : "");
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
