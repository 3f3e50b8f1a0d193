#include "runtime/background.hpp"

#include <utility>

#include "device/host_os.hpp"
#include "device/units.hpp"

namespace offload {

Background::Background(std::chrono::milliseconds period, Task tick)
    : period_(period), tick_(std::move(tick)) {}

Background::~Background() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Background::start() {
  const std::scoped_lock lock(mutex_);
  if (!stopping_ && !thread_.joinable()) thread_ = std::thread([this] { run(); });
}

void Background::post(Task task) {
  start();
  const std::scoped_lock lock(mutex_);
  tasks_.push_back(std::move(task));
  changed_.notify_one();
}

void Background::run() {
  os::name_this_thread("offload-upkeep");
  auto next_tick = Clock::now() + period_;
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait_until(lock, next_tick, [&] { return stopping_ || !tasks_.empty(); });
    if (stopping_) return;
    Task task = tick_;
    if (Clock::now() >= next_tick) {
      next_tick = Clock::now() + period_;
    } else {
      task = std::move(tasks_.front());
      tasks_.pop_front();
    }
    lock.unlock();
    task();
    lock.lock();
  }
}

}  // namespace offload
