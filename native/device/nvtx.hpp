#pragma once

#include "device/immovable.hpp"

namespace offload {

/// Names a stretch of this thread's time for Nsight's tools. Without one it costs nanoseconds.
class NvtxRange : Immovable {
 public:
  explicit NvtxRange(const char* name) noexcept;
  ~NvtxRange();
};

}  // namespace offload
