#include "offload/decision.hpp"

#include <fmt/format.h>

#include <array>

namespace offload {

std::string_view code(Reason reason) {
  static constexpr auto kCodes =
      std::to_array<std::string_view>({"faster",      "enforced",       "above-threshold",
                                       "disabled",    "too-small",      "below-threshold",
                                       "cpu-faster",  "measuring",      "warming-up",
                                       "explained",   "untranslatable", "trap",
                                       "no-compiler", "too-large",      "device-memory",
                                       "host-memory", "device-fault",   "no-driver",
                                       "old-driver",  "no-device",      "unsupported-device",
                                       "device-lost", "shutting-down"});
  static_assert(kCodes.size() == kReasonCount);
  return kCodes.at(static_cast<std::size_t>(reason));
}

std::string explain(const Decision& decision) {
  std::string line =
      fmt::format("{} ({})", decision.on_gpu() ? "gpu" : "cpu", code(decision.reason));
  if (decision.device > 0) line += fmt::format(" on device {}", decision.device);
  if (decision.pieces > 1) line += fmt::format(" in {} pieces", decision.pieces);
  if (!decision.problem.empty()) return fmt::format("{}: {}", line, decision.problem);
  if (decision.estimates.gpu_ms == 0) return line;
  return fmt::format("{}: expected {:.3f} ms on the GPU and {:.3f} ms on the CPU", line,
                     decision.estimates.gpu_ms, decision.estimates.cpu_ms);
}

}  // namespace offload
