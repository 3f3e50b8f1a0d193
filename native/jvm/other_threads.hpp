#pragma once

#include <jni.h>

namespace offload::jvm {

/// Whether any thread but this one may run the program's code, unless a new one starts first.
bool has_other_threads(JNIEnv* env);

}  // namespace offload::jvm
