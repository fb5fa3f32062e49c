// Prints the figures of examples/adc for docs/figures/helpers.md. tests/cli runs the firmware.
#include <fmt/format.h>

#include "bench/measure.hpp"
#include "library/generate.hpp"
#include "system/files.hpp"
#include "tests/support/catch.hpp"

namespace byconst::test {
namespace {

// The example's function as a spec, so that the emulator's results are checked.
Problem display_problem() {
  const std::string spec = fmt::format(
      "({0} % 10 << 24) + ({0} / 10 % 10 << 16) + ({0} / 100 % 10 << 8) + {0} / 1000 + 0x30303030",
      "round(x * 3300 / 4095)");
  return make_problem(parse_spec(spec), {}, {}, Range{0, 4095});
}

std::string without_includes(const std::string& path) {
  const std::string source = read_text(path);
  return source.substr(source.find('\n', source.rfind("#include")));
}

}  // namespace

TEST_CASE("firmware", "[.]") {
  const Manifest manifest = read_manifest({"examples/adc/helpers.toml"});
  const Cpu& cpu = *manifest.cpus.front();
  const std::string header =
      "#define NDEBUG\n" + source_file(solve_helpers(manifest), {Language::c});
  const Problem problem = display_problem();
  for (const Compiler& compiler : find_compilers(cpu).found) {
    for (const std::string version : {"before", "after"}) {
      const CFunction function{
          "display_digits", header + without_includes("examples/adc/" + version + ".c"), &problem};
      const Figures figures =
          measure(cpu, compiler, {&function, 1}, {.samples = 256, .proves = false}).front();
      CHECK(figures.check == Check::tested);
      print(fmt::format("| {} | {} | {} | {:.0f} | {} | {} | {} |\n", compiler.name, version,
                        figures.cycles_min, figures.cycles_mean, figures.cycles_max, figures.bytes,
                        figures.stack_bytes));
    }
  }
}

}  // namespace byconst::test
