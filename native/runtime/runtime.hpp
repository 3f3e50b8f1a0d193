#pragma once

#include <atomic>
#include <cstddef>
#include <deque>
#include <memory>
#include <mutex>
#include <optional>
#include <tuple>
#include <vector>

#include "device/device.hpp"
#include "device/fork_guard.hpp"
#include "launch/kernel_cache.hpp"
#include "offload/options.hpp"
#include "runtime/background.hpp"
#include "runtime/gpu_context.hpp"
#include "runtime/pinned_memory.hpp"

namespace offload {

/// The life of the allowed GPUs in this process. Each is not started, open, or out of use for a
/// reason. A context costs time and device memory, so a further GPU is opened only when calls find
/// the others busy or full.
class Runtime : Immovable {
  struct Gpu;

 public:
  class Lease;

  /// What a call does when a GPU that is not yet open would serve it best.
  enum class Start : std::uint8_t { kWait, kInBackground };

  Runtime(const Options& options, std::unique_ptr<Platform> platform,
          CopyPool::ThreadSetup thread_setup = {});

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Platform& platform() { return *platform_; }
  [[nodiscard]] Background& background() { return background_; }
  [[nodiscard]] KernelCache& kernels() { return kernels_; }
  [[nodiscard]] PinnedMemory& host_memory() { return pinned_; }

  /// Sets `failure` if it is plain that no GPU can be used. Where one probably can, it does not
  /// start CUDA, which would cost a process that may never need it.
  void look_for_a_gpu();

  /// The visible GPUs that the options allow. Opens none. Throws DeviceError if there are none.
  [[nodiscard]] std::vector<DeviceInfo> allowed_devices();

  /// The working, uncrowded GPU that has the fewest bytes of calls in flight, to which `bytes` are
  /// added. Waits if none is open. Throws DeviceError if all are out of use.
  Lease lease(std::size_t bytes, Start start);
  /// The same for one GPU, which is opened if need be. Throws DeviceError if it is out of use.
  Lease lease_on(int device_index, std::size_t bytes);
  [[nodiscard]] bool in_use(int device_index);

  /// The indices of the GPUs that have been found, and are not out of use.
  [[nodiscard]] std::vector<int> usable_devices();
  /// The context that a call would get now, or null if none is open. Never waits for a GPU.
  [[nodiscard]] GpuContext* context();
  /// The same, but opens one if need be.
  GpuContext& open();
  /// The memory in the pools of all GPUs. Opens none.
  [[nodiscard]] Footprint held();
  /// Starts its threads if need be, and no GPU.
  CopyPool& copy_pool();
  /// Its helpers and the caller. Starts none.
  [[nodiscard]] unsigned copy_threads() const { return copy_threads_; }
  /// For a process that is ending. Never blocks.
  void dismiss_copy_threads();

  /// Why no GPU can be used any more, or null. Never blocks.
  [[nodiscard]] const DeviceError* failure() const;
  /// Whether its threads, locks and memory are those of a process that this one was forked from.
  [[nodiscard]] bool inherited() const { return ForkGuard::failure() != fork_failure_at_start_; }

 private:
  struct Gpu {
    DeviceInfo info;
    std::mutex opening_mutex;
    // The rest is guarded by mutex_.
    std::unique_ptr<GpuContext> context;
    std::size_t bytes_in_flight = 0;
    /// Until then, any GPU with room comes first.
    Clock::time_point crowded_until;
    bool opening_in_background = false;
    /// Why it is out of use.
    std::optional<DeviceError> retired;
    int faults_in_a_row = 0;
    Clock::time_point last_success{};
  };

  void discover();
  /// These three need mutex_.
  Gpu& gpu_at(int device_index);
  Gpu* least_busy(bool open_only);
  void open_in_background(Gpu& gpu);
  /// Returns whether the GPU is open, and retires it if not.
  bool try_to_open(Gpu& gpu);
  void retire(Gpu& gpu, const DeviceError& error);
  void fail(const DeviceError& error);
  void keep_releasing_idle_memory();

  const DeviceError* const fork_failure_at_start_ = ForkGuard::failure();
  const Options options_;
  const unsigned copy_threads_;
  const std::unique_ptr<Platform> platform_;
  const CopyPool::ThreadSetup thread_setup_;
  KernelCache kernels_;

  std::mutex starting_mutex_;
  std::once_flag looking_;
  std::atomic<bool> discovered_;
  std::once_flag first_opening_;

  std::mutex copy_pool_mutex_;
  std::unique_ptr<CopyPool> copy_pool_;
  std::mutex mutex_;
  /// Does not grow once `discovered_` is set.
  std::deque<Gpu> gpus_;
  PinnedMemory pinned_{options_.pinned_memory};

  std::once_flag failing_;
  std::optional<DeviceError> failure_;
  std::atomic<const DeviceError*> failed_;

  /// Last, so that it stops before anything that its tasks use.
  Background background_;
};

/// One call's share of a GPU. It locks nothing: it is only counted.
class Runtime::Lease : Immovable {
 public:
  ~Lease();

  [[nodiscard]] GpuContext& context() const { return *gpu_.context; }
  [[nodiscard]] const DeviceInfo& info() const { return gpu_.info; }
  [[nodiscard]] int device_index() const { return gpu_.info.index; }

  void note_success();
  /// A job of this size did not fit in one piece. If an empty GPU would take it, others are tried.
  void note_no_room_for(std::size_t bytes);
  /// Puts the GPU out of use if the error is permanent, or if it is one fault too many.
  void note_error(const DeviceError& error);

 private:
  friend class Runtime;
  Lease(Runtime& runtime, Gpu& gpu, std::size_t bytes)
      : runtime_(runtime), gpu_(gpu), bytes_(bytes) {}

  Runtime& runtime_;
  Gpu& gpu_;
  const std::size_t bytes_;
  const Clock::time_point start_ = Clock::now();
};

/// Destroys an engine, unless its runtime is inherited: that would wait for threads that are gone.
template <class Engine>
void discard(std::unique_ptr<Engine> engine) noexcept {
  if (engine != nullptr && engine->runtime().inherited()) std::ignore = engine.release();
}

}  // namespace offload
