#include "runtime/runtime.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace offload {
namespace {

constexpr int kMostFaultsInARow = 3;

}  // namespace

Runtime::Runtime(const Options& options, std::unique_ptr<Platform> platform,
                 CopyPool::ThreadSetup thread_setup)
    : options_(options), platform_(std::move(platform)), thread_setup_(std::move(thread_setup)) {}

GpuContext& Runtime::open() {
  if (context() == nullptr && failure() == nullptr) {
    const std::scoped_lock lock(opening_mutex_);
    try {
      if (context() == nullptr && failure() == nullptr) {
        auto device = open_first_working_device();
        keep_releasing_idle_memory();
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

void Runtime::keep_releasing_idle_memory() {
  const auto period = std::max(options_.idle_timeout / 30, std::chrono::milliseconds(1));
  background_.post(period, [this, period] {
    // Two periods early, so that the memory is back by the timeout and not just after it.
    const auto cutoff = Clock::now() - (options_.idle_timeout - 2 * period);
    if (GpuContext* open_context = context()) open_context->trim(cutoff);
    keep_releasing_idle_memory();
  });
}

}  // namespace offload
