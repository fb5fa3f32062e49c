#include "system/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <cstdio>

namespace byconst {
namespace {

constexpr std::chrono::milliseconds redraw_period{500};

// The cursor goes back to the start, so that any other output overwrites the line.
void draw(const std::string& line) { std::fputs(("\x1B[K" + line + "\r").c_str(), stderr); }

}  // namespace

Progress::Progress(std::string activity, std::uint64_t total)
    : activity_(std::move(activity)), total_(total) {
  if (isatty(STDERR_FILENO) == 0) return;
  painter_ = std::thread([this, finished = finish_.get_future()] { draw_until(finished); });
}

Progress::~Progress() {
  if (!painter_.joinable()) return;
  finish_.set_value();
  painter_.join();
}

void Progress::draw_until(const std::future<void>& finished) const {
  std::chrono::milliseconds elapsed{0};
  while (finished.wait_for(redraw_period) == std::future_status::timeout) {
    elapsed += redraw_period;
    const std::string count = total_ == 0 ? "" : fmt::format("{} of {}, ", done_.load(), total_);
    draw(fmt::format("{}: {}{} s", activity_, count, elapsed.count() / 1000));
  }
  if (elapsed.count() > 0) draw("");
}

}  // namespace byconst
