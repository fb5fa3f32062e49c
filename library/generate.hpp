// From a Manifest to its proved helpers.
#pragma once

#include <vector>

#include "emit/manifest.hpp"
#include "system/progress.hpp"

namespace byconst {

// Solves in parallel, advancing `progress` once for each helper and CPU. If several fail, the one
// reported is the first in the manifest, whatever the number of threads.
std::vector<Helper> solve_helpers(const Manifest& manifest, Progress* progress = nullptr);

// A file of helpers, and the header of an assembly file. Their arithmetic is proved as it is
// printed. Each throws Error, and Undecided if no arithmetic for a helper could be proved.
std::string source_file(std::span<const Helper> helpers, const SourceOptions& options);
std::string assembly_header(std::span<const Helper> helpers, SourceOptions options = {});

}  // namespace byconst
