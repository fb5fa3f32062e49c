// Reading what users hand us, and writing so that a failure or a signal never leaves a partial or
// stray file. Every failure is an Error that names the file and the cause.
#pragma once

#include <cstdio>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "system/cleanup.hpp"

namespace byconst {

inline constexpr std::size_t max_file_bytes = std::size_t{16} << 20;

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

// How messages name a path: "-" is "<stdin>".
std::string display_name(const std::string& path);

// For files too large to hold at once. "-" is standard input.
File open_input(const std::string& path);

// The bytes of a file, or of standard input for "-".
std::string read_bytes(const std::string& path, std::size_t limit = max_file_bytes);

// Drops a byte order mark and turns CRLF into LF. Refuses binary data and UTF-16.
std::string as_text(std::string bytes, const std::string& path);

// as_text() of read_bytes().
std::string read_text(const std::string& path, std::size_t limit = max_file_bytes);

// A stream to standard output (for "" or "-") or to a file. The file keeps its old content until
// commit() replaces it in one step; devices, pipes and open descriptors are written in place. If
// the reader of a pipe has gone, the program ends quietly by SIGPIPE. A file that the program
// reads, before or after and by whatever path, is refused.
class Output {
 public:
  explicit Output(const std::string& path = "");

  void write(std::string_view text);
  void flush();  // after it, a full disk can no longer fail commit()
  void commit();

 private:
  void open_draft();
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path destination_;
  std::string draft_;
  bool is_unnamed_ = false;
  std::optional<Cleanup> claim_;
  std::optional<Cleanup> draft_cleanup_;
  File file_;
};

// One Output, written and committed.
void write_file(const std::string& path, std::string_view text);

// The same, to standard output.
void print(std::string_view text);

// A new private folder, removed with all that it holds.
class TemporaryFolder {
 public:
  TemporaryFolder();

  const std::string& path() const { return path_; }
  std::string file(std::string_view name) const;  // the path of `name` inside it
  std::string write(std::string_view name, std::string_view text) const;  // returns file(name)

 private:
  std::string path_;
  Cleanup cleanup_;
};

}  // namespace byconst
