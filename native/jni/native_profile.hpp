// The native methods of dev.offload.internal.bridge.NativeProfile.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_profile(JNIEnv* env);

}  // namespace offload::jni
