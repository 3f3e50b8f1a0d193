#pragma once

#include <memory>

#include "device/device.hpp"

namespace offload::jni {

/// CUDA in the library that ships. The tests link their own definition.
std::unique_ptr<Platform> make_platform();

}  // namespace offload::jni
