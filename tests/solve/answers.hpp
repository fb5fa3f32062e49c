// Solves many questions and puts the answers through the real assembler and an emulator.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "target/solution.hpp"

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

Solution answer(const Question& question);

inline const std::vector<std::string> no_faults;

// One line for each question that is refused without cause, fails, breaks a setting, takes too many
// cycles, or gives code that is wrong in the emulator. `answered` counts those that got code.
std::vector<std::string> faults_in_answers(const std::vector<Question>& questions,
                                           int* answered = nullptr);

struct Goalpost {
  const char* cpu;
  const char* type;
  const char* spec;
  int cycles;  // modelled
};

std::vector<std::string> faults_against(std::span<const Goalpost> goalposts);

}  // namespace byconst::test
