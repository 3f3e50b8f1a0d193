#include "monitor/drm_cards.hpp"

#include <cmath>
#include <sstream>
#include <utility>

#include "monitor/system_files.hpp"

namespace offload::monitor {
namespace {

constexpr double kMillion = 1e6;

/// The starred line of a list such as "0: 500Mhz\n1: 2100Mhz *".
std::optional<unsigned> starred_mhz(const std::filesystem::path& file) {
  for (const auto& [level, text] : pairs_in(file_text(file), ':')) {
    if (text.find('*') != std::string::npos) {
      return number_in<unsigned>(text.substr(0, text.find('M')));
    }
  }
  return std::nullopt;
}

/// Takes a second. The driver counts packets, and knows only the largest size that they can have.
PcieTraffic amd_traffic(const std::filesystem::path& file) {
  std::istringstream words(file_text(file));
  const auto next = [&] {
    std::string word;
    words >> word;
    return number_in<std::uint32_t>(word);  // A direction that is not counted reads 2^64 - 1.
  };
  const auto received = next();
  const auto sent = next();
  const auto bytes = [size = next().value_or(0)](std::optional<std::uint64_t> packets) {
    return packets && size > 0 ? std::optional(*packets * size) : std::nullopt;
  };
  return {.received = bytes(received), .sent = bytes(sent)};
}

void drop_rocm_loads(const DrmClients& clients, Card& card) {
  if (!card.processes) return;
  for (Process& process : *card.processes) {
    if (clients.uses_rocm(process.pid)) process.load_percent.reset();
  }
}

}  // namespace

struct DrmCards::Files {
  explicit Files(const std::filesystem::path& folder)
      : card(folder),
        device(folder / "device"),
        uevent(pairs_in(file_text(device / "uevent"), '=')) {
    // i915 has further ones, each for a part of the card.
    for (const std::string& name : names_in(device / "hwmon")) {
      const auto sensors = device / "hwmon" / name;
      if (file_text(sensors / "name") == uevent["DRIVER"]) hwmon = sensors;
    }
  }

  /// The first of these hwmon files that can be read: which ones a card has depends on its chip.
  template <class Number>
  [[nodiscard]] std::optional<Number> sensor(std::initializer_list<const char*> names) const {
    if (hwmon.empty()) return std::nullopt;
    for (const char* name : names) {
      if (const auto number = number_in<Number>(file_text(hwmon / name))) return number;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<double> watts(std::initializer_list<const char*> names) const {
    const auto microwatts = sensor<std::uint64_t>(names);
    return microwatts ? std::optional(static_cast<double>(*microwatts) / kMillion) : std::nullopt;
  }

  /// The first that is in force: 0 means that it is not.
  [[nodiscard]] std::optional<double> limit(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const auto found = watts({name}); found > 0.0) return found;
    }
    return std::nullopt;
  }

  /// AMD's edge or else junction; i915's only sensor; xe's package.
  [[nodiscard]] std::optional<double> celsius() const {
    const auto millidegrees = sensor<int>({"temp1_input", "temp2_input"});
    return millidegrees ? std::optional(*millidegrees / 1000.0) : std::nullopt;
  }

  [[nodiscard]] std::optional<unsigned> amd_mhz(const char* name, const char* levels) const {
    const auto hertz = sensor<std::uint64_t>({name});
    if (!hertz) return starred_mhz(device / levels);
    return std::lround(static_cast<double>(*hertz) / kMillion);
  }

  /// Reading a sensor would wake the card, and a loop would keep it awake.
  [[nodiscard]] bool asleep() const {
    return file_text(device / "power/runtime_status") == "suspended";
  }

