#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "device/exit_gate.hpp"
#include "heap/heap_walk.hpp"
#include "lambda/caller.hpp"
#include "plan/patience.hpp"
#include "plan/tuning.hpp"

namespace offload {

/// Why work on the GPU is given up before its end.
enum class Cancellation : std::uint8_t {
  kSlowUpload,
  kLongLaunch,
  kRecalled,
  kOutdated,
  kChanged,
  kBadMemory,
  kExit
};

/// Tells when a run on the GPU is to be cancelled.
class Supervisor : Immovable {
 public:
  struct Cancelled : std::exception {
    explicit Cancelled(Cancellation why) : cause(why) {}
    Cancellation cause;
  };

  Supervisor(Caller& caller, const HeapWalk& walk, const Patience& patience)
      : caller_(caller), walk_(walk), patience_(patience) {}

  void note_upload_ended() { uploading_since_.reset(); }
  void note_launch_running() { running_since_ = Clock::now(); }
  void note_launch_ended() { running_since_.reset(); }

  /// Throws Cancelled.
  void check() {
    if (ExitGate::closed()) throw Cancelled(Cancellation::kExit);
    if (caller_.is_recalled()) throw Cancelled(Cancellation::kRecalled);
    const auto now = Clock::now();
    if (walk_.watches() && now >= next_look_) {
      if (walk_.is_outdated()) throw Cancelled(Cancellation::kOutdated);
      next_look_ =
          now + std::max<Clock::duration>(tuning::kBetweenLooksAtVolatiles,
                                          (Clock::now() - now) * tuning::kWaitAfterLookAtVolatiles);
    }
    if (now - running_since_.value_or(now) > patience_.launch) {
      throw Cancelled(Cancellation::kLongLaunch);
    }
    if (now - uploading_since_.value_or(now) > patience_.upload) {
      throw Cancelled(Cancellation::kSlowUpload);
    }
  }

 private:
  Caller& caller_;
  const HeapWalk& walk_;
  const Patience patience_;
  std::optional<Clock::time_point> uploading_since_ = Clock::now();
  std::optional<Clock::time_point> running_since_;
  Clock::time_point next_look_;
};

}  // namespace offload
