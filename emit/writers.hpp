// What the writers of each language share. Private to this folder.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "emit/arithmetic.hpp"
#include "emit/source.hpp"

namespace byconst {

std::string rust_module(std::span<const Helper> helpers, const SourceOptions& options);
std::string assembly_source(std::span<const Helper> helpers, const SourceOptions& options);

// The words that open a file.
std::string notice(const SourceOptions& options);

std::vector<const Cpu*> cpus_of(std::span<const Helper> helpers);

// A helper's spec and range, and a Solution's cost and proof, as comment lines.
std::string comment_on(const Helper& helper, std::span<const Solution> solutions,
                       std::string_view opening, std::string_view closing = "");

// Each line indented and ended.
std::string indented(std::span<const std::string> lines, int spaces);

// Tests such as "x <= NAME_MAX" that hold for a valid x; none if every x is valid.
std::vector<std::string> range_tests(const Helper& helper, Language language);

}  // namespace byconst
