#include "monitor/nvml.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>
#include <tuple>

#include "device/exit_gate.hpp"

namespace offload::monitor {
namespace {

/// The part of nvml.h that is needed, so that the build does without it.
namespace nvml {

constexpr int kSuccess = 0;
constexpr int kUninitialized = 1;
constexpr int kInvalidArgument = 2;
constexpr int kNoPermission = 4;
constexpr int kInsufficientSize = 7;
constexpr int kDriverNotLoaded = 9;
constexpr int kFunctionNotFound = 13;
constexpr int kVersionMismatch = 18;

constexpr int kDieSensor = 0;
constexpr int kGraphicsClock = 0;
constexpr int kMemoryClock = 2;
constexpr int kBytesSent = 0;
constexpr int kBytesReceived = 1;
constexpr std::uint64_t kNoValue = std::numeric_limits<std::uint64_t>::max();
/// Holds any name, UUID or version.
constexpr unsigned kTextBytes = 96;

struct Utilization {
  unsigned gpu, memory;
};

/// `used` includes what the driver reserves.
struct Memory {
  std::uint64_t total, free, used;
};

/// From driver 510. `used` is nvidia-smi's figure.
struct Memory2 {
  unsigned version = sizeof(Memory2) | 2U << 24;
  std::uint64_t total = 0, reserved = 0, free = 0, used = 0;
};

struct PciInfo {
  std::array<char, 16> legacy_text;
  unsigned domain, bus, device, chip, subsystem;
  std::array<char, 32> text;
};

/// For the _v2 functions. That of the _v3 ones changed its size within the 535 drivers.
struct ProcessInfo {
  unsigned pid;
  std::uint64_t memory;
  unsigned gpu_instance, compute_instance;
};

}  // namespace nvml

std::string start_problem(int result) {
  switch (result) {
    case nvml::kDriverNotLoaded:
      return "the NVIDIA driver is not loaded (NVML error 9); load it with modprobe nvidia, and "
             "give a container the GPU with --gpus";
    case nvml::kVersionMismatch:
      return "NVML and the loaded NVIDIA driver are of different versions (NVML error 18); reboot "
             "to finish the driver's update";
    case nvml::kNoPermission:
      return "this user may not open /dev/nvidiactl (NVML error 4); join the group that owns it";
    default:
      return fmt::format("NVML could not start (NVML error {}); check that nvidia-smi works",
                         result);
  }
}

std::optional<double> watts_of(std::optional<unsigned> milliwatts) {
  return milliwatts ? std::optional(*milliwatts / 1000.0) : std::nullopt;
}

}  // namespace

template <class... Arguments>
int Nvml::call(const char* function, Arguments... arguments) const {
  if (!library_ || !problem_.empty()) return nvml::kUninitialized;
  if constexpr ((std::is_same_v<Arguments, Handle> || ...)) {
    if (std::get<Handle>(std::tuple(arguments...)) == nullptr) return nvml::kInvalidArgument;
  }
  try {
    const ExitGate gate;
    auto* const address = library_->function<int(Arguments...)>(function);
    return address == nullptr ? nvml::kFunctionNotFound : address(arguments...);
  } catch (const DeviceError&) {
    return nvml::kUninitialized;
  }
}

template <class Value, class... Arguments>
std::optional<Value> Nvml::get(const char* function, Arguments... arguments) const {
  Value value{};
  if (call(function, arguments..., &value) != nvml::kSuccess) return std::nullopt;
  return value;
}

template <class... Arguments>
std::optional<std::string> Nvml::text(const char* function, Arguments... arguments) const {
  std::array<char, nvml::kTextBytes + 1> value{};
  if (call(function, arguments..., value.data(), nvml::kTextBytes) != nvml::kSuccess) return {};
  return value.data();
}

Nvml::Nvml(const std::filesystem::path& file) {
  try {
    // Loading and starting may each register exit handlers, and the gate must close before those.
    ExitGate::close_at_exit();
    const ExitGate gate;
    library_.emplace(file);
    ExitGate::close_at_exit();
    const int result = call("nvmlInit_v2");
    ExitGate::close_at_exit();
    if (result != nvml::kSuccess) problem_ = start_problem(result);
  } catch (const std::runtime_error& error) {
    problem_ = fmt::format(
        "NVML could not be loaded ({}); install the NVIDIA driver with its utilities, and give a "
        "container the GPU with --gpus, and the utility capability",
        error.what());
  }
}

const Nvml& Nvml::installed() {
  static const auto* const instance = new Nvml("libnvidia-ml.so.1");
  return *instance;
}

std::optional<std::string> Nvml::driver_release() const {
  return text("nvmlSystemGetDriverVersion");
}

std::vector<Nvml::Handle> Nvml::cards() const {
  std::vector<Handle> all(get<unsigned>("nvmlDeviceGetCount_v2").value_or(0));
  for (unsigned index = 0; index < all.size(); ++index) {
    all[index] = get<Handle>("nvmlDeviceGetHandleByIndex_v2", index).value_or(nullptr);
  }
  return all;
}

Nvml::Handle Nvml::find(const std::string& uuid) const {
  // CUDA gives only the bytes, and NVML knows those of an instance under another prefix.
  for (const std::string& name : {uuid, std::string(uuid).replace(0, 3, "MIG")}) {
    if (const auto device = get<Handle>("nvmlDeviceGetHandleByUUID", name.c_str())) return *device;
  }
  return nullptr;
}

Nvml::Handle Nvml::card_of(Handle device) const {
  if (get<unsigned>("nvmlDeviceIsMigDeviceHandle", device).value_or(0) == 0) return device;
  return get<Handle>("nvmlDeviceGetDeviceHandleFromMigDeviceHandle", device).value_or(device);
}

Card Nvml::identity(Handle card) const {
  Card known{.vendor = "NVIDIA",
             .name = text("nvmlDeviceGetName", card),
             .uuid = text("nvmlDeviceGetUUID", card)};
  if (const auto pci = get<nvml::PciInfo>("nvmlDeviceGetPciInfo_v3", card)) {
    // Only the text has the function's number.
    const std::string_view address = pci->text.data();
    known.pci_address = fmt::format("{:04x}:{:02x}:{:02x}.{}", pci->domain, pci->bus, pci->device,
                                    address.substr(address.rfind('.') + 1));
  }
  return known;
}

Vitals Nvml::vitals(Handle device) const {
  Handle card = card_of(device);
  Vitals now{
      .temperature_celsius = get<unsigned>("nvmlDeviceGetTemperature", card, nvml::kDieSensor),
      .power_watts = watts_of(get<unsigned>("nvmlDeviceGetPowerUsage", card)),
      .power_limit_watts = watts_of(get<unsigned>("nvmlDeviceGetEnforcedPowerLimit", card)),
      .core_mhz = get<unsigned>("nvmlDeviceGetClockInfo", card, nvml::kGraphicsClock),
      .memory_mhz = get<unsigned>("nvmlDeviceGetClockInfo", card, nvml::kMemoryClock)};
  if (const auto busy = get<nvml::Utilization>("nvmlDeviceGetUtilizationRates", device)) {
    now.load_percent = busy->gpu;
  }
  const auto take = [&](const auto& memory) {
    if (!memory || memory->total == 0) return false;
    now.memory_used_bytes = memory->used;
    now.memory_total_bytes = memory->total;
    return true;
  };
  if (!take(get<nvml::Memory2>("nvmlDeviceGetMemoryInfo_v2", device))) {
    take(get<nvml::Memory>("nvmlDeviceGetMemoryInfo", device));
  }
  return now;
}

PcieLink Nvml::link(Handle device) const {
  // A card that is not on PCIe may answer 0.
  const auto figure = [&, card = card_of(device)](const char* function) {
    const auto value = get<unsigned>(function, card);
    return value == 0U ? std::nullopt : value;
  };
  return {.generation = figure("nvmlDeviceGetCurrPcieLinkGeneration"),
          .lanes = figure("nvmlDeviceGetCurrPcieLinkWidth"),
          .most_generation = figure("nvmlDeviceGetMaxPcieLinkGeneration"),
          .most_lanes = figure("nvmlDeviceGetMaxPcieLinkWidth")};
}

PcieTraffic Nvml::traffic(Handle card) const {
  const auto rate = [&](int direction) {
    const auto kib = get<unsigned>("nvmlDeviceGetPcieThroughput", card, direction);
    return kib ? std::optional<std::uint64_t>(*kib * kKiB) : std::nullopt;
  };
  return {.received = rate(nvml::kBytesReceived), .sent = rate(nvml::kBytesSent)};
}

std::optional<std::vector<Process>> Nvml::running(const char* function, Handle card) const {
  constexpr std::size_t kMostEntries = 1 << 16;
  // More may start between two calls, so the room grows beyond what the driver asks for.
  for (std::vector<nvml::ProcessInfo> entries(64); entries.size() <= kMostEntries;) {
    auto count = static_cast<unsigned>(entries.size());
    const int result = call(function, card, &count, entries.data());
    if (result == nvml::kInsufficientSize) {
      entries.resize(std::max<std::size_t>(count, entries.size()) * 2);
      continue;
    }
    if (result != nvml::kSuccess) break;
    entries.resize(count);
    std::vector<Process> found;
    for (const nvml::ProcessInfo& entry : entries) {
      found.push_back({.pid = entry.pid});
      if (entry.memory != nvml::kNoValue) found.back().memory_bytes = entry.memory;
    }
    return found;
  }
  return std::nullopt;
}

std::optional<std::vector<Process>> Nvml::processes(Handle card) const {
  auto all = running("nvmlDeviceGetComputeRunningProcesses_v2", card);
  const auto drawing = running("nvmlDeviceGetGraphicsRunningProcesses_v2", card);
  if (!all) return std::nullopt;
  for (Process& process : *all) process.type = "compute";
  for (Process process : drawing.value_or(std::vector<Process>())) {
    // Both lists give the whole memory of a process that is in both.
    const auto same = std::ranges::find_if(*all, [&](const Process& other) {
      return other.pid == process.pid && other.type == "compute";
    });
    if (same != all->end()) {
      same->type = "compute+graphics";
    } else {
      process.type = "graphics";
      all->push_back(process);
    }
  }
  std::ranges::sort(*all, {}, &Process::pid);
  return all;
}

}  // namespace offload::monitor
