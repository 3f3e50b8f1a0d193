#pragma once

#include "device/host_os.hpp"

namespace offload::profile {

/// Throws std::runtime_error with the cause and the cure.
os::SharedLibrary open_cupti();

}  // namespace offload::profile
