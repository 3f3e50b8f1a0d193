// The native methods of dev.offload.internal.bridge.NativeKernels.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_kernels(JNIEnv* env);

}  // namespace offload::jni
