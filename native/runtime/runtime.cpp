#include "runtime/runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace offload {
namespace {

constexpr int kMostFaultsInARow = 3;

std::chrono::milliseconds upkeep_period(const Options& options) {
  return std::max(options.idle_timeout / 30, std::chrono::milliseconds(1));
}

}  // namespace

Runtime::Runtime(const Options& options, std::unique_ptr<Platform> platform,
                 CopyPool::ThreadSetup thread_setup)
    : options_(options),
      platform_(std::move(platform)),
      thread_setup_(std::move(thread_setup)),
      background_(upkeep_period(options), [this] { release_idle_memory(); }) {}

GpuContext& Runtime::open() {
  if (context() == nullptr && failure() == nullptr) {
    const std::scoped_lock lock(opening_mutex_);
    try {
      if (context() == nullptr && failure() == nullptr) {
        auto device = open_first_working_device();
        background_.start();
        context_ = std::make_unique<GpuContext>(std::move(device), options_, thread_setup_);
        opened_ = context_.get();
      }
    } catch (const DeviceError& error) {
      // Trying again would cost every later call the start-up time.
      retire(error);
    }
  }
  if (const DeviceError* error = failure()) throw DeviceError(*error);
  return *context();
}

std::unique_ptr<Device> Runtime::open_first_working_device() {
  const std::vector<DeviceInfo> devices = platform_->devices();
  for (std::size_t index = 0;; ++index) {
    try {
      return platform_->open(devices.at(index));
    } catch (const DeviceError& error) {
      if (index + 1 < devices.size()) continue;
      throw DeviceError(error.reason(), fmt::format("{}: {}", devices[index].name, error.what()));
    }
  }
}

void Runtime::note_error(const DeviceError& error) {
  if (error.permanent()) {
    retire(error);
  } else if (!error.out_of_memory() && ++faults_in_a_row_ >= kMostFaultsInARow) {
    retire({Reason::kDeviceLost,
            fmt::format("{}, {} calls in a row; restart the process to use it again", error.what(),
                        kMostFaultsInARow)});
  }
}

void Runtime::retire(const DeviceError& error) {
  std::call_once(retired_, [&] { failed_ = &failure_.emplace(error); });
}

void Runtime::release_idle_memory() {
  // Two periods early, so that the memory is back by the timeout and not just after it.
  const auto age = options_.idle_timeout - 2 * upkeep_period(options_);
  if (GpuContext* open_context = context()) open_context->trim(Clock::now() - age);
}

}  // namespace offload
