#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "cli/command.hpp"
#include "cli/problem_options.hpp"
#include "core/error.hpp"
#include "emit/manifest_file.hpp"
#include "library/generate.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t max_generated_bytes = std::size_t{1} << 30;

// "a,b" names two CPUs, unless it is a file's name.
std::vector<std::string> split_targets(const std::vector<std::string>& lists) {
  std::vector<std::string> targets;
  for (const std::string& list : lists) {
    std::error_code ignored;
    const bool is_file = fs::exists(list, ignored);
    for (std::size_t start = 0; start <= list.size();) {
      const std::size_t end = is_file ? list.size() : std::min(list.find(',', start), list.size());
      targets.push_back(list.substr(start, end - start));
      start = end + 1;
    }
  }
  return targets;
}

Manifest manifest_of(const Arguments& arguments) {
  ManifestInputs inputs{
      arguments.text("--from"), arguments.all("HELPERS"), {}, arguments.text("--output")};
  for (const std::string& key : top_keys()) {
    if (arguments.has("--" + key)) inputs.options[key] = arguments.all("--" + key);
  }
  if (arguments.has("--target"))
    inputs.options["target"] = split_targets(arguments.all("--target"));
  return read_manifest(inputs);
}

// The main file, then the header of an assembly file.
std::vector<std::string> output_paths(const Arguments& arguments, Language language) {
  std::vector<std::string> paths{arguments.text("--output", "-")};
  if (arguments.has("--check") && paths[0] == "-")
    throw Error("--check needs -o FILE, the file to check");
  if (arguments.has("--header")) {
    if (language != Language::assembly)
      throw Error("--header is for assembly only; add --format asm");
    paths.push_back(arguments.text("--header"));
  }
  return paths;
}

std::vector<std::string> generate(const Manifest& manifest, const std::vector<std::string>& paths) {
  Progress progress("searching", manifest.helpers.size() * manifest.cpus.size());
  const std::vector<Helper> helpers = solve_helpers(manifest, &progress);
  SourceOptions options = manifest.options;
  // A .s file is not preprocessed, and so cannot choose.
  options.has_header = paths.size() == 2 && !paths[0].ends_with(".s");
  std::vector<std::string> texts{source_file(helpers, options)};
  if (paths.size() == 2) texts.push_back(assembly_header(helpers, options));
  return texts;
}

// Line endings do not count, since Git may have changed them.
bool is_current(const std::string& path, const std::string& text) {
  std::error_code ignored;
  if (!fs::exists(path, ignored)) return false;
  const std::string bytes = read_bytes(path, max_generated_bytes);
  return !bytes.contains('\0') && as_text(bytes, path) == text;
}

Exit check(const Manifest& manifest, const std::vector<std::string>& paths) {
  const std::vector<std::string> texts = generate(manifest, paths);
  Exit status = Exit::done;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    if (is_current(paths[i], texts[i])) continue;
    fmt::print(stderr, "byconst: {} is stale; run the same command without --check\n", paths[i]);
    status = Exit::wrong;
  }
  return status;
}

// Opens first, so that a bad path fails before the search; replaces nothing until all is written.
Exit write(const Manifest& manifest, const std::vector<std::string>& paths) {
  std::list<Output> outputs(paths.begin(), paths.end());
  const std::vector<std::string> texts = generate(manifest, paths);
  auto text = texts.begin();
  for (Output& output : outputs) output.write(*text++);
  for (Output& output : outputs) output.flush();
  for (Output& output : outputs) output.commit();
  return Exit::done;
}

Exit run_emit(const Arguments& arguments) {
  const Manifest manifest = manifest_of(arguments);
  const std::vector<std::string> paths = output_paths(arguments, manifest.options.language);
  return arguments.has("--check") ? check(manifest, paths) : write(manifest, paths);
}

}  // namespace

Command emit_command() {
  std::vector<Option> options = with_problem_options({
      {.name = "HELPERS", .help = "NAME=SPEC, such as 'div10=x / 10'", .repeats = true},
      {"--from", "FILE", "A TOML manifest of helpers; options here outrank its defaults"},
      {"-o,--output", "FILE", "Write here, atomically, instead of to standard output"},
      {"--format", "FORMAT", "c, cpp, rust or asm (default: by the extension of -o, else cpp)"},
      {"--header", "FILE", "With --format asm, also write the C header that declares the helpers"},
      {"--namespace", "NAME", "For C++, such as app::math"},
      {"--portable", "", "Plain arithmetic only, which a compiler may vectorise or rewrite"},
      {"--check", "", "Write nothing; exit 1 if the file named by -o is stale"},
  });
  Option& target = *std::ranges::find(options, "--target", &Option::name);
  target.repeats = true;
  target.help += "; repeat it for several";
  return {"emit",
          "Write a file of helpers in C, C++, Rust or assembly",
          {"byconst emit 'div10=x / 10' 'mod60=x % 60' --target cortex-m0 -o helpers.h",
           "byconst emit --from helpers.toml -o helpers.hpp --check",
           "byconst emit --from helpers.toml -o helpers.S --header helpers.h"},
          options,
          run_emit};
}

}  // namespace byconst
