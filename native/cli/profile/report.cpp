#include "cli/profile/report.hpp"

#include <algorithm>

namespace offload::cli::profiling {

std::uint64_t LaunchShape::threads() const {
  std::uint64_t all = 1;
  for (const auto& sizes : {grid, block}) {
    for (const std::int64_t size : sizes) all *= static_cast<std::uint64_t>(size);
  }
  return all;
}

ShapeUse SiteKernel::main_shape() const {
  return shapes.empty() ? ShapeUse{} : std::ranges::max(shapes, {}, &ShapeUse::ms);
}

std::optional<Bandwidth> SiteKernel::bandwidth() const {
  const bool estimated = counted_launches == 0;
  const std::optional<double> per_ms = (estimated ? array_bytes : memory_bytes).per_ms();
  if (!per_ms) return std::nullopt;
  const double per_second = *per_ms * 1000;
  const std::optional<double> share = ratio(per_second, device.peak_bytes_per_second);
  // The kernel must have used only part of its arrays, or found them in the cache.
  if (estimated && share > 1) return std::nullopt;
  return Bandwidth{per_second, share, estimated};
}

std::int64_t CallSite::calls(bool on_gpu) const {
  std::int64_t count = 0;
  for (const SiteReason& reason : reasons) count += reason.on_gpu == on_gpu ? reason.calls : 0;
  return count;
}

double CallSite::other_ms() const {
  return std::max(0.0, ms - cpu_ms - upload_ms - kernel_ms - download_ms);
}

}  // namespace offload::cli::profiling
