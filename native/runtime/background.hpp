#pragma once

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "device/device.hpp"

namespace offload {

/// One thread for work that no caller should wait for. It starts on first use.
class Background : Immovable {
 public:
  /// Must not throw.
  using Task = std::function<void()>;

  /// While the thread runs, so does `tick`, once every `period`.
  Background(std::chrono::milliseconds period, Task tick);
  /// Waits for the running task and drops the rest.
  ~Background();

  void start();
  void post(Task task);

 private:
  void run();

  const std::chrono::milliseconds period_;
  const Task tick_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Task> tasks_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace offload
