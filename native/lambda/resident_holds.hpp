#pragma once

#include <optional>
#include <vector>

#include "lambda/caller.hpp"

namespace offload {

/// Keeps the DeviceArrays that a walk found on their card, and gives the image their addresses.
class ResidentHolds : Immovable {
 public:
  explicit ResidentHolds(Caller& caller) : caller_(caller) {}
  ~ResidentHolds();

  /// Never waits for another call. Returns false unless all of them are free, and on one card.
  bool acquire(HeapWalk& walk);
  /// Whether `acquire` would have had to wait.
  [[nodiscard]] bool met_busy_array() const { return met_busy_array_; }
  [[nodiscard]] std::optional<int> device() const { return device_; }
  /// Says that the call has ended on the GPU, so that its writes count.
  void note_written() { written_ = true; }

 private:
  struct Held {
    Handle array;
    bool writes;
  };

  Caller& caller_;
  std::vector<Held> held_;
  std::optional<int> device_;
  bool met_busy_array_ = false;
  bool written_ = false;
};

}  // namespace offload
