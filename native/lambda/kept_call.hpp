#pragma once

#include <optional>
#include <string>

#include "keep/call_keeping.hpp"
#include "lambda/lambda_call.hpp"

namespace offload {

/// Runs a whole call with what stays on the card, and keeps the account of that.
class KeptCall : Immovable {
 public:
  explicit KeptCall(const LambdaCall& call);

  /// For the call's walks. Null if nothing may stay.
  [[nodiscard]] CallKeeping* keeping() { return keeping_.get(); }

  struct Run {
    /// Unless it is kReady, nothing has had any effect.
    CallKeeping::Brought brought = CallKeeping::Brought::kReady;
    /// As LambdaCall::run gives it.
    std::optional<GpuOutcome> done{};
    /// The thread's deferral has logged it.
    bool is_logged = false;
  };

  /// Leaves the match with the sizes of what has been run. `cpu` is the JVM's time for the call.
  Run run(Match& match, Keep keep, LambdaPlan plan, Nanos cpu);

 private:
  Run not_brought(CallKeeping::Brought brought, bool has_opened);
  void note_success(const Match& match, const Demand& whole, Keep keep, Nanos cpu,
                    GpuOutcome& done);

  const LambdaCall& call_;
  std::unique_ptr<CallKeeping> keeping_;
  int walks_ = 0;
};

/// Why the call's data crosses the link each time, if the user can do something about it.
std::string why_data_moves(LambdaSite& site, const Staying& staying);

}  // namespace offload
