// Guards the arrows between the rooms, so that a fault in the search cannot certify itself.
#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <set>
#include <string>

#include "tests/support/catch.hpp"

namespace byconst {
namespace {

// Besides the ground floor, which all may use that come after it.
const std::map<std::string, std::set<std::string>> may_use{
    {"search", {}},
    {"verify", {}},
    {"read", {"system", "verify"}},
    {"emit", {"system"}},
    {"solve", {"search", "verify"}},
    {"library", {"system", "verify", "read", "emit", "solve"}},
    {"tables", {"system", "search", "verify", "read", "emit", "solve"}},
    {"bench", {"system", "search", "verify", "read", "emit", "solve", "library"}},
    {"cli", {"system", "verify", "read", "emit", "solve", "library", "tables", "bench"}}};
const std::vector<std::string> ground_floor{"core", "system", "machine"};

void for_each_line(const auto& visit) {
  std::vector<std::string> rooms = ground_floor;
  for (const auto& room : may_use) rooms.push_back(room.first);
  for (const std::string& room : rooms) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(room)) {
      if (entry.path().extension() != ".cpp" && entry.path().extension() != ".hpp") continue;
      std::ifstream file(entry.path());
      for (std::string line; std::getline(file, line);) visit(room, entry.path().string(), line);
    }
  }
}

bool may_include(const std::string& room, const std::string& folder) {
  const auto floor = [](const std::string& name) { return std::ranges::find(ground_floor, name); };
  if (!may_use.contains(room)) return floor(folder) <= floor(room);
  return folder == room || folder == "core" || folder == "machine" ||
         may_use.at(room).contains(folder);
}

TEST_CASE("each room includes only the rooms below it, and only verify includes Z3") {
  int includes = 0;
  for_each_line([&](const std::string& room, const std::string& file, const std::string& line) {
    if (!line.starts_with("#include ")) return;
    INFO(file << ": " << line);
    const std::string path = line.substr(std::string_view("#include <").size());
    const std::string folder = path.substr(0, path.find('/'));
    if (path.starts_with("z3")) CHECK(room == "verify");
    if (room == "core")
      CHECK(!(path.starts_with("unistd") || path.starts_with("filesystem") ||
              path.starts_with("fstream")));
    if (may_use.contains(folder) || std::ranges::contains(ground_floor, folder))
      CHECK(may_include(room, folder));
    ++includes;
  });
  CHECK(includes > 1000);
}

// Comments may give examples, a name of a CPU is data, and the compiler's macros speak of the host.
TEST_CASE("few files outside the sets' folders name an instruction set") {
  const std::regex name(R"(thumb|\ba32\b|aarch64|riscv|\brv(32|64)\b|[^\\]x86|\barm\b|aeabi)",
                        std::regex::icase);
  std::set<std::string> naming;
  for_each_line([&](const std::string&, const std::string& file, const std::string& line) {
    if (file.starts_with("machine/sets/") || file.starts_with("bench/programs/") ||
        line.starts_with("#if"))
      return;
    if (std::regex_search(line.substr(0, line.find("//")), name)) naming.insert(file);
  });
  CAPTURE(naming);
  CHECK(naming.size() <= 6);
}

}  // namespace
}  // namespace byconst
