#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "runtime/runtime.hpp"
#include "transfer/host_array.hpp"

namespace offload {

/// A kernel from the application's own source, loaded on one GPU. Safe to use from any thread.
class UserKernel : Immovable {
 public:
  /// A host array that is copied to the device for one launch, and whose changes come back if it
  /// is `written`.
  struct Buffer {
    std::unique_ptr<HostArray> array;
    bool written;
    /// Of an element.
    std::size_t width = 1;
  };

  struct Argument {
    /// The bits of a number or a device pointer; or the index of a Buffer.
    std::uint64_t value;
    bool is_buffer;
    /// The size of what a device pointer points to.
    std::size_t resident_bytes = 0;
  };

  /// `name` is an identifier. Throws CompileError, also if the source has no such kernel.
  UserKernel(KernelCache& cache, const Runtime::Lease& lease, const std::string& source,
             const std::string& name);

  /// Two characters for each parameter, which dev.offload.KernelParameter explains.
  [[nodiscard]] const std::string& signature() const { return signature_; }
  [[nodiscard]] unsigned most_threads_per_block() const { return entry_->most_threads_per_block(); }

  /// The arguments must suit the signature. If it throws, the buffers are as they were.
  void launch(const Grid& grid, std::span<const Argument> arguments,
              std::span<const Buffer> buffers) const;

 private:
  void run(const Entry& entry, const Grid& grid, std::span<const Argument> arguments,
           std::span<const Buffer> buffers, const profile::Work& work) const;

  const std::string name_;
  GpuContext& context_;
  std::unique_ptr<Module> module_;
  const Entry* entry_;
  std::string signature_;
};

}  // namespace offload
