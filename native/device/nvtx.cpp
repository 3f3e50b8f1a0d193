#include "device/nvtx.hpp"

#include <nvtx3/nvToolsExt.h>

namespace offload {
namespace {

nvtxDomainHandle_t nvtx_domain() {
  static auto* const domain = nvtxDomainCreateA("Offload");
  return domain;
}

}  // namespace

NvtxRange::NvtxRange(const char* name) noexcept {
  nvtxEventAttributes_t attributes{};
  attributes.version = NVTX_VERSION;
  attributes.size = sizeof attributes;
  attributes.messageType = NVTX_MESSAGE_TYPE_ASCII;
  attributes.message.ascii = name;
  nvtxDomainRangePushEx(nvtx_domain(), &attributes);
}

NvtxRange::~NvtxRange() { nvtxDomainRangePop(nvtx_domain()); }

}  // namespace offload
