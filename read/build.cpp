#include "read/build.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "machine/definition.hpp"
#include "machine/parse/scanner.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

namespace fs = std::filesystem;
constexpr auto npos = std::string_view::npos;

bool is_clang(const CommandLine& command) {
  const std::string name = fs::path(command.at(0)).filename();
  if (name.contains("clang")) return true;
  if (name.contains("gcc") || name.contains("g++")) return false;
  return run_checked(command + CommandLine{"--version"}).contains("clang");
}

// Without what names an output, puts off compiling until the link, or makes warnings errors.
CommandLine for_reading(const CommandLine& command) {
  CommandLine kept;
  for (std::size_t i = 0; i < command.size(); ++i) {
    const std::string& word = command[i];
    const auto starts = [&](const char* start) { return word.starts_with(start); };
    if (is_one_of(word, {"-o", "-MF", "-MT", "-MQ", "-MJ", "-x", "--serialize-diagnostics"})) {
      ++i;
    } else if (kept.empty() ? !word.ends_with("ccache") && !word.ends_with("distcc")
                            : !is_one_of(word, {"-c", "-S", "-E", "-w", "--", "--coverage"}) &&
                                  std::ranges::none_of(std::array{"-o",
                                                                  "-M",
                                                                  "-Wp,-M",
                                                                  "-Wa,-a",
                                                                  "-flto",
                                                                  "-Werror",
                                                                  "-Wfatal",
                                                                  "-pedantic",
                                                                  "-save-temps",
                                                                  "-fdump-",
                                                                  "-fstack-usage",
                                                                  "-fcallgraph",
                                                                  "-ftest-coverage",
                                                                  "-fprofile",
                                                                  "-ftime-",
                                                                  "-fdiagnostics",
                                                                  "-fcolor",
                                                                  "-gsplit",
                                                                  "-fdebug-prefix",
                                                                  "-ffile-prefix"},
                                                       starts)) {
      kept.push_back(word);
    }
  }
  if (kept.empty()) throw Error("the compiler's command is empty");
  return kept;
}

fs::path resolved(const fs::path& path) {
  std::error_code ignored;
  return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
}

}  // namespace

RunResult Driver::run(const CommandLine& arguments, bool is_confined) const {
  return byconst::run(
      command + arguments,
      {.directory = directory, .time_limit = std::chrono::seconds(30), .is_confined = is_confined});
}

std::vector<std::string> Build::values_of(std::string_view flag) const {
  const CommandLine all = compiler + flags;
  std::vector<std::string> values;
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (!all[i].starts_with(flag)) continue;
    values.push_back(all[i] == flag && i + 1 < all.size() ? all[++i] : all[i].substr(flag.size()));
  }
  return values;
}

std::vector<std::string> Build::include_folders() const {
  std::vector<std::string> folders{beside};
  for (const std::string& folder : values_of("-I")) folders.push_back(fs::path(directory) / folder);
  return folders;
}

std::vector<Driver> Build::drivers(const Cpu& cpu) const {
  std::vector<Driver> all;
  if (!compiler.empty()) {
    const CommandLine command = for_reading(compiler);
    all.push_back({command, is_clang(command)});
  } else {
    const std::string gcc = gcc_command(cpu)[0];
    if (find_program(gcc)) all.push_back({{gcc}});
    if (all.empty() || find_program(newest_clang())) all.push_back({{newest_clang()}, true});
  }
  for (Driver& driver : all) {
    add_cpu_flags(cpu, cpu.spelling.flags, driver.is_clang, driver.command);
    driver.command = driver.command + flags;
    driver.directory = directory;
  }
  return all;
}

const Cpu* Build::cpu() const {
  const auto last = [&](std::string_view flag) {
    const std::vector<std::string> values = values_of(flag);
    return values.empty() ? "" : values.back().substr(0, values.back().find_first_of("+."));
  };
  const std::string core = last("-mcpu=");
  const std::string set = last("-march=");
  for (const Cpu* known : known_cpus()) {
    const CommandLine& own = known->spelling.gcc_flags;
    if (!own.empty() && (own[0] == "-mcpu=" + core || own[0] == "-march=" + set)) return known;
  }
  if (compiler.empty()) return nullptr;
  const std::string machine =
      run_checked(for_reading(compiler) + CommandLine{"-dumpmachine"}, {.directory = directory});
  for (const Isa* isa : real_sets()) {
    const auto cpu_for = isa->definition->toolchain.cpu_for;
    const std::string_view name = cpu_for != nullptr ? cpu_for(machine, set) : "";
    if (!name.empty()) return is_native(find_cpu(name)) ? nullptr : &find_cpu(name);
  }
  throw Error(fmt::format("{} builds for {}; name the nearest CPU with --target", compiler[0],
                          core.empty() ? std::string(trimmed(machine)) : core));
}

