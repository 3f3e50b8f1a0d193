// Which pages this process has written, from Linux's asynchronous write protection. A first write
// to a protected page costs a minor fault, whether a thread or a system call makes it.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <string>

#include "device/immovable.hpp"
#include "device/range.hpp"

namespace offload::os {

/// All ranges are of whole pages. Not thread-safe.
class WrittenPages : Immovable {
 public:
  WrittenPages();
  ~WrittenPages();

  /// Why none of the rest may be used, and the cure.
  [[nodiscard]] const std::optional<std::string>& obstacle() const { return obstacle_; }

  /// Lasts until the range is withdrawn or unmapped.
  [[nodiscard]] bool enrol(Range range) const;
  void withdraw(Range range) const;

  /// Calls `note` with each run of pages that are not protected, and protects them. Returns false
  /// if some of the range is not enrolled, and then anything in it may have been written.
  /// Memory whose owner may discard it needs `with_absent`, which takes twice as long.
  [[nodiscard]] bool protect(Range range, bool with_absent,
                             const std::function<void(Range)>& note) const;
  /// The pages then count as written.
  void lift(Range range) const;

 private:
  [[nodiscard]] bool works() const;

  int faults_ = -1;
  int page_map_ = -1;
  std::optional<std::string> obstacle_;
};

/// Whether a device may be writing to the process's memory, which no page table shows: the process
/// has pinned some, as io_uring and RDMA do, or has a file open with O_DIRECT.
bool may_receive_dma();

}  // namespace offload::os
