// Guards the arrows between the rooms, so that a fault in the search cannot certify itself.
#include <filesystem>
#include <fstream>
#include <map>
#include <set>
#include <string>

#include "tests/support/catch.hpp"

namespace byconst {
namespace {

TEST_CASE("each room includes only the rooms below it, and only verify includes Z3") {
  const std::map<std::string, std::set<std::string>> may_use{
      {"core", {}},
      {"target", {"core"}},
      {"search", {"core", "target"}},
      {"verify", {"core", "target"}},
      {"emit", {"core", "target"}},
      {"solve", {"core", "target", "search", "verify"}},
      {"library", {"core", "target", "verify", "emit", "solve"}},
      {"tables", {"core", "target", "search", "verify", "emit", "solve"}},
      {"bench", {"core", "target", "search", "verify", "emit", "solve", "library"}},
      {"cli", {"core", "target", "verify", "emit", "solve", "library", "tables", "bench"}}};
  for (const auto& room : may_use) {
    int includes = 0;
    for (const auto& entry : std::filesystem::recursive_directory_iterator(room.first)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) {
        if (!line.starts_with("#include ")) continue;
        INFO(entry.path().string() << ": " << line);
        const std::string path = line.substr(std::string_view("#include <").size());
        const std::string folder = path.substr(0, path.find('/'));
        if (path.starts_with("z3")) CHECK(room.first == "verify");
        if (folder != room.first && may_use.contains(folder)) CHECK(room.second.contains(folder));
        ++includes;
      }
    }
    CHECK(includes > 0);
  }
}

}  // namespace
}  // namespace byconst
