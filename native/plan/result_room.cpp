#include "plan/result_room.hpp"

#include <algorithm>
#include <bit>
#include <utility>

#include "device/units.hpp"
#include "plan/tuning.hpp"

namespace offload {
namespace {

constexpr std::size_t kGrowth = 4;

double for_each(std::size_t bytes, std::size_t count) {
  return static_cast<double>(bytes) / static_cast<double>(std::max<std::size_t>(count, 1));
}

}  // namespace

std::size_t ResultRoom::expected_bytes(std::size_t count) const {
  const double most =
      bytes_per_element_ ? 2 * tuning::kMostResultRoom : tuning::kMostFirstResultRoom;
  return static_cast<std::size_t>(std::min(
      bytes_per_element_.value_or(tuning::kFirstResultBytes) * static_cast<double>(count), most));
}

std::size_t ResultRoom::bytes(std::size_t count) const {
  const std::size_t expected = expected_bytes(count);
  const std::size_t wanted =
      std::max(expected + (bytes_per_element_ ? expected / 8 : 0), tuning::kLeastResultRoom);
  // Few sizes, so that the pools' blocks fit the next call too.
  return round_up(wanted, std::bit_floor(wanted) / 4);
}

/// Shortlist.java relies on there being no shorter length that gives as few stretches.
std::size_t ResultRoom::stretch(std::size_t count) const {
  const std::size_t usual = std::min(count / tuning::kUsualStretch, tuning::kMostStretches);
  const std::size_t stretches = std::max(usual / thinning_, tuning::kFewestStretches);
  return std::max<std::size_t>(
      divide_up(count, std::max<std::size_t>(stretches / stretch_factor_, 1)), 1);
}

void ResultRoom::record_use(std::size_t count, std::size_t used) {
  // Calls differ, and one that overflows runs twice.
  bytes_per_element_ = std::max(for_each(used, count), bytes_per_element_.value_or(0) * 3 / 4);
}

void ResultRoom::record_containers(std::size_t count, std::size_t used, Nanos kernel) {
  record_use(count, used);
  const double each = for_each(used, count);
  const std::optional<double> before = std::exchange(bytes_before_thinning_, std::nullopt);
  if (before && each > *before * 3 / 4) {
    // The bytes are the elements' own.
    thinning_ /= 2;
    is_thinning_in_vain_ = true;
  } else if (!is_thinning_in_vain_ && count / stretch(count) >= 2 * tuning::kFewestStretches &&
             tuning::kTimePerContainerByte * static_cast<double>(used) > kernel) {
    thinning_ *= 2;
    bytes_before_thinning_ = each;
  }
}

void ResultRoom::record_overflow(std::size_t count, std::size_t wanted, bool has_containers) {
  const std::size_t more = std::max(kGrowth * bytes(count), wanted);
  const bool is_excessive =
      more > std::max(tuning::kMostFirstResultRoom, tuning::kMostContainerBytes * count);
  if (has_containers && is_excessive &&
      divide_up(count, stretch(count)) > tuning::kUsualStretch * kGrowth) {
    stretch_factor_ *= kGrowth;
  } else {
    bytes_per_element_ = for_each(more, count);
  }
}

}  // namespace offload
