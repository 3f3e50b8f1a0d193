#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "offload/decision.hpp"
#include "offload/key_type.hpp"
#include "offload/options.hpp"

namespace offload {

class SortEngine;

/// Sorts keys in ordinary host memory, on the GPU or with Highway's vqsort.
///
/// - The order is ascending. Floating-point keys sort as in Java: -0.0 before +0.0, and NaNs last,
///   in no stated order, each with its sign and payload kept.
/// - GPU trouble is never an error: the CPU sorts the original keys, and the decision says why.
/// - Any number of threads may share one Sorter, as long as their spans do not overlap.
///
/// A Sorter owns copy threads and memory pools, so keep one for the life of the program.
class Sorter {
 public:
  explicit Sorter(const Options& options = {});
  /// Sorts on another implementation of the device interface; for tests and benchmarks.
  explicit Sorter(std::unique_ptr<SortEngine> engine);
  Sorter(Sorter&&) noexcept;
  Sorter& operator=(Sorter&&) noexcept;
  Sorter(const Sorter&) = delete;
  Sorter& operator=(const Sorter&) = delete;
  ~Sorter();

  template <SortKey T, std::size_t Extent>
  Decision sort(std::span<T, Extent> keys) {
    return sort(KeyType::of<T>(), std::as_writable_bytes(keys));
  }

  /// Starts and measures the GPU now, so that no call has to. Returns whether it is usable.
  bool warm_up();

 private:
  Decision sort(KeyType type, std::span<std::byte> keys);

  std::unique_ptr<SortEngine> engine_;
};

/// The process-wide Sorter, with default options.
Sorter& default_sorter();

template <SortKey T, std::size_t Extent>
Decision sort(std::span<T, Extent> keys) {
  return default_sorter().sort(keys);
}

}  // namespace offload
