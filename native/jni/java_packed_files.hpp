#pragma once

#include <jni.h>

#include "launch/packed_nvrtc.hpp"

namespace offload::jni {

/// The files that NativeLibrary.openPacked finds. Any thread may read them, attached or not.
PackedFiles jar_files(JNIEnv* env);

}  // namespace offload::jni
