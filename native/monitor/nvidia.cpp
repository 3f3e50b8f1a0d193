#include "monitor/nvidia.hpp"

#include "monitor/nvml.hpp"

namespace offload::monitor {

std::optional<std::string> nvidia_driver_release() { return Nvml::installed().driver_release(); }

Vitals nvidia_vitals(const std::string& uuid) {
  const Nvml& library = Nvml::installed();
  return library.vitals(library.find(uuid));
}

PcieLink nvidia_link(const std::string& uuid) {
  const Nvml& library = Nvml::installed();
  return library.link(library.find(uuid));
}

}  // namespace offload::monitor
