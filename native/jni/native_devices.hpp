// The native methods of dev.offload.internal.bridge.NativeDevices.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_devices(JNIEnv* env);

}  // namespace offload::jni