  std::filesystem::path card;
  std::filesystem::path device;
  std::map<std::string, std::string> uevent;
  std::filesystem::path hwmon;
};

void DrmCards::read_amd(const Files& files, Kept& kept, Card& card) {
  Vitals& vitals = card.vitals;
  vitals = {.memory_used_bytes = number_in(file_text(files.device / "mem_info_vram_used")),
            .memory_total_bytes = number_in(file_text(files.device / "mem_info_vram_total"))};
  if (vitals.memory_total_bytes == 0U) vitals = {};
  if (files.asleep()) return;
  const auto busy = number_in<unsigned>(file_text(files.device / "gpu_busy_percent"));
  if (busy <= 100U) vitals.load_percent = busy;
  vitals.temperature_celsius = files.celsius();
  vitals.power_watts = files.watts({"power1_average", "power1_input"});
  vitals.power_limit_watts = files.limit({"power1_cap"});
  vitals.core_mhz = files.amd_mhz("freq1_input", "pp_dpm_sclk");
  vitals.memory_mhz = files.amd_mhz("freq2_input", "pp_dpm_mclk");

  // On a thread of its own, so as not to hold up a loop: only the first figure is waited for.
  if (kept.next_traffic.valid() &&
      (!kept.traffic || kept.next_traffic.wait_for(Millis(0)) == std::future_status::ready)) {
    kept.traffic = kept.next_traffic.get();
  }
  if (!kept.next_traffic.valid()) {
    kept.next_traffic = std::async(std::launch::async, amd_traffic, files.device / "pcie_bw");
  }
  card.traffic = kept.traffic.value_or(PcieTraffic());
}

void DrmCards::read_intel(const Files& files, Kept& kept, Card& card) const {
  const auto earlier = std::exchange(kept.microjoules, std::nullopt);
  if (files.asleep()) return;
  Vitals& vitals = card.vitals;
  vitals.temperature_celsius = files.celsius();
  // Channel 1 is the card, and xe's channel 2 the package. A cap is its limit for bursts.
  vitals.power_limit_watts = files.limit({"power1_max", "power2_max", "power1_cap", "power2_cap"});
  kept.microjoules = files.sensor<std::uint64_t>({"energy1_input", "energy2_input"});
  const Clock::time_point now = now_();
  const std::chrono::duration<double, std::micro> passed =
      now - std::exchange(kept.microjoules_read, now);
  if (earlier && kept.microjoules && *kept.microjoules >= *earlier && passed.count() > 0) {
    vitals.power_watts = static_cast<double>(*kept.microjoules - *earlier) / passed.count();
  }
  vitals.core_mhz = number_in<unsigned>(file_text(files.uevent.at("DRIVER") == "xe"
                                                      ? files.device / "tile0/gt0/freq0/act_freq"
                                                      : files.card / "gt_act_freq_mhz"));
}

std::vector<Card> DrmCards::read() {
  std::vector<Card> cards;
  for (const std::string& name : names_in(root_ / "sys/class/drm")) {
    // Not renderD128, nor a connector such as card0-DP-1.
    if (!name.starts_with("card") || !number_in(name.substr(4))) continue;
    Files files(root_ / "sys/class/drm" / name);
    const std::string driver = files.uevent["DRIVER"];
    const std::string address = files.uevent["PCI_SLOT_NAME"];
    if (driver != "amdgpu" && driver != "i915" && driver != "xe") continue;
    if (cards.empty()) clients_.sample();

    const auto next_index = static_cast<unsigned>(kept_.size());
    Kept& kept = kept_.try_emplace(address, Kept{.index = next_index}).first->second;
    DrmUsage usage = clients_.usage(address, names_in(files.device / "drm"));
    Card card{.index = kept.index,
              .vendor = driver == "amdgpu" ? "AMD" : "Intel",
              .pci_address = address,
              .processes = std::move(usage.processes)};
    const std::string product = file_text(files.device / "product_name");
    card.name = product.empty() ? card.vendor + ' ' + files.uevent["PCI_ID"] : product;
    if (driver == "amdgpu") {
      read_amd(files, kept, card);
      drop_rocm_loads(clients_, card);
    } else {
      card.vitals = {.load_percent = usage.load_percent,
                     .memory_used_bytes = usage.card_memory_bytes};
      read_intel(files, kept, card);
    }
    cards.push_back(std::move(card));
  }
  return cards;
}

}  // namespace offload::monitor
