#include "jni/platform_choice.hpp"

namespace offload::jni {

std::unique_ptr<Platform> make_platform() { return cuda_platform(); }

}  // namespace offload::jni
