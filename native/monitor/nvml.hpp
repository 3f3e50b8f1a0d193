#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "device/host_os.hpp"
#include "monitor/readings.hpp"

namespace offload::monitor {

/// NVIDIA's management library. Thread-safe. A call that fails, that the driver is too old to have,
/// or that is made while the process exits, gives absent readings; so does a null handle.
class Nvml {
 public:
  /// A card, or a MIG instance of one.
  using Handle = struct OpaqueNvmlDevice*;

  /// A bare name is looked for on the loader's path.
  explicit Nvml(const std::filesystem::path& file);
  /// The driver's own. Never destroyed: other threads may use it as the process exits.
  static const Nvml& installed();

  [[nodiscard]] bool found() const { return library_.has_value(); }
  /// Why it does not work, and the cure. Empty if it does.
  [[nodiscard]] const std::string& problem() const { return problem_; }
  [[nodiscard]] std::optional<std::string> driver_release() const;

  /// In nvidia-smi's order. Null for a card that does not answer.
  [[nodiscard]] std::vector<Handle> cards() const;
  /// Takes a DeviceInfo::uuid. Null if there is no such device.
  [[nodiscard]] Handle find(const std::string& uuid) const;
  /// The card that holds a MIG instance, and otherwise the device itself.
  [[nodiscard]] Handle card_of(Handle device) const;

  /// Only what never changes: vendor, name, UUID and PCI address.
  [[nodiscard]] Card identity(Handle card) const;
  [[nodiscard]] Vitals vitals(Handle device) const;
  [[nodiscard]] PcieLink link(Handle device) const;
  /// Takes 40 ms: the driver counts each direction for 20.
  [[nodiscard]] PcieTraffic traffic(Handle card) const;
  /// Without names. The pids may be those of another pid namespace.
  [[nodiscard]] std::optional<std::vector<Process>> processes(Handle card) const;

 private:
  /// NVML's result code. The arguments' types must be exactly those of the function.
  template <class... Arguments>
  int call(const char* function, Arguments... arguments) const;
  /// What the function leaves in its last parameter.
  template <class Value, class... Arguments>
  std::optional<Value> get(const char* function, Arguments... arguments) const;
  template <class... Arguments>
  std::optional<std::string> text(const char* function, Arguments... arguments) const;
  [[nodiscard]] std::optional<std::vector<Process>> running(const char* function,
                                                            Handle card) const;

  std::optional<os::SharedLibrary> library_;
  std::string problem_;
};

}  // namespace offload::monitor
