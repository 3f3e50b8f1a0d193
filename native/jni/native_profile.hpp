// The native methods of dev.offload.internal.bridge.NativeProfile.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_profile(JNIEnv* env);

/// Writes what a profile still holds, if there is one.
void flush_profile();

}  // namespace offload::jni
