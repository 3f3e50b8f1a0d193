// The native method of dev.offload.internal.stream.LiveFrames.
#pragma once

#include <jni.h>

namespace offload::jni {

void bind_frames(JNIEnv* env);

}  // namespace offload::jni
