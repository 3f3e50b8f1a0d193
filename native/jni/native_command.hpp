// The native methods of dev.offload.internal.bridge.NativeCommand.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_command(JNIEnv* env);

}  // namespace offload::jni
