// The narrow interface between the runtime and a GPU. Whatever is not noexcept may throw
// DeviceError.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "device/immovable.hpp"
#include "device/kernel_compiler.hpp"
#include "device/module.hpp"
#include "kernels.hpp"
#include "offload/devices.hpp"
#include "offload/errors.hpp"
#include "offload/key_type.hpp"

namespace offload {

/// An address in device memory: never dereferenced on the host.
using DevicePointer = std::byte*;

/// A place in a queue. Fences count up from 1; 0 is reached from the start.
using Fence = std::uint64_t;

inline constexpr std::size_t kMaxDeviceKeys = std::numeric_limits<std::int32_t>::max();
inline constexpr std::size_t kDeviceAlignment = 256;

constexpr KeyMap key_map(KeyType type) {
  if (type.kind == KeyType::Kind::kSigned) return KeyMap::kNone;
  return type.kind == KeyType::Kind::kFloat ? KeyMap::kFloat : KeyMap::kUnsigned;
}

inline void check_arguments(std::span<const Entry::Parameter> parameters,
                            std::span<const std::byte> arguments) {
  if (parameters.empty()) return;
  if (arguments.size() < parameters.back().offset + parameters.back().bytes) {
    throw std::invalid_argument("the kernel's parameters take more bytes than its arguments have");
  }
}

/// Bytes that have crossed the link.
struct Moved {
  std::size_t up = 0;
  std::size_t down = 0;
  /// Those that have not, since they stay on the device between calls.
  std::size_t saved = 0;
};

/// Parts of a range that a transfer leaves out. The range starts with `count` strips of `pitch`
/// bytes, and of each only the first `used` move. Whatever follows them moves in full.
struct Strips {
  std::size_t count = 0;
  std::size_t pitch = 0;
  std::size_t used = 0;

  [[nodiscard]] std::size_t end() const { return count * pitch; }
  [[nodiscard]] std::size_t left_out() const { return count * (pitch - used); }
};

/// Runs operations in order and asynchronously. One thread uses it at a time. The host side of a
/// copy must be pinned.
class Queue : Immovable {
 public:
  virtual ~Queue() = default;

  void upload(std::span<const std::byte> from, DevicePointer to, Strips strips = {}) {
    queue_upload(from, to, strips);
    moved_.up += from.size() - strips.left_out();
  }
  void download(DevicePointer from, std::span<std::byte> to, Strips strips = {}) {
    queue_download(from, to, strips);
    moved_.down += to.size() - strips.left_out();
  }
  /// Since this was last asked.
  Moved take_moved() noexcept { return std::exchange(moved_, {}); }

  /// The two ranges do not overlap.
  virtual void copy(DevicePointer from, DevicePointer to, std::size_t bytes) = 0;
  /// Fills with zeros.
  virtual void clear(DevicePointer memory, std::size_t bytes) = 0;
  /// The arguments lie as Entry::parameters says, and are copied before this returns. The entry's
  /// module is of this queue's device, and must live until the kernel has ended.
  virtual void launch(const Entry& entry, const Grid& grid,
                      std::span<const std::byte> arguments) = 0;
  /// Returns the buffer that will hold the kernel's result.
  virtual DevicePointer launch(const kernels::Kernel& kernel) = 0;

  virtual Fence mark() = 0;
  /// Whether everything queued before the fence has succeeded. Never blocks.
  virtual bool reached(Fence fence) = 0;
  /// Waits until nothing in the queue can touch memory any more, whether or not it succeeded.
  virtual void drain() noexcept = 0;

 private:
  virtual void queue_upload(std::span<const std::byte> from, DevicePointer to, Strips strips) = 0;
  virtual void queue_download(DevicePointer from, std::span<std::byte> to, Strips strips) = 0;

  Moved moved_;
};

/// Safe to use from any thread.
class Device : Immovable {
 public:
  virtual ~Device() = default;

  /// Its DeviceInfo::index.
  [[nodiscard]] virtual int index() const = 0;
  /// The bytes in a nanosecond that the fastest link to such a device carries, one way.
  [[nodiscard]] virtual double link_rate() const = 0;
  virtual DevicePointer allocate(std::size_t bytes) = 0;
  virtual void free(DevicePointer memory) noexcept = 0;
  /// What this process and all others have left of the device's memory.
  virtual std::size_t free_bytes() = 0;
  /// For all the platform's devices.
  virtual void pin(std::span<std::byte> host) = 0;
  virtual void unpin(std::span<std::byte> host) noexcept = 0;
  /// Whether anything in the process may have pinned a byte of it, which a device could then write.
  /// Asking writes none of its pages.
  virtual bool may_be_pinned(std::span<std::byte> /*host*/) { return false; }
  virtual std::unique_ptr<Queue> create_queue() = 0;
  virtual std::size_t scratch_bytes(const kernels::Kernel& kernel) = 0;
  /// Once Module::entry has returned an entry, its code is on the device.
  virtual std::unique_ptr<Module> load(const Image& image) = 0;
  /// Starts or stops the capture of a profiler that waits to be told, such as Nsight Systems.
  virtual void capture(bool on) = 0;
};

class Platform : Immovable {
 public:
  virtual ~Platform() = default;

  /// Never empty: with no device it throws the reason.
  virtual std::vector<DeviceInfo> devices() = 0;
  /// A quick guess, for which nothing is started.
  virtual bool seems_to_have_devices() { return true; }
  /// Creates the device's context, which takes hundreds of milliseconds.
  virtual std::unique_ptr<Device> open(const DeviceInfo& device) = 0;
  virtual KernelCompiler& compiler() = 0;
  /// What compiled kernels or the profiler need of the driver, and it lacks. There must be devices.
  virtual std::vector<std::string> missing_functions() { return {}; }
};

std::unique_ptr<Platform> cuda_platform();

/// Empty, whatever the reason, where there is no device.
inline std::vector<DeviceInfo> visible_devices(Platform& platform) {
  try {
    return platform.devices();
  } catch (const DeviceError&) {
    return {};
  }
}

}  // namespace offload
