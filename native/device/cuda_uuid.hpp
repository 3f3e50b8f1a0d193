#pragma once

#include <cuda.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>
#include <string>

namespace offload {

/// As NVML writes it.
inline std::string uuid_text(const CUuuid& uuid) {
  const auto hex = [bytes = std::as_bytes(std::span(uuid.bytes))](std::size_t from,
                                                                  std::size_t count) {
    return fmt::format("{:02x}", fmt::join(bytes.subspan(from, count), ""));
  };
  return fmt::format("GPU-{}-{}-{}-{}-{}", hex(0, 4), hex(4, 2), hex(6, 2), hex(8, 2), hex(10, 6));
}

}  // namespace offload
