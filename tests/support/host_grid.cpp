#include "support/host_grid.hpp"

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "support/host_fiber.hpp"
#include "support/host_rendezvous.hpp"
#include "support/host_shared_memory.hpp"

namespace offload::test {
namespace {

using offload_host::Triple;

Triple triple(const std::array<unsigned, 3>& sizes) { return {sizes[0], sizes[1], sizes[2]}; }
std::size_t volume(Triple size) { return std::size_t{size.x} * size.y * size.z; }

/// The odd indices downwards, then the even ones upwards: a GPU promises no order.
std::size_t awkward_index(std::size_t nth, std::size_t count) {
  const std::size_t odd = count / 2;
  return nth < odd ? 2 * (odd - nth) - 1 : 2 * (nth - odd);
}

Triple coordinates(std::size_t index, Triple size) {
  if (index < size.x) return {static_cast<unsigned>(index), 0, 0};
  return {static_cast<unsigned>(index % size.x), static_cast<unsigned>(index / size.x % size.y),
          static_cast<unsigned>(index / size.x / size.y)};
}

/// Kept from launch to launch, since making one takes several system calls.
Fiber& fiber_for(unsigned thread) {
  thread_local std::vector<std::unique_ptr<Fiber>> fibers;
  if (fibers.size() <= thread) fibers.resize(thread + 1);
  if (!fibers[thread]) fibers[thread] = std::make_unique<Fiber>(thread);
  return *fibers[thread];
}

/// Threads start on the caller's stack. One that waits there runs the others, each on its fiber.
class GridRun final : offload_host::Scheduler {
 public:
  GridRun(const offload_host::Exported& kernel, const Grid& grid, const void* const* arguments)
      : kernel_(kernel),
        arguments_(arguments),
        variables_(kernel.variables()),
        grid_size_(triple(grid.blocks)),
        block_size_(triple(grid.threads)),
        threads_(static_cast<unsigned>(volume(block_size_))),
        shared_(variables_, grid.shared_bytes),
        rendezvous_(threads_),
        fibers_(threads_) {}

  std::optional<DeviceError> run() {
    const std::size_t blocks = volume(grid_size_);
    for (std::size_t nth = 0; nth < blocks; ++nth) {
      run_block(coordinates(awkward_index(nth, blocks), grid_size_));
      if (trapped_) {
        return DeviceError(Reason::kDeviceLost,
                           "the GPU was lost: a kernel killed the host test device");
      }
      if (const std::string_view rule = broken_rule(); !rule.empty()) {
        return DeviceError(Reason::kDeviceFault,
                           "a kernel failed on the host test device: " + std::string(rule));
      }
    }
    return std::nullopt;
  }

 private:
  void run_block(Triple index) {
    shared_.poison();
    *variables_.block_index = index;
    *variables_.block_size = block_size_;
    *variables_.grid_size = grid_size_;
    *variables_.scheduler = this;
    rendezvous_.begin_block();
    started_ = 0;
    // A thread that exits early on this stack comes back here.
    __builtin_setjmp(next_thread_.data());
    while (choose_thread()) {
      if (fibers_[current_] != nullptr) {
        fibers_[current_]->resume();
      } else {
        kernel_.run_thread(arguments_);
        rendezvous_.exit(current_);
      }
    }
  }

  /// Makes a thread that can run the current one, if there is any.
  bool choose_thread() {
    if (trapped_ || !rendezvous_.fault().empty()) return false;
    if (const std::optional<unsigned> released = rendezvous_.take_released()) {
      current_ = *released;
    } else if (started_ < threads_) {
      current_ = static_cast<unsigned>(awkward_index(started_++, threads_));
    } else {
      return false;
    }
    *variables_.thread_index = coordinates(current_, block_size_);
    return true;
  }

  offload_host::Bits wait(const offload_host::Request& request) override {
    const unsigned self = current_;
    rendezvous_.arrive(self, request);
    if (fibers_[self] != nullptr) {
      fibers_[self]->suspend();
    } else {
      run_others_until(self);
    }
    return rendezvous_.result(self);
  }

  void run_others_until(unsigned waiter) {
    while (choose_thread()) {
      if (current_ == waiter) return;
      if (fibers_[current_] != nullptr) {
        fibers_[current_]->resume();
      } else {
        fibers_[current_] = &fiber_for(current_);
        fibers_[current_]->start(run_on_fiber, this);
      }
    }
    jump_to(next_thread_);
  }

  static void run_on_fiber(void* self) {
    GridRun& run = *static_cast<GridRun*>(self);
    run.kernel_.run_thread(run.arguments_);
    run.exit_thread();
  }

  void exit_thread() override {
    rendezvous_.exit(current_);
    if (Fiber* fiber = std::exchange(fibers_[current_], nullptr)) fiber->suspend();
    jump_to(next_thread_);
  }

  void trap() override {
    trapped_ = true;
    exit_thread();
  }

  [[nodiscard]] std::string_view broken_rule() const {
    if (!rendezvous_.fault().empty()) return rendezvous_.fault();
    if (!rendezvous_.all_exited()) return "its threads are in a deadlock";
    return shared_.overrun() ? "it wrote past its dynamic shared memory" : "";
  }

  const offload_host::Exported& kernel_;
  const void* const* const arguments_;
  const offload_host::Variables variables_;
  const Triple grid_size_;
  const Triple block_size_;
  const unsigned threads_;
  SharedMemory shared_;
  Rendezvous rendezvous_;
  /// Null for a thread that is not on one.
  std::vector<Fiber*> fibers_;
  JumpBuffer next_thread_{};
  unsigned started_ = 0;
  unsigned current_ = 0;
  bool trapped_ = false;
};

}  // namespace

std::optional<DeviceError> run_grid(const offload_host::Exported& kernel, const Grid& grid,
                                    const void* const* arguments) {
  return GridRun(kernel, grid, arguments).run();
}

}  // namespace offload::test
