#include "emit/manifest_file.hpp"
#include "system/files.hpp"
#include "tests/fuzz/fuzz.hpp"

void parse(std::string_view text) {
  const byconst::TemporaryFolder folder;
  byconst::read_manifest_file(folder.write("input.toml", text));
}
