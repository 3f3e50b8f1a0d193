#include <cuda_runtime_api.h>
#include <unistd.h>

#include <cstdlib>
#include <mutex>

#include "device/cuda_device.hpp"
#include "device/cuda_driver.hpp"
#include "device/cuda_errors.hpp"
#include "device/cuda_uuid.hpp"
#include "device/device.hpp"
#include "device/driver_functions.hpp"
#include "device/exit_gate.hpp"
#include "device/nvrtc_compiler.hpp"
#include "device/nvtx.hpp"
#include "launch.hpp"

namespace offload {
namespace {

/// Runs one step of CUDA's start-up. Each step is a lambda, and so has a type of its own.
template <class Call>
void start_step(const Call& call) {
  // A step may register exit handlers of CUDA's own, and the gate must close before those run.
  static std::once_flag before;
  static std::once_flag after;
  std::call_once(before, ExitGate::close_at_exit);
  const ExitGate gate;
  const cudaError_t error = call();
  std::call_once(after, ExitGate::close_at_exit);
  if (error == cudaSuccess) return;
  int driver_version = 0;
  cudaDriverGetVersion(&driver_version);
  cudaGetLastError();
  throw start_error(error, driver_version, CUDART_VERSION);
}

/// A full card may call itself unavailable, which otherwise means that another process owns it.
cudaError_t create_context(int index) {
  const cudaError_t error = cudaInitDevice(index, 0, 0);
  int mode = cudaComputeModeProhibited;
  if (error == cudaErrorDevicesUnavailable) {
    cudaDeviceGetAttribute(&mode, cudaDevAttrComputeMode, index);
  }
  return mode == cudaComputeModeDefault ? cudaErrorMemoryAllocation : error;
}

class CudaPlatform final : public Platform {
 public:
  std::vector<DeviceInfo> devices() override {
    int count = 0;
    start_step([&] {
      const cudaError_t error = cudaGetDeviceCount(&count);
      return error == cudaSuccess && count == 0 ? cudaErrorNoDevice : error;
    });
    std::vector<DeviceInfo> found;
    for (int index = 0; index < count; ++index) {
      cudaDeviceProp properties{};
      start_step([&] { return cudaGetDeviceProperties(&properties, index); });
      int watchdog = 0;
      start_step(
          [&] { return cudaDeviceGetAttribute(&watchdog, cudaDevAttrKernelExecTimeout, index); });
      found.push_back({.index = index,
                       .name = std::data(properties.name),
                       .compute_major = properties.major,
                       .compute_minor = properties.minor,
                       .multiprocessors = properties.multiProcessorCount,
                       .memory_bytes = properties.totalGlobalMem,
                       .uuid = uuid_text(properties.uuid),
                       .threads_per_multiprocessor = properties.maxThreadsPerMultiProcessor,
                       .has_watchdog = watchdog != 0});
    }
    return found;
  }

  std::unique_ptr<Device> open(const DeviceInfo& device) override {
    const NvtxRange range("start the GPU");
    start_step([&] { return create_context(device.index); });
    start_step([&] {
      const ScopedDevice current(device.index);
      return kernels::check_kernel_image();
    });
    return make_cuda_device(device);
  }

  bool seems_to_have_devices() override {
    const char* visible = std::getenv("CUDA_VISIBLE_DEVICES");  // NOLINT(concurrency-mt-unsafe)
    if (visible != nullptr && (*visible < '0' || *visible > '9') && *visible != 'G' &&
        *visible != 'M')
      return false;
    // The second is WSL's.
    if (access("/dev/nvidiactl", R_OK | W_OK) != 0 && access("/dev/dxg", F_OK) != 0) return false;
    try {
      const std::optional<CudaDriver> driver = CudaDriver::open();
      return driver && driver->cuda_version() / 1000 >= CUDART_VERSION / 1000;
    } catch (const DeviceError&) {
      return false;
    }
  }

  KernelCompiler& compiler() override { return *compiler_; }

  std::vector<std::string> missing_functions() override {
    const ExitGate gate;
    return driver_functions().missing();
  }

 private:
  const std::unique_ptr<KernelCompiler> compiler_ = nvrtc_compiler();
};

}  // namespace

std::unique_ptr<Platform> cuda_platform() { return std::make_unique<CudaPlatform>(); }

}  // namespace offload
