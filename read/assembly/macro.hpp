// A macro of NASM, MASM or armasm. They differ in how a parameter is marked.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "read/assembly/lines.hpp"

namespace byconst::assembly {

struct Macro {
  struct Parameter {
    std::string name;
    std::string fallback;
  };
  std::string sigil;  // %1, $x, or none
  std::vector<Parameter> parameters;
  Lines body;
};

// "a, b:req" or "$a, $b=2".
std::vector<Macro::Parameter> read_parameters(std::string_view text);

// The body with `arguments` filled in; `serial` makes its local labels its own. Throws Error.
Lines instantiate(const Macro& macro, std::string_view arguments, int serial);

}  // namespace byconst::assembly
