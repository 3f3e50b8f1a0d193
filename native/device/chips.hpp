// What follows from a card's compute capability.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>

#include "architectures.hpp"
#include "offload/devices.hpp"
#include "offload/errors.hpp"

namespace offload {

/// Such as "8.6".
std::string compute_capability(const DeviceInfo& device);

struct Chip {
  const char* architecture;
  /// For 32-bit floats, as NVIDIA counts CUDA cores.
  int cores_per_multiprocessor;
};

/// Absent for a chip that is not known: nothing can be guessed from its neighbours.
std::optional<Chip> chip_of(const DeviceInfo& device);

enum class Support : std::uint8_t { kSupported, kTooOld, kNoCode };

Support support_for(const DeviceInfo& device,
                    const kernels::Architectures& built = kernels::architectures());

/// What a compiler that knows these architectures, such as 86, should compile for so that the card
/// runs it: machine code, as "sm_86", or else PTX, as "compute_90".
std::string target_for(const DeviceInfo& device, std::span<const int> known);

/// The error that starting the card would end in, if this build has no code for it.
std::optional<DeviceError> lack_of_code(const DeviceInfo& device);

}  // namespace offload
