#pragma once

#include <memory>

#include "device/device.hpp"
#include "profile/instruments.hpp"

namespace offload::jni {

/// CUDA and CUPTI in the library that ships. The tests link their own definitions.
std::unique_ptr<Platform> make_platform();
std::unique_ptr<profile::Instruments> make_instruments();

}  // namespace offload::jni
