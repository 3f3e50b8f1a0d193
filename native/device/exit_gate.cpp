#include "device/exit_gate.hpp"

#include <atomic>
#include <cstdlib>
#include <thread>

#include "device/fork_guard.hpp"
#include "device/host_os.hpp"
#include "device/units.hpp"

namespace offload {
namespace {

// A hung driver must not hang the exit too.
constexpr auto kLongestWait = std::chrono::seconds(5);
constexpr auto kLongestWaitForStep = std::chrono::seconds(60);

std::atomic<bool> is_closed;
std::atomic<int> threads_inside;
std::atomic<int> steps_inside;
thread_local int extensions;

}  // namespace

ExitGate::ExitGate() {
  ForkGuard::throw_if_failed();
  ForkGuard::hold_for_good();
  ++threads_inside;
  if (is_closed && extensions == 0) {
    --threads_inside;
    throw DeviceError(Reason::kShuttingDown, "the process is exiting");
  }
}

ExitGate::~ExitGate() { --threads_inside; }

ExitGate::Extension::Extension() { ++extensions; }

ExitGate::Extension::~Extension() { --extensions; }

ExitGate::Step::Step() { ++steps_inside; }

ExitGate::Step::~Step() { --steps_inside; }

void ExitGate::close_at_exit() { static_cast<void>(std::atexit(close)); }

bool ExitGate::close_as_main_exits() {
  if (!os::on_main_thread()) return false;
  // exit() destroys the calling thread's variables first.
  thread_local const struct Closer : Immovable {
    ~Closer() { close(); }
  } closer;
  return true;
}

bool ExitGate::closed() { return is_closed; }

void ExitGate::close() {
  is_closed = true;
  if (ForkGuard::failure() != nullptr) return;  // Those inside are the parent's threads.
  // Every caller waits, as any of them may be the one that ends the process.
  static const auto start = Clock::now();
  while (threads_inside > 0 &&
         Clock::now() - start < (steps_inside > 0 ? kLongestWaitForStep : kLongestWait)) {
    std::this_thread::sleep_for(std::chrono::microseconds(200));
  }
}

}  // namespace offload
