#include "runtime/runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>
#include <utility>

#include "device/host_os.hpp"
#include "plan/tuning.hpp"
#include "runtime/device_choice.hpp"

namespace offload {
namespace {

constexpr int kMostFaultsInARow = 3;

unsigned count_copy_threads(const Options& options) {
  const unsigned threads =
      std::min(options.threads.value_or(tuning::kMostCopyThreads), tuning::kMostCopyThreads);
  return std::clamp(threads, 1U, os::available_cpus());
}

}  // namespace

Runtime::Runtime(const Options& options, std::unique_ptr<Platform> platform,
                 CopyPool::ThreadSetup thread_setup)
    : options_(options),
      copy_threads_(count_copy_threads(options)),
      platform_(std::move(platform)),
      thread_setup_(std::move(thread_setup)),
      kernels_(platform_->compiler(), DiskCache(DiskCache::folder_for(options.kernel_cache))) {}

std::vector<DeviceInfo> Runtime::allowed_devices() {
  return chosen_devices(platform_->devices(), options_.devices.value_or("all"));
}

Runtime::Lease Runtime::lease(std::size_t bytes, Start start) {
  discover();
  while (true) {
    std::unique_lock lock(mutex_);
    Gpu* gpu = least_busy(false);
    if (gpu == nullptr) throw DeviceError(*failure());
    if (gpu->context == nullptr && start == Start::kInBackground) {
      if (Gpu* open = least_busy(true)) open_in_background(*std::exchange(gpu, open));
    }
    // Counted while it opens, so that other calls go elsewhere.
    gpu->bytes_in_flight += bytes;
    if (gpu->context == nullptr) {
      const Lease while_opening(*this, *gpu, bytes);
      lock.unlock();
      if (!try_to_open(*gpu)) continue;
      const std::scoped_lock again(mutex_);
      gpu->bytes_in_flight += bytes;
    }
    return {*this, *gpu, bytes};
  }
}

Runtime::Lease Runtime::lease_on(int device_index, std::size_t bytes) {
  std::unique_lock lock(mutex_);
  Gpu& gpu = gpu_at(device_index);
  if (gpu.context == nullptr) {
    lock.unlock();
    try_to_open(gpu);
    lock.lock();
  }
  if (gpu.retired) throw DeviceError(*gpu.retired);
  gpu.bytes_in_flight += bytes;
  return {*this, gpu, bytes};
}

bool Runtime::in_use(int device_index) {
  const std::scoped_lock lock(mutex_);
  return !gpu_at(device_index).retired;
}

std::vector<int> Runtime::usable_devices() {
  const std::scoped_lock lock(mutex_);
  std::vector<int> usable;
  for (const Gpu& gpu : gpus_) {
    if (!gpu.retired) usable.push_back(gpu.info.index);
  }
  return usable;
}

Runtime::Gpu& Runtime::gpu_at(int device_index) {
  return *std::ranges::find(gpus_, device_index, [](const Gpu& gpu) { return gpu.info.index; });
}

GpuContext* Runtime::context() {
  const std::scoped_lock lock(mutex_);
  const Gpu* gpu = least_busy(true);
  return gpu == nullptr ? nullptr : gpu->context.get();
}

GpuContext& Runtime::open() { return lease(0, Start::kInBackground).context(); }

Footprint Runtime::held() {
  const std::scoped_lock lock(mutex_);
  Footprint total{};
  for (const Gpu& gpu : gpus_) {
    if (gpu.context == nullptr) continue;
    const Footprint part = gpu.context->held();
    total.device_bytes += part.device_bytes;
    total.pinned_bytes = part.pinned_bytes;  // They all share one pool.
  }
  return total;
}

void Runtime::look_for_a_gpu() {
  std::call_once(looking_, [&] {
    if (options_.devices || !platform_->seems_to_have_devices()) discover();
  });
}

CopyPool& Runtime::copy_pool() {
  const std::scoped_lock starting(copy_pool_mutex_);
  if (copy_pool_ == nullptr)
    copy_pool_ = std::make_unique<CopyPool>(copy_threads_ - 1, thread_setup_);
  return *copy_pool_;
}

void Runtime::dismiss_copy_threads() {
  const std::unique_lock starting(copy_pool_mutex_, std::try_to_lock);
  if (starting && copy_pool_ != nullptr) copy_pool_->dismiss_helpers();
}

const DeviceError* Runtime::failure() const {
  const DeviceError* own = failed_;
  return own != nullptr ? own : ForkGuard::failure();
}

void Runtime::discover() {
  ForkGuard::throw_if_failed();
  if (discovered_) return;
  ForkGuard::hold_for_good();
  const std::scoped_lock starting(starting_mutex_);
  if (discovered_) return;
  try {
    const std::vector<DeviceInfo> devices = allowed_devices();
    const std::scoped_lock lock(mutex_);
    gpus_.resize(devices.size());
    for (std::size_t index = 0; index < devices.size(); ++index) gpus_[index].info = devices[index];
  } catch (const DeviceError& error) {
    fail(error);
  }
  discovered_ = true;
}

Runtime::Gpu* Runtime::least_busy(bool open_only) {
  const auto burden = [now = Clock::now()](const Gpu& gpu) {
    return std::tuple(now < gpu.crowded_until, gpu.bytes_in_flight, gpu.context == nullptr);
  };
  Gpu* best = nullptr;
  for (Gpu& gpu : gpus_) {
    if (gpu.retired || (open_only && gpu.context == nullptr)) continue;
    if (best == nullptr || burden(gpu) < burden(*best)) best = &gpu;
  }
  return best;
}

void Runtime::open_in_background(Gpu& gpu) {
  if (std::exchange(gpu.opening_in_background, true)) return;
  background_.post({}, [this, &gpu] {
    try {
      try_to_open(gpu);
    } catch (const std::exception& error) {
      retire(gpu, {Reason::kHostMemory, error.what()});
    }
  });
}

bool Runtime::try_to_open(Gpu& gpu) {
  const std::scoped_lock opening(gpu.opening_mutex);
  if (const std::scoped_lock lock(mutex_); gpu.retired || gpu.context != nullptr) {
    return !gpu.retired;
  }
  try {
    auto device = platform_->open(gpu.info);
    CopyPool& copy_threads = copy_pool();
    std::call_once(first_opening_, [&] {
      keep_releasing_idle_memory();
      pinned_.touch_pages_with(copy_threads);
    });
    const std::scoped_lock lock(mutex_);
    gpu.context = std::make_unique<GpuContext>(std::move(device), options_.device_memory,
                                               copy_threads, pinned_);
    return true;
  } catch (const DeviceError& error) {
    // Trying again would cost every later call the start-up time.
    retire(gpu, {error.reason(), fmt::format("{}: {}", gpu.info.name, error.what())});
    return false;
  }
}

void Runtime::retire(Gpu& gpu, const DeviceError& error) {
  const std::scoped_lock lock(mutex_);
  if (!gpu.retired) gpu.retired = error;
  if (least_busy(false) == nullptr) fail(error);
}

void Runtime::fail(const DeviceError& error) {
  std::call_once(failing_, [&] { failed_ = &failure_.emplace(error); });
}

void Runtime::keep_releasing_idle_memory() {
  const auto period = std::max(options_.idle_timeout / 30, std::chrono::milliseconds(1));
  background_.post(period, [this, period] {
    // Two periods early, so that the memory is back by the timeout and not just after it.
    const auto cutoff = Clock::now() - (options_.idle_timeout - 2 * period);
    for (const Gpu& gpu : gpus_) {
      std::unique_lock lock(mutex_);
      GpuContext* open_context = gpu.context.get();
      lock.unlock();
      if (open_context != nullptr) open_context->trim(cutoff);
    }
    keep_releasing_idle_memory();
  });
}

Runtime::Lease::~Lease() {
  const std::scoped_lock lock(runtime_.mutex_);
  gpu_.bytes_in_flight -= bytes_;
}

void Runtime::Lease::note_success() {
  const std::scoped_lock lock(runtime_.mutex_);
  gpu_.faults_in_a_row = 0;
  gpu_.last_success = Clock::now();
}

void Runtime::Lease::note_no_room_for(std::size_t bytes) {
  const std::size_t room_if_empty = gpu_.info.memory_bytes / 4 * 3;
  if (bytes > std::min(room_if_empty, runtime_.options_.device_memory.value_or(bytes))) return;
  const std::scoped_lock lock(runtime_.mutex_);
  gpu_.crowded_until = Clock::now() + tuning::kCrowdedFor;
}

void Runtime::Lease::note_error(const DeviceError& error) {
  std::unique_lock lock(runtime_.mutex_);
  if (error.reason() == Reason::kDeviceMemory)
    gpu_.crowded_until = Clock::now() + tuning::kCrowdedFor;
  // Calls may report together what has struck them long apart.
  const bool counts = !error.out_of_memory() && gpu_.last_success <= start_;
  const bool too_many = counts && ++gpu_.faults_in_a_row >= kMostFaultsInARow;
  lock.unlock();
  if (!error.permanent() && !too_many) return;
  runtime_.retire(gpu_, error.permanent()
                            ? error
                            : DeviceError(Reason::kDeviceLost,
                                          fmt::format("{}, {} calls in a row; restart the process "
                                                      "to use it again",
                                                      error.what(), kMostFaultsInARow)));
  // What was pinned through a lost device may no longer be pinned for the others.
  context().trim(Clock::time_point::max());
}

}  // namespace offload
