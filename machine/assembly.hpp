// GNU assembler files: one opening, any number of functions, one closing.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "machine/isa.hpp"

namespace byconst {

// What starts a comment that runs to the end of the line.
std::string_view comment_marker(const Isa& isa);

// A branch over one instruction goes to a local label, which any number of functions may repeat.
inline constexpr std::string_view skip_target = "1f";
inline constexpr std::string_view skip_label = "1:";

// One line for each instruction, with its label if a branch goes there. The label of a branch to
// the end is one line more.
std::vector<std::string> assembly_lines(const Isa& isa, const Program& program);

std::string assembly_opening(const Isa& isa);
// A global function, with its return (unless `program` ends in one) and its literal pool. The
// lines of `entry` come first in it.
std::string assembly_function(const Isa& isa, const Program& program, std::string_view name,
                              std::string_view entry = "");
std::string assembly_closing(const Isa& isa);

// A whole file of one function.
std::string assembly_file(const Isa& isa, const Program& program, std::string_view name);

}  // namespace byconst
