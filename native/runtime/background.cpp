#include "runtime/background.hpp"

#include <utility>

#include "device/fork_guard.hpp"
#include "device/host_os.hpp"

namespace offload {

void Background::stop() {
  {
    const std::scoped_lock lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void Background::post(std::chrono::milliseconds delay, Task task) {
  ForkGuard::hold_for_good();
  const std::scoped_lock lock(mutex_);
  if (stopping_) return;
  if (!thread_.joinable()) thread_ = std::thread([this] { run(); });
  tasks_.emplace(Clock::now() + delay, std::move(task));
  changed_.notify_one();
}

void Background::run() {
  os::name_this_thread("offload-upkeep");
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (tasks_.empty()) {
      changed_.wait(lock);
    } else if (const auto due = tasks_.begin()->first; Clock::now() < due) {
      changed_.wait_until(lock, due);
    } else {
      const auto next = tasks_.extract(tasks_.begin());
      lock.unlock();
      next.mapped()();
      lock.lock();
    }
  }
}

}  // namespace offload
