#pragma once

#include <cstddef>
#include <limits>
#include <optional>

#include "plan/lambda_model.hpp"
#include "plan/patience.hpp"

namespace offload {

/// How a call stands that is run in shards.
struct Progress {
  /// Its elements, those that nobody has begun, and the longest range of those that is on offer.
  std::size_t count = 0;
  std::size_t left = 0;
  std::size_t longest = 0;
  /// That range is the rest of what one of the JVM's workers is running.
  bool longest_has_worker = false;
  /// None, while the GPU has the call to itself.
  unsigned workers = 0;
  /// What the workers together take for an element. Zero if that is not known.
  Nanos per_element{};
  Nanos elapsed{};
  /// The GPUs that take shards.
  std::size_t gpus = 1;
  /// A search or a limit, which stops once it has enough.
  bool may_end_early = false;
};

/// What a shard took on the GPU.
struct ShardTimes {
  Demand demand;
  Phases phases{};
  std::size_t launches = 1;
  /// The share of the card's threads that a launch had, which may be over 1.
  double occupancy = 1;
};

/// Sizes one GPU's shards of one call: a small one first, which times it, and larger ones while it
/// leads. It assumes nothing of the card, and reads no clock.
class ShardPace {
 public:
  struct Order {
    /// Zero if nothing is worth taking now.
    std::size_t length = 0;
    /// For this long a worker with nothing else to do waits, before it takes the shard back.
    Nanos grace{};
  };

  Order next(const Progress& progress);

  /// For the shard that was last ordered.
  [[nodiscard]] Patience patience() const { return patience_; }

  /// `whole` is what the whole call would ask. Returns whether it is the longest shard so far.
  bool record_shard(const ShardTimes& shard, const Demand& whole, const Host& host);
  /// For a trap, a fault, or a launch that overran.
  void record_setback() { ++setbacks_in_a_row_; }
  /// For a shard that a watchdog would have ended.
  void record_too_long(std::size_t length);
  /// Returns whether a shorter shard may fit.
  bool record_lack_of_room(std::size_t length, std::size_t bytes);
  void note_watchdog() { has_watchdog_ = true; }
  /// The kernel updates what may be a progress counter.
  void note_counter() { counts_ = true; }

  /// From the longest shard so far. Zero if there is none.
  [[nodiscard]] Nanos kernel_time(std::size_t length) const;
  [[nodiscard]] Nanos shard_time(std::size_t length) const;

  [[nodiscard]] bool has_finished_a_shard() const { return measured_.has_value(); }
  [[nodiscard]] bool gives_up() const;

 private:
  /// A time that grows in step with a shard's length.
  struct Line {
    Nanos fixed;
    Nanos per_element;

    /// Through one time, of which a share grows with the length.
    static Line through(std::size_t length, Nanos time, double growing_share);
    [[nodiscard]] Nanos at(std::size_t length) const {
      return fixed + per_element * static_cast<double>(length);
    }
  };

  struct Measured {
    std::size_t length;
    Line kernel;
    /// The walk and the transfers.
    Line rest;
  };

  [[nodiscard]] std::size_t most_length(const Progress& progress) const;
  [[nodiscard]] Order alone(const Progress& progress, std::size_t most) const;
  [[nodiscard]] Order beside_jvm(const Progress& progress, std::size_t most) const;
  [[nodiscard]] Patience patience_for(std::size_t length, const Progress& progress) const;

  std::optional<Measured> measured_;
  std::size_t length_limit_ = std::numeric_limits<std::size_t>::max();
  std::size_t bytes_that_did_not_fit_ = std::numeric_limits<std::size_t>::max();
  bool has_watchdog_ = false;
  bool counts_ = false;
  Patience patience_;
  int setbacks_in_a_row_ = 0;
};

}  // namespace offload
