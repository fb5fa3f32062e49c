#include "core/problem.hpp"
#include "tests/fuzz/fuzz.hpp"

void parse(std::string_view text) {
  if (text.contains("..")) byconst::parse_range(text);
  byconst::evaluate(byconst::parse_spec(text, 7), 12345);
}
