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
};

/// The host that both sides run on.
struct Host {
  unsigned cpu_threads = 1;
  /// How much longer than modelled the last large transfer took.
  double link_slowness = 1;
  unsigned most_copy_threads = std::numeric_limits<unsigned>::max();
};

/// Chooses a side for the calls of one kernel: from bytes, work and parallelism at first, then from
/// the times reported for calls of about the same size. It reads no clock. Not thread-safe.
class LambdaModel {
 public:
  /// `work` is about the least that an element takes, in statements, and `memory_share` the part of
  /// those that load or store.
  explicit LambdaModel(double work, double memory_share = 0.25)
      : work_(work), memory_share_(memory_share) {}

  [[nodiscard]] Verdict choose(const Demand& demand, const Host& host) const;
  /// Whether the GPU should beat a JVM that has taken this long, and may not have finished.
  [[nodiscard]] bool promises(const Demand& demand, const Host& host, Nanos cpu) const;

  void record_cpu_time(std::size_t count, Nanos time);
  /// Of a call in several shards, the kernel's phase is only what followed the upload.
  void record_gpu_time(const Demand& demand, const Host& host, const Phases& phases,
                       std::size_t shards = 1);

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
    Samples link_slowness;
    /// Whether the JVM's times have stopped falling.
    bool cpu_is_warm = false;
    /// What each side has taken since the other was last timed.
    Nanos cpu_alone{};
    Nanos gpu_alone{};
  };

  [[nodiscard]] const History& history(std::size_t count) const;
  [[nodiscard]] std::optional<Nanos> cpu_time(std::size_t count) const;
  [[nodiscard]] Nanos gpu_time(const Demand& demand, const Host& host, Nanos cpu) const;

  double work_;
  double memory_share_;
  /// By the number of bits in the count.
  std::map<int, History> histories_;
};

}  // namespace offload
