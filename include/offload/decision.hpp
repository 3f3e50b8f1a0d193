#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

namespace offload {

/// Why a call ran where it did. docs/configuration.md explains each reason.
enum class Reason : std::uint8_t {
  // The call ran on the GPU.
  kFaster,
  kEnforced,
  kAboveThreshold,
  // The call ran on the CPU by choice.
  kDisabled,
  kTooSmall,
  kBelowThreshold,
  kCpuFaster,
  kMeasuring,
  kWarmingUp,
  kExplained,
  // The GPU could not take this call.
  kUntranslatable,
  kTrap,
  kNoCompiler,
  kTooLarge,
  kDeviceMemory,
  kHostMemory,
  kDeviceFault,
  // The GPU can take no call.
  kNoDriver,
  kOldDriver,
  kNoDevice,
  kUnsupportedDevice,
  kDeviceLost,
  kShuttingDown,
};
inline constexpr std::size_t kReasonCount = static_cast<std::size_t>(Reason::kShuttingDown) + 1;

/// The reason's stable name, such as "no-driver".
std::string_view code(Reason reason);

/// Where the time of a GPU call went. The phases do not overlap. A call in pieces counts its
/// first pass as the upload and its second as the download. For a lambda in shards, or a sort
/// of 64 MiB or more, each phase leaves out what ran during the one before.
struct Phases {
  double upload_ms = 0;
  double sort_ms = 0;
  double download_ms = 0;

  [[nodiscard]] double total_ms() const { return upload_ms + sort_ms + download_ms; }

  Phases& operator+=(const Phases& more) {
    upload_ms += more.upload_ms;
    sort_ms += more.sort_ms;
    download_ms += more.download_ms;
    return *this;
  }
};

/// What the cost model expected of each side.
struct Estimates {
  double cpu_ms = 0;
  double gpu_ms = 0;
};

struct Decision {
  Reason reason = Reason::kDisabled;
  /// The cause and the cure, if the GPU could not take the call.
  std::string problem{};
  /// Zero unless the cost model decided.
  Estimates estimates{};
  /// Zero unless the call ran on the GPU.
  Phases phases{};
  /// If the call ran on a GPU: its DeviceInfo::index, and in how many pieces the data went there.
  int device = 0;
  std::size_t pieces = 0;
  /// If a Java lambda ran on a GPU: what became of its inner loop.
  std::string remark{};

  [[nodiscard]] bool on_gpu() const { return reason <= Reason::kAboveThreshold; }
};

/// One line for people: where the call ran, and why.
std::string explain(const Decision& decision);

}  // namespace offload
