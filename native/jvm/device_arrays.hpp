// The members of dev.offload.DeviceArray.
#pragma once

#include <jni.h>

#include "lambda/caller.hpp"
#include "runtime/resident_array.hpp"

namespace offload::jvm {

/// What DeviceArray.acquire() returned.
inline ResidentArray& resident_array(jlong address) {
  return *reinterpret_cast<ResidentArray*>(address);  // NOLINT(performance-no-int-to-ptr)
}

jsize device_array_length(JNIEnv* env, jobject array);
/// Gives a local reference.
jobject device_array_copies(JNIEnv* env, jobject array);

// As Caller's two. The second leaves any pending exception as it is.
Caller::Acquired acquire_device_array(JNIEnv* env, jobject array, bool writes);
void release_device_array(JNIEnv* env, jobject array, bool writes, bool written) noexcept;

}  // namespace offload::jvm
