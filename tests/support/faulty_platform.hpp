#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>

#include "device/device.hpp"

namespace offload::test {

/// Fails the Nth operation of a device and its queues, once or for good.
class Faults {
 public:
  /// Counts from now and from 1; 0 fails none.
  void fail_at(int operation, bool fatal);
  /// Fails that operation and all later ones, as a fatal fault does, but the device is not lost.
  void fail_from(int operation);
  void fail_at_download(int download) { downloads_left_ = download; }
  /// Counts the library's own kernels.
  void fail_at_kernel(int kernel) { kernels_left_ = kernel; }
  [[nodiscard]] bool fired() const { return fired_; }

  /// Throws if this operation is the one, or if a fatal fault has fired.
  void operation();
  void before_download();
  void before_kernel(const kernels::Kernel& kernel);

  /// Uploads seem to succeed, and do nothing.
  std::atomic<bool> loses_uploads;
  /// Unless it is 0, each word of an upload that has these bits arrives with its lowest flipped.
  std::atomic<std::uint64_t> corrupted_word;
  std::atomic<bool> refuses_pinning;
  /// The bytes that may still be allocated.
  std::atomic<std::int64_t> room = std::int64_t{1} << 60U;
  /// What the device claims, so that no test depends on the number of cores.
  std::atomic<double> link_rate = 1;
  std::atomic<std::size_t> bytes_up;
  std::atomic<std::size_t> bytes_down;
  /// Those that the last Sort could not skip.
  std::atomic<std::uint64_t> sorted_bits;

 private:
  std::atomic<int> countdown_;
  std::atomic<int> downloads_left_;
  std::atomic<int> kernels_left_;
  std::atomic<bool> fatal_;
  std::atomic<bool> lasting_;
  std::atomic<bool> fired_;
};

/// Wraps any platform, the real one included. `faults` must outlive it.
std::unique_ptr<Platform> with_faults(std::unique_ptr<Platform> platform, Faults& faults,
                                      std::optional<int> only_device = {});

}  // namespace offload::test
