#include "read/c/preprocess.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

#include "machine/definition.hpp"
#include "read/assembly/lines.hpp"
#include "read/c/markers.hpp"
#include "read/ir/run.hpp"
#include "system/files.hpp"

namespace byconst::c {
namespace {

namespace fs = std::filesystem;
constexpr auto npos = std::string_view::npos;

constexpr std::size_t most_missing = 64;
constexpr std::string_view facts_mark = "byconst_facts";
// Stand-ins lie this deep, so that `../x.h` stays inside their folder.
constexpr std::string_view stand_ins = "missing/1/2/3/4/5/6/7/8";

// What the preprocessor makes of this tells how the compiler is set, and what the name stands for.
std::string questions(const std::string& function) {
  const bool is_plain = !function.empty() && Scanner(function).peek_word() == function;
  return fmt::format(
      "{} __SIZEOF_INT__ @ __CHAR_UNSIGNED__ @ __ARM_SIZEOF_MINIMAL_ENUM @ __cplusplus @ "
      "__STDC_VERSION__ @ {}\n",
      facts_mark, is_plain ? fmt::format("{0} @\n#ifdef {0}\n{0}(x)\n#endif", function) : "@");
}

void read_answers(std::string_view text, const std::string& function, Preprocessed& result) {
  std::string joined;
  each_line(text,
            [&](const OutputLine& line) { joined.append(line.is_marker ? "" : line.text) += ' '; });
  std::vector<std::string_view> answers = assembly::split_list(joined, '@');
  answers.resize(7);
  result.int_bits = 8 * static_cast<int>(ir::number(answers[0]));
  CommandLine& dialect = result.dialect;
  dialect.emplace_back(answers[1] == "1" ? "-funsigned-char" : "-fsigned-char");
  if (answers[2] == "1") dialect.emplace_back("-fshort-enums");
  const std::int64_t year =
      ir::number(answers[result.source.language == Language::cpp ? 3 : 4]) / 100;
  if (result.source.language == Language::cpp) {
    dialect.emplace_back(year > 2023   ? "-std=gnu++2c"
                         : year > 2020 ? "-std=gnu++2b"
                         : year > 2017 ? "-std=gnu++20"
                                       : "-std=gnu++17");
  } else {
    dialect.emplace_back(year > 2017 ? "-std=gnu2x" : "-std=gnu17");
  }
  std::ranges::copy_if(
      result.driver.command, std::back_inserter(dialect), [](const std::string& flag) {
        return is_one_of(flag,
                         {"-fwrapv", "-fno-strict-overflow", "-fshort-enums", "-fms-extensions"}) ||
               flag.starts_with("-fpack-struct");
      });
  result.name = answers[5].empty() ? function : std::string(answers[5]);
  if (answers[6] != result.name + "(x)") result.macro_call = answers[6];
}

// Each marker comes to give the number of the line after it, so that messages can be traced.
void read_lines(std::string_view output, const std::string& path, SourceText& source) {
  source.text =
      fmt::format("{}void {}(int) __attribute__((noreturn));\n",
                  source.language == Language::cpp ? "extern \"C\" " : "", ir::gap_function);
  source.origins = {{}};
  source.is_system = {true};
  std::shared_ptr<const std::string> file;
  each_line(output, [&](const OutputLine& line) {
    if (line.is_marker) {
      file = line.file == path ? nullptr : origin_in(line.file, 1).file;
      source.text += fmt::format("# {} \"{}\"{}", source.origins.size() + 2, copy_name,
                                 line.is_system ? " 3" : "");
    } else if (!line.text.starts_with(missing_mark)) {
      source.text += line.text;
    }
    source.text += '\n';
    source.origins.push_back({line.number, file});
    source.is_system.push_back(line.is_system && file);
  });
}

// From "x.h: No such file or directory" or "'x.h' file not found".
std::string missing_header(const std::string& message) {
  if (message.ends_with("' file not found")) return message.substr(1, message.rfind('\'') - 1);
  const std::size_t end = message.find(": No such file");
  return end != npos ? message.substr(0, end) : "";
}

// Newlib's headers suit any CPU. So do those of this machine's C++ library, but for their glibc.
CommandLine library_flags(Language language, const TemporaryFolder& folder) {
  CommandLine flags = {"-idirafter", "/usr/include/newlib"};
  if (language != Language::cpp) return flags;
  std::error_code ignored;
  int newest = 0;
  for (const auto& entry : fs::directory_iterator("/usr/include/c++", ignored)) {
    newest = std::max(newest, static_cast<int>(ir::number(entry.path().filename().string())));
  }
  fs::create_directory(folder.file("glibc"));
  folder.write("glibc/features.h", "#define __GLIBC_PREREQ(major, minor) 0\n");
  const auto add = [&](std::string_view machine) {
    flags.emplace_back("-isystem");
    flags.push_back(fs::path("/usr/include") / machine / "c++" / std::to_string(newest));
  };
  add("");
  for (const Isa* isa : real_sets()) add(isa->definition->toolchain.clang_triple);
  return flags + CommandLine{"-idirafter", folder.file("glibc")};
}

}  // namespace

Preprocessed preprocess(const Cpu& cpu, const Build& build, const std::string& path,
                        Language language, const std::string& function,
                        const std::string& prelude) {
  const TemporaryFolder folder;
  std::vector<Driver> drivers = build.drivers(cpu);
  for (Driver& driver : drivers) {
    if (!has_flag(driver.command, "-O")) driver.command.emplace_back("-O2");
    if (!build.compiler.empty()) continue;
    if (language == Language::cpp) driver.command.emplace_back("-std=gnu++20");
    if (driver.is_clang && !is_native(cpu)) driver.command.emplace_back("-nostdlibinc");
  }
  CommandLine arguments = {"-E",
                           "-w",
                           "-x",
                           language == Language::cpp ? "c++" : "c",
                           "-iquote",
                           build.beside,
                           "-include",
                           folder.write("prelude.h", prelude),
                           "-include",
                           path,
                           folder.write(copy_name, questions(function))};
  // Clang has to read the result, so GCC's C++ library must do without GCC's own built-ins.
  if (language == Language::cpp) {
    arguments = arguments + split_command(
                                "-D_GLIBCXX_DO_NOT_USE_BUILTIN_TRAITS -U__BFLT16_DIG__ "
                                "-U__FLT32_DIG__ -U__FLT64_DIG__ -U__FLT128_DIG__");
  }
  Preprocessed result{.driver = drivers[0], .source = {language}};
  bool has_library = is_native(cpu);
  RunResult output;
  const auto with_stand_ins = [&] {
    return arguments + CommandLine{"-idirafter", folder.file(stand_ins)};
  };
  try {
    while ((output = result.driver.run(with_stand_ins())).status != 0) {
      const LineError error = first_error(output.err);
      const std::string header = missing_header(error.what());
      const fs::path place = (fs::path(folder.file(stand_ins)) / header).lexically_normal();
      if (output.err.contains("cc1plus") && result.driver.command != drivers.back().command) {
        result.driver = drivers.back();  // this GCC has no C++
      } else if (header.empty() || (language == Language::c && !header.contains('.')) ||
                 !place.string().starts_with(folder.file("missing/")) || fs::exists(place) ||
                 result.missing.size() == most_missing) {
        throw LineError(error);
      } else if (!std::exchange(has_library, true)) {
        arguments = arguments + library_flags(language, folder);
      } else {
        fs::create_directories(place.parent_path());
        write_file(place, fmt::format("{}{}\n", missing_mark, header));
        result.missing.push_back(header);
      }
    }
    if (!result.missing.empty()) {
      require_independence(result.driver.run(with_stand_ins() + CommandLine{"-dD"}).out,
                           build.directory);
    }
  } catch (const LineError& error) {
    const bool is_own = error.origin.text() == origin_in(path, error.origin.line).text();
    throw LineError(is_own ? Origin{error.origin.line} : error.origin, error.what());
  }
  const std::size_t end = output.out.rfind(facts_mark);
  if (end == npos)
    throw Error(result.driver.command[0] + " did not preprocess it; --cc takes GCC or Clang");
  read_lines(std::string_view(output.out).substr(0, end), path, result.source);
  read_answers(std::string_view(output.out).substr(end + facts_mark.size()), function, result);
  return result;
}

}  // namespace byconst::c
