// The native methods of dev.offload.internal.bridge.NativeBytecode.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_bytecode(JNIEnv* env);

}  // namespace offload::jni
