#include "runtime/shard_flow.hpp"

#include <algorithm>
#include <utility>

#include "transfer/pipeline.hpp"

namespace offload {

ShardFlow::ShardFlow(GpuContext::Workspace& workspace, std::size_t shards, Stages stages)
    : workspace_(workspace), shards_(shards), stages_(std::move(stages)) {
  ends_.reserve(shards);
}

void ShardFlow::drain() {
  for (std::size_t slot = 0; slot < std::min(shards_, kSlots); ++slot) {
    wait_for(queue_of(slot), queue_of(slot).mark());
  }
}

bool ShardFlow::start_next() {
  if (all_started()) return false;
  const std::size_t shard = ends_.size();
  if (stages_.may_start ? !stages_.may_start(shard) : shard >= finished_ + kSlots) return false;
  ends_.push_back(stages_.start(queue_of(shard), shard));
  return true;
}

bool ShardFlow::finish_next() {
  if (finished_ == ends_.size() || !queue_of(finished_).reached(ends_[finished_])) return false;
  if (stages_.finish) stages_.finish(queue_of(finished_), finished_);
  ++finished_;
  return true;
}

}  // namespace offload
