// Kernels that are compiled while the program runs.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "device/immovable.hpp"
#include "offload/errors.hpp"

namespace offload {

/// What a compiler makes for one architecture: a cubin, or PTX for the driver to finish.
using Image = std::vector<std::byte>;

struct Grid {
  std::array<unsigned, 3> blocks{1, 1, 1};
  std::array<unsigned, 3> threads{1, 1, 1};
  unsigned shared_bytes = 0;
};

/// An `extern "C" __global__` function of a Module.
class Entry : Immovable {
 public:
  struct Parameter {
    std::size_t offset;
    std::size_t bytes;
  };

  virtual ~Entry() = default;

  /// Where each argument lies in the block that Queue::launch takes.
  [[nodiscard]] virtual std::vector<Parameter> parameters() const = 0;
  [[nodiscard]] virtual unsigned most_threads_per_block() const = 0;
};

/// An Image on one device, which must outlive it. Safe to use from any thread.
class Module : Immovable {
 public:
  virtual ~Module() = default;

  /// Null if there is none of that name. It lives as long as the module.
  virtual const Entry* entry(const std::string& name) = 0;
  /// What the compiler spilled from a kernel's registers, for each thread, if it said so.
  [[nodiscard]] virtual std::optional<int> spill_bytes(std::string_view /*kernel*/) const {
    return std::nullopt;
  }
};

}  // namespace offload
