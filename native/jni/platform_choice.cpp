#include "jni/platform_choice.hpp"

namespace offload::jni {

std::unique_ptr<Platform> make_platform() { return cuda_platform(); }

std::unique_ptr<profile::Instruments> make_instruments() { return profile::cupti_instruments(); }

}  // namespace offload::jni
