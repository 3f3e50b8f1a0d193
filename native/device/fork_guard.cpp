#include "device/fork_guard.hpp"

#include <atomic>

#include "device/host_os.hpp"

namespace offload {
namespace {

std::atomic<int> guards_held;
std::atomic<bool> held_for_good;
std::atomic<bool> forked_under_guard;

[[maybe_unused]] const bool kWatchesForks = os::call_in_child_of_fork([] {
  if (held_for_good || guards_held > 0) forked_under_guard = true;
});

}  // namespace

ForkGuard::ForkGuard() { ++guards_held; }

ForkGuard::~ForkGuard() { --guards_held; }

void ForkGuard::hold_for_good() {
  if (!held_for_good) held_for_good = true;  // Reading keeps the cache line shared.
}

const DeviceError* ForkGuard::failure() {
  if (!forked_under_guard) return nullptr;
  // Never destroyed: exit handlers may still sort.
  static const auto* const error = new DeviceError(
      Reason::kNoDevice,
      "this process was forked from one that was using Offload, and CUDA does not survive a fork; "
      "fork before the first call, or exec in the child");
  return error;
}

void ForkGuard::throw_if_failed() {
  if (const DeviceError* error = failure()) throw DeviceError(*error);
}

}  // namespace offload
