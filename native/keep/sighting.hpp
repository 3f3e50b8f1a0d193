#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "heap/shelf.hpp"
#include "keep/kept_data.hpp"

namespace offload {

/// What is remembered of an array or of some native memory that calls have met, and its copies on
/// the card. Thread-safe.
class Sighting : Immovable {
 public:
  /// A few of its values. They only foretell whether a copy would repay, and prove nothing.
  using Samples = std::array<std::uint64_t, 8>;

  /// During a pause, data that seems unchanged counts as new: a later call may keep it.
  enum class Outlook : std::uint8_t { kNew, kChanging, kUnchanged };

  /// For each call that meets it and finds no copy.
  Outlook note(const Samples& samples);
  /// When the call before the last met it.
  [[nodiscard]] Clock::time_point met_before() const;
  /// Whether a copy has just failed, or has not repaid.
  [[nodiscard]] bool is_paused() const;
  /// For more calls each time.
  void pause();

  /// By GraphForm::digest, for so many elements.
  [[nodiscard]] std::optional<GraphSize> size(std::size_t form, std::size_t reached) const;
  void note_size(std::size_t form, std::size_t reached, GraphSize size);

  std::shared_ptr<KeptData> find_copy(const std::function<bool(const KeptData&)>& serves);
  void add_copy(std::shared_ptr<KeptData> copy);
  /// For a call that has run on the copy.
  void note_use(const KeptData& copy);
  /// Pauses, if the copy has hardly been used.
  void drop_copy(const KeptData& copy);
  /// Moves out those that match. Returns whether any others are left.
  bool drop_copies(const std::function<bool(const KeptData&)>& matches,
                   std::vector<std::shared_ptr<KeptData>>& to);
  /// Forgets the copy, unless anyone but the caller is using it too. Returns whether it has.
  bool hand_over(const std::shared_ptr<KeptData>& copy);
  /// Of the copies that no call is using, the earliest time at which one was last found.
  [[nodiscard]] Clock::time_point longest_idle() const;
  /// Moves out those that no call is using, and that none has found after the cutoff.
  void release_copies(Clock::time_point cutoff, std::vector<std::shared_ptr<KeptData>>& to);

 private:
  struct Copy {
    std::shared_ptr<KeptData> data;
    int uses = 0;
    Clock::time_point last_found = Clock::now();
  };

  void pause_longer();

  mutable std::mutex mutex_;
  std::optional<Samples> samples_;
  Clock::time_point last_met_;
  Clock::time_point met_before_;
  int pause_ = 0;
  int next_pause_ = 0;
  std::map<std::size_t, std::pair<std::size_t, GraphSize>> sizes_;
  std::vector<Copy> copies_;
};

}  // namespace offload
