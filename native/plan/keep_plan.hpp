// The policy for keeping data on the card between calls, as pure functions.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "plan/lambda_model.hpp"

namespace offload {

/// The part of a call's Demand that is for some of its data.
struct Load {
  std::size_t bytes_up = 0;
  std::size_t bytes_down = 0;
  std::size_t arrays_up = 0;
  std::size_t arrays_down = 0;
  Nanos walk{};

  Load& operator+=(const Load& more);
};

/// What a call need not move, or later ones would not.
struct Staying {
  /// It is on the card already.
  Load there{};
  /// Inputs that an earlier call has met, and that seem unchanged; and those that none has.
  Load unchanged{};
  Load unknown{};
  /// Any other arrays, and the results.
  Load looping{};
  /// The same as `unchanged` and `unknown`, for inputs that the watch cannot prove unchanged, and
  /// why not.
  Load unprovable{};
  const std::string* obstacle = nullptr;
  /// Of the copies that have just proved to be rewritten or moved.
  std::size_t lost_bytes = 0;
  /// Whether the call's results could stay, if its thread's next steps allow.
  bool can_defer = false;
};

/// How much a call leaves on the card. Each includes the one before.
enum class Keep : std::uint8_t { kWhatIsThere, kInputs, kResults };

/// What is remembered of a site's attempts.
struct KeepHistory {
  /// What keeping has saved, less what it has cost.
  Nanos balance{};
  /// What the site's calls have taken on each side; and what they must have before the next
  /// deferral.
  Nanos jvm_total{};
  Nanos gpu_total{};
  Nanos defers_from{};
  /// A look-ahead has reached the next call, and none has failed at once since.
  bool loops = false;
  /// Why the last has not.
  std::string obstacle{};
  /// What has ended the last deferral, if that had only a few calls.
  std::string early_end{};
  int look_aheads_in_vain = 0;
  int calls_without_look_ahead = 0;
  /// The looks in a row at which the JVM won only since the data was new.
  int hopes_in_vain = 0;
};

/// For the later calls of a loop that keeps so much. `whole` is for a call that keeps nothing.
Demand steady_demand(Demand whole, const Staying& staying, Keep keep);
/// The same if all turns out well.
Demand hoped_demand(const Demand& whole, const Staying& staying);

/// As much as the site can afford to try. A call that is forced can afford all.
Keep choose_keep(const KeepHistory& history, const Staying& staying, const Host& host,
                 bool is_forced);

/// For each review. The host has paid for the watch with a fault on each page that it has written.
void record_losses(KeepHistory& history, const Staying& staying);

/// Whether a call that could defer its results is to find out, as it returns, if it may.
bool asks_for_look_ahead(KeepHistory& history);
void record_look_ahead(KeepHistory& history, const std::string* obstacle);
/// For a deferral that has lasted for so many calls. Its obstacle is empty unless a look-ahead has
/// ended it.
void record_deferral(KeepHistory& history, std::size_t calls, Nanos gain, bool is_lost,
                     std::string obstacle);

/// The back-off after a look that took `spent`, at a call which the GPU would win if its data
/// stayed.
Nanos back_off_while_hoping(KeepHistory& history, Nanos spent);

/// What it takes to end a deferral, and to open the next. `write_back` is what the thread's last
/// ones suggest, or zero.
Nanos cost_of_leaving(std::size_t deferred_bytes, const Host& host, Nanos write_back);
Nanos time_between_write_backs(std::size_t deferred_bytes);

}  // namespace offload
