#include "keep/path_gate.hpp"

#include <chrono>

namespace offload {
namespace {

/// A path takes microseconds, and never blocks. But the report of the call before it may wait for
/// a lock that the waiter holds.
constexpr std::chrono::seconds kLongestWait(5);

}  // namespace

PathGate::Pass::Pass(PathGate& gate) : gate_(gate) {
  const std::scoped_lock lock(gate_.mutex_);
  number_ = ++gate_.issued_;
  gate_.passes_.insert(number_);
}

PathGate::Pass::~Pass() {
  const std::scoped_lock lock(gate_.mutex_);
  gate_.passes_.erase(number_);
  gate_.returned_.notify_all();
}

bool PathGate::has_passes() {
  const std::scoped_lock lock(mutex_);
  return !passes_.empty();
}

void PathGate::wait_for_passes() {
  std::unique_lock lock(mutex_);
  returned_.wait_for(lock, kLongestWait,
                     [&, last = issued_] { return passes_.empty() || *passes_.begin() > last; });
}

}  // namespace offload
