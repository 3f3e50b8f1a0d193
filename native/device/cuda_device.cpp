#include "device/cuda_device.hpp"

#include <cuda.h>
#include <cuda_profiler_api.h>
#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <atomic>
#include <deque>
#include <vector>

#include "device/cuda_caller.hpp"
#include "device/cuda_module.hpp"
#include "device/host_os.hpp"
#include "device/units.hpp"
#include "launch.hpp"

namespace offload {
namespace {

/// CUDA can be asked about one byte, but not about a range. Registering ordinary memory as a
/// device's always fails, and with another error if a part of it is registered already.
cudaError_t refusal_of(std::span<std::byte> host) {
  // On the way it pins the pages, which counts as writing them unless it is for reading.
  const cudaError_t error = cudaHostRegister(host.data(), host.size(),
                                             cudaHostRegisterIoMemory | cudaHostRegisterReadOnly);
  error == cudaSuccess ? cudaHostUnregister(host.data()) : cudaGetLastError();
  return error;
}

/// The order of those two checks is not documented.
bool refusal_shows_pins() {
  std::vector<std::byte> sample(3 * os::kPageBytes);
  std::byte* const pinned = &sample[sample.size() / 2];
  if (cudaHostRegister(pinned, 1, cudaHostRegisterDefault) != cudaSuccess) {
    cudaGetLastError();
    return false;
  }
  const bool shows = refusal_of(sample) == cudaErrorHostMemoryAlreadyRegistered;
  cudaHostUnregister(pinned);
  return shows;
}

class CudaQueue final : public Queue {
 public:
  explicit CudaQueue(Caller cuda) : cuda_(cuda) {
    cuda_.run("creating a stream",
              [&] { return cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking); });
  }

  ~CudaQueue() override {
    cuda_.run_quietly([&] {
      for (cudaEvent_t event : events_) cudaEventDestroy(event);
      return cudaStreamDestroy(stream_);
    });
  }

  void queue_upload(std::span<const std::byte> from, DevicePointer to, Strips strips) override {
    cuda_.run("uploading", [&] { return transfer(from, to, strips, cudaMemcpyHostToDevice); });
  }

  void queue_download(DevicePointer from, std::span<std::byte> to, Strips strips) override {
    cuda_.run("downloading", [&] {
      return transfer({from, to.size()}, to.data(), strips, cudaMemcpyDeviceToHost);
    });
  }

  void copy(DevicePointer from, DevicePointer to, std::size_t bytes) override {
    cuda_.run("copying",
              [&] { return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream_); });
  }

  void clear(DevicePointer memory, std::size_t bytes) override {
    cuda_.run("clearing memory", [&] { return cudaMemsetAsync(memory, 0, bytes, stream_); });
  }

  void launch(const Entry& entry, const Grid& grid, std::span<const std::byte> arguments) override {
    launch_cuda_entry(cuda_, stream_, entry, grid, arguments);
  }

  DevicePointer launch(const kernels::Kernel& kernel) override {
    void* result = nullptr;
    cuda_.run("starting a kernel", [&] {
      cudaGetLastError();  // A launch would report an error that a C++ caller left unread.
      return std::visit([&](const auto& job) { return kernels::launch(job, stream_, result); },
                        kernel);
    });
    return static_cast<DevicePointer>(result);
  }

  Fence mark() override {
    const std::size_t pending = marked_ - reached_;
    if (pending == events_.size()) {
      cudaEvent_t event = nullptr;
      cuda_.run("creating an event",
                [&] { return cudaEventCreateWithFlags(&event, cudaEventDisableTiming); });
      events_.push_back(event);
    }
    cuda_.run("recording an event", [&] { return cudaEventRecord(events_[pending], stream_); });
    return ++marked_;
  }

  bool reached(Fence fence) override {
    while (reached_ < fence && oldest_event_fired()) {
      events_.push_back(events_.front());
      events_.pop_front();
      ++reached_;
    }
    return reached_ >= fence;
  }

  void drain() noexcept override {
    cuda_.run_quietly([&] { return cudaStreamSynchronize(stream_); });
    reached_ = marked_;
  }

 private:
  cudaError_t transfer(std::span<const std::byte> from, std::byte* to, Strips strips,
                       cudaMemcpyKind kind) {
    if (strips.count > 0) {
      const cudaError_t error = cudaMemcpy2DAsync(to, strips.pitch, from.data(), strips.pitch,
                                                  strips.used, strips.count, kind, stream_);
      if (error != cudaSuccess || strips.end() == from.size()) return error;
    }
    const std::span rest = from.subspan(strips.end());
    return cudaMemcpyAsync(to + strips.end(), rest.data(), rest.size(), kind, stream_);
  }

