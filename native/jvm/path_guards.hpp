#pragma once

#include <jni.h>

#include <memory>
#include <optional>
#include <string>

#include "keep/kept_store.hpp"

namespace offload::jvm {

// The store must last for good.

/// Says what, outside the thread's own code, could lead it off a path now. From the first call on,
/// a new thread and a redefinition wait at the store's gate.
std::optional<std::string> threat_to_path(JNIEnv* env, KeptStore& store, PathObserver& observer);

/// While it lasts, an OutOfMemoryError on a path follows a write-back. HotSpot then logs each one.
std::shared_ptr<void> watch_for_errors(JNIEnv* env, KeptStore& store);

}  // namespace offload::jvm
