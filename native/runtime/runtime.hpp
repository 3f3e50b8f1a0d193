#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <optional>

#include "device/device.hpp"
#include "offload/options.hpp"
#include "runtime/background.hpp"
#include "runtime/gpu_context.hpp"

namespace offload {

/// The GPU's life in this process: not started, open, or out of use for a reason.
class Runtime : Immovable {
 public:
  Runtime(const Options& options, std::unique_ptr<Platform> platform,
          CopyPool::ThreadSetup thread_setup = {});

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Platform& platform() { return *platform_; }
  [[nodiscard]] Background& background() { return background_; }

  /// Opens the first visible device that works, or waits for the thread that is doing so.
  /// Throws DeviceError if the GPU is out of use.
  GpuContext& open();
  /// Null until `open` has succeeded. Never blocks.
  [[nodiscard]] GpuContext* context() const { return opened_; }
  /// Why the GPU is out of use, or null. Never blocks.
  [[nodiscard]] const DeviceError* failure() const { return failed_; }

  void note_success() { faults_in_a_row_ = 0; }
  /// Puts the GPU out of use if the error is permanent, or if it is one fault too many.
  void note_error(const DeviceError& error);

 private:
  std::unique_ptr<Device> open_first_working_device();
  void retire(const DeviceError& error);
  void keep_releasing_idle_memory();

  const Options options_;
  const std::unique_ptr<Platform> platform_;
  const CopyPool::ThreadSetup thread_setup_;

  std::mutex opening_mutex_;
  std::unique_ptr<GpuContext> context_;
  std::atomic<GpuContext*> opened_;

  std::once_flag retired_;
  std::optional<DeviceError> failure_;
  std::atomic<const DeviceError*> failed_;
  std::atomic<int> faults_in_a_row_;

  /// Last, so that it stops before anything that its tasks use.
  Background background_;
};

}  // namespace offload
