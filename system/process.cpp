#include "system/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <filesystem>
#include <system_error>
#include <thread>
#include <utility>

#include "core/error.hpp"
#include "system/cleanup.hpp"
#include "system/files.hpp"

namespace byconst {
namespace {

using Clock = std::chrono::steady_clock;

constexpr std::size_t max_output_bytes = std::size_t{256} << 20;

// The first prefix of a program's name that matches gives its package.
constexpr auto debian_packages = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"arm-none-eabi-", "gcc-arm-none-eabi"},
    {"arm-linux-gnueabihf-g++", "g++-arm-linux-gnueabihf"},
    {"arm-linux-gnueabihf-", "gcc-arm-linux-gnueabihf"},
    {"arm-linux-gnueabi-g++", "g++-arm-linux-gnueabi"},
    {"arm-linux-gnueabi-", "gcc-arm-linux-gnueabi"},
    {"aarch64-linux-gnu-g++", "g++-aarch64-linux-gnu"},
    {"aarch64-linux-gnu-", "gcc-aarch64-linux-gnu"},
    {"riscv64-unknown-elf-", "gcc-riscv64-unknown-elf"},
    {"riscv64-linux-gnu-", "gcc-riscv64-linux-gnu"},
    {"x86_64-linux-gnu-", "gcc-x86-64-linux-gnu"},
    {"qemu-system-arm", "qemu-system-arm"},
    {"qemu-system-aarch64", "qemu-system-arm"},
    {"qemu-system-", "qemu-system-misc"},
    {"qemu-", "qemu-user"},
    {"clang", "clang"},
    {"ld.lld", "lld"},
    {"llvm-", "llvm"},
    {"gcc", "gcc"},
    {"g++", "g++"},
    {"c++", "g++"},
    {"as", "binutils"},
    {"objdump", "binutils"},
    {"objcopy", "binutils"},
    {"rustc", "rustc"},
});

class Pipe {
 public:
  Pipe() {
    if (pipe2(ends_.data(), O_CLOEXEC) != 0) {
      throw Error("cannot open a pipe: " + std::generic_category().message(errno));
    }
  }
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe() {
    close(read_end());
    close_write_end();
  }

  int read_end() const { return ends_[0]; }
  int write_end() const { return ends_[1]; }
  void close_write_end() {
    if (write_end() >= 0) close(std::exchange(ends_[1], -1));
  }

 private:
  std::array<int, 2> ends_{};
};

std::vector<char*> null_terminated(std::vector<std::string>& strings) {
  std::vector<char*> pointers(strings.size() + 1);
  std::ranges::transform(strings, pointers.begin(), [](std::string& text) { return text.data(); });
  return pointers;
}

// Ours, but with untranslated messages and a folder that we remove for the child's own files.
std::vector<std::string> child_environment(const TemporaryFolder& folder) {
  std::vector<std::string> variables{"TMPDIR=" + folder.path(), "LC_ALL=C"};
  for (char* const* entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    if (!variable.starts_with("TMPDIR=") && !variable.starts_with("LC_ALL=")) {
      variables.emplace_back(variable);
    }
  }
  return variables;
}

// The child leads a new process group, so that one signal reaches all that it starts.
pid_t spawn(std::vector<std::string> arguments, const RunOptions& options,
            const TemporaryFolder& folder, const std::array<Pipe, 2>& pipes) {
  const std::string program = std::filesystem::absolute(require_program(arguments.front()));
  const std::string input = folder.write("stdin", options.input);
  std::vector<std::string> environment = child_environment(folder);

  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input.c_str(), O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, pipes[0].write_end(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, pipes[1].write_end(), STDERR_FILENO);
  if (!options.directory.empty()) {
    posix_spawn_file_actions_addchdir_np(&files, options.directory.c_str());
  }

  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t signals;
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigfillset(&signals);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

  pid_t child = 0;
  const int failure =
      posix_spawn(&child, program.c_str(), &files, &attributes, null_terminated(arguments).data(),
                  null_terminated(environment).data());
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  if (failure != 0) {
    throw Error("cannot run " + program + ": " + std::generic_category().message(failure));
  }
  if (options.is_confined) {
    const rlimit memory{1 << 30, 1 << 30};
    const rlimit file{max_output_bytes, max_output_bytes};
    const rlimit none{0, 0};
    prlimit(child, RLIMIT_DATA, &memory, nullptr);
    prlimit(child, RLIMIT_FSIZE, &file, nullptr);
    prlimit(child, RLIMIT_CORE, &none, nullptr);
  }
  return child;
}

