#pragma once

#include <chrono>
#include <span>

#include "monitor/drm_cards.hpp"
#include "monitor/nvml.hpp"
#include "offload/devices.hpp"

namespace offload::monitor {

struct Reading {
  std::chrono::system_clock::time_point time{};
  std::vector<Card> cards{};
  /// Why cards or readings are missing, each with its cure. Never empty if there is no card.
  std::vector<std::string> notes{};
};

/// Every card of the machine. Creates no CUDA context.
class Monitor {
 public:
  /// `cuda_devices` gives the cards their ordinals. With AMD's or Intel's cards this takes a
  /// quarter of a second, so that the first reading has rates too.
  Monitor(const Nvml& nvml, std::span<const DeviceInfo> cuda_devices,
          const std::filesystem::path& root);

  Reading read();

 private:
  struct NvidiaCard {
    Nvml::Handle handle;
    Card identity;
  };

  [[nodiscard]] Card read_nvidia(const NvidiaCard& known) const;
  [[nodiscard]] std::vector<std::string> notes_on(const std::vector<Card>& cards) const;

  const Nvml& nvml_;
  std::filesystem::path root_;
  std::vector<NvidiaCard> nvidia_cards_;
  DrmCards drm_cards_;
};

}  // namespace offload::monitor
