// Leaves no temporary file and no child process behind, whether the program returns, throws or is
// stopped by a signal.
#pragma once

#include <functional>
#include <list>

namespace byconst {

// Runs `make` now, and `undo` when it goes out of scope or a signal ends the program. A signal
// never falls between the two steps unnoticed. If `make` throws there is nothing to undo.
class Cleanup {
 public:
  using Action = std::function<void()>;

  Cleanup(const Action& make, Action undo);
  Cleanup(const Cleanup&) = delete;
  Cleanup& operator=(const Cleanup&) = delete;
  ~Cleanup();

 private:
  std::list<Action>::iterator undo_;
};

// For main() to call before any thread starts. Any signal that is sent to end the program then
// first runs every pending undo, and a closed pipe or a file size limit fails the write.
void clean_up_on_signals();

// Runs every pending undo, then dies of `signal_number` as the shell expects.
[[noreturn]] void end_by_signal(int signal_number);

}  // namespace byconst
