#pragma once

#include <cstdint>
#include <optional>

#include "device/exit_gate.hpp"
#include "lambda/caller.hpp"
#include "plan/patience.hpp"

namespace offload {

/// Why work on the GPU is given up before its end.
enum class Cancellation : std::uint8_t { kSlowUpload, kLongLaunch, kRecalled, kExit };

/// Tells when a run on the GPU is to be cancelled.
class Supervisor : Immovable {
 public:
  struct Cancelled : std::exception {
    explicit Cancelled(Cancellation why) : cause(why) {}
    Cancellation cause;
  };

  Supervisor(Caller& caller, const Patience& patience) : caller_(caller), patience_(patience) {}

  void note_upload_ended() { uploading_since_.reset(); }
  void note_launch_running() { running_since_ = Clock::now(); }
  void note_launch_ended() { running_since_.reset(); }

  /// Throws Cancelled.
  void check() const {
    if (ExitGate::closed()) throw Cancelled(Cancellation::kExit);
    if (caller_.is_recalled()) throw Cancelled(Cancellation::kRecalled);
    const auto now = Clock::now();
    if (now - running_since_.value_or(now) > patience_.launch) {
      throw Cancelled(Cancellation::kLongLaunch);
    }
    if (now - uploading_since_.value_or(now) > patience_.upload) {
      throw Cancelled(Cancellation::kSlowUpload);
    }
  }

 private:
  Caller& caller_;
  const Patience patience_;
  std::optional<Clock::time_point> uploading_since_ = Clock::now();
  std::optional<Clock::time_point> running_since_;
};

}  // namespace offload
