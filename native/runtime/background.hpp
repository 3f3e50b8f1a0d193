#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <mutex>
#include <thread>

#include "device/device.hpp"
#include "device/units.hpp"

namespace offload {

/// One thread for work that no caller should wait for. It starts on first use.
class Background : Immovable {
 public:
  /// Must not throw.
  using Task = std::function<void()>;

  Background() = default;
  ~Background() { stop(); }

  void post(std::chrono::milliseconds delay, Task task);
  /// Waits for the running task, and drops the rest and all later ones.
  void stop();

 private:
  void run();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::multimap<Clock::time_point, Task> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace offload
