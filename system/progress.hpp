// One line on standard error that says what a long job is doing. It shows only on a terminal and
// only once the job has taken a while, and it is wiped when the job ends.
#pragma once

#include <atomic>
#include <cstdint>
#include <future>
#include <string>
#include <thread>

namespace byconst {

class Progress {
 public:
  // Shows "activity: 12 of 100, 3 s", or without a total just the time.
  explicit Progress(std::string activity, std::uint64_t total = 0);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(std::uint64_t steps = 1) { done_ += steps; }  // from any thread

 private:
  void draw_until(const std::future<void>& finished) const;

  std::string activity_;
  std::uint64_t total_;
  std::atomic<std::uint64_t> done_ = 0;
  std::promise<void> finish_;
  std::thread painter_;
};

}  // namespace byconst
