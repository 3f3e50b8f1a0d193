#include "profile/cupti_library.hpp"

#include <fmt/format.h>

#include "device/toolkit_library.hpp"
#include "profile/cupti_calls.hpp"

namespace offload::profile {
namespace {

const char* cupti_cause(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
      return "the driver does not permit them to this user; run as root (in a container, with "
             "--cap-add SYS_ADMIN), or load the nvidia module with "
             "NVreg_RestrictProfilingToAdminUsers=0";
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return "the hypervisor does not permit them; have profiling enabled for this virtual GPU";
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "another profiler is attached to this process; run one at a time";
    case CUPTI_ERROR_HARDWARE_BUSY:
      return "another profiler or DCGM holds them; stop it, or run dcgmi profile --pause";
    default:
      return "CUPTI does not support this GPU, driver or sandbox; check whether ncu works here";
  }
}

}  // namespace

os::SharedLibrary open_cupti() {
  constexpr ToolkitLibrary kCupti{"CUPTI", "watches kernels"};
  return kCupti.open(kCupti.usual_places());
}

void* cupti_function(const char* name) {
  static const os::SharedLibrary library = open_cupti();
  if (void* function = library.function<void>(name)) return function;
  throw std::runtime_error(
      fmt::format("{} lacks {}; install a newer CUPTI", library.file().string(), name));
}

std::runtime_error cupti_error(CUptiResult result, const char* function) {
  const char* name = "an unknown error";
  OFFLOAD_CUPTI_FUNCTION(cuptiGetResultString)(result, &name);
  return std::runtime_error(fmt::format("{} ({} from {})", cupti_cause(result), name, function));
}

}  // namespace offload::profile
