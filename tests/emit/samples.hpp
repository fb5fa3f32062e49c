// Problems that between them reach every form a helper can take, and helpers solved from them.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "emit/source.hpp"

namespace byconst::test {

// One CPU of each family.
std::vector<const Cpu*> sample_cpus();

// Each named after its CPU and its place: cortex_m0_3.
std::vector<Helper> helpers_for(const Cpu& cpu, std::span<const Problem> problems);

// Those of `count` random problems that have an answer, with random settings.
std::vector<Helper> random_helpers(const Cpu& cpu, int count, std::uint64_t seed);

// Solved once for all the tests.
const std::vector<Helper>& sample_helpers(const Cpu& cpu);

// The C expression for one of a helper's results.
std::string call_of(const Helper& helper, const std::string& argument, std::size_t result);

}  // namespace byconst::test
