#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <thread>
#include <vector>

#include "device/device.hpp"
#include "device/units.hpp"

namespace offload {

/// Standing threads that help callers copy, since one core is far slower than the link.
///
/// Helpers only ever help: a caller works on its own batch too, and can finish it alone. So no
/// call waits for another, and none depends on a helper waking up.
class CopyPool : Immovable {
 public:
  class Batch;

  /// Runs first on each helper. One for which it returns false takes no work.
  using ThreadSetup = std::function<bool()>;

  CopyPool(unsigned helpers, const ThreadSetup& setup);
  ~CopyPool();

  /// Lets the helpers end, and does not wait for that. Callers then copy alone.
  void dismiss_helpers();

  [[nodiscard]] std::size_t helpers() const { return threads_.size(); }

 private:
  /// Where a batch offers its pieces. Tickets count on from one batch to the next, so a helper
  /// that holds a stale ticket number cannot claim anything with it.
  struct alignas(64) Lane {
    std::atomic<std::uint64_t> next_ticket;
    std::atomic<std::uint64_t> end_ticket;
    std::atomic<Batch*> batch;

    bool run_one_piece();
  };

  void help();
  bool run_one_piece(std::size_t& lane_index);
  [[nodiscard]] bool any_batch_open() const;
  void wake(std::size_t wanted);

  std::array<Lane, 8> lanes_;
  alignas(64) std::atomic<std::uint32_t> wake_count_;
  std::atomic<std::size_t> asleep_;
  std::atomic<bool> stopping_;
  std::vector<std::thread> threads_;
};

/// Numbered pieces of work, started in order. Only the thread that made it may call it.
class CopyPool::Batch : Immovable {
 public:
  /// Must not throw.
  using Work = std::function<void(std::size_t piece)>;

  /// Up to `helpers` sleeping threads are woken for it.
  Batch(CopyPool& pool, std::size_t pieces, std::size_t helpers, Work work);
  /// Drops the pieces that have not started, and waits for those that have.
  ~Batch();

  /// Allows the first `pieces` pieces to run.
  void release(std::size_t pieces);
  /// Runs one released piece on this thread, if any is left.
  bool run_one_piece() { return lane_->run_one_piece(); }
  /// How many pieces, counted from the first with no gap, are done.
  std::size_t finished();
  /// Releases every piece and returns when all are done.
  void run_all();

 private:
  friend struct Lane;

  void wait_for(std::size_t pieces);

  /// Serves when all the pool's lanes are taken; no helper sees it.
  Lane private_lane_;
  CopyPool& pool_;
  const std::size_t helpers_;
  const Work work_;
  std::vector<std::atomic<bool>> done_;
  Lane* lane_ = &private_lane_;
  std::uint64_t first_ticket_ = 0;
  std::size_t finished_ = 0;
  Clock::time_point last_wake_;
};

}  // namespace offload
