// The policy for calls with lambdas. Each function depends on its arguments alone: the caller reads
// the clock, asks the device, and guards the histories.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>

#include "plan/back_off.hpp"
#include "plan/lambda_model.hpp"
#include "plan/patience.hpp"
#include "plan/shard_pace.hpp"

namespace offload {

/// What is remembered of a site, whichever kernel its calls need.
struct SiteHistory {
  /// Spares calls that stay on the JVM the walk of their objects.
  BackOff back_off;
  /// The same for a running call, at a site that keeps changing.
  BackOff translating;
  /// What may yet be spent in vain without that, since the GPU has saved more.
  Nanos allowance{};
  /// As last reported.
  Nanos jvm_time{};
  bool was_refused = false;
  /// Its calls end before another thread can translate one, so a caller must.
  bool outran_look = false;
  /// The variant that last fitted a call. If it did twice running, the calls between are taken to
  /// be like it.
  int last_variant = 0;
  bool is_steady = false;
  /// Of the calls since it was last steady, or last changed.
  Nanos unassigned{};
};

/// What is remembered of the calls that one kernel fits.
struct KernelHistory {
  LambdaModel model;
  /// After a setback the GPU gets no call to itself, and after a shard in vain it joins none.
  BackOff leading{};
  BackOff joining{};
  int setbacks_in_a_row = 0;
  int joins_in_vain = 0;
  /// Since the GPU was last timed.
  int shared_to_measure = 0;
  /// Of the calls that the GPU has had to itself.
  int uploads = 0;
  Nanos jvm_time{};
  Nanos gpu_time{};
  /// Its part of what all kernels promise to save.
  Nanos promised{};
};

/// Who runs a call. dev.offload.internal.bridge.Routing.Course has the same values in this order.
enum class Course : std::uint8_t {
  kJvm,
  /// The JVM starts at once, and the GPU may join it.
  kShared,
  /// The GPU, one shard after another.
  kInShards,
  kGpu,
};

/// What is known of a call once its objects have been found.
struct LambdaFacts {
  Demand demand;
  Host host{};
  /// By the site's earlier calls.
  Nanos expected_jvm_time = kForever;
  /// The reason for which it skips the cost model, if it does.
  std::optional<Reason> forced{};
  bool uses_device_arrays = false;
  /// Why no element can get through the kernel. It is kWarmingUp if an initialiser may cure that.
  std::optional<Decision> obstacle{};
  /// Why no GPU can take the call. One that `waits` finds that out by trying.
  std::optional<Decision> refusal{};
  /// Whether its range can be cut, and whether the JVM can run some of it beside the GPU.
  bool divisible = true;
  bool shareable = true;
  /// See Program. Its counter moves only at the end of each shard.
  bool counts = false;
  /// The demand leaves out data that stays on the card.
  bool keeps = false;

