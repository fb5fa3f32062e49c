// A Solution in words for people, and in JSON for programs.
#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>
#include <vector>

#include "machine/solution.hpp"

namespace byconst {

// "x / 10 for u32 in 0..9999, as u16"
std::string problem_text(const Problem& problem);

// If the range is less than the type's: on each side of 0, the first input at which a product
// wraps.
std::vector<Int128> first_wraps(const Problem& problem);
// "from x = 26, where the value leaves u8", or empty.
std::string wrapping_text(const Problem& problem);

// "4 cycles, 3 instructions, 12 bytes (modelled)"
std::string cost_text(const Solution& solution);

// "optimal among ..." or "best found; at least 3 cycles among ..."
std::string optimality_text(const Solution& solution);

std::vector<std::string> instruction_lines(const Solution& solution);

// The instructions with what each computes, then cost, registers, method, proof and optimality.
// `is_host` says that the CPU was picked as the nearest to this machine.
std::string solution_text(const Solution& solution, bool is_host = false);

nlohmann::ordered_json solution_json(const Solution& solution);

// solution_json(), indented, with a final newline.
std::string solution_json_text(const Solution& solution);

}  // namespace byconst
