#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "keep/held_data.hpp"
#include "keep/kept_store.hpp"
#include "keep/shared_history.hpp"
#include "plan/recent.hpp"

namespace offload {

/// One thread's results that stay on the card, from the call that opens it until it is settled.
///
/// In between, the thread runs only what a look-ahead has followed. So its copies need no watch,
/// and every write of the host's is known. If the card loses them, the heap is put back as it was
/// at the last write-back, and the JVM runs the *logged* calls again, with those writes between.
class Deferral : Immovable {
 public:
  /// Follows the thread to its next call. Returns why it cannot, if so.
  using LookAhead = std::function<std::optional<std::string>(PathObserver&)>;

  explicit Deferral(KeptStore& store) : store_(store), heap_(store.heap()) {}

  /// Even if its copies are lost.
  [[nodiscard]] bool is_open() const { return opener_ != nullptr; }
  [[nodiscard]] bool is_lost() const { return is_lost_; }
  /// The calls since the last write-back that have written to its copies.
  [[nodiscard]] std::size_t logged_calls() const { return logged_calls_; }
  [[nodiscard]] std::span<const HeldData> held() const { return held_; }
  [[nodiscard]] std::size_t deferred_bytes() const;
  /// For so many deferred bytes. Zero before the thread's first.
  [[nodiscard]] Nanos expected_write_back(std::size_t bytes) const;

  /// What it gains or loses goes to the history. The heap has so much room for what it keeps alive.
  void open(std::shared_ptr<SharedKeepHistory> opener, std::size_t free_heap);
  /// For a copy that is up to date. With a width, kernels may write it, and no other thread may
  /// have it. Returns false if there is no room for that.
  [[nodiscard]] bool hold(const std::shared_ptr<KeptData>& copy, const Runtime::Lease& lease,
                          std::size_t written_width = 0);
  /// For one that is not deferred.
  void release(const KeptData& copy);

  /// Precedes a call, and sends what the host has written since the last. Returns false if the
  /// copies are lost.
  [[nodiscard]] bool resume();
  /// These two surround a kernel that writes to the copies, which are lost unless it ends well.
  void begin_writing() { is_lost_ = true; }
  void end_writing();
  /// For a call that has ended on the card, and has made an array of so many bytes.
  void note_call(Nanos gain, std::size_t made_bytes);

  /// Precedes the return from a call. The deferral stays open if the thread is sure to reach
  /// another, and is otherwise settled. Returns false if the copies are lost.
  [[nodiscard]] bool go_on(const LookAhead& look_ahead);
  /// Whatever settles it if the heap runs out. It is dropped as the deferral closes.
  [[nodiscard]] std::shared_ptr<void>& error_watch() { return error_watch_; }
  /// For the thread as it reaches that call.
  void arrive() { pass_.reset(); }
  /// Writes back, and closes. Returns false, and stays open, if the copies are lost. That may be
  /// done anywhere on the thread's path.
  [[nodiscard]] bool settle();

  // After a loss: `rewind`, and for each logged call the JVM's run and `redo_writes`, and `close`.
  void rewind() noexcept;
  /// Those of the host that followed the logged call with this number.
  void redo_writes(std::size_t call) noexcept;
  void close();
  /// Closes one that has had no call.
  void abandon();

 private:
  class Exchange;

  /// An element that the host has, and the card must get.
  struct Patch {
    std::unique_ptr<Anchor> array;
    compiler::Type type;
    std::size_t offset;
    DevicePointer in_copy;
    /// Null unless it is deferred.
    DevicePointer in_on_heap;
  };

  struct HostWrite {
    /// The logged calls that precede it.
    std::size_t calls;
    std::unique_ptr<SavedPlace> place;
  };

  /// Runs `action` with the copies' GPU. Returns false, and loses them, if anything fails.
  bool on_card(const std::function<void(GpuContext&)>& action);
  [[nodiscard]] bool write_back_is_due() const;
  bool write_back_all();
  void release_unused();

  KeptStore& store_;
  KeptHeap& heap_;
  std::shared_ptr<SharedKeepHistory> opener_;
  bool is_lost_ = false;
  std::vector<HeldData> held_;
  std::vector<Patch> patches_;
  std::optional<PathGate::Pass> pass_;
  /// In nanoseconds for each deferred byte.
  Recent<3> write_backs_;

  // Since the last write-back.
  std::size_t logged_calls_ = 0;
  std::vector<HostWrite> host_writes_;
  Clock::time_point since_;
  /// See PathObserver::freeze.
  bool has_frozen_ = false;
  /// Of the heap, which the log may be keeping alive; and how much of that is allowed.
  std::size_t retained_bytes_ = 0;
  std::size_t most_retained_ = 0;

  // Since it was opened.
  std::size_t calls_ = 0;
  Nanos gain_{};
  std::string last_obstacle_;
  std::shared_ptr<void> error_watch_;
};

}  // namespace offload
