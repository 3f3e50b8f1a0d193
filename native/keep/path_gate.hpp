#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <set>

#include "device/immovable.hpp"

namespace offload {

/// Holds up whatever a look-ahead could not have foreseen, such as a new thread, until the threads
/// that rely on one have reached their next calls. Thread-safe.
class PathGate : Immovable {
 public:
  /// Lasts from before a look-ahead until its thread has arrived.
  class Pass : Immovable {
   public:
    explicit Pass(PathGate& gate);
    ~Pass();

   private:
    PathGate& gate_;
    std::uint64_t number_;
  };

  [[nodiscard]] bool has_passes();
  /// For those that exist now. Later look-aheads must see the change for themselves.
  void wait_for_passes();

 private:
  std::mutex mutex_;
  std::condition_variable returned_;
  std::set<std::uint64_t> passes_;
  std::uint64_t issued_ = 0;
};

}  // namespace offload
