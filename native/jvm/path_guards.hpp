#pragma once

#include <jni.h>

#include <optional>
#include <string>

#include "keep/kept_store.hpp"

namespace offload::jvm {

/// Says what, outside the thread's own code, could lead it off a path now. From the first call on,
/// a new thread and a redefinition wait at the store's gate, and an OutOfMemoryError on a path
/// follows a write-back. The store must last for good.
std::optional<std::string> threat_to_path(JNIEnv* env, KeptStore& store, PathObserver& observer);

}  // namespace offload::jvm
