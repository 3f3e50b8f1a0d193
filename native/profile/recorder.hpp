#pragma once

#include <atomic>
#include <filesystem>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <shared_mutex>

#include "profile/instruments.hpp"
#include "profile/kernel_log.hpp"
#include "profile/work.hpp"

namespace offload::profile {

/// Records the kernels of calls that have an id, and decides which of them are counted. Trouble
/// with the instruments becomes a note, and never reaches a call.
class Recorder final : public Watcher, Instruments::Listener {
 public:
  Recorder(const std::filesystem::path& folder, bool counters,
           std::unique_ptr<Instruments> instruments)
      : log_(folder), instruments_(std::move(instruments)), counters_work_(counters) {}

  std::unique_ptr<Watch> watch(int device, const Work& work, CallScope* call) override;
  /// Writes the kernels that have ended, before the process exits.
  void flush() noexcept;

 private:
  class WatchedWork;

  /// The calls of one kernel or lambda from one line.
  struct Site {
    std::size_t calls = 0;
    std::size_t largest_counted = 0;
  };

  void launching(Instruments::LaunchId launch, std::string_view symbol,
                 std::optional<int> local_bytes) override;
  void launched() override;
  void traced(Instruments::LaunchId launch, std::string_view symbol,
              const KernelRecord& seen) override;

  /// Returns whether the device's kernels are being traced.
  bool trace(int device);
  bool due_for_counting(const std::string& site, const Work& work);
  /// Runs `action`, and returns whether it worked. If not, it notes `loss` and the cause.
  template <class Action>
  bool attempt(std::string_view loss, const Action& action) noexcept;

  static thread_local WatchedWork* this_threads_work;

  KernelLog log_;
  const std::unique_ptr<Instruments> instruments_;
  std::atomic<bool> tracing_;
  std::atomic<bool> counters_work_;

  std::mutex mutex_;
  bool tried_tracing_ = false;
  std::set<int> described_;
  std::map<std::pair<std::string, std::string>, Site> sites_;

  /// Counted work has the GPUs to itself. The turnstile keeps other work from starving it.
  std::mutex turnstile_;
  std::shared_mutex gpus_;
};

}  // namespace offload::profile
