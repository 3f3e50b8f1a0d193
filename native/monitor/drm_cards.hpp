#pragma once

#include <future>

#include "monitor/drm_clients.hpp"

namespace offload::monitor {

/// The cards of the kernel's amdgpu, i915 and xe drivers, from sys/ and proc/ under a root folder.
class DrmCards {
 public:
  explicit DrmCards(const std::filesystem::path& root, const TimeSource& now = Clock::now)
      : root_(root), now_(now), clients_(root, now) {}

  /// Looks for the cards anew. Each keeps its index, from 0, however the others come and go.
  /// Readings that are rates cover the time since the call before, and are absent in the first.
  std::vector<Card> read();
  /// Whether the last reading took in every process on the machine.
  [[nodiscard]] bool saw_every_process() const { return clients_.complete(); }

 private:
  struct Files;

  /// What is kept of a card from one reading to the next.
  struct Kept {
    unsigned index = 0;
    std::optional<std::uint64_t> microjoules{};
    Clock::time_point microjoules_read{};
    std::optional<PcieTraffic> traffic{};
    std::future<PcieTraffic> next_traffic{};
  };

  static void read_amd(const Files& files, Kept& kept, Card& card);
  void read_intel(const Files& files, Kept& kept, Card& card) const;

  std::filesystem::path root_;
  TimeSource now_;
  DrmClients clients_;
  /// By PCI address.
  std::map<std::string, Kept> kept_;
};

}  // namespace offload::monitor
