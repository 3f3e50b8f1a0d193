#include "plan/shard_pace.hpp"

#include <algorithm>

#include "plan/tuning.hpp"

namespace offload {
namespace {

double real(std::size_t count) { return static_cast<double>(count); }

std::size_t at_most(double wanted, std::size_t most) {
  return wanted < real(most) ? static_cast<std::size_t>(std::max(wanted, 0.0)) : most;
}

/// The share of a shard's transfers that is there for its own elements, and not for every shard.
double growing_share_of_transfers(const Demand& shard, const Demand& whole, const Host& host,
                                  Nanos taken) {
  const Nanos latency = taken < tuning::kSurelyTheLink ? Nanos() : tuning::kLaunchAndWait;
  const Nanos of_shard = LambdaModel::transfer_time(shard, host) - latency;
  if (whole.count <= shard.count || of_shard <= Nanos()) return 1;
  const double growth = (LambdaModel::transfer_time(whole, host) - latency) / of_shard - 1;
  return growth / (real(whole.count) / real(shard.count) - 1);
}

}  // namespace

ShardPace::Line ShardPace::Line::through(std::size_t length, Nanos time, double growing_share) {
  const Nanos growing = time * std::clamp(growing_share, 0.0, 1.0);
  return {time - growing, growing / real(length)};
}

ShardPace::Order ShardPace::next(const Progress& progress) {
  if (gives_up()) return {};
  const std::size_t most = most_length(progress);
  const Order order = progress.workers == 0 ? alone(progress, most) : beside_jvm(progress, most);
  patience_ = patience_for(order.length, progress);
  return order;
}

std::size_t ShardPace::most_length(const Progress& progress) const {
  const std::size_t first = std::max<std::size_t>(progress.count / tuning::kFirstShardDivisor, 1);
  // Each GPU leaves work to the others, so that they finish together.
  const std::size_t fair = std::max(progress.left / progress.gpus, first);
  const std::size_t most = std::min({progress.longest, length_limit_, fair});
  if (!measured_) return std::min(most, first);
  Nanos longest = has_watchdog_ ? Nanos(tuning::kLongestLaunchOnDisplay) / 4 : kForever;
  // A counter is no reason to leave the card half empty.
  if (counts_)
    longest =
        std::min(longest, std::max<Nanos>(tuning::kBetweenCounts, 2 * measured_->kernel.fixed));
  const double growth = std::clamp(longest / measured_->kernel.at(measured_->length), 1.0,
                                   real(tuning::kShardGrowth));
  return at_most(real(measured_->length) * growth, most);
}

/// Shards may have to be so short that the JVM would do better.
ShardPace::Order ShardPace::alone(const Progress& progress, std::size_t most) const {
  const std::size_t longest = std::min(progress.count, length_limit_);
  const bool trails =
      progress.per_element > Nanos() && shard_time(longest) > progress.per_element * real(longest);
  return trails ? Order() : Order{most, kForever};
}

ShardPace::Order ShardPace::beside_jvm(const Progress& progress, std::size_t most) const {
  // The rest of a worker's range has that one worker, whatever the others do.
  const bool one_worker = progress.longest_has_worker;
  const Nanos jvm_each = progress.per_element * (one_worker ? progress.workers : 1);
  const auto order = [&](std::size_t length) {
    return Order{length, std::max(shard_time(length) * tuning::kCover,
                                  jvm_each * real(length) * tuning::kGraceShare)};
  };
  if (!measured_) return order(std::min(most, (progress.longest + 1) / 2));
  const Nanos jvm_all = jvm_each * real(one_worker ? progress.longest : progress.left);
  const Line gpu{measured_->kernel.fixed + measured_->rest.fixed,
                 measured_->kernel.per_element + measured_->rest.per_element};

  std::size_t length = most;
  if (gpu.at(most) * tuning::kClearLead > jvm_each * real(most)) {
    length = at_most(
        (jvm_all - gpu.fixed * tuning::kCover) / (jvm_each + gpu.per_element * tuning::kCover),
        most);
  }
  // While shards still grow, it counts that the longest possible one would lead.
  const std::size_t judged = length == most ? std::min(progress.longest, length_limit_) : length;
  if (length == 0 || gpu.at(judged) >= jvm_each * real(judged)) return {};
  return order(length);
}

Patience ShardPace::patience_for(std::size_t length, const Progress& progress) const {
  if (!measured_) {
    // By then the JVM would have run this shard, and a good part of the rest.
    const Nanos jvm =
        progress.per_element * (real(length) + real(progress.left) / tuning::kClearLead);
    return {.launch = progress.per_element == Nanos() ? kForever : jvm + tuning::kOverrunSlack};
  }
  const double growth = std::max(real(length) / real(measured_->length), 1.0);
  const Nanos at_worst = measured_->kernel.at(measured_->length) * growth;
  // Elements differ, so this shard may rightly be far heavier than the last.
  const Nanos still_leading = progress.per_element * real(length) / tuning::kClearLead;
  return {.launch = std::max(at_worst * tuning::kOverrun, still_leading) + tuning::kOverrunSlack};
}

bool ShardPace::record_shard(const ShardTimes& shard, const Demand& whole, const Host& host) {
  setbacks_in_a_row_ = 0;
  bytes_that_did_not_fit_ = std::numeric_limits<std::size_t>::max();
  const std::size_t length = shard.demand.count;
  if (measured_ && length < measured_->length) return false;
  const Nanos kernel = whole_kernel_time(shard.phases, shard.launches);
  const Nanos rest = shard.demand.walk + Millis(shard.phases.upload_ms + shard.phases.download_ms);
  measured_ = {
      length, Line::through(length, kernel, shard.occupancy * tuning::kSaturatingDivisor),
      Line::through(length, rest, growing_share_of_transfers(shard.demand, whole, host, rest))};
  return true;
}

void ShardPace::record_too_long(std::size_t length) {
  record_setback();
  length_limit_ = length / tuning::kShardGrowth;
}

bool ShardPace::record_lack_of_room(std::size_t length, std::size_t bytes) {
  // What every shard needs in full does not shrink.
  const bool shrinks = bytes < bytes_that_did_not_fit_ - bytes_that_did_not_fit_ / 64;
  bytes_that_did_not_fit_ = bytes;
  length_limit_ = shrinks ? length / 2 : 0;
  return !gives_up();
}

Nanos ShardPace::kernel_time(std::size_t length) const {
  return measured_ ? measured_->kernel.at(length) : Nanos();
}

Nanos ShardPace::shard_time(std::size_t length) const {
  return measured_ ? measured_->kernel.at(length) + measured_->rest.at(length) : Nanos();
}

bool ShardPace::gives_up() const {
  return length_limit_ == 0 || setbacks_in_a_row_ >= tuning::kMostSetbacksInARow;
}

}  // namespace offload
