// The options that state a problem, which mean the same in every command.
#pragma once

#include <optional>
#include <vector>

#include "cli/command.hpp"
#include "core/problem.hpp"
#include "core/settings.hpp"
#include "machine/cpu.hpp"

namespace byconst {

// A command's own options, then --type, --result, --range, --target, --goal, --no-mul,
// --constant-time, --hoist, --effort and --jobs. main() applies --jobs.
std::vector<Option> with_problem_options(std::vector<Option> own);

// Nothing if the option was not given.
std::optional<Type> read_type(const Arguments& arguments, const std::string& option);
std::optional<Range> read_range(const Arguments& arguments);

// make_problem() with --type, --result and --range.
Problem read_problem(const Arguments& arguments, Spec spec);

const Cpu& read_cpu(const Arguments& arguments);
Settings read_settings(const Arguments& arguments);

}  // namespace byconst
