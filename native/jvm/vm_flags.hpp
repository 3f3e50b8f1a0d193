#pragma once

#include <string_view>

namespace offload::jvm {

/// For dlsym.
void* jvm_library();

/// Whether HotSpot has such a boolean -XX flag, and it is set. It reads the tables that the JVM
/// exports for debuggers, and so needs no management module.
bool is_flag_set(std::string_view name);

}  // namespace offload::jvm
