// The policy for calls with lambdas. Each function depends on its arguments alone: the caller reads
// the clock, asks the device, and guards the histories.
#pragma once

#include <cstddef>
#include <optional>

#include "plan/back_off.hpp"
#include "plan/lambda_model.hpp"

namespace offload {

/// What is remembered of a site, whichever kernel its calls need.
struct SiteHistory {
  /// Spares calls that stay on the JVM the walk of their objects.
  BackOff back_off;
};

/// What is remembered of the calls that one kernel fits.
struct KernelHistory {
  LambdaModel model;
  /// For a kernel that keeps trapping or failing.
  BackOff back_off{};
  int setbacks_in_a_row = 0;
  Nanos jvm_time{};
};

/// What is known of a call once its objects have been found.
struct LambdaFacts {
  Demand demand;
  Host host{};
  /// The reason for which it skips the cost model, if it does.
  std::optional<Reason> forced{};
  bool uses_device_arrays = false;
  /// Why no element can get through the kernel. It is kWarmingUp if an initialiser may cure that.
  std::optional<Decision> obstacle{};
  /// Why no GPU can take the call. One that `waits` finds that out by trying.
  std::optional<Decision> refusal{};

  /// Whether it waits for the GPU, its kernel and its classes. With DeviceArrays, the JVM would
  /// have to fetch those first.
  [[nodiscard]] bool waits() const { return forced || uses_device_arrays; }
};

struct LambdaPlan {
  Decision decision;
  /// Set if the GPU wins only provided that it is ready. `decision_after(setup_time(...))` then
  /// gives the decision.
  std::optional<Verdict> if_ready{};
  /// Whether a GPU that is not ready should be made so in the background.
  bool worth_preparing = false;
};

/// What a call would have to wait for.
struct Readiness {
  bool gpu_is_open = false;
  bool kernel_is_loaded = false;
  Nanos allocation{};
};

/// The decision that a call gets before its objects are walked, if it gets one.
std::optional<Decision> standing_decision(const SiteHistory& site, std::size_t count, bool forced);
LambdaPlan choose_side(const KernelHistory& kernel, const LambdaFacts& call);
Nanos setup_time(const Readiness& readiness);
/// Whether to make the GPU ready, now that the JVM has spent `time` on a call. If that call has
/// finished, it must have been recorded.
bool worth_preparing(const KernelHistory& kernel, const Demand& demand, const Host& host,
                     Nanos time, bool finished);

/// For a call whose code or objects were refused, after `spent` on finding that out.
void record_refusal(SiteHistory& site, const Decision& decision, std::size_t count, Nanos spent);
/// For a call that was walked, and then left to the JVM.
void record_walk_in_vain(SiteHistory& site, const Decision& decision, const Demand& demand);
/// For a call that the GPU tried, whether or not it ended there.
void record_gpu_run(KernelHistory& kernel, const Decision& decision, const Demand& demand,
                    const Host& host);
/// For a call that the JVM has finished. `kernel` is null unless one is known to fit it.
void record_jvm_run(SiteHistory& site, KernelHistory* kernel, std::size_t count, Nanos time);

/// Host::link_slowness, after a call on the GPU.
double next_link_slowness(const Host& host, const Demand& demand, const Phases& phases);
/// The arena with which to run a call again, after a thread wanted this much. Absent if too large.
std::optional<std::size_t> next_arena_bytes(std::size_t wanted);
/// Into how many shards to cut a call of `threads` threads, which touches `bytes_per_array` of the
/// average array that it accesses affinely. Each shard fills the card.
std::size_t shard_count(std::size_t bytes_per_array, std::size_t threads, std::size_t card_threads);

}  // namespace offload
