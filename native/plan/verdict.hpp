#pragma once

#include "device/units.hpp"
#include "offload/decision.hpp"

namespace offload {

/// What a cost model makes of a call, if the GPU is ready for it.
struct Verdict {
  /// kFaster, kCpuFaster or kMeasuring; or kWarmingUp, where only a CPU's time can settle it.
  Reason reason;
  Nanos cpu;
  Nanos gpu;

  /// Whether the GPU still wins if the call first waits this long.
  [[nodiscard]] bool repays(Nanos wait) const { return gpu + wait < cpu; }

  [[nodiscard]] Decision decision() const {
    return {.reason = reason, .estimates = {in_ms(cpu), in_ms(gpu)}};
  }

  /// For a call that would first have to wait. Unless it repays that, the CPU runs it meanwhile.
  [[nodiscard]] Decision decision_after(Nanos wait) const {
    const bool waits = reason == Reason::kFaster && repays(wait);
    return Verdict{waits ? Reason::kFaster : Reason::kWarmingUp, cpu, gpu + wait}.decision();
  }
};

}  // namespace offload
