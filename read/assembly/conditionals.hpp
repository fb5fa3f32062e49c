// The open conditionals of a file: `%if` and `IF`, with their variants.
#pragma once

#include <vector>

#include "read/assembly/symbols.hpp"

namespace byconst::assembly {

class Conditionals {
 public:
  // Whether the line opens, turns or closes one.
  bool follow(const Keyword& keyword, const Origin& origin, const Symbols& symbols);
  bool is_active() const { return open_.empty() || open_.back().is_active; }

  void require_closed() const;

 private:
  struct Open {
    Origin origin;
    bool is_active = false;
    bool is_settled = false;  // no later arm can be taken
  };
  std::vector<Open> open_;
};

}  // namespace byconst::assembly
