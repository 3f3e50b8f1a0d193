#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <string>

#include "keep/path_gate.hpp"
#include "keep/sighting.hpp"
#include "runtime/runtime.hpp"

namespace offload {

/// What gpu.keep allows.
struct KeepModes {
  bool inputs = true;
  bool results = true;
};

/// All that calls have met and may meet again. Its copies lie on one GPU, give way to whatever else
/// needs that, and go once they are idle. It must outlive its runtime's threads. Thread-safe.
class KeptStore : Immovable {
 public:
  enum class Kind : std::uint8_t { kArray, kNativeMemory, kGraph };

  KeptStore(Runtime& runtime, KeptHeap& heap, KeepModes modes)
      : runtime_(runtime), heap_(heap), modes_(modes) {}

  [[nodiscard]] Runtime& runtime() { return runtime_; }
  [[nodiscard]] KeptHeap& heap() { return heap_; }
  [[nodiscard]] KeepModes modes() const { return modes_; }
  [[nodiscard]] PathGate& paths() { return paths_; }

  /// Why the watch cannot prove such data unchanged, and the cure. Null if it can.
  [[nodiscard]] const std::string* obstacle(Kind kind);
  [[nodiscard]] PageWatch& watch();

  /// These give null if too much is remembered already. Objects with one identity hash share a
  /// sighting: even a weak reference would keep G1 from freeing a large array early.
  std::shared_ptr<Sighting> sighting_of(Handle object);
  std::shared_ptr<Sighting> sighting_of(std::span<std::byte> memory);

  /// The GPU that has the copies. The first use chooses and opens it, and so does the first after
  /// its loss. Throws DeviceError.
  Runtime::Lease lease();
  /// False if that much could never be kept.
  [[nodiscard]] bool may_fit(std::size_t bytes) const;
  /// Whether a copy of this size would leave room for calls. If need be, those go that have lain
  /// unused since the cutoff, the oldest first.
  [[nodiscard]] bool make_room(const Runtime::Lease& lease, std::size_t bytes,
                               Clock::time_point cutoff = Clock::now());

 private:
  struct Entry {
    /// Zero for an object.
    std::size_t native_bytes = 0;
    Clock::time_point last_seen{};
    std::shared_ptr<Sighting> sighting = std::make_shared<Sighting>();
  };

  std::shared_ptr<Sighting> find_or_add(std::uintptr_t key, std::size_t native_bytes);
  // These two need a thread of the JVM's.
  /// Forgets the copies of collected objects, and all that was last seen before the cutoff.
  void sweep(Clock::time_point cutoff);
  /// Returns whether there were any.
  bool release_copies(Clock::time_point cutoff);
  [[nodiscard]] Clock::time_point longest_idle();
  void sweep_when_idle();

  Runtime& runtime_;
  KeptHeap& heap_;
  const KeepModes modes_;
  PathGate paths_;

  std::once_flag opening_watch_;
  std::optional<PageWatch> watch_;

  std::mutex mutex_;
  /// By identity hash, or by address.
  std::multimap<std::uintptr_t, Entry> entries_;
  Clock::time_point next_sweep_;
  bool will_sweep_ = false;
  std::optional<int> device_;
};

}  // namespace offload
