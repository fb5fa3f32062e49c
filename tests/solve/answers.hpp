// Solves many questions and puts the answers through the real assembler and an emulator.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "machine/solution.hpp"
#include "tests/support/questions.hpp"

namespace byconst::test {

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
