// The native methods of dev.offload.internal.bridge.NativeMetrics.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_metrics(JNIEnv* env);

}  // namespace offload::jni
