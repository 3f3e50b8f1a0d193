#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>

#include "device/device.hpp"
#include "device/module.hpp"

namespace offload::test {

/// Loads what host_compiler() made.
std::unique_ptr<Module> load_host_module(const Image& image);

/// A launch to run later, with its own copy of the arguments. It returns what run_grid() does.
using HostLaunch = std::function<std::optional<DeviceError>()>;

/// Throws DeviceError for a grid that a GPU would refuse.
HostLaunch prepare_host_launch(const Entry& entry, const Grid& grid,
                               std::span<const std::byte> arguments);

}  // namespace offload::test
