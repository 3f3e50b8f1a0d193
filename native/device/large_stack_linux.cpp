#include <pthread.h>

#include <condition_variable>
#include <cstdint>
#include <exception>
#include <mutex>
#include <system_error>
#include <utility>

#include "device/host_os.hpp"
#include "device/immovable.hpp"
#include "device/large_stack.hpp"

namespace offload {
namespace {

std::exception_ptr failure_of(const std::function<void()>& action) {
  try {
    action();
    return nullptr;
  } catch (...) {
    return std::current_exception();
  }
}

/// A thread and its caller, of which only one runs at a time.
class Handover : Immovable {
 public:
  /// Set on the new thread.
  static inline thread_local Handover* current;

  explicit Handover(const std::function<void()>& work) : work_(work) {}

  void run(std::size_t stack_bytes) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_bytes);
    pthread_t thread{};
    const int error = pthread_create(&thread, &attributes, start, this);
    pthread_attr_destroy(&attributes);
    if (error != 0) throw std::system_error(error, std::generic_category());
    serve();
    pthread_join(thread, nullptr);
    if (failure_) std::rethrow_exception(failure_);
  }

  void hand_back(const std::function<void()>& errand) {
    std::unique_lock lock(mutex_);
    errand_ = &errand;
    changed_.notify_one();
    changed_.wait(lock, [&] { return errand_ == nullptr; });
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  }

 private:
  static void* start(void* handover) {
    os::name_this_thread("offload-compile");
    current = static_cast<Handover*>(handover);
    std::exception_ptr failure = failure_of(current->work_);
    const std::scoped_lock lock(current->mutex_);
    current->failure_ = std::move(failure);
    current->done_ = true;
    current->changed_.notify_one();
    return nullptr;
  }

  void serve() {
    std::unique_lock lock(mutex_);
    while (true) {
      changed_.wait(lock, [&] { return done_ || errand_ != nullptr; });
      if (done_) return;
      failure_ = failure_of(*errand_);
      errand_ = nullptr;
      changed_.notify_one();
    }
  }

  const std::function<void()>& work_;
  std::mutex mutex_;
  std::condition_variable changed_;
  const std::function<void()>* errand_ = nullptr;
  std::exception_ptr failure_;
  bool done_ = false;
};

}  // namespace

std::size_t stack_left() {
  pthread_attr_t attributes;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
  void* lowest = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &lowest, &size);
  pthread_attr_destroy(&attributes);
  const std::uintptr_t left = reinterpret_cast<std::uintptr_t>(__builtin_frame_address(0)) -
                              reinterpret_cast<std::uintptr_t>(lowest);
  return left <= size ? left : 0;  // A coroutine's stack lies elsewhere.
}

void run_with_stack(std::size_t bytes, const std::function<void()>& work) {
  if (stack_left() >= bytes) return work();
  Handover(work).run(bytes);
}

void run_on_caller(const std::function<void()>& errand) {
  if (Handover::current == nullptr) return errand();
  Handover::current->hand_back(errand);
}

}  // namespace offload
