#include "system/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <system_error>

#include "core/error.hpp"

namespace byconst {
namespace {

namespace fs = std::filesystem;

constexpr int max_symlink_depth = 40;

int leave_open(std::FILE* /*standard_stream*/) { return 0; }

[[noreturn]] void throw_errno(std::string_view verb, const std::string& name) {
  throw Error(fmt::format("cannot {} {}: {}", verb, name, std::generic_category().message(errno)));
}

// As /dev/stderr and /dev/fd/1 lead to: a file that a process has open, rather than a name of one.
bool is_descriptor(const fs::path& path) {
  std::error_code ignored;
  const fs::path folder = fs::canonical(fs::absolute(path, ignored).parent_path(), ignored);
  return folder.string().starts_with("/proc/") && folder.filename() == "fd";
}

// Where a chain of symbolic links ends, whether or not a file is there yet.
fs::path follow_links(fs::path path) {
  std::error_code ignored;
  for (int depth = 0;
       depth < max_symlink_depth && fs::is_symlink(path, ignored) && !is_descriptor(path);
       ++depth) {
    path = path.parent_path() / fs::read_symlink(path, ignored);
  }
  return path;
}

// The regular files that have been read and those that are to be replaced, so that none is both.
class Ledger {
 public:
  static Ledger& get() {
    static auto* const ledger = new Ledger;  // a signal may arrive while the program exits
    return *ledger;
  }

  void note_input(std::FILE* file) {
    struct stat status{};
    if (fstat(fileno(file), &status) != 0 || !S_ISREG(status.st_mode)) return;
    const std::scoped_lock lock(mutex_);
    inputs_.insert(identity(status));
    for (const auto& [path, name] : outputs_) require_unread(path, name);
  }

  void add_output(const fs::path& path, const std::string& name) {
    const std::scoped_lock lock(mutex_);
    require_unread(path, name);
    if (!outputs_.emplace(path, name).second) {
      throw Error(name + " is named twice; each output needs a file of its own");
    }
  }

  void remove_output(const fs::path& path) {
    const std::scoped_lock lock(mutex_);
    outputs_.erase(path);
  }

 private:
  // With the time, since a deleted file's number is used again.
  using Identity = std::tuple<dev_t, ino_t, time_t, long>;
  static Identity identity(const struct stat& status) {
    return {status.st_dev, status.st_ino, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
  }

  void require_unread(const fs::path& path, const std::string& name) const {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0 || !inputs_.contains(identity(status))) return;
    throw Error(name + " is read by this command, and would be overwritten; name another output");
  }

  std::mutex mutex_;
  std::set<Identity> inputs_;
  std::map<fs::path, std::string> outputs_;
};

std::string temporary_pattern() {
  const char* const chosen = std::getenv("TMPDIR");
  const fs::path parent = chosen != nullptr && *chosen != '\0' ? chosen : "/tmp";
  return fs::absolute(parent / "byconst-XXXXXX");
}

}  // namespace

std::string display_name(const std::string& path) { return path == "-" ? "<stdin>" : path; }

File open_input(const std::string& path) {
  std::error_code ignored;
  if (path != "-" && fs::is_directory(path, ignored))
    throw Error(path + " is a directory; name a file");
  File file =
      path == "-" ? File(stdin, leave_open) : File(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) throw_errno("read", path);
  Ledger::get().note_input(file.get());
  return file;
}

std::string read_bytes(const std::string& path, std::size_t limit) {
  const File file = open_input(path);
  std::string bytes;
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get())) {
    bytes.append(block.data(), count);
    if (bytes.size() > limit) {
      const bool is_large = limit >= 1 << 20;
      throw Error(fmt::format("{} is larger than the limit of {} {}", display_name(path),
                              limit >> (is_large ? 20 : 10), is_large ? "MiB" : "KiB"));
    }
  }
  if (std::ferror(file.get()) != 0) throw_errno("read", display_name(path));
  return bytes;
}

std::string as_text(std::string bytes, const std::string& path) {
  if (bytes.contains('\0')) {
    throw Error(display_name(path) + " is binary or UTF-16; save it as UTF-8 text");
  }
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  std::size_t kept = 0;
  const std::size_t start = bytes.starts_with(byte_order_mark) ? byte_order_mark.size() : 0;
  for (std::size_t i = start; i < bytes.size(); ++i) {
    if (bytes[i] != '\r' || bytes[i + 1] != '\n') bytes[kept++] = bytes[i];
  }
  bytes.resize(kept);
  return bytes;
}

