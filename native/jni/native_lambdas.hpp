#pragma once

#include <jni.h>

namespace offload::jni {

/// Registers the native methods of dev.offload.NativeLambdas.
void bind_lambdas(JNIEnv* env);

}  // namespace offload::jni
