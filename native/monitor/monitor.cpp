#include "monitor/monitor.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "monitor/system_files.hpp"

namespace offload::monitor {

Monitor::Monitor(const Nvml& nvml, std::span<const DeviceInfo> cuda_devices,
                 const std::filesystem::path& root)
    : nvml_(nvml), root_(root), drm_cards_(root) {
  const auto add = [&](Nvml::Handle handle) -> Card& {
    nvidia_cards_.push_back({handle, nvml.identity(handle)});
    nvidia_cards_.back().identity.index = static_cast<unsigned>(nvidia_cards_.size() - 1);
    return nvidia_cards_.back().identity;
  };
  for (Nvml::Handle handle : nvml.cards()) add(handle);
  const bool listed = !nvidia_cards_.empty();

  for (const DeviceInfo& device : cuda_devices) {
    if (!listed) {
      Card& card = add(nullptr);
      card.name = device.name;
      card.uuid = device.uuid;
    }
    const std::string uuid =
        nvml.identity(nvml.card_of(nvml.find(device.uuid))).uuid.value_or(device.uuid);
    for (auto& [handle, card] : nvidia_cards_) {
      if (card.uuid == uuid && !card.cuda_index) card.cuda_index = device.index;
    }
  }
  if (!drm_cards_.read().empty()) std::this_thread::sleep_for(std::chrono::milliseconds(250));
}

Card Monitor::read_nvidia(const NvidiaCard& known) const {
  Card card = known.identity;
  card.vitals = nvml_.vitals(known.handle);
  card.traffic = nvml_.traffic(known.handle);
  card.processes = nvml_.processes(known.handle);
  if (card.processes) {
    for (Process& process : *card.processes) process.name = nvidia_process_name(root_, process.pid);
  }
  return card;
}

Reading Monitor::read() {
  Reading reading{.time = std::chrono::system_clock::now()};
  // Side by side, as each waits while its traffic is counted.
  std::vector<std::future<Card>> pending(nvidia_cards_.size());
  std::ranges::transform(nvidia_cards_, pending.begin(), [this](const NvidiaCard& known) {
    return std::async(std::launch::async, &Monitor::read_nvidia, this, std::cref(known));
  });
  reading.cards = drm_cards_.read();
  for (Card& card : reading.cards) card.index += static_cast<unsigned>(pending.size());
  for (std::future<Card>& card : pending) reading.cards.push_back(card.get());
  std::ranges::sort(reading.cards, {}, &Card::index);
  reading.notes = notes_on(reading.cards);
  return reading;
}

std::vector<std::string> Monitor::notes_on(const std::vector<Card>& cards) const {
  const std::string& problem = nvml_.problem();
  if (cards.empty()) {
    return {fmt::format(
        "no GPU was found. NVIDIA: {}. AMD and Intel: {} has no card of the amdgpu, i915 or xe "
        "driver; load the one for yours",
        problem.empty() ? "the driver finds no card; check nvidia-smi, and give a container the "
                          "GPU with --gpus"
                        : problem,
        (root_ / "sys/class/drm").string())};
  }
  std::vector<std::string> notes;
  // A machine with no trace of NVIDIA's driver does not miss it.
  if (!problem.empty() && (nvml_.found() || !nvidia_cards_.empty())) notes.push_back(problem);
  if (cards.size() > nvidia_cards_.size() && !drm_cards_.saw_every_process()) {
    notes.emplace_back(
        "not every process can be read, so Intel's load is N/A and AMD's and Intel's processes "
        "may be missing; run as root, outside a container");
  }
  return notes;
}

}  // namespace offload::monitor
