// Runs the built program as a user would: from a shell, in a folder of their own.
#pragma once

#include <string>
#include <vector>

#include "system/files.hpp"
#include "system/process.hpp"

namespace byconst::test {

std::string build_folder();
// What the library was built with, and so what a program that links it needs.
std::string compiler();
std::string compiler_flags();

class Workplace {
 public:
  // `byconst` is on the PATH, and TMPDIR is the folder itself.
  RunResult shell(const std::string& script) const;

  std::string file(const std::string& name) const { return folder_.file(name); }
  void write(const std::string& name, const std::string& text) const { folder_.write(name, text); }
  std::string read(const std::string& name) const { return read_bytes(file(name)); }
  std::vector<std::string> names() const;  // of all that it holds, sorted

 private:
  TemporaryFolder folder_;
};

}  // namespace byconst::test
