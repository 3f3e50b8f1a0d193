#pragma once

#include <jni.h>

#include "keep/deferral.hpp"

namespace offload::jni {

/// For a handle from NativeKeeping.newDeferral, or 0.
Deferral* deferral_at(jlong handle);

/// The native methods of dev.offload.internal.bridge.NativeKeeping.
void bind_keeping(JNIEnv* env);

}  // namespace offload::jni