  bool oldest_event_fired() {
    bool fired = false;
    cuda_.run("waiting for its work", [&] {
      const cudaError_t state = cudaEventQuery(events_.front());
      fired = state == cudaSuccess;
      return state == cudaErrorNotReady ? cudaSuccess : state;
    });
    return fired;
  }

  Caller cuda_;
  cudaStream_t stream_ = nullptr;
  /// The events of the pending fences, oldest first, then the spare ones.
  std::deque<cudaEvent_t> events_;
  Fence marked_ = 0;
  Fence reached_ = 0;
};

class CudaDevice final : public Device {
 public:
  explicit CudaDevice(const DeviceInfo& info)
      : cuda_(info.index), compute_major_(info.compute_major) {}

  [[nodiscard]] int index() const override { return cuda_.ordinal(); }

  [[nodiscard]] double link_rate() const override {
    // Maxwell to Turing have PCIe 3, Ampere and Ada have 4, and later cards 5.
    constexpr double kPcie3 = 13;
    return kPcie3 * (compute_major_ < 8 ? 1 : compute_major_ == 8 ? 2 : 4);
  }

  DevicePointer allocate(std::size_t bytes) override {
    void* memory = nullptr;
    cuda_.run(fmt::format("allocating {:.0f} MiB", in_mib(bytes)),
              [&] { return cudaMalloc(&memory, bytes); });
    return static_cast<DevicePointer>(memory);
  }

  void free(DevicePointer memory) noexcept override {
    cuda_.run_quietly([&] { return cudaFree(memory); });
  }

  std::size_t free_bytes() override {
    std::size_t free = 0;
    std::size_t total = 0;
    cuda_.run("asking for its free memory", [&] { return cudaMemGetInfo(&free, &total); });
    return free;
  }

  void pin(std::span<std::byte> host) override {
    try {
      cuda_.run("pinning host memory", [&] {
        return cudaHostRegister(host.data(), host.size(), cudaHostRegisterPortable);
      });
    } catch (const DeviceError& error) {
      if (error.permanent()) throw;
      throw DeviceError(Reason::kHostMemory,
                        fmt::format("the driver refused to pin {:.0f} MiB of host memory; check "
                                    "free memory and ulimit -l",
                                    in_mib(host.size())));
    }
  }

  void unpin(std::span<std::byte> host) noexcept override {
    cuda_.run_quietly([&] { return cudaHostUnregister(host.data()); });
  }

  bool may_be_pinned(std::span<std::byte> host) override {
    bool is_free = false;
    cuda_.run("examining memory", [&] {
      static std::atomic<bool> shows_pins;
      if (!shows_pins) shows_pins = refusal_shows_pins();
      cudaPointerAttributes found{};
      const cudaError_t error = cudaPointerGetAttributes(&found, host.data());
      is_free = error == cudaSuccess && found.type == cudaMemoryTypeUnregistered && shows_pins &&
                refusal_of(host) == cudaErrorInvalidValue;
      return error;
    });
    return !is_free;
  }

  std::unique_ptr<Queue> create_queue() override { return std::make_unique<CudaQueue>(cuda_); }

  std::size_t scratch_bytes(const kernels::Kernel& kernel) override {
    std::size_t bytes = 0;
    cuda_.run("sizing a kernel", [&] {
      return std::visit([&](const auto& job) { return kernels::size_scratch(job, bytes); }, kernel);
    });
    return bytes;
  }

  std::unique_ptr<Module> load(const Image& image) override {
    return load_cuda_module(cuda_, image);
  }

  void capture(bool on) override {
    cuda_.run("being profiled", [&] { return on ? cudaProfilerStart() : cudaProfilerStop(); });
  }

 private:
  Caller cuda_;
  const int compute_major_;
};

}  // namespace

bool thread_has_context() {
  CUcontext current = nullptr;
  driver_functions().cuCtxGetCurrent(&current);
  return current != nullptr;
}

ScopedDevice::ScopedDevice(int ordinal) {
  if (cudaGetDevice(&previous_) != cudaSuccess || previous_ == ordinal) return;
  // A new thread reports device 0 without having a context there, and going back would create one.
  restore_ = thread_has_context();
  cudaSetDevice(ordinal);
}

ScopedDevice::~ScopedDevice() {
  if (restore_) cudaSetDevice(previous_);
}

std::unique_ptr<Device> make_cuda_device(const DeviceInfo& info) {
  return std::make_unique<CudaDevice>(info);
}

}  // namespace offload