  /// Whether it waits for the GPU, its kernel and its classes. With DeviceArrays, the JVM would
  /// have to fetch those first.
  [[nodiscard]] bool waits() const { return forced || uses_device_arrays; }
};

/// What a call would have to wait for, and what the GPUs allow.
struct Readiness {
  bool gpu_is_open = false;
  bool kernel_is_loaded = false;
  Nanos allocation{};
  /// Why the call does not fit as a whole.
  std::optional<Decision> lack_of_room{};
  bool has_watchdog = false;
  std::size_t gpus = 1;
};

struct LambdaPlan {
  Decision decision;
  Course course = Course::kJvm;
  Patience patience{};
  /// The GPU may win, so that `given_readiness` has the last word.
  bool depends_on_readiness = false;
  /// If it is not ready, whether it should be made so once that repays.
  bool wants_preparing = false;
};

Nanos jvm_time_of(const KernelHistory& kernel, const LambdaFacts& call);
/// Whether the GPU might win the call, if that were its demand.
bool may_win(const KernelHistory& kernel, const LambdaFacts& call, const Demand& demand);

/// Whether a slow transfer would say nothing of the next; see tuning::kColdUploads.
bool may_upload_coldly(const KernelHistory& kernel, const Demand& demand);

/// For a call that the JVM starts, where the GPU may yet prove better.
Course uncertain_course(bool shareable, Nanos expected_jvm_time);

/// How a call may be settled before its objects are walked. With neither of these, it cannot.
struct Shortcut {
  /// Of the site's back-off, and what is left of that.
  std::optional<Decision> standing{};
  Nanos stands_for{};
  /// The plan for the site's last call has the first word, since the GPU may be wanted by now.
  bool needs_forecast = false;
};

/// `uncertain` is the call's `uncertain_course`.
Shortcut shortcut_for(const SiteHistory& site, std::size_t count, Course uncertain,
                      bool may_use_device_arrays);

LambdaPlan choose_side(const KernelHistory& kernel, const LambdaFacts& call);
/// For a call whose neighbours have left their results on the card. It would take `leaving` to
/// bring those back, and to send them again.
LambdaPlan choose_side_in_deferral(const KernelHistory& kernel, const LambdaFacts& call,
                                   Nanos leaving);
LambdaPlan given_readiness(LambdaPlan plan, const KernelHistory& kernel, const LambdaFacts& call,
                           const Readiness& readiness);

/// How far the JVM has got with a call. All are zero for one that is about to start.
struct RunningTimes {
  Nanos elapsed{};
  Nanos left{};
};

/// What the kernel may save if the program goes on for as long again, and in the rest of a running
/// call. `cpu` is the JVM's time for the whole call.
Nanos promised_saving(const KernelHistory& kernel, const Demand& demand, const Host& host,
                      Nanos cpu, const RunningTimes& running, bool gpu_is_open);

/// Whether to compile a kernel, and if need be to start CUDA. An exit may have to wait for much of
/// the compilation.
bool repays_preparing(Nanos promised, Nanos promised_by_all, Nanos compilation, bool gpu_is_open);

/// Over how many of the usable GPUs to spread work that would take one of them this long.
std::size_t gpus_for(Nanos expected, Nanos gpu_time_so_far, std::size_t usable);

/// For a call whose code or objects were refused, after `spent` on finding that out.
void record_refusal(SiteHistory& site, const Decision& decision, std::size_t count, Nanos spent);

/// For a translation that has left no room for an earlier variant, or whose call ended too soon.
void record_change(SiteHistory& site, Nanos spent);

/// For a call that was walked, perhaps translated, and then left to the JVM.
void record_look_in_vain(SiteHistory& site, const Decision& decision, std::size_t count,
                         Nanos spent);

/// For a call that has ended a deferral to run on the JVM. Its own time there may be next to none,
/// and would never bring another try.
void record_leaving(KernelHistory& kernel, std::size_t count, Nanos cost);

/// For a call that was left to the JVM since the code of a survey is not compiled yet.
void record_cold_walk(SiteHistory& site, std::size_t count, Nanos spent);

/// For a call that is shared so that the GPU can be timed.
void record_shared_to_measure(KernelHistory& kernel, std::size_t count);

/// For a whole call that the GPU tried, whether or not it ended there.
void record_gpu_run(SiteHistory& site, KernelHistory& kernel, const Decision& decision,
                    const Demand& demand, const Host& host);

/// Whether a whole call may be judged by a shard whose kernel took `of_shard`, which makes
/// `projected` for all elements. If not, the GPU will try one by itself.
bool may_project(const KernelHistory& kernel, const Progress& progress, Nanos of_shard,
                 Nanos projected);

/// For a shard that has ended on the GPU, and gives these times for a whole call of `count`.
void record_shard(KernelHistory& kernel, std::size_t count, Nanos kernel_time,
                  double link_slowness);

/// For a call of which the GPU has finished a shard.
void record_join(KernelHistory& kernel);

/// For a setback, in a call of which the GPU has finished no shard.
void record_join_in_vain(KernelHistory& kernel, const Decision& decision, std::size_t count,
                         Nanos lost);

/// `total` is what the site's calls have taken on the JVM. `last` is the kernel that last fitted
/// one, if any has.
void record_jvm_total(SiteHistory& site, KernelHistory* last, Nanos total);

/// For a call that has been walked, and would take the JVM this long.
void record_fit(SiteHistory& site, KernelHistory& kernel, int variant, Nanos expected_jvm_time);

/// Host::link_slowness, after a call on the GPU.
double next_link_slowness(const Host& host, const Demand& demand, const Phases& phases);

/// The arena with which to run a call again, after a thread wanted this much. Absent if too large.
std::optional<std::size_t> next_arena_bytes(std::size_t wanted);

/// Into how many launches to cut a shard of `threads` threads, which touches `bytes_per_array` of
/// the average array that it accesses affinely. Each launch fills the card.
std::size_t launch_count(std::size_t bytes_per_array, std::size_t threads,
                         std::size_t card_threads);

}  // namespace offload