Build recorded_build(const std::string& folder, const std::string& file) {
  const std::string path =
      folder.ends_with(".json") ? folder : (fs::path(folder) / "compile_commands.json").string();
  const fs::path wanted = resolved(file);
  Build best;
  std::ptrdiff_t nearest = -1;
  try {
    for (const auto& entry : nlohmann::json::parse(read_text(path, std::size_t{256} << 20))) {
      const fs::path directory =
          fs::path(path).parent_path() / entry.at("directory").get<std::string>();
      const std::string name = entry.at("file");
      const fs::path source = (fs::absolute(directory) / name).lexically_normal();
      const bool is_same = source.filename() == wanted.filename() && resolved(source) == wanted;
      const bool is_header = wanted.extension().string().starts_with(".h") &&
                             lower_case(source.extension().string()).starts_with(".c");
      const std::ptrdiff_t shared =
          std::distance(source.begin(), std::ranges::mismatch(source, wanted).in1);
      const std::ptrdiff_t score =
          is_same ? PTRDIFF_MAX : 2 * shared + (source.stem() == wanted.stem() ? 1 : 0);
      if ((!is_same && !is_header) || score <= nearest) continue;
      nearest = score;
      best.directory = fs::absolute(directory);
      best.compiler = entry.contains("arguments")
                          ? entry["arguments"].get<CommandLine>()
                          : split_command(entry.at("command").get<std::string>());
      std::erase_if(best.compiler, [&](const std::string& word) {
        return (fs::absolute(directory) / word).lexically_normal() == source;
      });
    }
  } catch (const nlohmann::json::exception& error) {
    throw Error(fmt::format("{} is no compilation database: {}", path, error.what()));
  }
  if (nearest < 0) throw Error(fmt::format("{} has no command for {}", path, file));
  // A build that names no level does not optimise.
  if (!has_flag(best.compiler, "-O")) best.compiler.emplace_back("-O0");
  return best;
}

Origin origin_in(std::string_view file, int line) {
  if (file.substr(file.rfind('/') + 1).starts_with(copy_name) || file.ends_with("<anon>"))
    return {line};
  const std::string near =
      fs::path(file).lexically_normal().lexically_proximate(fs::current_path());
  return {line,
          std::make_shared<const std::string>(near.starts_with("..") ? std::string(file) : near)};
}

Origin traced(const Origin& origin, const std::vector<Origin>& origins) {
  if (origin.file || origins.empty()) return origin;
  return origin.line > 0 && origin.line <= std::ssize(origins) ? origins[origin.line - 1]
                                                               : Origin{};
}

std::vector<Complaint> complaints_in(std::string_view report) {
  std::vector<Complaint> all;
  while (!report.empty()) {
    const std::string_view line = report.substr(0, report.find('\n'));
    report.remove_prefix(std::min(report.size(), line.size() + 1));
    const std::string lower = lower_case(line);
    for (const std::string kind : {"fatal error", "error", "warning", "note"}) {
      // rustc writes error[E0425].
      const std::size_t at =
          std::min(lower.find(": " + kind + ": "), lower.find(": " + kind + "[e"));
      if (at == npos || line.starts_with(' ')) continue;
      const std::size_t colon = line.find(':');
      int number = 0;
      int column = 0;
      const char* const end = std::from_chars(&line[colon + 1], line.end(), number).ptr;
      std::from_chars(std::min(end + 1, line.end()), line.end(), column);
      all.push_back(
          {number > 0 ? origin_in(line.substr(0, colon), number) : Origin{}, column,
           kind.substr(kind.find(' ') + 1),
           std::string(line.substr(std::min(line.find(": ", at + 1), line.size() - 2) + 2))});
      break;
    }
  }
  return all;
}

LineError first_error(std::string_view report) {
  for (const Complaint& complaint : complaints_in(report)) {
    if (complaint.kind == "error") return {complaint.origin, complaint.message};
  }
  return {{}, std::string(trimmed(report.substr(0, 400)))};
}

}  // namespace byconst
