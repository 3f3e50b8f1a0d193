#pragma once

#include <cstdint>
#include <optional>

#include "lambda/lambda_call.hpp"
#include "plan/shard_pace.hpp"

namespace offload {

/// One GPU's part in a call that is run in shards, alone or beside the JVM. For one thread.
class ShardOffers : Immovable {
 public:
  /// dev.offload.internal.bridge.NativeLambdas.Advice has the same values in this order.
  enum class Advice : std::uint8_t { kStayOut, kAskLater, kAskSoon, kJoin };

  /// The first of a call's GPUs is the least busy one, and the others are the further usable ones.
  /// Only one that is `on_calling_thread` may wait for its kernel, or run an initialiser.
  ShardOffers(std::size_t nth_gpu, bool on_calling_thread)
      : nth_gpu_(nth_gpu), on_calling_thread_(on_calling_thread) {}

  /// For a whole call that is running. Looks at it, and has the GPU made ready if that repays. The
  /// outcome says why the GPU has not joined so far.
  Advice advise(const LambdaCall& call, const Progress& progress, LambdaOutcome& outcome);

  ShardPace::Order order(const Progress& progress);

  /// How many GPUs the rest of the call is worth.
  [[nodiscard]] std::size_t gpus_wanted() const;

  /// Runs the shard that was last ordered.
  LambdaOutcome run(const LambdaCall& shard);

 private:
  void look(const LambdaCall& call);
  Advice advise_on(const LambdaCall& call, const Fit& fit, Decision& decision);
  Advice await_readiness(const LambdaCall& call, const Fit& fit, Decision& decision);
  /// Gives nothing if the shard must be gathered again.
  std::optional<LambdaOutcome> try_once(const LambdaCall& shard, int round);
  void record_success(const LambdaCall& shard, const Match& match, const GpuOutcome& done);
  Course record_failure(const LambdaCall& shard, const Match& match, const GpuOutcome& done);

  const std::size_t nth_gpu_;
  const bool on_calling_thread_;
  std::optional<int> device_;
  int variant_ = kNoVariant;
  ShardPace pace_;
  Progress progress_;
  Nanos kernels_gpu_time_{};
  std::size_t usable_gpus_ = 1;
};

}  // namespace offload
