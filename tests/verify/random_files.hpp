// Files that define `uint32_t f(uint32_t x)`, with no undefined behaviour, in roundabout ways.
#pragma once

#include <random>
#include <string>

#include "machine/cpu.hpp"

namespace byconst::test {

// For the C preprocessor and GNU as. It is linear in x, or nearly.
std::string random_assembly(const Cpu& cpu, std::mt19937_64& random);

// It is x / 7, but where a random function of x has one value.
std::string random_c(std::mt19937_64& random);

}  // namespace byconst::test
