#include "machine/cpu_file.hpp"
#include "tests/fuzz/fuzz.hpp"

void parse(std::string_view text) { byconst::parse_cpu_file(text, "input.toml"); }
