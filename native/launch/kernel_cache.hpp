#pragma once

#include <cstddef>
#include <deque>
#include <future>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <utility>

#include "device/kernel_compiler.hpp"
#include "launch/disk_cache.hpp"

namespace offload {

/// Compiled kernels: from memory, else from disk, else from the compiler. Thread-safe.
class KernelCache : Immovable {
 public:
  static constexpr std::size_t kMostBytes = 32 * kMiB;

  KernelCache(KernelCompiler& compiler, DiskCache disk, std::size_t most_bytes = kMostBytes)
      : compiler_(compiler), disk_(std::move(disk)), most_bytes_(most_bytes) {}

  /// Waits for the image, but not for those of other sources. The source may include the files of
  /// kernels/generated/ by name. Needs no GPU. Throws CompileError, which is not remembered, or
  /// DeviceError while the process is exiting.
  std::shared_ptr<const Image> image(const std::string& source, const DeviceInfo& device,
                                     Arithmetic arithmetic = Arithmetic::kExact,
                                     CompileBudget budget = {});

 private:
  Image compile_and_store(const Digest& key, const std::string& source, const DeviceInfo& device,
                          Arithmetic arithmetic, CompileBudget budget);
  /// Counts a finished image, and forgets the oldest ones beyond the bound.
  void account_for(const Digest& key, std::size_t bytes);

  KernelCompiler& compiler_;
  const DiskCache disk_;
  const std::size_t most_bytes_;

  std::mutex mutex_;
  std::map<Digest, std::shared_future<std::shared_ptr<const Image>>> images_;
  /// Keys and sizes, oldest first.
  std::deque<std::pair<Digest, std::size_t>> finished_;
  std::size_t bytes_ = 0;
};

}  // namespace offload
