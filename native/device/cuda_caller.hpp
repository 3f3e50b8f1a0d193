#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <string_view>

#include "device/cuda_device.hpp"
#include "device/cuda_errors.hpp"
#include "device/driver_functions.hpp"
#include "device/exit_gate.hpp"

namespace offload {

bool thread_has_context();

/// The only way that a device, its queues and its modules call CUDA.
class Caller {
 public:
  explicit Caller(int ordinal) : ordinal_(ordinal) {}

  [[nodiscard]] int ordinal() const { return ordinal_; }

  template <class Call>
  void run(std::string_view operation, const Call& call) const {
    const ExitGate gate;
    const ScopedDevice device(ordinal_);
    const cudaError_t error = error_of(call);
    if (error == cudaSuccess) return;
    // A sticky error comes back from every later call; any other is cleared by reading it.
    const cudaError_t probe = cudaStreamQuery(cudaStreamPerThread);
    cudaGetLastError();
    throw operation_error(error, operation, probe == cudaSuccess || probe == cudaErrorNotReady);
  }

  /// For clean-up, where a dead or departing context has released the resource anyway.
  template <class Call>
  void run_quietly(const Call& call) const noexcept {
    try {
      run("cleaning up", call);
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }

 private:
  template <class Call>
  [[nodiscard]] cudaError_t error_of(const Call& call) const {
    if constexpr (std::is_same_v<decltype(call()), CUresult>) {
      // Unlike the runtime, the driver does not give a new thread its context.
      const cudaError_t error = thread_has_context() ? cudaSuccess : cudaSetDevice(ordinal_);
      if (error != cudaSuccess) return error;
    }
    return static_cast<cudaError_t>(call());  // The two number their errors alike.
  }

  int ordinal_;
};

}  // namespace offload
