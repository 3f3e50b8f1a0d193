#include <cupti.h>

#include <map>
#include <mutex>

#include "device/cuda_caller.hpp"
#include "device/peak_bandwidth.hpp"
#include "profile/cupti_calls.hpp"
#include "profile/cupti_counters.hpp"
#include "profile/instruments.hpp"
#include "profile/kernel_facts.hpp"

namespace offload::profile {
namespace {

/// Later versions of the record only add fields.
using KernelActivity = CUpti_ActivityKernel9;

// Room for about a thousand kernels, which are lost if the process is killed.
constexpr std::size_t kActivityBufferBytes = 256 * kKiB;

thread_local bool thread_is_counting;

std::int64_t monotonic_ns() {
  return std::chrono::nanoseconds(Clock::now().time_since_epoch()).count();
}

/// The trace has a field for this, but it is 0 even for a kernel that spills.
std::optional<int> local_bytes_of(CUfunction launched) {
  const DriverFunctions& driver = driver_functions();
  int bytes = 0;
  const auto ask = [&](CUfunction function) {
    return driver.cuFuncGetAttribute(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function) ==
           CUDA_SUCCESS;
  };
  // A launch may name a CUkernel in place of a CUfunction, and nothing says which.
  CUfunction function = nullptr;
  const bool known = ask(launched) ||
                     (driver.cuKernelGetFunction(&function, reinterpret_cast<CUkernel>(launched)) ==
                          CUDA_SUCCESS &&
                      ask(function));
  return known ? std::optional(bytes) : std::nullopt;
}

/// Never destroyed, since CUPTI may call it until the process ends.
class CuptiInstruments final : public Instruments {
 public:
  void start_tracing(Listener& listener) override {
    const ExitGate gate;
    listener_ = &listener;
    tracing = this;
    CUpti_SubscriberHandle subscriber = nullptr;
    OFFLOAD_CUPTI(cuptiSubscribe, &subscriber, on_launch, nullptr);
    ExitGate::close_at_exit();
    std::uint64_t cupti_now = 0;
    OFFLOAD_CUPTI(cuptiGetTimestamp, &cupti_now);
    clock_offset_ = monotonic_ns() - static_cast<std::int64_t>(cupti_now);
    OFFLOAD_CUPTI(cuptiActivityRegisterCallbacks, lend_buffer, read_buffer);
    OFFLOAD_CUPTI(cuptiActivityEnable, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL);
    for (const CUpti_CallbackId launch :
         {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuLaunchKernelEx}) {
      OFFLOAD_CUPTI(cuptiEnableCallback, 1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, launch);
    }
  }

  DeviceRecord describe(int device) override {
    cudaDeviceProp properties{};
    int memory_khz = 0;
    const Caller cuda(device);
    cuda.run("being described", [&] { return cudaGetDeviceProperties(&properties, device); });
    cuda.run("being described", [&] {
      return cudaDeviceGetAttribute(&memory_khz, cudaDevAttrMemoryClockRate, device);
    });
    const std::scoped_lock lock(mutex_);
    properties_[device] = properties;
    return {device, std::data(properties.name),
            peak_bytes_per_second(memory_khz, properties.memoryBusWidth),
            std::int64_t{properties.multiProcessorCount} * properties.maxThreadsPerMultiProcessor};
  }

  void flush() override {
    const ExitGate gate;
    OFFLOAD_CUPTI(cuptiActivityFlushAll, 0);
  }

  /// Unforced, one running kernel would hold back its whole buffer.
  void flush_last() override {
    OFFLOAD_CUPTI(cuptiActivityFlushAll, CUPTI_ACTIVITY_FLAG_FLUSH_FORCED);
  }

  void start_counting(int device) override {
    in_context(device, [&](CUcontext context) {
      counters_.try_emplace(device, device, context).first->second.start();
    });
    ExitGate::close_at_exit();
    thread_is_counting = true;
  }

