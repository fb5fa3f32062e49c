#include "emit/manifest.hpp"

#include "core/error.hpp"
#include "system/files.hpp"
#include "tests/support/catch.hpp"

namespace byconst {
namespace {

Manifest manifest_of(const std::string& text, ManifestInputs inputs = {}) {
  const TemporaryFolder folder;
  inputs.path = folder.write("m.toml", text);
  return read_manifest(inputs);
}

std::string refusal_of(const std::string& text) {
  try {
    manifest_of(text);
  } catch (const Error& error) {
    const std::string message = error.what();
    return message.substr(message.find("m.toml"));
  }
  return "accepted";
}

}  // namespace

TEST_CASE("a helper outranks the command line, which outranks the top of the manifest") {
  const Manifest manifest = manifest_of(
      "\xEF\xBB\xBFversion = 1\r\ntarget = ['rv32i', 'cortex-m0']\r\ntype = 'u16'\r\ngoal = "
      "'size'\r\n"
      "[helpers]\r\nzeta = 'x / 3'\r\n"
      "alpha = { spec = 'x % 7', type = 'i32', range = [-5, 5], no_mul = true, effort = 7 }",
      {.definitions = {"extra = x % 25 == 0"},
       .options = {{"type", {"u8"}}},
       .output_path = "out.rs"});
  REQUIRE(manifest.helpers.size() == 3);
  const HelperRequest& alpha = manifest.helpers[1];
  CHECK(manifest.helpers[0].name == "zeta");
  CHECK(manifest.helpers[0].problem.type.name() == "u8");
  CHECK(manifest.helpers[2].name == "extra");
  CHECK(alpha.problem.type.name() == "i32");
  CHECK(alpha.problem.range.text() == "-5..5");
  CHECK(alpha.settings.goal == Goal::size);
  CHECK(alpha.settings.no_mul);
  CHECK(alpha.settings.effort == 7);
  CHECK(manifest.cpus == std::vector{&find_cpu("rv32i"), &find_cpu("cortex-m0")});
  CHECK(manifest.options.language == Language::rust);
}

TEST_CASE("a mistake names the file, the line and the key") {
  const auto [text, opening] = GENERATE(table<std::string, std::string>({
      {"version = 2", "m.toml:1: version: this byconst reads only version = 1"},
      {"\ntyp = 'u8'", "m.toml:2: typ: unknown key"},
      {"type = u8", "m.toml:1: type: "},
      {"type = 8", "m.toml:1: type: expected text"},
      {"hoist = 'yes'", "m.toml:1: hoist: expected true or false"},
      {"target = []", "m.toml:1: target: expected a CPU"},
      {"[div10]\nspec = 'x / 10'",
       "m.toml:1: div10: unknown table; for a helper, write [helpers.div10]"},
      {"type = 'u8'", "m.toml lists no helpers"},
      {"target = 'm0'\nhelpers.f = 'x'", "m.toml:1: target: "},
      {"namespace = 'a::int'\nhelpers.f = 'x'",
       "m.toml:1: namespace: the namespace 'int' is a keyword"},
      {"[helpers.f]\ntype = 'u8'", "m.toml:1: helpers.f: the key spec is missing"},
      {"[helpers.f]\nspec = 'x /'", "m.toml:2: helpers.f.spec: "},
      {"[helpers.f]\nspec = 'x * 9 / 5'", "m.toml:2: helpers.f.spec: "},
      {"[helpers.f]\nspec = 'x'\ntype = 'u9'", "m.toml:3: helpers.f.type: "},
      {"[helpers.f]\nspec = 'x'\nrange = '-1..1'",
       "m.toml:3: helpers.f.range: the range -1..1 is too wide"},
      {"[helpers.f]\nspec = 'x'\ntarget = 'rv32i'", "m.toml:3: helpers.f.target: unknown key"},
      {"[helpers]\nf = 'x'\nf = 'x'", "m.toml:3: f: "},
      {"[helpers]\n'2x' = 'x'", "m.toml:2: helpers.2x: the name '2x' is not an identifier"},
      {"[helpers]\nclass = 'x'", "m.toml:2: helpers.class: the name 'class' is a keyword"},
      {"format = 'rust'\n[helpers]\nmod = 'x'",
       "m.toml:3: helpers.mod: the name 'mod' is a keyword"},
      {"[helpers]\nuint8_t = 'x'", "m.toml:2: helpers.uint8_t: the name 'uint8_t' is reserved"},
      {"format = 'c'\nrange = '0..9'\n[helpers]\nsize = 'x'",
       "m.toml:4: helpers.size: 'size' needs the name SIZE_MIN"},
      {"range = '0..9'\n[helpers]\nf = 'x'\nf_max = 'x'",
       "m.toml:4: helpers.f_max: the name 'f_max' collides"},
      {"format = 'c'\nrange = '0..9'\n[helpers]\nf = 'x'\nF = 'x'",
       "m.toml:5: helpers.F: 'F' needs the name F_MIN, which collides"},
  }));
  CHECK(refusal_of(text).substr(0, opening.size()) == opening);
}

}  // namespace byconst
