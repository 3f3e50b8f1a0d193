#pragma once

#include "device/immovable.hpp"
#include "offload/errors.hpp"

namespace offload {

/// The child of a fork gets neither its parent's CUDA state, pinned memory or threads, nor a way to
/// open the locks that those threads held. So it keeps off the GPU, and off all that calls share,
/// if a guard was held at the fork. Hold one before taking any lock that a call may need.
class ForkGuard : Immovable {
 public:
  ForkGuard();
  ~ForkGuard();

  /// Comes before starting CUDA or a thread.
  static void hold_for_good();
  /// Null unless this process is such a child, or descends from one. Never blocks.
  static const DeviceError* failure();
  static void throw_if_failed();
};

}  // namespace offload
