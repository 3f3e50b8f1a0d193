#pragma once

#include <optional>

#include "device/device.hpp"
#include "device/module.hpp"
#include "support/prelude/host_abi.hpp"

namespace offload::test {

/// Runs a kernel on the calling thread, one block at a time and in an awkward order. A thread runs
/// until it ends or waits for others at a barrier, a vote or a shuffle, so it must not spin on
/// memory that another is to write. Fibers are used only while a thread waits.
///
/// Returns kDeviceLost if the kernel traps, and kDeviceFault if it deadlocks, breaks a rule of
/// host_rendezvous.hpp or overruns its dynamic shared memory.
std::optional<DeviceError> run_grid(const offload_host::Exported& kernel, const Grid& grid,
                                    const void* const* arguments);

}  // namespace offload::test
