// The native methods of dev.offload.NativeCommand.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_command(JNIEnv* env);

}  // namespace offload::jni