// Reads both pipes to their end, until the deadline, or until there are `most_errors` bytes of
// those.
void drain(const std::array<Pipe, 2>& pipes, Clock::time_point deadline, const std::string& name,
           std::size_t most_errors, RunResult& result) {
  std::array<pollfd, 2> watched{{{pipes[0].read_end(), POLLIN}, {pipes[1].read_end(), POLLIN}}};
  const std::array texts{&result.out, &result.err};
  std::array<char, 1 << 16> block{};
  while ((watched[0].fd >= 0 || watched[1].fd >= 0) && Clock::now() < deadline &&
         result.err.size() < most_errors) {
    if (poll(watched.data(), watched.size(), /*timeout=*/100) <= 0) continue;
    for (std::size_t i = 0; i < watched.size(); ++i) {
      if (watched[i].revents == 0) continue;
      const ssize_t count = read(watched[i].fd, block.data(), block.size());
      if (count > 0) texts[i]->append(block.data(), count);
      if (count == 0) watched[i].fd = -1;
      if (texts[i]->size() > max_output_bytes) throw Error(name + " printed more than 256 MiB");
    }
  }
}

// Leaves the child unreaped, so that its process id cannot be reused before its group is killed.
std::optional<int> exit_status(pid_t child, Clock::time_point deadline) {
  for (;; std::this_thread::sleep_for(std::chrono::microseconds(200))) {
    siginfo_t info{};
    waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT);
    if (info.si_pid == child) return info.si_status + (info.si_code == CLD_EXITED ? 0 : 128);
    if (Clock::now() >= deadline) return std::nullopt;
  }
}

bool is_program(const std::string& path) {
  std::error_code ignored;
  return std::filesystem::is_regular_file(path, ignored) && access(path.c_str(), X_OK) == 0;
}

}  // namespace

std::optional<std::string> find_program(const std::string& name) {
  if (name.contains('/')) {
    return is_program(name) ? std::optional(name) : std::nullopt;
  }
  const char* const variable = std::getenv("PATH");
  const std::string folders = variable != nullptr ? variable : "/usr/bin:/bin";
  for (std::size_t start = 0; start <= folders.size();) {
    const std::size_t end = std::min(folders.find(':', start), folders.size());
    std::string path = std::filesystem::path(folders.substr(start, end - start)) / name;
    if (is_program(path)) return path;
    start = end + 1;
  }
  return std::nullopt;
}

std::string require_program(const std::string& name) {
  if (const auto path = find_program(name)) return *path;
  for (const auto& [prefix, package] : debian_packages) {
    if (!name.starts_with(prefix)) continue;
    const bool is_versioned = name.starts_with(std::string(package) + "-");  // clang-22, gcc-12
    throw Error(fmt::format("{} was not found; on Debian, install the package {}", name,
                            is_versioned ? name : package));
  }
  throw Error("the program '" + name + "' was not found; install it, or give its path");
}

RunResult run(const std::vector<std::string>& arguments, const RunOptions& options) {
  if (arguments.empty()) throw Error("the command is empty");
  const TemporaryFolder folder;
  std::array<Pipe, 2> pipes;
  pid_t child = 0;
  const Cleanup cleanup([&] { child = spawn(arguments, options, folder, pipes); },
                        [&] {
                          kill(-child, SIGKILL);
                          waitpid(child, nullptr, 0);
                        });
  for (Pipe& pipe : pipes) pipe.close_write_end();

  const Clock::time_point deadline = Clock::now() + options.time_limit;
  RunResult result;
  const std::size_t most_errors = options.is_confined ? 1 << 20 : SIZE_MAX;
  drain(pipes, deadline, arguments.front(), most_errors, result);
  if (result.err.size() >= most_errors) kill(-child, SIGKILL);
  const std::optional<int> status = exit_status(child, deadline);
  if (!status) {
    throw Error(fmt::format("{} did not finish within {} s, and was stopped", arguments.front(),
                            options.time_limit.count()));
  }
  result.status = *status;
  return result;
}

std::string run_checked(const std::vector<std::string>& arguments, const RunOptions& options) {
  constexpr std::size_t max_quoted = 2000;
  RunResult result = run(arguments, options);
  if (result.status == 0) return std::move(result.out);
  std::string message = (result.err.empty() ? result.out : result.err).substr(0, max_quoted);
  message.erase(message.find_last_not_of('\n') + 1);
  throw Error(fmt::format("{} failed with status {}{}{}", arguments.front(), result.status,
                          message.empty() ? "" : ":\n", message));
}

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = '\0';
  for (std::size_t i = 0; i < command.size(); ++i) {
    const char letter = command[i];
    if (quote == '\0' && (letter == ' ' || letter == '\t' || letter == '\n')) {
      in_word = false;
      continue;
    }
    if (!std::exchange(in_word, true)) words.emplace_back();
    if (letter == '\\' && quote != '\'' && i + 1 < command.size()) {
      words.back() += command[++i];
    } else if (letter == quote) {
      quote = '\0';
    } else if (quote == '\0' && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else {
      words.back() += letter;
    }
  }
  if (quote != '\0') throw Error(fmt::format("a quote is not closed in: {}", command));
  return words;
}

}  // namespace byconst
