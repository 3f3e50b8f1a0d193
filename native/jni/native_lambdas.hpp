#pragma once

#include <jni.h>

namespace offload::jni {

/// Registers the native methods of dev.offload.internal.bridge.NativeLambdas.
void bind_lambdas(JNIEnv* env);

}  // namespace offload::jni
