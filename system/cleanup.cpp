#include "system/cleanup.hpp"

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <thread>

namespace byconst {
namespace {

struct Pending {
  std::mutex mutex;
  std::list<Cleanup::Action> undos;  // newest first
};

// Never destroyed, since a signal may arrive while the program exits.
Pending& pending() {
  static auto* const instance = new Pending;
  return *instance;
}

// Not one that nohup ignores or a sanitizer handles, nor one that only stops or informs.
bool would_end_program(int signal_number) {
  constexpr std::array harmless = {SIGCHLD, SIGCONT, SIGURG, SIGWINCH, SIGTSTP, SIGTTIN, SIGTTOU};
  struct sigaction action{};
  return sigaction(signal_number, nullptr, &action) == 0 && action.sa_handler == SIG_DFL &&
         !std::ranges::contains(harmless, signal_number);
}

}  // namespace

Cleanup::Cleanup(const Action& make, Action undo) {
  const std::scoped_lock lock(pending().mutex);
  make();
  undo_ = pending().undos.insert(pending().undos.begin(), std::move(undo));
}

Cleanup::~Cleanup() {
  const std::scoped_lock lock(pending().mutex);
  (*undo_)();
  pending().undos.erase(undo_);
}

void clean_up_on_signals() {
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t stops;
  sigemptyset(&stops);
  for (int number = 1; number < NSIG; ++number) {
    if (would_end_program(number)) sigaddset(&stops, number);
  }
  pthread_sigmask(SIG_BLOCK, &stops, nullptr);
  std::thread([stops] {
    int received = 0;
    if (sigwait(&stops, &received) == 0) end_by_signal(received);
  }).detach();
}

void end_by_signal(int signal_number) {
  pending().mutex.lock();  // for good, so that no other thread makes anything more
  for (const Cleanup::Action& undo : pending().undos) undo();
  sigset_t none;
  sigemptyset(&none);
  std::signal(signal_number, SIG_DFL);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  std::raise(signal_number);
  std::_Exit(128 + signal_number);
}

}  // namespace byconst
