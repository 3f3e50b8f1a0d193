#include "transfer/copy_pool.hpp"

#include <algorithm>
#include <system_error>
#include <utility>

#include "device/host_os.hpp"
#include "plan/tuning.hpp"
#include "transfer/spin_wait.hpp"

namespace offload {

CopyPool::CopyPool(unsigned helpers, const ThreadSetup& setup) {
  threads_.reserve(helpers);
  try {
    while (threads_.size() < helpers) {
      threads_.emplace_back([this, setup] {
        os::name_this_thread("offload-copy");
        if (!setup || setup()) help();
      });
    }
  } catch (const std::system_error&) {  // NOLINT(bugprone-empty-catch)
    // At the process's thread limit, fewer helpers are slower but still right.
  }
}

CopyPool::~CopyPool() {
  dismiss_helpers();
  for (std::thread& thread : threads_) thread.join();
}

void CopyPool::dismiss_helpers() {
  stopping_ = true;
  ++wake_count_;
  os::wake(wake_count_, static_cast<unsigned>(helpers()));
}

void CopyPool::help() {
  SpinWait idle;
  std::size_t lane_index = 0;
  while (true) {
    const std::uint32_t wakes_seen = wake_count_;
    if (stopping_) return;
    if (run_one_piece(lane_index)) {
      idle.reset();
    } else if (idle.waited() <
               (any_batch_open() ? tuning::kPollWhileOpen : tuning::kPollWhenIdle)) {
      idle.pause();
    } else {
      ++asleep_;
      os::sleep_on(wake_count_, wakes_seen);
      --asleep_;
      idle.reset();
    }
  }
}

bool CopyPool::run_one_piece(std::size_t& lane_index) {
  // Taking the lanes in turn shares the helpers fairly among concurrent calls.
  for (std::size_t tried = 0; tried < lanes_.size(); ++tried) {
    lane_index = (lane_index + 1) % lanes_.size();
    if (lanes_.at(lane_index).run_one_piece()) return true;
  }
  return false;
}

bool CopyPool::any_batch_open() const {
  return std::ranges::any_of(lanes_, [](const Lane& lane) { return lane.batch != nullptr; });
}

void CopyPool::wake(std::size_t wanted) {
  const std::size_t awake = helpers() - asleep_;
  wanted = std::min(wanted, helpers());
  if (awake >= wanted) return;
  ++wake_count_;
  os::wake(wake_count_, static_cast<unsigned>(wanted - awake));
}

bool CopyPool::Lane::run_one_piece() {
  std::uint64_t ticket = next_ticket;
  do {
    if (ticket >= end_ticket) return false;
  } while (!next_ticket.compare_exchange_weak(ticket, ticket + 1));
  // The batch outlives every piece that was claimed from it.
  Batch& owner = *batch;
  const std::size_t piece = ticket - owner.first_ticket_;
  owner.work_(piece);
  owner.done_[piece].store(true, std::memory_order_release);
  return true;
}

CopyPool::Batch::Batch(CopyPool& pool, std::size_t pieces, std::size_t helpers, Work work)
    : pool_(pool), helpers_(helpers), work_(std::move(work)), done_(pieces) {
  private_lane_.batch = this;
  if (helpers == 0) return;
  for (Lane& lane : pool.lanes_) {
    Batch* vacant = nullptr;
    if (lane.batch.compare_exchange_strong(vacant, this)) {
      lane_ = &lane;
      first_ticket_ = lane.end_ticket;
      return;
    }
  }
}

CopyPool::Batch::~Batch() {
  wait_for(lane_->next_ticket.exchange(lane_->end_ticket) - first_ticket_);
  lane_->batch = nullptr;
}

void CopyPool::Batch::release(std::size_t pieces) {
  lane_->end_ticket = first_ticket_ + pieces;
  if (lane_ == &private_lane_ || Clock::now() - last_wake_ < tuning::kWakeLatency) return;
  pool_.wake(helpers_);
  last_wake_ = Clock::now();
}

std::size_t CopyPool::Batch::finished() {
  while (finished_ < done_.size() && done_[finished_].load(std::memory_order_acquire)) ++finished_;
  return finished_;
}

void CopyPool::Batch::run_all() {
  release(done_.size());
  while (run_one_piece()) {
  }
  wait_for(done_.size());
}

void CopyPool::Batch::wait_for(std::size_t pieces) {
  for (SpinWait wait; finished() < pieces;) wait.pause();
}

}  // namespace offload
