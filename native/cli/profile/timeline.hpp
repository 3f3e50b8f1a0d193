#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "profile/records.hpp"

namespace offload::cli::profiling {

/// How many calls a timeline shows, and how many kernels.
inline constexpr std::size_t kMostEvents = 20'000;

/// Keeps the longest of the records that it is given.
template <class Record>
class LongestEvents {
 public:
  struct Event {
    Record record;
    /// A CallSite's id.
    std::size_t site;
    /// For a call, an index of Report::jvms; for a kernel, of Report::devices.
    std::size_t owner;
  };

  void add(Event event) {
    ++given_;
    if (kept_.size() == kMostEvents) {
      if (duration(event) <= duration(kept_.front())) return;
      std::ranges::pop_heap(kept_, std::greater(), duration);
      kept_.pop_back();
    }
    kept_.push_back(std::move(event));
    std::ranges::push_heap(kept_, std::greater(), duration);
  }

  /// In no particular order.
  [[nodiscard]] const std::vector<Event>& kept() const { return kept_; }
  [[nodiscard]] std::size_t given() const { return given_; }

 private:
  static std::int64_t duration(const Event& event) { return event.record.ns; }

  std::vector<Event> kept_;
  std::size_t given_ = 0;
};

struct Timeline {
  LongestEvents<profile::CallRecord> calls;
  LongestEvents<profile::KernelRecord> kernels;
};

}  // namespace offload::cli::profiling
