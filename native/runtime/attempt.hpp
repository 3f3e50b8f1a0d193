// How every engine meets trouble.
#pragma once

#include <fmt/format.h>

#include <new>
#include <optional>
#include <string>
#include <system_error>

#include "runtime/runtime.hpp"

namespace offload {

inline Decision for_want_of_a_thread(const std::system_error& error) {
  return {Reason::kHostMemory,
          fmt::format("no thread could be started ({}); check ulimit -u", error.what())};
}

/// Runs `action`, and turns whatever goes wrong into a decision for the CPU.
template <class Action>
std::optional<Decision> attempt(const Action& action) {
  try {
    action();
    return std::nullopt;
  } catch (const DeviceError& error) {
    return error.decision();
  } catch (const CompileError& error) {
    if (error.compiler_missing()) return Decision{Reason::kNoCompiler, error.what()};
    return Decision{Reason::kUntranslatable,
                    std::string("the kernel does not compile: ") + error.what()};
  } catch (const std::bad_alloc&) {
    return Decision{Reason::kHostMemory,
                    "the host is out of memory, or the Java heap is; check ulimit -v"};
  } catch (const std::system_error& error) {
    return for_want_of_a_thread(error);
  }
}

/// Runs `action` with the lease, and charges any error to the leased GPU.
template <class Action>
void with_lease(Runtime::Lease&& lease, const Action& action) {
  try {
    action(lease);
  } catch (const DeviceError& error) {
    lease.note_error(error);
    throw;
  }
}

/// Repeats an action that alone can put device arrays right. If it keeps failing they must never be
/// read, so that gives up the GPU.
template <class Action>
void insist(const Action& action) {
  constexpr int kMostTries = 3;
  for (int tries = 1;; ++tries) {
    try {
      return action();
    } catch (const DeviceError& error) {
      if (error.permanent()) throw;
      if (tries == kMostTries) throw DeviceError(Reason::kDeviceLost, error.what());
    }
  }
}

}  // namespace offload
