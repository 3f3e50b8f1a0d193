#pragma once

#include <cstddef>
#include <limits>
#include <map>
#include <optional>

#include "device/units.hpp"
#include "offload/decision.hpp"
#include "plan/recent.hpp"
#include "plan/verdict.hpp"

namespace offload {

/// What a call with lambdas asks of the GPU.
struct Demand {
  std::size_t count = 0;
  std::size_t bytes_up = 0;
  std::size_t bytes_down = 0;
  /// Finding the objects that the call can reach.
  Nanos walk{};
  /// The arrays that those bytes lie in, each of which is copied by itself.
  std::size_t arrays_up = 0;
  std::size_t arrays_down = 0;
  /// How many threads can share the work of one element.
  std::size_t lanes = 1;
  /// See compiler::Program.
  bool seems_to_trap = false;
  /// See CallSizes.
  bool is_surveyed = false;
};

/// The host that both sides run on.
struct Host {
  unsigned cpu_threads = 1;
  /// How much longer than modelled the last large transfer took.
  double link_slowness = 1;
  unsigned most_copy_threads = std::numeric_limits<unsigned>::max();
};

/// A kernel that keeps up with the upload shows only in its last launch, and one that does not has
/// run all through it.
Nanos whole_kernel_time(const Phases& phases, std::size_t launches);

/// Compares the sides for the calls of one kernel, by the times reported for calls of about the
/// same size. A kernel that has none is taken at its best case. It reads no clock. Not thread-safe.
class LambdaModel {
 public:
  /// `expected` is the JVM's time by the site's calls, for want of this kernel's own.
  [[nodiscard]] Verdict choose(const Demand& demand, const Host& host, Nanos expected) const;

  /// From the nearest size that has been timed.
  [[nodiscard]] std::optional<Nanos> cpu_time(std::size_t count) const;
  /// With what an upload hides.
  [[nodiscard]] std::optional<Nanos> kernel_time(std::size_t count) const;
  /// The same, but a short time may only be that of a cold or a disturbed launch. It then gives the
  /// best that there has ever been, or nothing while there are few.
  [[nodiscard]] std::optional<Nanos> warm_kernel_time(std::size_t count) const;

  void record_cpu_time(std::size_t count, Nanos time);
  /// Of a call in several launches, the kernel's phase is only what followed the upload. A cold
  /// call's transfers say nothing of the next one's.
  void record_gpu_time(const Demand& demand, const Host& host, const Phases& phases,
                       std::size_t launches = 1, bool is_cold = false);
  /// For a whole call, from one of its shards.
  void record_projection(std::size_t count, Nanos kernel, double link_slowness);

  /// For a call on the JVM that has cost its neighbours so much.
  void record_leaving(std::size_t count, Nanos cost);
  /// Whether the JVM has had the calls for so long that the GPU may lose this much on one.
  [[nodiscard]] bool may_retry(std::size_t count, Nanos loss) const;

  /// The GPU is to join a call, and its shards may or may not be timed.
  void record_try(std::size_t count);

  /// What no card can beat on this link, for a call that takes the JVM this long.
  static Nanos best_case(const Demand& demand, const Host& host, Nanos cpu);
  /// With the pools warm, on a host whose link is as modelled.
  static Nanos transfer_time(const Demand& demand, const Host& host);

 private:
  using Samples = Recent<3>;

  struct History {
    // In nanoseconds for each element.
    Samples cpu;
    Samples kernel;
    /// With what an upload hid.
    Samples whole_kernel;
    double least_whole_kernel = std::numeric_limits<double>::infinity();
    Samples link_slowness;
    /// The modelled time of the last of those transfers. Zero for a projection.
    Nanos sampled_transfer{};
    /// The GPU's samples come from shards alone, and give way to a whole call's. They may be many
    /// times too slow, since a shard's thread waits for a core beside the JVM's workers.
    bool is_projected = false;
    /// Whether the JVM's times have stopped falling.
    bool cpu_is_warm = false;
    /// They were scaled down with a kernel's time, which may have been an accident.
    bool cpu_is_inferred = false;
    /// What each side has taken since the other was last timed.
    Nanos cpu_alone{};
    Nanos gpu_alone{};
    Nanos cpu_in_all{};
  };

  [[nodiscard]] const History& history(std::size_t count) const;
  [[nodiscard]] Nanos gpu_time(const Demand& demand, const Host& host, Nanos cpu) const;

  /// By the number of bits in the count.
  std::map<int, History> histories_;
};

}  // namespace offload
