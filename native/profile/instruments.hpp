#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "device/immovable.hpp"
#include "device/units.hpp"
#include "profile/records.hpp"

namespace offload::profile {

/// What sees kernels run. Trouble is a std::runtime_error whose text suits a NoteRecord.
class Instruments : Immovable {
 public:
  using LaunchId = std::uint32_t;

  /// Hears of every kernel in the process.
  class Listener : Immovable {
   public:
    virtual ~Listener() = default;

    /// These two come on the launching thread. While that thread is counting, its earlier work has
    /// ended by the first, and the kernel by the second.
    virtual void launching(LaunchId launch, std::string_view symbol,
                           std::optional<int> local_bytes) = 0;
    virtual void launched() = 0;
    /// Later, on any thread, with those fields of the record that a device can know.
    virtual void traced(LaunchId launch, std::string_view symbol, const KernelRecord& seen) = 0;
  };

  struct Counted {
    Counters counters;
    Nanos time;
  };

  /// Later kernels of one count go uncounted.
  static constexpr std::size_t kMostCounted = 64;

  virtual ~Instruments() = default;

  /// Comes first, once, when a device is open.
  virtual void start_tracing(Listener& listener) = 0;
  /// Comes before a device's first kernel that matters.
  virtual DeviceRecord describe(int device) = 0;
  /// Hands over the kernels that have ended. It may slow the next launch by a millisecond.
  virtual void flush() = 0;
  /// The same as the process exits, when some kernels may never end.
  virtual void flush_last() = 0;

  /// Counts each kernel that this thread launches, and runs it once only. No other thread may
  /// launch any meanwhile.
  virtual void start_counting(int device) = 0;
  /// In the order of the launches.
  virtual std::vector<Counted> stop_counting(int device) = 0;
};

std::unique_ptr<Instruments> cupti_instruments();

}  // namespace offload::profile
