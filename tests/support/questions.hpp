// Problems as a user asks them, and seeded random ones across specs, types, ranges, goals and CPUs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/problem.hpp"
#include "core/settings.hpp"

namespace byconst::test {

struct Question {
  std::string cpu;
  std::string spec;
  Type type;
  std::optional<Range> range;
  Settings settings;
  std::optional<Type> result;
  std::optional<int> most_cycles;

  Problem problem() const;
  std::string command() const;  // that asks it
};

// Some have no answer, since their results do not fit.
std::vector<Question> random_questions(int count, std::uint64_t seed);

}  // namespace byconst::test