  std::vector<Counted> stop_counting(int device) override {
    thread_is_counting = false;
    std::vector<Counted> counted;
    in_context(device, [&](CUcontext /*unused*/) { counted = counters_.at(device).stop(); });
    return counted;
  }

 private:
  template <class Action>
  static void in_context(int device, const Action& action) {
    const ExitGate gate;
    const ScopedDevice selected(device);
    CUcontext context = nullptr;
    Caller(device).run("being profiled",
                       [&] { return driver_functions().cuCtxGetCurrent(&context); });
    action(context);
  }

  /// No exception may pass through CUPTI, and a lost record harms no call.
  template <class Action>
  static void quietly(const Action& action) noexcept {
    try {
      action();
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch)
    }
  }

  static void on_launch(void* /*unused*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                        const void* data) {
    if (domain != CUPTI_CB_DOMAIN_DRIVER_API) return;
    const auto& call = *static_cast<const CUpti_CallbackData*>(data);
    quietly([&] {
      if (call.callbackSite == CUPTI_API_EXIT) return tracing->listener_->launched();
      // A counted launch waits for the upload anyway, and that time is not the profiler's.
      if (thread_is_counting) cudaDeviceSynchronize();
      if (call.symbolName == nullptr) return;
      CUfunction function =
          id == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel
              ? static_cast<const cuLaunchKernel_params*>(call.functionParams)->f
              : static_cast<const cuLaunchKernelEx_params*>(call.functionParams)->f;
      tracing->listener_->launching(call.correlationId, call.symbolName, local_bytes_of(function));
    });
  }

  static void lend_buffer(std::uint8_t** buffer, std::size_t* bytes, std::size_t* most_records) {
    *buffer = new (std::nothrow) std::uint8_t[kActivityBufferBytes];
    *bytes = *buffer == nullptr ? 0 : kActivityBufferBytes;
    *most_records = 0;
  }

  static void read_buffer(CUcontext /*unused*/, std::uint32_t /*unused*/, std::uint8_t* buffer,
                          std::size_t /*unused*/, std::size_t filled) {
    quietly([&] {
      const auto next = OFFLOAD_CUPTI_FUNCTION(cuptiActivityGetNextRecord);
      for (CUpti_Activity* record = nullptr; next(buffer, filled, &record) == CUPTI_SUCCESS;) {
        if (record->kind != CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) continue;
        const auto& kernel = *reinterpret_cast<const KernelActivity*>(record);
        // A kernel that killed its context has no end.
        if (kernel.end <= kernel.start || kernel.name == nullptr) continue;
        tracing->listener_->traced(kernel.correlationId, kernel.name, tracing->record_of(kernel));
      }
    });
    delete[] buffer;
  }

  KernelRecord record_of(const KernelActivity& kernel) {
    KernelRecord record{.name = short_name(kernel.name),
                        .start_ns = static_cast<std::int64_t>(kernel.start) + clock_offset_,
                        .ns = static_cast<std::int64_t>(kernel.end - kernel.start),
                        .grid = {kernel.gridX, kernel.gridY, kernel.gridZ},
                        .block = {kernel.blockX, kernel.blockY, kernel.blockZ},
                        .registers = kernel.registersPerThread,
                        .shared_bytes = kernel.staticSharedMemory + kernel.dynamicSharedMemory};
    const std::scoped_lock lock(mutex_);
    const auto device = properties_.find(static_cast<int>(kernel.deviceId));
    if (device != properties_.end()) work_out_occupancy(record, device->second);
    return record;
  }

  /// CUPTI's calls about buffers carry no pointer of ours.
  static inline CuptiInstruments* tracing;

  Listener* listener_ = nullptr;
  std::int64_t clock_offset_ = 0;
  /// Only the counting thread uses it.
  std::map<int, CuptiCounters> counters_;
  std::mutex mutex_;
  std::map<int, cudaDeviceProp> properties_;
};

}  // namespace

std::unique_ptr<Instruments> cupti_instruments() { return std::make_unique<CuptiInstruments>(); }

}  // namespace offload::profile
