#pragma once

#include <atomic>
#include <csignal>
#include <mutex>
#include <thread>

#include "cli/top/dashboard.hpp"
#include "device/immovable.hpp"

namespace offload::cli {

/// The output of a loop, which a signal may end or stop at any time, even while a driver hangs.
/// The signal has its usual effect, but only between two writes, and with the terminal as it was.
/// Make it before any other thread starts.
class LoopOutput : Immovable {
 public:
  explicit LoopOutput(Console& console);
  ~LoopOutput();

  /// Gives the screen back first, if it shows a dashboard.
  void append(std::string_view text);
  /// Takes the whole screen, and redraws it when its size changes.
  void show(const Dashboard& dashboard);

 private:
  void watch_signals();
  /// These two need the mutex.
  void draw();
  void give_screen_back() noexcept;

  Console& console_;
  std::timed_mutex mutex_;
  std::optional<Dashboard> shown_;
  bool has_screen_ = false;
  sigset_t watched_{};
  sigset_t blocked_before_{};
  std::atomic<bool> done_ = false;
  std::thread watcher_;
};

}  // namespace offload::cli
