#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <utility>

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
  kStaleCopy,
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

  /// See GatheredCall.
  Supervisor(Caller& caller, const HeapWalk& walk, const Patience& patience,
             std::function<bool()> confirm_copies)
      : caller_(caller),
        walk_(walk),
        patience_(patience),
        confirm_copies_(std::move(confirm_copies)) {}

  void note_upload_ended() { uploading_since_.reset(); }
  void note_launch_running() { running_since_ = Clock::now(); }
  void note_launch_ended() { running_since_.reset(); }

  /// These two throw Cancelled.
  void confirm_copies() {
    if (const auto confirm = std::exchange(confirm_copies_, nullptr); confirm && !confirm())
      throw Cancelled(Cancellation::kStaleCopy);
  }
  void check() {
    // On stale data a kernel might never end.
    if (running_since_) confirm_copies();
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
  std::function<bool()> confirm_copies_;
  std::optional<Clock::time_point> uploading_since_ = Clock::now();
  std::optional<Clock::time_point> running_since_;
  Clock::time_point next_look_;
};

}  // namespace offload