std::string read_text(const std::string& path, std::size_t limit) {
  return as_text(read_bytes(path, limit), path);
}

Output::Output(const std::string& path) : name_(path), file_(stdout, leave_open) {
  if (path.empty() || path == "-" || path == "/dev/stdout") {
    name_ = "standard output";
    return;
  }
  std::error_code ignored;
  const fs::file_status status = fs::status(path, ignored);
  if (fs::is_directory(status)) throw Error(path + " is a directory; name a file");
  const fs::path end = follow_links(path);
  if (fs::is_other(status) || is_descriptor(end)) {
    // Our own descriptor keeps its position, which the shell may share with other writers.
    const bool is_ours =
        fs::equivalent(fs::absolute(end).parent_path(), "/proc/self/fd", ignored) &&
        fs::exists(status);
    file_ = {is_ours ? fdopen(fcntl(std::stoi(end.filename()), F_DUPFD_CLOEXEC, 3), "wb")
                     : std::fopen(path.c_str(), fs::is_other(status) ? "wbe" : "abe"),
             std::fclose};
    if (!file_) fail();
    return;
  }
  if (fs::exists(status) && access(path.c_str(), W_OK) != 0) fail();
  destination_ = fs::weakly_canonical(fs::absolute(end), ignored);
  if (destination_.empty()) destination_ = fs::absolute(end);
  claim_.emplace([this] { Ledger::get().add_output(destination_, name_); },
                 [this] { Ledger::get().remove_output(destination_); });
  draft_cleanup_.emplace([this] { open_draft(); }, [this] { unlink(draft_.c_str()); });
  if (fs::exists(status)) fchmod(fileno(file_.get()), static_cast<mode_t>(status.permissions()));
}

// Beside the destination, since only a rename within one file system is atomic. Where the file
// system allows, it has no name until it is whole, so that not even a crash leaves it behind.
void Output::open_draft() {
  std::random_device random;
  draft_ = destination_.parent_path() / fmt::format(".byconst-{:08x}{:08x}", random(), random());
  const int unnamed =
      access("/proc/self/fd", X_OK) != 0
          ? -1
          : open(destination_.parent_path().c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
  is_unnamed_ = unnamed >= 0;
  file_ = {is_unnamed_ ? fdopen(unnamed, "wb") : std::fopen(draft_.c_str(), "wbxe"), std::fclose};
  if (!file_) fail();
}

void Output::fail() const {
  if (errno == EPIPE) end_by_signal(SIGPIPE);
  throw_errno("write", name_);
}

void Output::write(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), file_.get()) != text.size()) fail();
}

void Output::flush() {
  if (std::fflush(file_.get()) != 0) fail();
}

void Output::commit() {
  flush();
  if (draft_.empty()) return;
  if (fsync(fileno(file_.get())) != 0) fail();
  const std::string open_file = fmt::format("/proc/self/fd/{}", fileno(file_.get()));
  if (is_unnamed_ &&
      linkat(AT_FDCWD, open_file.c_str(), AT_FDCWD, draft_.c_str(), AT_SYMLINK_FOLLOW) != 0)
    fail();
  if (std::rename(draft_.c_str(), destination_.c_str()) != 0) fail();
  claim_.reset();
}

void write_file(const std::string& path, std::string_view text) {
  Output output(path);
  output.write(text);
  output.commit();
}

void print(std::string_view text) { write_file("-", text); }

TemporaryFolder::TemporaryFolder()
    : path_(temporary_pattern()),
      cleanup_(
          [this] {
            if (mkdtemp(path_.data()) == nullptr) {
              throw_errno("make a temporary folder in", fs::path(path_).parent_path());
            }
          },
          [this] {
            std::error_code ignored;
            fs::remove_all(path_, ignored);
          }) {}

std::string TemporaryFolder::file(std::string_view name) const { return fs::path(path_) / name; }

std::string TemporaryFolder::write(std::string_view name, std::string_view text) const {
  std::string path = file(name);
  const File output(std::fopen(path.c_str(), "wbe"), std::fclose);
  if (!output || std::fwrite(text.data(), 1, text.size(), output.get()) != text.size() ||
      std::fflush(output.get()) != 0) {
    throw_errno("write", path);
  }
  return path;
}

}  // namespace byconst
